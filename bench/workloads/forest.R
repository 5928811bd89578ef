shared <- source("../friedman.R", local = TRUE)$value
friedman <- shared$friedman
rmse <- shared$rmse

our_forest <- function(data) {
  fit(learner_forest(trees = 100, mtry = 6), data, target = "y", seed = 1)
}

their_forest <- function(data) {
  ranger::ranger(
    x = data[names(data) != "y"], y = data$y,
    num.trees = 100, mtry = 6, num.threads = 2, seed = 1, verbose = FALSE
  )
}

their_predictions <- function(model, data) {
  predict(model, data, num.threads = 2, verbose = FALSE)$predictions
}

prediction_workload <- function(name, n_rows) {
  list(
    name = name, peer = "ranger", must = 1, aim = 5,
    setup = function() {
      train <- friedman(1e4, 20)
      list(ours = our_forest(train), theirs = their_forest(train), new = friedman(n_rows, 20))
    },
    ours = function(input) predict(input$ours, input$new),
    theirs = function(input) their_predictions(input$theirs, input$new),
    # Two forests differ by the chance in their trees, which is small beside the target's SD of 5.
    agree = function(ours, theirs, input) sqrt(mean((ours - theirs)^2)) < 1
  )
}

grid <- list(mtry = c(2L, 4L, 8L), min_n = c(2L, 5L, 20L))

list(
  list(
    name = "Forest, 100 trees, mtry 6, 5e4 x 20", peer = "ranger", must = 20, aim = NA,
    setup = function() list(train = friedman(5e4, 20), test = friedman(2e4, 20)),
    ours = function(input) our_forest(input$train),
    theirs = function(input) their_forest(input$train),
    agree = function(ours, theirs, input) {
      test <- input$test
      rmse(predict(ours, test), test) < 1.01 * rmse(their_predictions(theirs, test), test)
    }
  ),
  list(
    name = "Forest grid, 9 candidates x 5 folds, 300 trees, 2e3 x 12",
    peer = "tidymodels with ranger", must = 20, aim = NA,
    setup = function() {
      data <- friedman(2e3, 12)
      folds <- split_folds(data, "y", k = 5, seed = 1)
      list(data = data, folds = folds, rset = as_rset(folds, data))
    },
    ours = function(input) {
      forest <- learner_forest(trees = 300, mtry = grid$mtry, min_node_size = grid$min_n)
      cross_validate(list(forest = forest), input$data, input$folds, seed = 1)
    },
    theirs = function(input) {
      forest <- parsnip::rand_forest(
        "regression",
        trees = 300, mtry = tune::tune(), min_n = tune::tune()
      )
      tune::tune_grid(
        parsnip::set_engine(forest, "ranger", num.threads = 2), y ~ ., input$rset,
        grid = expand.grid(grid), metrics = yardstick::metric_set(yardstick::rmse)
      )
    },
    agree = function(ours, theirs, input) {
      ours <- ours$summary$mean[ours$summary$model == "forest" & ours$summary$metric == "rmse"]
      excess <- sort(ours) / sort(tune::collect_metrics(theirs)$mean) - 1
      # With a small `mtry`, chance alone can put two forests' scores 1% apart.
      abs(mean(excess)) < 0.01 && all(abs(excess) < 0.03)
    }
  ),
  prediction_workload("Forest prediction, 100 trees, 1 row", 1),
  prediction_workload("Forest prediction, 100 trees, 1e6 rows", 1e6)
)
