shared <- source("../friedman.R", local = TRUE)$value
friedman <- shared$friedman
rmse <- shared$rmse
predictors_of <- shared$predictors_of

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

# Shapes that the speed was not tuned to. `change` makes one from a table of numbers.
shape_workload <- function(name, n_rows, n_predictors, change = identity) {
  inputs <- function(data) data.matrix(data[names(data) != "y"])
  loss <- function(predicted, y) {
    if (is.factor(y)) {
      return(-mean(log(as.matrix(predicted)[cbind(seq_along(y), y)])))
    }
    sqrt(mean((predicted - y)^2))
  }
  list(
    name = paste("Boosting, 100 trees,", name), peer = "LightGBM", must = 1, aim = 2,
    setup = function() {
      data <- change(friedman(n_rows + 5000, n_predictors))
      list(train = data[-(1:5000), ], test = data[1:5000, ])
    },
    ours = function(input) fit(learner_boost(100, 0.1, 31, 20), input$train, "y", seed = 1),
    theirs = function(input) {
      y <- input$train$y
      classes <- if (is.factor(y)) list(objective = "multiclass", num_class = nlevels(y))
      table <- lightgbm::lgb.Dataset(
        inputs(input$train),
        label = as.numeric(y) - is.factor(y),
        categorical_feature = intersect("shop", names(input$train))
      )
      lightgbm::lgb.train(utils::modifyList(light_settings, as.list(classes)), table, 100L)
    },
    agree = function(ours, theirs, input) {
      y <- input$test$y
      ours <- do.call(predict, c(list(ours, input$test), type = if (is.factor(y)) "prob"))
      loss(ours, y) < 1.05 * loss(predict(theirs, inputs(input$test)), y)
    }
  )
}

with_shops <- function(data) {
  shop <- sample(1e4, nrow(data), replace = TRUE)
  cbind(data[names(data) != "y"], shop = factor(shop), y = data$y + rnorm(1e4)[shop])
}

with_gaps <- function(data) {
  blank <- function(x) replace(x, runif(length(x)) < 0.3, NA)
  data.frame(lapply(data[names(data) != "y"], blank), y = data$y)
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
      table <- light_data(data)
      lightgbm::lgb.cv(light_settings, table, 500L, 5L, stratified = FALSE, verbose = -1L)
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
  ),
  shape_workload("500 x 20", 500, 20),
  shape_workload("2e3 x 2,000", 2000, 2000),
  shape_workload("20 classes, 1e4 x 20", 1e4, 20, function(data) {
    replace(data, "y", list(cut(rank(data$y), 20L, sprintf("c%02d", 1:20))))
  }),
  shape_workload("10,000 levels, 1e5 x 21", 1e5, 20, with_shops),
  shape_workload("30% missing, 1e5 x 20", 1e5, 20, with_gaps)
)
