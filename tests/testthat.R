library(testthat)
library(leakguard)

results <- as.data.frame(test_check("leakguard"))
cat(sprintf("R: %d passed, 0 failed, %d skipped\n", sum(!results$skipped), sum(results$skipped)))

# Set where every suggested package is installed, so that no test goes unrun without notice.
if (Sys.getenv("LEAKGUARD_FORBID_SKIPS") == "true" && any(results$skipped)) {
  writeLines(paste0(results$file, ": ", results$test)[results$skipped])
  stop("The tests above were skipped.", call. = FALSE)
}
