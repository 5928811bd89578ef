# Whether the default study's estimate holds, with racing and the stack:
# Rscript bench/studies/default-study.R [runs]
#
# The truth is the study's own model scored on 5,000 new rows.

library(leakguard)

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 40L)[1L])

draw <- function(n, signal, classes, group_size) {
  group <- rep(seq_len(n / group_size), each = group_size)
  x <- matrix(rnorm(n * 6L), n)
  shared <- if (group_size > 1L) rnorm(max(group))[group] else 0
  x[, 6L] <- x[, 6L] / 10 + if (group_size > 1L) rnorm(max(group))[group] else 0
  y <- signal * (sin(2 * x[, 1L]) + x[, 2L] * x[, 3L] / 2 + x[, 4L] / 2) + shared + rnorm(n)
  data.frame(x, group, y = if (classes) factor(y > 0) else y)
}

truth_of <- function(study, new, metric) {
  if (metric == "rmse") {
    return(sqrt(mean((predict(study, new) - new$y)^2)))
  }
  p <- predict(study, new, type = "prob")[, "TRUE"]
  positive <- new$y == "TRUE"
  if (metric == "auc") {
    (mean(rank(p)[positive]) - (sum(positive) + 1) / 2) / sum(!positive)
  } else {
    -mean(log(ifelse(positive, p, 1 - p)))
  }
}

line <- function(name, n, signal, metric, group_size = 1L) {
  found <- vapply(seq_len(runs), function(seed) {
    set.seed(seed)
    classes <- metric != "rmse"
    study <- guided_model(
      draw(n, signal, classes, group_size), "y", paste0("X", 1:6),
      group_variable = if (group_size > 1L) "group", metric = metric, seed = seed
    )
    truth <- truth_of(study, draw(5000L, signal, classes, group_size), metric)
    found <- glance(study)
    c(truth, found$value, found$lower <= truth & truth <= found$upper, found$beats_baseline)
  }, numeric(4L))
  means <- sprintf(c("%.3f", "%.3f", "%.2f", "%.2f"), rowMeans(found))
  cat("|", paste(c(name, n, metric, means), collapse = " | "), "|\n")
}

cat("| Data | Rows | Metric | Truth | Estimate | Coverage | Beats baseline |\n")
cat("|---|--:|---|--:|--:|--:|--:|\n")
suppressWarnings({
  line("noise", 150L, 0, "auc")
  line("noise", 700L, 0, "auc")
  line("noise", 700L, 0, "rmse")
  line("signal", 150L, 1, "rmse")
  line("signal", 700L, 1, "log_loss")
  line("signal, groups of 10", 700L, 1, "rmse", 10L)
})
