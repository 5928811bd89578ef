# Whether cross_validate() corrects the winner's curse, and how often its interval holds the truth.
# Usage: Rscript bench/studies/winners-curse.R [runs] [pattern of names]
#
# The truth is the score, on 20,000 new rows, of the winner fitted on the whole data set.

library(leakguard)
runs <- as.integer(c(commandArgs(TRUE), 200)[1])
pattern <- c(commandArgs(TRUE)[-1], "")[1]

simulate <- function(n, signal, classes = FALSE, noise = stats::rnorm, size = 1, p = 10) {
  id <- (seq_len(n) - 1L) %/% size + 1L
  shared <- function(draw) (draw(max(id))[id] + draw(n)) / sqrt(2)
  draw <- function(from) if (size > 1) shared(from) else from(n)
  data <- as.data.frame(replicate(p, draw(stats::rnorm)))
  y <- signal * (data$V1 + data$V2 / 2 - data$V3 / 4) + draw(noise)
  data.frame(data, id, y = if (classes) factor(y > 0) else y)
}

true_score <- function(model, new_data, metric) {
  if (metric == "rmse") {
    return(sqrt(mean((new_data$y - predict(model, new_data))^2)))
  }
  p <- predict(model, new_data, type = "prob")[, 2]
  yes <- new_data$y == "TRUE"
  switch(metric,
    accuracy = mean((p > 0.5) == yes),
    auc = (mean(rank(p)[yes]) - (sum(yes) + 1) / 2) / sum(!yes),
    log_loss = -mean(log(pmax(ifelse(yes, p, 1 - p), 1e-15)))
  )
}

study <- function(name, models, metric, n = 100, size = 1, repeats = 1, nested = FALSE, ...) {
  if (!grepl(pattern, name)) {
    return(NULL)
  }
  set.seed(1)
  new_data <- simulate(20000, classes = metric != "rmse", size = size, ...)
  one_run <- function() {
    data <- simulate(n, classes = metric != "rmse", size = size, ...)
    splits <- split_folds(data, "y", repeats = repeats, group_variable = if (size > 1) "id")
    predictors <- setdiff(names(data), c("id", "y"))
    comparison <- suppressWarnings(cross_validate(models, data, splits, predictors, metric, nested))
    truth <- true_score(suppressWarnings(fit(comparison, data)), new_data, metric)
    found <- comparison$estimate[comparison$estimate$metric == metric, ]
    c(
      truth = truth, naive = found$naive, corrected = found$value,
      covered = isTRUE(found$lower <= truth && truth <= found$upper),
      beats_baseline = comparison$beats_baseline
    )
  }
  data.frame(name, metric, t(round(rowMeans(replicate(runs, one_run())), 3)))
}

# Fifty candidates that each look at one column of their own.
guesses <- learner_custom(
  fit = function(x, y, column) list(column = column, classes = is.factor(y)),
  predict = function(model, x) {
    if (model$classes) stats::plogis(x[[model$column]]) else x[[model$column]]
  },
  column = 1:50
)
ridge <- pipeline(prep_select(c(1, 3, 6, 10)), learner_ridge(c(0.1, 1, 10, 30, 100)))
logistic <- pipeline(prep_select(c(1, 3, 6, 10)), learner_logistic(c(0.1, 1, 10, 30, 100)))
related <- pipeline(prep_select(c(1, 2, 3, 5, 8, 12, 17, 25, 35, 50)), logistic$learner)
fitted_on_noise <- function(name, ...) {
  study(name, related, "accuracy", n = 60, signal = 0, p = 50, ...)
}
even <- function(n) sample(rep_len(c(-1, 1), n))
skewed <- function(n) stats::rexp(n) - 1

options(width = 120)
print(rbind(
  study("50 on noise", guesses, "rmse", signal = 0, p = 50),
  study("50 on noise", guesses, "accuracy", signal = 0, p = 50),
  study("50 on noise", guesses, "auc", signal = 0, p = 50),
  fitted_on_noise("50 fitted on noise"),
  fitted_on_noise("50 fitted, nested", nested = TRUE),
  fitted_on_noise("50 fitted, even classes", noise = even),
  fitted_on_noise("50 fitted, even, nested", noise = even, nested = TRUE),
  study("plain", ridge, "rmse", signal = 1),
  study("plain, skewed", ridge, "rmse", signal = 1, noise = skewed),
  study("plain, 3 repeats", ridge, "rmse", signal = 1, repeats = 3),
  study("20 groups of 10", ridge, "rmse", signal = 1, n = 200, size = 10),
  study("20 groups, skewed", ridge, "rmse", signal = 1, n = 200, size = 10, noise = skewed),
  study("plain", logistic, "log_loss", signal = 1),
  study("plain", logistic, "accuracy", signal = 1),
  study("plain", logistic, "auc", signal = 1),
  study("20 groups of 10", logistic, "log_loss", signal = 1, n = 200, size = 10),
  study("20 groups of 10", logistic, "accuracy", signal = 1, n = 200, size = 10),
  study("20 groups of 10", logistic, "auc", signal = 1, n = 200, size = 10)
), row.names = FALSE)
