# How often 90% prediction intervals hold outcomes of independent rows, new groups and later times.
#   Rscript bench/studies/prediction-intervals.R [models per line = 60]

library(leakguard)
n_models <- as.integer(c(commandArgs(trailingOnly = TRUE), 60L)[1L])
set.seed(1)

predictors <- function(n) data.frame(a = rnorm(n), b = runif(n), c = rnorm(n), d = rnorm(n))
signal <- function(rows) 2 * rows$a + sin(2 * rows$c)

# Each kind draws `n` training rows, and the new rows that follow them.
independent <- function(noise) {
  draw <- function(n) {
    rows <- predictors(n)
    cbind(rows, y = signal(rows) + noise(rows))
  }
  function(n) list(train = draw(n), new = draw(2000L))
}

# The predictions take two values, apart from the pull of each left-out row.
one_flag <- function(n) {
  draw <- function(n) {
    b <- rbinom(n, 1L, 0.5)
    data.frame(b, y = b + rnorm(n))
  }
  list(train = draw(n), new = draw(2000L))
}

grouped <- function(n) {
  draw <- function(n) {
    id <- rep(seq_len(n / 10L), each = 10L)
    rows <- transform(predictors(n), b = runif(max(id))[id])
    cbind(rows, id, y = signal(rows) + 2 * rnorm(max(id))[id] + rnorm(n))
  }
  list(train = draw(n), new = draw(2000L), group = "id")
}

# The new rows are the next quarter as many.
timed <- function(noise) {
  function(n) {
    day <- seq_len(1.25 * n)
    rows <- predictors(length(day))
    rows <- cbind(rows, day, y = signal(rows) + noise(day / n))
    list(train = rows[day <= n, ], new = rows[day > n, ], time = "day")
  }
}

kinds <- list(
  normal = independent(function(rows) rnorm(nrow(rows))),
  lognormal = independent(function(rows) rlnorm(nrow(rows))),
  `growing with b` = independent(function(rows) (0.2 + 3 * rows$b) * rnorm(nrow(rows))),
  `one flag` = one_flag,
  `groups of 10` = grouped,
  `AR(0.8) in time` = timed(function(time) c(arima.sim(list(ar = 0.8), length(time)))),
  `growing in time` = timed(function(time) (1 + time) * rnorm(length(time))),
  `random walk` = timed(function(time) cumsum(rnorm(length(time), sd = 0.2)) + rnorm(length(time)))
)

learners <- list(
  ols = learner_ols(), huber = learner_huber(), forest = learner_forest(100),
  svm = learner_svm(1, 0.2), boost = learner_boost(), compared = learner_ridge(c(1, 10))
)

# The coverage of all new rows, and of the fifth with the highest `b`.
coverage <- function(name, case) {
  declared <- list(group_variable = case$group, time_index_variable = case$time)
  model <- if (name == "compared") {
    folds <- rlang::exec(split_folds, case$train, "y", !!!declared)
    fit(cross_validate(learners[[name]], case$train, folds), case$train)
  } else {
    rlang::exec(fit, learners[[name]], case$train, "y", !!!declared)
  }
  bounds <- suppressWarnings(predict(model, case$new, "interval", level = 0.9))
  holds <- bounds$lower <= case$new$y & case$new$y <= bounds$upper
  c(mean(holds), mean(holds[case$new$b > 0.8]))
}

line <- function(kind, n) {
  trial <- function() vapply(names(learners), coverage, c(0, 0), kinds[[kind]](n))
  found <- replicate(n_models, trial())
  means <- apply(found, 1:2, mean)
  data.frame(kind, n, t(means[1L, ]), spread = sd(found[1L, "ols", ]), high_b = means[2L, "ols"])
}

sizes <- function(kind) if (kind %in% names(kinds)[1:4]) c(40, 1000) else c(200, 1000)
lines <- lapply(names(kinds), function(kind) do.call(rbind, lapply(sizes(kind), line, kind = kind)))
print(do.call(rbind, lines), digits = 3L, row.names = FALSE)
