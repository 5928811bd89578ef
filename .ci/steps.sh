# The steps of .ci/run. Each runs in a shell of its own, from the top of the checkout.

step_debian() {
  is_debian && uses_debian_r || fail "CI needs Debian, with no other R ahead of Debian's on the PATH."
  set_up ci
  if ! "$CARGO" clippy --version || ! "$CARGO" fmt --version; then
    local suffix
    suffix=$(debian_rust_suffix)
    case $CARGO in
      /usr/bin/*) apt_install "rust$suffix-clippy" "rustfmt$suffix" ;;
      *) rustup component add clippy rustfmt ;;
    esac
  fi
  "$CARGO" fetch --locked
  # Only the dependencies are kept between runs: cargo judges our own crates by file times.
  "$CARGO" clean --release --package leakguard --package leakguard-core
  CARGO_TARGET_DIR=$cache/clippy "$CARGO" clean --package leakguard --package leakguard-core
  rm -rf "$CARGO_TARGET_DIR"/leakguard-crates-*
}

step_conda() {
  use_conda_r
  conda_environment oldest-rust "rust=$oldest_rust"
}

step_rustfmt() {
  cargo fmt --all --check
  cargo fmt --manifest-path fuzz/Cargo.toml --check
}

step_clippy() {
  export CARGO_TARGET_DIR=$cache/clippy
  cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
  # With the same versions, the fuzzer's crate reuses what has just been checked.
  cp Cargo.lock fuzz
  cargo clippy --quiet --manifest-path fuzz/Cargo.toml --no-default-features -- -D warnings
}

step_lintr() {
  use_conda_r
  Rscript tools/lint.R
}

step_generated() {
  use_conda_r
  Rscript tools/generate.R --check "$work/tarball-library"
}

step_tests() { env --default-signal=INT tools/test; }

step_demo() {
  tools/demo
  run_main_job "$(checkout_library)"
}

# run_main_job LIBRARY: from outside the checkout, with the package installed in that library.
run_main_job() {
  local outside
  [ -d "$1/leakguard" ] || fail "leakguard was not installed in $1."
  outside=$(mktemp -d)
  (cd "$outside" && R_LIBS=$1 Rscript "$top/tools/main-job.R" report && [ -n "$(ls report)" ])
  rm -r "$outside"
}

step_tarball() {
  local library=$work/tarball-library
  tools/build-repository "$LEAKGUARD_REPOSITORY"
  # R 4.2 cannot be told not to look up orphaned packages on CRAN, so it gets an empty list.
  mkdir -p "$library" "$LEAKGUARD_REPOSITORY/web/packages"
  Rscript -e 'saveRDS(data.frame(Package = "", Maintainer = "")[0, ], commandArgs(TRUE))' \
    "$LEAKGUARD_REPOSITORY/web/packages/packages.rds"
  Rscript -e 'install.packages("leakguard", lib = commandArgs(TRUE), type = "source")' "$library"
  grep -q '^faer ' "$library/leakguard/AUTHORS"
  run_main_job "$library"
}

# Doubles as the build on the oldest Rust. It shares nothing, and so is left unoptimised for speed.
step_install_git() {
  local library=$work/git-library
  export PATH=$cache/oldest-rust/bin:$PATH CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
  unset CARGO_TARGET_DIR
  rustc --version | grep "^rustc $oldest_rust\."
  # remotes reads the repository's index, and the real one is still being built.
  export LEAKGUARD_REPOSITORY=$work/empty-repository
  mkdir -p "$library" "$LEAKGUARD_REPOSITORY/src/contrib"
  touch "$LEAKGUARD_REPOSITORY/src/contrib/PACKAGES"
  R_LIBS=$library Rscript -e 'remotes::install_git(commandArgs(TRUE), dependencies = FALSE)' "file://$top"
  run_main_job "$library"
}

# check_tarball NAME: there is no network for the remote and clock checks, and no LaTeX. Steps
# are background jobs, which would ignore the Ctrl-C that one test sends.
check_tarball() {
  local results=$work/$1/leakguard.Rcheck status=0
  mkdir "$work/$1"
  _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
    R_CRAN_WEB=file://$LEAKGUARD_REPOSITORY \
    env --default-signal=INT R CMD check --as-cran --no-manual --output="$work/$1" \
    "$LEAKGUARD_REPOSITORY"/src/contrib/leakguard_*.tar.gz || status=1
  tail -n 100 "$results"/tests/testthat.Rout* || cat "$results/00install.out"
  [ $status = 0 ]
  grep -Ex 'Status: (OK|[0-9]+ NOTEs?)' "$results/00check.log"
}

# As CRAN would run it, apart from the suggested packages that Debian lacks.
step_check_debian() { _R_CHECK_FORCE_SUGGESTS_=false check_tarball debian; }

# The full run: every suggested package, the browser tests, and no test skipped.
step_check_conda() {
  use_conda_r
  export NOT_CRAN=true LEAKGUARD_FORBID_SKIPS=true _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona
  check_tarball conda
}
