#!/bin/sh
# Builds src/libleakguard.a. Run by src/Makevars from the top of the package.
#
# A checkout lets cargo fetch the crates, and keeps its target folder for the next build. The
# release tarball brings them in an archive: it builds offline, apart from the user's ~/.cargo,
# and removes its target folder unless CARGO_TARGET_DIR names one to keep.
set -eu
. tools/find-rust.sh
find_rust || require_rust

archive=src/rust/vendor.tar.xz
mkdir -p "${CARGO_TARGET_DIR:-target}"
target=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)

# Installations for two versions of R may share a target folder, and must not swap libraries.
if command -v flock > /dev/null; then
  exec 9> "$target/leakguard.lock"
  flock 9 || true
fi

unpack_crates() {
  rm -rf "$1"
  mkdir -p "$1/home"
  (cd "$1" && tar xJf -) < "$archive"
  printf '%s\n' '[source.crates-io]' 'replace-with = "vendored"' \
    '[source.vendored]' 'directory = "vendor"' > "$1/home/config.toml"
}

set -- build --release --locked -j "${CARGO_BUILD_JOBS:-2}" --package leakguard
if [ -f "$archive" ]; then
  trap 'rm -rf Cargo.toml Cargo.lock target' EXIT
  cp src/rust/workspace/Cargo.toml src/rust/workspace/Cargo.lock .
  crates="$target/leakguard-crates-$(cksum < Cargo.lock | awk '{ print $1 }')"
  [ -f "$crates/home/config.toml" ] || unpack_crates "$crates"
  export CARGO_HOME="$crates/home"
  # Named outright, so that it outranks a registry mirror configured in a parent folder.
  set -- "$@" --offline --config "$CARGO_HOME/config.toml"
fi

echo "cargo $*"
"$CARGO" "$@" --target-dir "$target"
cp "$target/${CARGO_BUILD_TARGET:-.}/release/libleakguard.a" src/
