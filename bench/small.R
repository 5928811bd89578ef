# Times calls on the 93 cars of MASS::Cars93 beside their peers: Rscript bench/small.R

library(leakguard)
harness <- new.env()
sys.source("bench/harness.R", harness)
harness$use_two_threads()

cars <- MASS::Cars93
columns <- c("Horsepower", "Weight", "Length", "AirBags")
price <- reformulate(columns, "Price")
pairs <- list(
  "`huber_regression()`" = alist(huber_regression(price, cars), MASS::rlm(price, cars)),
  "`fit()`, least squares" = alist(fit(learner_ols(), cars, "Price", columns), lm(price, cars)),
  "`fit()`, logistic" = alist(
    fit(learner_logistic(), cars, "Origin", columns),
    glm(reformulate(columns, "Origin"), binomial, cars)
  ),
  "`fit()`, forest" = alist(
    fit(learner_forest(), cars, "Price", columns), ranger::ranger(price, cars)
  ),
  "`fit()`, SVM" = alist(fit(learner_svm(1, 0.2), cars, "Price", columns), e1071::svm(price, cars)),
  "`fit()`, GP" = alist(
    fit(learner_gp(2, 1), cars, "Price", columns),
    kernlab::gausspr(price, cars, kpar = list(sigma = 0.125))
  ),
  "`cross_validate()`, ridge" = alist(
    cross_validate(learner_ridge(), cars, split_folds(cars, "Price", 10), columns),
    glmnet::cv.glmnet(model.matrix(price, cars)[, -1L], cars$Price, alpha = 0)
  ),
  "`split_folds()`, grouped" = alist(
    split_folds(cars, "Price", group_variable = "Manufacturer"),
    rsample::group_vfold_cv(cars, "Manufacturer", 5)
  ),
  "`compute_audit()`" = alist(
    compute_audit(cars, "Price"), cor(vapply(cars, data.table::frank, numeric(93L)))
  ),
  "`guided_model()`" = alist(guided_model(cars, "Price", seed = 1))
)

cat("| Call | Peer | Peer took | leakguard took | Ratio |\n|---|---|--:|--:|--:|\n")
for (name in names(pairs)) {
  time <- function(call) harness$time_call(function(input) eval(call), NULL, 3L)$seconds
  seconds <- vapply(pairs[[name]], time, 0)
  has_peer <- length(seconds) > 1L
  harness$print_row(
    name, if (has_peer) paste0("`", deparse(pairs[[name]][[2L]][[1L]]), "`") else "",
    harness$format_seconds(if (has_peer) seconds[2L]), harness$format_seconds(seconds[1L]),
    harness$format_ratio(seconds[2L] / seconds[1L])
  )
}
