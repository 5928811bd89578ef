# Huber, logistic and ridge regression, and resampling a least-squares pipeline.

simulate_linear <- function(n, p, outcome) {
  set.seed(1)
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  data.frame(x, y = outcome(drop(x %*% seq(-0.5, 0.5, length.out = p))))
}

largest_gap <- function(ours, theirs) max(abs(unname(ours) - unname(theirs)))

huber <- list(
  name = "Huber regression, 1e6 x 20", peer = "MASS::rlm", must = 25, aim = NA,
  setup = function() simulate_linear(1e6, 20, function(signal) signal + rt(length(signal), 3)),
  ours = function(input) huber_regression(y ~ ., input),
  theirs = function(input) MASS::rlm(y ~ ., input),
  agree = function(ours, theirs, input) {
    largest_gap(c(coef(ours), ours$s, ours$w), c(coef(theirs), theirs$s, theirs$w)) < 1e-6
  }
)

logistic <- list(
  name = "Logistic fit, 2e5 x 20", peer = "glm", must = 15, aim = 30,
  setup = function() {
    simulate_linear(2e5, 20, function(signal) factor(rbinom(length(signal), 1, plogis(signal))))
  },
  ours = function(input) fit(learner_logistic(), input, target = "y", seed = 1),
  theirs = function(input) glm(y ~ ., binomial, input),
  agree = function(ours, theirs, input) {
    largest_gap(ours$details$coefficients[names(coef(theirs))], coef(theirs)) < 1e-6
  }
)

# glmnet measures its ridge penalty against the number of training rows and the target's spread.
ridge <- list(
  name = "Ridge, 20 penalties x 10 folds, 2e5 x 20", peer = "glmnet::cv.glmnet", must = 6, aim = NA,
  setup = function() {
    data <- simulate_linear(2e5, 20, function(signal) signal + rnorm(length(signal)))
    list(data = data, penalty = 10^seq(6, 0, length.out = 20))
  },
  ours = function(input) {
    folds <- split_folds(input$data, "y", k = 10, seed = 1)
    cross_validate(learner_ridge(input$penalty), input$data, folds, seed = 1)
  },
  theirs = function(input) {
    y <- input$data$y
    lambda <- input$penalty * sd(y) / (0.9 * length(y))
    glmnet::cv.glmnet(as.matrix(input$data[1:20]), y, alpha = 0, lambda = lambda, nfolds = 10)
  },
  agree = function(ours, theirs, input) {
    rmse <- ours$summary$mean[ours$summary$metric == "rmse" & ours$summary$model != "baseline"]
    length(rmse) == 20 && largest_gap(sort(rmse), sort(sqrt(theirs$cvm))) < 1e-3
  }
)

resampling <- list(
  name = "Impute, scale, one-hot, OLS; 5 x 10 folds, 2e4 x 12", peer = "tidymodels",
  must = 100, aim = NA,
  setup = function() {
    data <- simulate_linear(2e4, 10, function(signal) signal + rnorm(length(signal)))
    data$region <- factor(sample(letters[1:8], nrow(data), replace = TRUE))
    data$grade <- factor(sample(LETTERS[1:4], nrow(data), replace = TRUE))
    data$y <- data$y + as.integer(data$region) / 4
    for (column in c("x1", "x2", "x3")) data[[column]][sample(nrow(data), 1000)] <- NA
    data
  },
  ours = function(input) {
    steps <- pipeline(prep_impute(strategy = "median"), prep_scale(), prep_one_hot(), learner_ols())
    cross_validate(steps, input, split_folds(input, "y", k = 10, repeats = 5, seed = 1), seed = 1)
  },
  theirs = function(input) {
    steps <- recipes::recipe(y ~ ., input) |>
      recipes::step_impute_median(recipes::all_numeric_predictors()) |>
      recipes::step_normalize(recipes::all_numeric_predictors()) |>
      recipes::step_dummy(recipes::all_nominal_predictors())
    folds <- rsample::vfold_cv(input, v = 10, repeats = 5)
    tune::collect_metrics(tune::fit_resamples(parsnip::linear_reg(), steps, folds))
  },
  agree = function(ours, theirs, input) {
    rmse <- ours$summary$mean[ours$summary$metric == "rmse" & ours$summary$model != "baseline"]
    largest_gap(rmse, theirs$mean[theirs$.metric == "rmse"]) < 1e-3
  }
)

list(huber, logistic, ridge, resampling)
