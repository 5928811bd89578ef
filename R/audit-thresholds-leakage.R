leakage_thresholds <- function() {
  list(
    sample_rows = threshold(5000, min = 100, max = 1e6, whole = TRUE),
    name_association = threshold(0.95)
  )
}
