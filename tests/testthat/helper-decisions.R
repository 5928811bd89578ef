# About one row in eight is "bad". `risk` is each row's true probability.
loans <- function(seed, n = 2000L) {
  withr::with_seed(seed, {
    data <- data.frame(debt = stats::rnorm(n), income = stats::rlnorm(n, 10, 0.5))
    data$purpose <- sample(c("car", "home", "other"), n, replace = TRUE)
    risk <- stats::plogis(-2.6 + 1.4 * data$debt + 0.6 * (data$purpose == "other"))
    data$y <- factor(ifelse(stats::runif(n) < risk, "bad", "good"), c("good", "bad"))
    structure(data, risk = risk)
  })
}

# Predicts `distort()` of the true probability in `loans()`.
distorted_learner <- function(distort) {
  learner_custom(function(x, y) NULL, function(model, x) {
    distort(stats::plogis(-2.6 + 1.4 * x$debt + 0.6 * (x$purpose == "other")))
  })
}

overconfident <- function(p) stats::plogis(2.5 * stats::qlogis(p))

# The errors grow with `size`.
fanning_table <- function(seed, n) {
  withr::with_seed(seed, {
    data <- data.frame(x = stats::rnorm(n), size = stats::runif(n, 0.2, 3))
    data$y <- 2 * data$x + data$size * stats::rnorm(n)
    data
  })
}

coverage_of <- function(bounds, y) mean(bounds$lower <= y & y <= bounds$upper)

value_of <- function(table, metric) table$value[table$metric == metric]
