# Held-out error of learner_forest() over ranger's, on public tables and the same folds.
#
#   Rscript bench/studies/forest-accuracy.R
#
# The error is the RMSE, or for classes the root of the Brier score. "Same" gives both forests
# ranger's `mtry`; "default" leaves each at its own.

library(leakguard)

public <- function(package, name, target, drop = NULL) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  data <- as.data.frame(found[[name]])
  data <- stats::na.omit(data[setdiff(names(data), drop)])
  set.seed(1)
  data <- droplevels(data[sample(nrow(data), min(nrow(data), 4000)), ])
  names(data) <- make.names(replace(names(data), names(data) == target, "outcome"))
  data
}

tables <- list(
  Boston = public("MASS", "Boston", "medv"),
  Cars93 = public("MASS", "Cars93", "Price", c("Min.Price", "Max.Price", "Make", "Model")),
  quakes = public("datasets", "quakes", "mag"),
  diamonds = public("ggplot2", "diamonds", "price"),
  concrete = public("modeldata", "concrete", "compressive_strength"),
  ames = public("modeldata", "ames", "Sale_Price"),
  Sacramento = public("modeldata", "Sacramento", "price"),
  biopsy = public("MASS", "biopsy", "class", "ID"),
  credit_data = public("modeldata", "credit_data", "Status"),
  mlc_churn = public("modeldata", "mlc_churn", "churn"),
  Sonar = public("mlbench", "Sonar", "Class"),
  Glass = public("mlbench", "Glass", "Type"),
  Vehicle = public("mlbench", "Vehicle", "Class"),
  LetterRecognition = public("mlbench", "LetterRecognition", "lettr")
)

trees <- 300

squared_errors <- function(predicted, truth) {
  if (is.numeric(truth)) {
    return((predicted - truth)^2)
  }
  shares <- matrix(0, length(truth), nlevels(truth), dimnames = list(NULL, levels(truth)))
  shares[, colnames(predicted)] <- predicted
  rowSums((shares - outer(as.integer(truth), seq_len(nlevels(truth)), "=="))^2)
}

by_ranger <- function(train, test, seed) {
  if (is.factor(train$outcome)) train$outcome <- droplevels(train$outcome)
  model <- ranger::ranger(
    outcome ~ ., train,
    num.trees = trees, probability = is.factor(train$outcome), num.threads = 2, seed = seed
  )
  predict(model, test, num.threads = 2)$predictions
}

by_leakguard <- function(mtry) {
  function(train, test, seed) {
    model <- fit(learner_forest(trees, mtry), train, target = "outcome", seed = seed)
    predict(model, test, type = if (is.factor(train$outcome)) "prob" else "response")
  }
}

# Each row's squared error under 4-fold cross-validation, which small tables repeat.
row_errors <- function(data, method) {
  one_repeat <- function(seed) {
    set.seed(seed)
    folds <- sample(rep_len(1:4, nrow(data)))
    errors <- lapply(1:4, function(fold) {
      test <- data[folds == fold, ]
      squared_errors(method(data[folds != fold, ], test, 10 * seed + fold), test$outcome)
    })
    unsplit(errors, folds)
  }
  rowMeans(vapply(seq_len(min(5, ceiling(2000 / nrow(data)))), one_repeat, numeric(nrow(data))))
}

# The percentage by which our error exceeds theirs, and its standard error over rows.
excess <- function(ours, theirs) {
  influence <- (ours / mean(ours) - theirs / mean(theirs)) / 2
  ratio <- sqrt(mean(ours) / mean(theirs))
  100 * c(ratio - 1, ratio * stats::sd(influence) / sqrt(length(ours)))
}

compare <- function(data) {
  theirs <- row_errors(data, by_ranger)
  same <- excess(row_errors(data, by_leakguard("sqrt")), theirs)
  default <- excess(row_errors(data, by_leakguard(NULL)), theirs)
  c(
    rows = nrow(data), predictors = ncol(data) - 1, classes = nlevels(data$outcome),
    same = same[1], same_se = same[2], default = default[1], default_se = default[2]
  )
}

results <- t(vapply(tables, compare, numeric(7)))
print(round(results, 1))
cat("\nMean excess over ranger, in per cent:\n")
print(round(colMeans(results[, c("same", "default")]), 2))
