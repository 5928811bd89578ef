# How often predict() and audit_new_data() warn of ordinary batches, and of one broken column.
#   Rscript bench/studies/drift.R [models per training size = 20]

library(leakguard)
n_models <- as.integer(c(commandArgs(trailingOnly = TRUE), 20L)[1L])

draw <- function(n) {
  list2DF(list(
    normal = rnorm(n), uniform = runif(n, 5, 25), lognormal = rlnorm(n, 0, 2), cauchy = rcauchy(n),
    pareto = runif(n)^-2, mostly_zero = rexp(n) * rbinom(n, 1, 0.1), count = rpois(n, 0.5),
    gaps = ifelse(runif(n) < 0.3, NA, rnorm(n)), sparse = ifelse(runif(n) < 0.95, NA, rnorm(n)),
    flag = runif(n) < 0.05, kind = sample(letters[1:4], n, TRUE),
    zipf = paste0("k", sample(500, n, TRUE, 1 / 1:500)), y = rnorm(n)
  ))
}

breaks <- list(
  missing = function(rows) transform(rows, normal = NA),
  upper_case = function(rows) transform(rows, kind = toupper(kind)),
  times_100 = function(rows) transform(rows, uniform = uniform * 100),
  over_100 = function(rows) transform(rows, uniform = uniform / 100),
  skewed_times_100 = function(rows) transform(rows, lognormal = lognormal * 100),
  skewed_over_100 = function(rows) transform(rows, lognormal = lognormal / 100),
  fifth_missing = function(rows) transform(rows, normal = ifelse(runif(normal) < 0.2, NA, normal)),
  stuck = function(rows) transform(rows, uniform = 15),
  half_sd_higher = function(rows) transform(rows, normal = normal + 0.5)
)

checks <- list(
  `predict()` = function(model, rows) {
    tryCatch(is.null(predict(model, rows)), leakguard_drift = function(warning) TRUE)
  },
  `audit_new_data()` = function(model, rows) {
    any(lengths(audit_new_data(model, rows[names(rows) != "y"])[c("blocks", "warnings")]) > 0L)
  }
)

sizes <- c(2, 5, 20, 200, 6000)
trial <- function(n_train, warns) {
  rows <- draw(n_train)
  rows$y <- rows$y + rows$normal + rows$uniform / 5
  model <- fit(learner_forest(trees = 50, max_depth = 6), rows, "y")
  vapply(stats::setNames(sizes, sizes), function(n) {
    broken <- vapply(breaks, function(spoil, rows) warns(model, spoil(rows)), NA, draw(n))
    c(ordinary = mean(replicate(10L, warns(model, draw(n)))), broken)
  }, numeric(1L + length(breaks)))
}

for (check in names(checks)) {
  set.seed(1)
  for (n_train in c(30, 300, 10000)) {
    cat("\nShare with a warning of", check, "by batch size, after", n_train, "training rows\n")
    print(apply(replicate(n_models, trial(n_train, checks[[check]])), 1:2, mean), digits = 2L)
  }
}
