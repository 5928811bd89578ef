# Set-up shared by tools/demo, tools/test and .ci/run. Sourced by bash from the top of the checkout.
. tools/find-rust.sh

cache=${LEAKGUARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/leakguard}

say() { printf '\n== %s\n' "$*"; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

is_debian() { grep -qx 'ID=debian' /etc/os-release 2> /dev/null; }

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@")
  if [ "$(id -u)" = 0 ]; then
    "${command[@]}"
  elif command -v sudo > /dev/null; then
    sudo "${command[@]}"
  else
    fail "Installing needs root, and there is no sudo. Have the packages above installed with" \
      "apt-get, then run this command again."
  fi
}

# Installs those of the named Debian packages that are absent.
apt_install() {
  local name absent=()
  for name in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2> /dev/null)" = installed ] || absent+=("$name")
  done
  [ ${#absent[@]} -gt 0 ] || return 0
  say "Installing Debian packages: ${absent[*]}"
  apt_get update
  apt_get install -y --no-install-recommends "${absent[@]}"
}

# Debian 12's rustc is too old, and its current one has the suffix -web.
debian_rust_suffix() { if grep -qx 'VERSION_ID="12"' /etc/os-release; then echo -web; fi; }

# Debian's R packages serve only Debian's R, so another R on the PATH is left to its owner.
uses_debian_r() { ! command -v R > /dev/null || [ "$(command -v R)" -ef /usr/bin/R ]; }

# set_up demo|test|ci: on Debian, installs what that command needs; anywhere, names what is missing.
set_up() {
  local level=$1 levels wanted=() missing=() suffix
  case $level in demo) levels='demo' ;; test) levels='demo|test' ;; ci) levels='demo|test|ci' ;; esac
  if is_debian; then
    if uses_debian_r; then
      mapfile -t wanted < <(awk -v levels="^($levels)\$" '$1 ~ levels { print $2 }' tools/debian-packages.txt)
    fi
    if ! find_rust; then
      say "Rust $oldest_rust or later is needed; found ${rust_seen:-none}. Debian's newest replaces its older one."
      suffix=$(debian_rust_suffix)
      wanted+=("cargo$suffix" "rustc$suffix")
    fi
    apt_install "${wanted[@]}"
  fi

  find_rust || missing+=("Rust $oldest_rust or later, with cargo (found ${rust_seen:-none})")
  command -v make > /dev/null || missing+=("make")
  command -v cc > /dev/null || missing+=("a C compiler")
  if command -v Rscript > /dev/null; then
    local from_r
    from_r=$(Rscript tools/find-missing.R "$level")
    [ -z "$from_r" ] || missing+=("$from_r")
  else
    missing+=("R, with the packages that DESCRIPTION names")
  fi
  [ ${#missing[@]} -eq 0 ] || fail "Install these, then run this command again:" "${missing[@]/#/  - }"
  PATH="$PATH:$(dirname "$CARGO")"
}

# conda_environment NAME PACKAGE...: makes $cache/NAME from conda-forge, unless it is there already.
conda_environment() {
  local prefix=$cache/$1 conda
  shift
  [ "$(cat "$prefix/leakguard-packages" 2> /dev/null)" != "$*" ] || return 0
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [ -n "$conda" ] || fail "Install micromamba, mamba or conda, then run this command again."
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" > "$prefix/leakguard-packages"
}

# Puts conda-forge's R first on the PATH. It has every suggested package, which Debian does not.
use_conda_r() {
  # shellcheck disable=SC2046
  conda_environment r $(grep -v '^#' tools/conda-packages.txt)
  export PATH="$cache/r/bin:$PATH"
}

checkout_library() { echo "$PWD/target/r-library/$(Rscript -e 'cat(format(getRversion()))')"; }

# Installs the checkout into a library of its own, which later R commands then use.
install_checkout() {
  local library
  library=$(checkout_library)
  say "Installing leakguard into $library (the first build takes several minutes)"
  mkdir -p "$library"
  rm -rf "$library/00LOCK-"* # left by an interrupted installation
  R CMD INSTALL --clean --library="$library" .
  export R_LIBS="$library${R_LIBS:+:$R_LIBS}"
}
