# The lasso path with a cross-validated penalty. Both sides follow 100 penalties.

wide_classes <- function(n, p = 5000L) {
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  list(x = x, y = factor(rbinom(n, 1L, plogis(drop(x[, 1:10] %*% rep(c(1.5, -1.5), 5L))))))
}

list(list(
  name = "Lasso path, two classes, 10 folds, 200 x 5,000", peer = "glmnet::cv.glmnet",
  must = 2, aim = 4,
  setup = function() {
    train <- wide_classes(200L)
    list(data = data.frame(train$x, y = train$y), test = wide_classes(1000L))
  },
  ours = function(input) fit(learner_elastic_net(folds = 10), input$data, "y", seed = 1),
  theirs = function(input) {
    x <- as.matrix(input$data[names(input$data) != "y"])
    glmnet::cv.glmnet(x, input$data$y, family = "binomial", nfolds = 10)
  },
  # The folds differ, so the chosen penalties do too. At ours, the two models are the same.
  agree = function(ours, theirs, input) {
    penalty <- ours$details$penalty
    at_ours <- predict(theirs, input$test$x, s = penalty, type = "response")
    own <- predict(ours, data.frame(input$test$x), "prob")[, 2L]
    max(abs(own - at_ours)) < 0.01 && abs(log(penalty / theirs$lambda.min)) < log(2)
  }
))
