# Otherwise callr takes the signals of forked children, and R waits for them as it exits.
Sys.setenv(PROCESSX_NOTIFY_OLD_SIGCHLD = "true")

library(testthat)
library(leakguard)

# The reporter also counts a whole file that is skipped, which the results leave out.
reporter <- CheckReporter$new()
results <- as.data.frame(test_check("leakguard", reporter = reporter))
skipped <- reporter$skips$size()
cat(sprintf("R: %d passed, 0 failed, %d skipped\n", sum(!results$skipped), skipped))

# Set where every suggested package is installed, so that no test goes unrun without notice.
if (Sys.getenv("LEAKGUARD_FORBID_SKIPS") == "true" && skipped > 0L) {
  stop("This run must skip no test; the reasons are listed above.", call. = FALSE)
}
