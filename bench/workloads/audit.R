# The whole audit, with every check on, against the one number that a simple screen would compute.

audit_table <- function(n_rows, n_columns) {
  data <- as.data.frame(replicate(n_columns, stats::rnorm(n_rows), simplify = FALSE))
  names(data) <- paste0("x", seq_len(n_columns))
  data$y <- data$x1 + 0.5 * data$x2 - 0.25 * data$x3 + stats::rnorm(n_rows)
  data
}

spearman_screen <- function(data) {
  target <- data.table::frank(data$y)
  vapply(data[names(data) != "y"], function(x) stats::cor(data.table::frank(x), target), 0)
}

# The audit ranks on a sample of 5,000 rows, whose standard error is at most 0.014.
same_ranking <- function(ours, theirs, input) {
  gaps <- ours$ranking$association - abs(theirs[ours$ranking$predictor])
  length(ours$blocks) == 0L && max(abs(gaps)) < if (nrow(input) > 5000L) 0.06 else 1e-9
}

list(
  list(
    name = "Whole compute_audit(), 1e6 x 20", peer = "Spearman by data.table::frank and cor",
    must = 8, aim = NA,
    setup = function() audit_table(1e6, 20L),
    ours = function(input) compute_audit(input, "y"),
    theirs = spearman_screen,
    agree = same_ranking
  ),
  list(
    name = "Whole compute_audit(), 5e3 x 2000", peer = "Spearman by data.table::frank and cor",
    must = 1, aim = 2,
    setup = function() audit_table(5000L, 2000L),
    ours = function(input) compute_audit(input, "y"),
    theirs = spearman_screen,
    agree = same_ranking
  )
)
