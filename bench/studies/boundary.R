# Crosses the boundary to Rust through each kind of call, on small inputs, to expose memory faults:
#   Rscript bench/studies/boundary.R torture
#   R -d "valgrind --error-exitcode=1" --no-echo -f bench/studies/boundary.R
#
# With "torture", R collects garbage at every allocation inside a call to Rust, and each result has
# to equal that of a plain run.

library(leakguard)
set.seed(1)
table <- data.frame(
  g = paste0("g", rep(1:12, 3)), t = 1:36, x = c(NA, rnorm(35)), k = factor(letters[1:3]),
  y = rnorm(36)
)
table$copy <- 2 * table$y
classes <- transform(table[1:5], y = y > 0)
custom <- learner_custom(function(x, y) mean(y), function(model, x) rep(model, nrow(x)))

run_all <- function() {
  models <- list(stack = learner_stack(
    learner_ridge(c(1, 2)), learner_forest(2), learner_svm(1, 1), learner_gp(1, 0.1), custom
  ))
  study <- guided_model(
    table, "y",
    group_variable = "g", models = models, k = 2, seed = 1, ledger = tempfile()
  )
  folds <- split_folds(classes, "y", 2, time_index_variable = "t", seed = 1)
  compared <- cross_validate(learner_logistic(1), classes, folds, c("x", "k"), seed = 1)
  path <- save_pipeline(fit(compared, classes), tempfile())
  list(
    study$audit, open_test(study)$metrics, diagnose(compared, "k", classes), folds[[1L]],
    permutation_importance(load_pipeline(path), classes, repeats = 1, seed = 1),
    target_encode(table, "y", "k", table, seed = 1), coef(huber_regression(y ~ x + k, table)),
    add_rolling(add_lags(table, "y", 1, "t", "g"), "x", 2, "t"),
    audit_split(table[1:20, ], table[15:36, ], "y", "g"),
    tryCatch(fit(learner_ols(), transform(table, x = Inf), "y"), error = conditionMessage)
  )
}

plain <- suppressWarnings(run_all())
if ("torture" %in% commandArgs(trailingOnly = TRUE)) {
  package <- asNamespace("leakguard")
  tortured <- function(entry_point) {
    force(entry_point)
    function(...) {
      arguments <- list(...)
      gctorture(TRUE)
      on.exit(gctorture(FALSE))
      do.call(entry_point, arguments, quote = TRUE)
    }
  }
  for (name in ls(package, pattern = "^rs_")) {
    utils::assignInNamespace(name, tortured(package[[name]]), "leakguard")
  }
  stopifnot(identical(suppressWarnings(run_all()), plain))
}
cat("Done.\n")
