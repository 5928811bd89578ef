# The record of looks is on, as it is for users, but in a folder that ends with the tests. The
# processes that they start inherit it.
withr::local_envvar(
  R_USER_DATA_DIR = withr::local_tempdir(.local_envir = teardown_env()), LEAKGUARD_LOOKS = NA,
  .local_envir = teardown_env()
)
withr::local_options(leakguard.looks = TRUE, .local_envir = teardown_env())

# For what a file draws outside its tests.
withr::local_seed(1, .local_envir = teardown_env())

# On a busy machine a progress bar would appear in calls that are expected to be silent.
withr::local_options(cli.progress_show_after = Inf, .local_envir = teardown_env())

withr::defer(app_close_workers(), teardown_env())
