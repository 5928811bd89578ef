# One call past each documented size limit. bench/studies/limits.R runs them under a memory cap.
oversized_calls <- function() {
  long <- function(n, ...) data.frame(x = seq_len(n) + 0.5, y = seq_len(n) %% 7 + 0.5, ...)
  labels <- function(n_levels, n) factor(rep_len(seq_len(n_levels), n))
  classes <- function(n_classes, n) data.frame(x = seq_len(n) + 0.5, y = labels(n_classes, n))
  one_hot <- function(learner) pipeline(prep_one_hot(), learner)
  fitting <- function(model, data) function() fit(model, data, "y", seed = 1)
  list(
    classes = fitting(learner_baseline(), classes(1001, 3000)),
    probabilities = fitting(learner_logistic(1), classes(1000, 500001)),
    candidates = fitting(pipeline(prep_select(1:101), learner_ridge(1:100)), long(10)),
    scores = function() {
      splits <- split_folds(long(50), "y", repeats = 1001, seed = 1)
      cross_validate(learner_ridge(1:100), long(50), splits)
    },
    repeats = function() split_folds(long(2e5), "y", repeats = 5001),
    one_hot = fitting(one_hot(learner_ridge(1)), long(10001, k = labels(10001, 10001))),
    linear = fitting(one_hot(learner_ols()), long(1e5, k = labels(5001, 1e5))),
    ridge = fitting(one_hot(learner_ridge(1)), long(1e5, k = labels(5001, 1e5))),
    logistic = fitting(one_hot(learner_logistic()), cbind(classes(60, 1e4), k = labels(101, 1e4))),
    formula = function() huber_regression(y ~ k, long(1e5, k = labels(6000, 1e5))),
    forest = fitting(learner_forest(trees = 1e4), long(1e5)),
    gp = fitting(learner_gp(), long(1e5)),
    svm = fitting(learner_svm(), long(100001)),
    svm_classes = fitting(learner_svm(1, 1), classes(101, 1010)),
    kernel_values = fitting(one_hot(learner_svm(1, 1)), long(6e4, k = labels(1000, 6e4))),
    custom = fitting(one_hot(learner_custom(function(x, y) 0, function(m, x) 0)), long(
      1e5,
      k = labels(6000, 1e5)
    )),
    lags = function() add_lags(long(1e6), "y", 1:501, "x")
  )
}
