# How often a table with a shuffled target gets any leakage finding, of any severity.
#
#   Rscript bench/studies/audit-chance.R [scale]
#
# `scale` multiplies the number of tables of each size.

library(leakguard)
set.seed(1)
scale <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1)[1L])

# The kinds of column that the rules look at hardest.
makers <- list(
  function(n) stats::rnorm(n),
  function(n) round(stats::rlnorm(n, 2), 1),
  function(n) stats::rbinom(n, 1L, stats::runif(1L, 0.02, 0.5)),
  function(n) stats::rpois(n, 2),
  function(n) ifelse(stats::runif(n) < stats::runif(1L), 0, round(stats::rexp(n), 2)),
  function(n) ifelse(stats::runif(n) < stats::runif(1L, 0, 0.95), NA, stats::runif(n)),
  function(n) sample(letters[seq_len(sample(2:12, 1L))], n, TRUE),
  function(n) factor(sample(ceiling(n / 4), n, TRUE)),
  function(n) sample(n)
)
targets <- c(makers[c(1L, 2L, 4L, 5L, 7L)], function(n) sample(n) <= n / 2, function(n) {
  sample(n) <= max(2, n / 20)
})

any_finding <- function(index, predictors) {
  predictors$y <- targets[[index %% length(targets) + 1L]](nrow(predictors))
  any(as.data.frame(compute_audit(predictors, "y"))$topic == "leakage")
}

sizes <- data.frame(
  rows = c(20, 20, 20, 50, 100, 100, 1000, 5000, 100000),
  columns = c(9, 200, 2000, 50, 20, 2000, 100, 500, 18),
  tables = ceiling(scale * c(500, 100, 28, 200, 300, 14, 42, 7, 14))
)
sizes$with_a_finding <- unlist(Map(function(rows, columns, tables) {
  predictors <- lapply(rep_len(makers, columns), function(make) make(rows))
  names(predictors) <- c("id", "duration", "y_final", paste0("x", seq_len(columns - 3L)))
  sum(vapply(seq_len(tables), any_finding, NA, as.data.frame(predictors)))
}, sizes$rows, sizes$columns, sizes$tables))
print(format(sizes, big.mark = ",", scientific = FALSE), row.names = FALSE)
cat(sum(sizes$with_a_finding), "of", sum(sizes$tables), "tables.\n")
