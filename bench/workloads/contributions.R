# TreeSHAP. Each side explains its own model, of the same size and on the same rows.

shared <- source("../friedman.R", local = TRUE)$value
friedman <- shared$friedman
predictors_of <- shared$predictors_of

list(list(
  name = "Contributions, 200 trees of 31 leaves, 1e4 rows", peer = "LightGBM", must = 3, aim = 10,
  setup = function() {
    train <- friedman(1e5, 20)
    boost <- learner_boost(200, 0.1, 31, row_share = 1, column_share = 1)
    settings <- list(objective = "regression", num_leaves = 31L, num_threads = 2L, verbose = -1L)
    table <- lightgbm::lgb.Dataset(predictors_of(train), label = train$y)
    list(
      ours = fit(boost, train, "y", seed = 1, intervals = FALSE),
      theirs = lightgbm::lgb.train(settings, table, 200L), new = friedman(1e4, 20)
    )
  },
  ours = function(input) predict(input$ours, input$new, type = "contributions"),
  theirs = function(input) {
    x <- predictors_of(input$new)
    predict(input$theirs, x, type = "contrib", params = list(num_threads = 2L))
  },
  agree = function(ours, theirs, input) {
    max(abs(rowSums(ours) - predict(input$ours, input$new))) < 1e-9 &&
      cor(c(ours[, 1:20]), c(theirs[, 1:20])) > 0.99
  }
))
