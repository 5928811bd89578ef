# A learner that predicts the training mean, and keeps in `log$calls` what each fit and each
# prediction was given.
spy_learner <- function(log, ...) {
  learner_custom(
    fit = function(x, y, folds, ...) {
      log$calls <- c(log$calls, list(list(x = x, y = y, folds = folds)))
      list(call = length(log$calls), y = y)
    },
    predict = function(model, x, ...) {
      log$calls[[model$call]]$new_x <- x
      if (is.factor(model$y)) rep(model$y[1L], nrow(x)) else rep(mean(model$y), nrow(x))
    },
    ...
  )
}

# The prepared columns that `steps` make of `train` (`$x`) and of `new_data` (`$new_x`).
prepared_by <- function(..., train, new_data = train, time_index_variable = NULL) {
  log <- new.env()
  if (is.null(train$y)) train$y <- seq_len(nrow(train)) + 0.5
  model <- fit(
    pipeline(..., spy_learner(log)), train, "y",
    time_index_variable = time_index_variable, seed = 1, intervals = FALSE
  )
  predict(model, new_data)
  log$calls[[1L]]
}

# Repeated visits of 30 people, with gaps, factors, and both kinds of target.
visits <- function(seed = 1) {
  withr::with_seed(seed, {
    person <- rep(1:30, each = 4L)
    table <- data.frame(
      person = sprintf("p%02d", person), day = person + sample(0:5, 120L, replace = TRUE),
      dose = stats::rnorm(120L), age = stats::runif(120L, 20, 80),
      site = sample(letters[1:4], 120L, replace = TRUE),
      ward = sample(LETTERS[1:14], 120L, replace = TRUE)
    )
    table$y <- 2 * table$dose + (table$site == "a") + stats::rnorm(30L)[person] + stats::rnorm(120L)
    table$age[sample(120L, 9L)] <- NA
    table$site[sample(120L, 5L)] <- NA
    table
  })
}

with_classes <- function(table, n_classes = 2L) {
  table$y <- cut(rank(table$y), n_classes, labels = letters[seq_len(n_classes)])
  table
}

# A learner that adds `offset` to the column `truth`.
offset_learner <- function(offset) {
  learner_custom(function(x, y, offset) offset, function(model, x) x$truth + model, offset = offset)
}

broken_learner <- function() learner_custom(function(x, y) stop("100% {broken}"), function(m, x) 0)
