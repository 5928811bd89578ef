# How often the rules about the split, the target and the data fire on simulated tables that have
# their pattern, and on look-alikes that do not. Usage: Rscript bench/studies/audit-data.R [tables]
library(leakguard)

n_tables <- as.integer(c(commandArgs(trailingOnly = TRUE), 200)[1])

noise <- function(n, p, correlation = 0) {
  x <- sqrt(1 - correlation) * matrix(rnorm(n * p), n) + sqrt(correlation) * rnorm(n)
  data.frame(x, y = rnorm(n))
}
with_copies <- function(data, sd) {
  copies <- data[seq_len(nrow(data) / 10), ]
  rbind(data, copies + rnorm(prod(dim(copies)), sd = sd))
}
visits <- function(n, unit = rep(seq_len(n / 5), each = 5), label = identity) {
  data <- noise(n, 2)
  data$y <- data$y + rnorm(n)[unit]
  cbind(data, k = label(sample(max(unit))[unit]))
}
later <- function(x, by) x[replace(seq_along(x) + by, seq_along(x) + by < 1, NA)]
series <- function(n, feature) {
  y <- as.vector(arima.sim(list(ar = 0.8), n))
  data.frame(t = seq_len(n), x = as.vector(feature(y)), y = y)
}
mean_of_7 <- function(y, sides) stats::filter(y, rep(1 / 7, 7), sides = sides)
numbered <- function(k) paste0("u", k)

case <- function(code, due, table, make, ...) {
  list(code = code, due = due, table = table, make = make, arguments = list(...))
}
timed <- function(...) case("look_ahead", ..., time_index_variable = "t")
cases <- list(
  case("identifier", TRUE, "80% of 1 to n", \(n) cbind(noise(n, 2), k = sample(1.25 * n, n))),
  case("identifier", FALSE, "counts", \(n) cbind(noise(n, 2), k = rnbinom(n, 2, mu = 5 * n))),
  case("target_skew", TRUE, "exponential", \(n) transform(noise(n, 2), y = rexp(n))),
  case("target_skew", FALSE, "normal", \(n) noise(n, 2)),
  case("target_outliers", TRUE, "t, 2 df", \(n) transform(noise(n, 2), y = rt(n, 2))),
  case("target_outliers", FALSE, "normal", \(n) noise(n, 2)),
  case("duplicates", TRUE, "10% copied", \(n) with_copies(noise(n, 6), 0)),
  case("duplicates", FALSE, "6 coarse columns", \(n) round(noise(n, 6, 0.5))),
  case("near_duplicates", TRUE, "10% jittered by 0.02 SD", \(n) with_copies(noise(n, 6), 0.02)),
  case("near_duplicates", FALSE, "correlation 0.9", \(n) noise(n, 6, 0.9)),
  case("near_duplicates", FALSE, "3 log-normal columns", \(n) exp(noise(n, 3, 0.5))),
  case("undeclared_group", TRUE, "5 rows each, bare numbers", visits),
  case("undeclared_group", TRUE, "uneven, coded text", \(n) {
    visits(n, sample(n / 5, n, TRUE), numbered)
  }),
  case("undeclared_group", FALSE, "a count that predicts", \(n) {
    data <- cbind(noise(n, 2), k = rpois(n, 100))
    transform(data, y = y + data$k / 10)
  }),
  timed(TRUE, "centred mean, rounded", \(n) series(n, \(y) round(mean_of_7(y, 2), 2))),
  timed(FALSE, "lagged mean", \(n) series(n, \(y) later(mean_of_7(y, 1), -1))),
  timed(FALSE, "early indicator", \(n) series(n, \(y) later(y, 1) + rnorm(n, sd = 0.3)))
)

rate <- function(case, n) {
  fired <- replicate(n_tables, {
    audit <- do.call(compute_audit, c(list(case$make(n), "y"), case$arguments))
    case$code %in% as.data.frame(audit)$code
  })
  sprintf("%.1f%%", 100 * mean(fired))
}

set.seed(1)
rows <- lapply(cases, function(case) {
  data.frame(case[c("code", "table", "due")], n_100 = rate(case, 100), n_1000 = rate(case, 1000))
})
print(do.call(rbind, rows), row.names = FALSE, right = FALSE)
