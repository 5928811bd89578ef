# How often the 95% intervals of open_test() hold the true score.
# Usage: Rscript bench/studies/test-intervals.R [runs]
#
# Errors are drawn directly and given to the routine that open_test() calls, so the truth is known
# without fitting. `bootstrap` is a plain percentile bootstrap of RMSE over rows, and `reach` the
# median of the upper end of our RMSE interval over the RMSE.

internal <- asNamespace("leakguard")
runs <- as.integer(c(commandArgs(TRUE), 2000)[1])
set.seed(1)

estimates <- function(case) {
  outcomes <- internal$read_column(case$y, "y")
  values <- if (is.factor(case$y)) c(1 - case$predicted, case$predicted) else case$predicted
  scored <- internal$new_scored(outcomes, values, case$structure)
  metric <- if (is.factor(case$y)) "log_loss" else "rmse"
  found <- internal$core(internal$rs_score_test, scored, scored$values, metric)
  internal$without_idle_metrics(internal$estimates_table(list(found$summary)), list())
}

# Each kind of noise gives `n` values, and the structure that a user would declare.
independent <- function(draw) function(n) list(noise = draw(n), structure = list())
grouped <- function(draw) {
  function(n) {
    groups <- (seq_len(n) - 1L) %/% 20L
    noise <- draw(max(groups) + 1L)[groups + 1L] + stats::rnorm(n, sd = 0.7)
    list(noise = noise, structure = list(groups = groups))
  }
}
in_time <- function(n) {
  noise <- stats::filter(stats::rnorm(n, sd = 0.6), 0.8, "recursive", init = stats::rnorm(1))
  list(noise = as.vector(noise), structure = list(times = as.double(seq_len(n))))
}
timed_only <- function(n) {
  list(noise = stats::rnorm(n), structure = list(times = as.double(seq_len(n))))
}
centred_exp <- function(n) stats::rexp(n) - 1
noises <- list(
  normal = independent(stats::rnorm),
  exponential = independent(centred_exp),
  lognormal = independent(function(n) stats::rlnorm(n) - exp(0.5)),
  `t(3)` = independent(function(n) stats::rt(n, 3)),
  `5% outliers` = independent(function(n) stats::rnorm(n) * ifelse(stats::runif(n) < 0.05, 5, 1)),
  `groups of 20` = grouped(stats::rnorm),
  `skewed groups of 20` = grouped(centred_exp),
  `AR(0.8) in time` = in_time,
  `normal in time` = timed_only
)

numeric_case <- function(noise, n, strength) {
  drawn <- noises[[noise]](n)
  predicted <- stats::rnorm(n, sd = strength)
  list(y = predicted + drawn$noise, predicted = predicted, structure = drawn$structure)
}

# About one row in five is positive.
class_case <- function(noise, n, strength) {
  case <- numeric_case(noise, n, strength)
  case$y <- factor(case$y > strength, c(FALSE, TRUE))
  case$predicted <- stats::pnorm(case$predicted - strength)
  case
}

bootstrap_covers <- function(case, truth) {
  squares <- matrix(sample((case$y - case$predicted)^2, 200 * length(case$y), TRUE), 200)
  ends <- stats::quantile(sqrt(rowMeans(squares)), c(0.025, 0.975))
  ends[[1]] <= truth && truth <= ends[[2]]
}

study <- function(make, noise, n, strength = 2) {
  truth <- estimates(make(noise, 1e6, strength))
  one_run <- function() {
    case <- make(noise, n, strength)
    found <- estimates(case)
    covers <- stats::setNames(found$lower <= truth$value & truth$value <= found$upper, found$metric)
    if (is.factor(case$y)) {
      return(covers)
    }
    reach <- found$upper[1] / found$value[1]
    c(covers, bootstrap = bootstrap_covers(case, truth$value[1]), reach = reach)
  }
  results <- replicate(runs, one_run())
  shares <- rowMeans(results, na.rm = TRUE)
  if ("reach" %in% names(shares)) shares["reach"] <- stats::median(results["reach", ])
  withheld <- max(rowMeans(is.na(results)))
  data.frame(noise, rows = n, strength, t(round(c(shares, withheld = withheld), 3)))
}

table_of <- function(make, ...) do.call(rbind, unname(Map(study, list(make), ...)))
options(width = 120)
print(table_of(
  numeric_case,
  noise = rep(names(noises)[1:8], each = 2), n = c(rep(c(19, 100), 5), 100, 400, 100, 400, 19, 200)
), row.names = FALSE)
set.seed(1)
print(table_of(
  class_case,
  noise = rep(c("normal", "groups of 20", "AR(0.8) in time", "normal in time"), c(4, 4, 3, 1)),
  n = c(19, 19, 100, 100, 100, 100, 400, 1000, 19, 200, 1000, 1000),
  strength = c(1, 5, 1, 5, 1, 5, 1, 1, 1, 1, 1, 1)
), row.names = FALSE)
