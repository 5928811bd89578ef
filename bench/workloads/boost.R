source("../friedman.R", local = TRUE)

predictors_of <- function(data) as.matrix(data[names(data) != "y"])

light_settings <- list(
  objective = "regression", num_leaves = 31L, learning_rate = 0.1, num_threads = 2L, verbose = -1L
)

light_data <- function(data) lightgbm::lgb.Dataset(predictors_of(data), label = data$y)

light_model <- function(data) lightgbm::lgb.train(light_settings, light_data(data), 200L)

extreme_model <- function(data) {
  settings <- list(
    tree_method = "hist", grow_policy = "lossguide", max_leaves = 31L, max_depth = 0L, eta = 0.1,
    nthread = 2L
  )
  table <- xgboost::xgb.QuantileDMatrix(predictors_of(data), label = data$y, nthread = 2L)
  xgboost::xgb.train(settings, table, 200L)
}

our_model <- function(data, ...) {
  fit(learner_boost(trees = 200, learning_rate = 0.1, max_leaves = 31, ...), data, "y", seed = 1)
}

training_workload <- function(name, peer, theirs, must, ...) {
  list(
    name = name, peer = peer, must = must, aim = 4,
    setup = function() list(train = friedman(1e6, 20), test = friedman(1e5, 20)),
    ours = function(input) our_model(input$train, ...),
    theirs = function(input) theirs(input$train),
    agree = function(ours, theirs, input) {
      test <- input$test
      rmse(predict(ours, test), test) < 1.01 * rmse(predict(theirs, predictors_of(test)), test)
    }
  )
}

long <- "Boosting, 200 trees of 31 leaves, 1e6 x 20"

list(
  training_workload(long, "LightGBM", light_model, must = 2),
  training_workload(long, "xgboost", extreme_model, must = 2),
  training_workload(
    "The same, every tree on all rows and columns", "LightGBM", light_model,
    must = 1, row_share = 1, column_share = 1
  ),
  list(
    name = "Boosting, 5 folds x 500 trees, 5e3 x 20", peer = "lgb.cv", must = 3, aim = 6,
    setup = function() friedman(5e3, 20),
    ours = function(data) {
      boost <- learner_boost(trees = 500, learning_rate = 0.1, max_leaves = 31)
      cross_validate(boost, data, split_folds(data, "y", k = 5, seed = 1), seed = 1)
    },
    theirs = function(data) {
      lightgbm::lgb.cv(light_settings, light_data(data), 500L, 5L, stratified = FALSE, verbose = -1L)
    },
    # The folds differ, which moves the score by about 1%.
    agree = function(ours, theirs, data) {
      glance(ours)$value < 1.02 * sqrt(theirs$record_evals$valid$l2$eval[[500L]])
    }
  ),
  list(
    name = "Boosting prediction, 200 trees, 1e6 rows", peer = "LightGBM", must = 3, aim = 8,
    setup = function() {
      train <- friedman(1e5, 20)
      list(ours = our_model(train), theirs = light_model(train), new = friedman(1e6, 20))
    },
    ours = function(input) predict(input$ours, input$new),
    theirs = function(input) {
      predict(input$theirs, predictors_of(input$new), params = list(num_threads = 2L))
    },
    agree = function(ours, theirs, input) rmse(ours, input$new) < 1.01 * rmse(theirs, input$new)
  )
)
