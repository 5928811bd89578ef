# Peak memory and growth at ten times the usual size (Linux only): Rscript bench/scale.R [regex]
#
# Each call runs in a fresh process, on a table of 20 predictors. Memory is the peak of resident
# memory above what the process held before the call, over the size of the table.

calls <- list(
  "`compute_audit()`" = list(1e6, quote(compute_audit(table, "y"))),
  "`split_folds()`, grouped, 10 folds" = list(
    2e5, quote(split_folds(table, "y", 10, group_variable = "g", seed = 1))
  ),
  "`target_encode()`" = list(1e6, quote(target_encode(table, "y", "g", seed = 1))),
  "`huber_regression()`" = list(1e6, quote(huber_regression(y ~ ., table[names(table) != "g"]))),
  "Logistic fit" = list(2e5, quote(fit(learner_logistic(), classes, "y", paste0("x", 1:20)))),
  "Ridge, 100 penalties x 10 folds" = list(2e5, quote(cross_validate(
    learner_ridge(1:100), table, split_folds(table, "y", 10, seed = 1), paste0("x", 1:20)
  ))),
  "Boosting, 100 trees" = list(2e5, quote(fit(learner_boost(100), table, "y", paste0("x", 1:20)))),
  "Forest, 20 trees" = list(5e4, quote(fit(learner_forest(20), table, "y", paste0("x", 1:20))))
)

measure <- function(n, call) {
  library(leakguard)
  set.seed(1L)
  table <- as.data.frame(replicate(20L, rnorm(n), simplify = FALSE), col.names = paste0("x", 1:20))
  table$y <- table$x1 + table$x2 + rt(n, 3)
  table$g <- structure(sample(1e4L, n, TRUE), levels = paste0("g", 1:1e4), class = "factor")
  input <- list(table = table, classes = transform(table, y = table$y > 0))
  status <- function(field) {
    1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- status("VmRSS")
  time <- function() system.time(eval(call, input))[["elapsed"]]
  first <- time()
  peak <- status("VmHWM") - before
  c(seconds = min(first, time(), time()), memory = peak / as.numeric(object.size(table)))
}

cat(
  "| Call | Rows | Took | Ten times the rows | Growth | Memory there |\n|---|--:|--:|--:|--:|--:|\n"
)
for (name in grep(c(commandArgs(trailingOnly = TRUE), "")[1L], names(calls), value = TRUE)) {
  n <- calls[[name]][[1L]]
  found <- lapply(c(n, 10 * n), function(n) callr::r(measure, list(n, calls[[name]][[2L]])))
  seconds <- vapply(found, `[[`, 0, "seconds")
  cat(sprintf(
    "| %s | %g | %.0f ms | %.0f ms | %.1fx | %.2fx |\n",
    name, n, 1000 * seconds[1L], 1000 * seconds[2L], seconds[2L] / seconds[1L],
    found[[2L]][["memory"]]
  ))
}
