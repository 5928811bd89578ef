# Support vector machines, Gaussian processes and the tuned stack. The peers are told not to compute
# fitted values, which leakguard does not compute either.

# Friedman's first test function, with five more predictors that carry nothing.
friedman <- function(n) {
  x <- matrix(runif(n * 10), n)
  y <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  data.frame(x, y = y + rnorm(n))
}

rmse <- function(a, b) sqrt(mean((a - b)^2))

# The peers scale by the sample standard deviation, so the two sides differ a little.
are_close <- function(ours, theirs) rmse(ours, as.vector(theirs)) < 0.005 * sd(ours)

our_svm <- function(data) fit(learner_svm(cost = 1, gamma = 0.1), data, "y", seed = 1)

their_svm <- function(data) e1071::svm(y ~ ., data, cost = 1, gamma = 0.1, fitted = FALSE)

our_gp <- function(data) fit(learner_gp(lengthscale = 3, noise = 0.1), data, "y", seed = 1)

their_gp <- function(data, target = "y", lengthscale = 3, noise = 0.1, scaled = TRUE) {
  kernlab::gausspr(
    as.matrix(data[names(data) != target]), data[[target]],
    scaled = scaled, kpar = list(sigma = 0.5 / lengthscale^2), var = noise, fit = FALSE
  )
}

predict_svm <- function(model, data) predict(model, data)

predict_gp <- function(model, data) kernlab::predict(model, as.matrix(data[names(data) != "y"]))

fitting <- function(name, peer, must, aim, n, ours, theirs, predict_theirs) {
  list(
    name = name, peer = peer, must = must, aim = aim,
    setup = function() friedman(n), ours = ours, theirs = theirs,
    agree = function(ours, theirs, input) {
      new <- friedman(500)
      are_close(predict(ours, new), predict_theirs(theirs, new))
    }
  )
}

predicting <- function(name, peer, n, n_new, ours, theirs, predict_theirs) {
  list(
    name = name, peer = peer, must = 1, aim = 3,
    setup = function() {
      data <- friedman(n)
      list(ours = ours(data), theirs = theirs(data), new = friedman(n_new), unit = sd(data$y))
    },
    ours = function(input) predict(input$ours, input$new),
    theirs = function(input) predict_theirs(input$theirs, input$new),
    agree = function(ours, theirs, input) rmse(ours, as.vector(theirs)) < 0.005 * input$unit
  )
}

stack_grids <- list(
  svm = list(cost = c(1, 10, 100), gamma = c(0.03, 0.1, 0.3)),
  gp = list(lengthscale = c(0.7, 1.4, 2.8, 5.6), noise = c(0.01, 0.1)),
  forest = list(mtry = 1:3)
)

our_stack <- function(input) {
  stack <- learner_stack(
    svm = do.call(learner_svm, stack_grids$svm),
    gp = do.call(learner_gp, stack_grids$gp),
    forest = learner_forest(trees = 500, mtry = stack_grids$forest$mtry, min_node_size = 5)
  )
  predict(fit(stack, input$train, "price", seed = 1), input$test)
}

# Each member fits on `train` and predicts `test`. The kernel learners get the columns that ours do.
their_members <- local({
  on_scaled <- function(fit_predict) {
    function(train, test, ...) {
      numbers <- c("years", "distance", "crashes")
      prepare <- function(data) {
        scaled <- scale(data[numbers], colMeans(train[numbers]), vapply(train[numbers], sd, 0))
        cbind(scaled, model.matrix(~ make - 1, data))
      }
      found <- fit_predict(prepare(train), as.vector(scale(train$price)), prepare(test), ...)
      mean(train$price) + sd(train$price) * as.vector(found)
    }
  }
  list(
    svm = on_scaled(function(x, y, new_x, ...) {
      predict(e1071::svm(x, y, scale = FALSE, fitted = FALSE, ...), new_x)
    }),
    gp = on_scaled(function(x, y, new_x, ...) {
      kernlab::predict(their_gp(data.frame(x, y), scaled = FALSE, ...), new_x)
    }),
    forest = function(train, test, mtry) {
      predict(randomForest::randomForest(price ~ ., train, ntree = 500, mtry = mtry), test)
    }
  )
})

# The winner's out-of-fold predictions are kept from tuning, so nothing is fitted twice.
tune_by_hand <- function(member, grid, input, folds) {
  candidates <- expand.grid(grid)
  run <- function(at, train, test) do.call(member, c(list(train, test), candidates[at, , FALSE]))
  columns <- lapply(seq_len(nrow(candidates)), function(at) {
    on_fold <- function(k) run(at, input$train[folds != k, ], input$train[folds == k, ])
    unsplit(lapply(1:5, on_fold), folds)
  })
  best <- which.min(vapply(columns, rmse, 0, input$train$price))
  list(out_of_fold = columns[[best]], test = run(best, input$train, input$test))
}

their_stack <- function(input) {
  folds <- sample(rep_len(1:5, nrow(input$train)))
  tuned <- Map(tune_by_hand, their_members, stack_grids, list(input), list(folds))
  columns <- function(part) do.call(cbind, lapply(tuned, `[[`, part))
  weights <- function(free) exp(c(0, free)) / sum(exp(c(0, free)))
  out_of_fold <- columns("out_of_fold")
  best <- optim(c(0, 0), function(free) rmse(out_of_fold %*% weights(free), input$train$price))
  drop(columns("test") %*% weights(best$par))
}

simulations <- new.env()
sys.source("../../tests/testthat/helper-kernel.R", simulations)

list(
  fitting(
    "RBF support vector regression, 1e4 x 10", "e1071", 10, NA, 1e4,
    our_svm, their_svm, predict_svm
  ),
  fitting("Gaussian process, 4e3 x 10", "kernlab", 8, 12, 4e3, our_gp, their_gp, predict_gp),
  list(
    name = "Tuned three-family stack, 20 candidates x 5 folds, 600 rows",
    peer = "e1071, kernlab and randomForest by hand", must = 15, aim = 20,
    setup = function() {
      list(train = simulations$used_cars(600, 1), test = simulations$used_cars(300, 2))
    },
    ours = our_stack, theirs = their_stack,
    agree = function(ours, theirs, input) {
      rmse(ours, input$test$price) < 1.03 * rmse(theirs, input$test$price)
    }
  ),
  predicting("Predict 1 row, SVM of 1e3 x 10", "e1071", 1e3, 1, our_svm, their_svm, predict_svm),
  predicting(
    "Predict 1e6 rows, SVM of 1e3 x 10", "e1071", 1e3, 1e6,
    our_svm, their_svm, predict_svm
  ),
  predicting("Predict 1 row, GP of 1e3 x 10", "kernlab", 1e3, 1, our_gp, their_gp, predict_gp),
  predicting("Predict 1e6 rows, GP of 500 x 10", "kernlab", 500, 1e6, our_gp, their_gp, predict_gp)
)
