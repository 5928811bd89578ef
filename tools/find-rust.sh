# Finds a Rust toolchain that is new enough. Sourced from the top of the package.

oldest_rust=$(sed -n 's/.*rustc (>= \([0-9.]*\)).*/\1/p' DESCRIPTION)

# Succeeds if the version in $1, such as 1.85.0+dfsg3, is no older than $oldest_rust.
is_new_enough() {
  echo "$1 $oldest_rust" | awk '{
    split($1, have, "."); split($2, need, ".")
    exit !(NF == 2 && have[1] * 1000 + have[2] >= need[1] * 1000 + need[2])
  }'
}

# Sets CARGO and RUSTC. R started from a desktop often lacks rustup's folder on its PATH, and an
# old toolchain on the PATH may hide a newer one from the system.
find_rust() {
  rust_seen=""
  for cargo in "$(command -v cargo || true)" "${CARGO_HOME:-${HOME:-}/.cargo}/bin/cargo" /usr/bin/cargo; do
    [ -x "$cargo" ] || continue
    rustc="$(dirname "$cargo")/rustc"
    [ -x "$rustc" ] || rustc=rustc
    version=$("$rustc" --version 2> /dev/null | awk '{ print $2 }')
    if is_new_enough "$version"; then
      export CARGO="$cargo" RUSTC="$rustc"
      return 0
    fi
    rust_seen=${rust_seen:-$version}
  done
  return 1
}

require_rust() {
  if find_rust; then
    echo "using Rust compiler: $("$RUSTC" --version)"
    echo "using Rust package manager: $("$CARGO" --version)"
  else
    echo "leakguard needs Rust $oldest_rust or later (cargo and rustc), but found ${rust_seen:-none}." >&2
    echo "Install it with rustup or your system's package manager, put cargo on the PATH and try" >&2
    echo "again. On Debian 12: apt-get install cargo-web rustc-web" >&2
    return 1
  fi
}
