# Plants one leak of each kind, under meaningless names, in public tables that have none, and counts
# how often the audit reports every planted column. Also counts alarms on the original columns.
#
#   Rscript bench/studies/audit-planted.R

library(leakguard)
set.seed(1)

public <- function(name, package, target, drop = character()) {
  data <- as.data.frame(get(utils::data(list = name, package = package, envir = environment())))
  data <- data[!is.na(data[[target]]), setdiff(names(data), drop)]
  list(name = name, data = data[sample(nrow(data), min(nrow(data), 2000L)), ], target = target)
}

regressions <- list(
  public("Boston", "MASS", "medv"), public("UScereal", "MASS", "calories"),
  public("airquality", "datasets", "Ozone"), public("quakes", "datasets", "stations"),
  public("swiss", "datasets", "Fertility"), public("mpg", "ggplot2", "displ"),
  public("concrete", "modeldata", "compressive_strength"), public("biomass", "modeldata", "HHV"),
  public("Sacramento", "modeldata", "price"), public("meats", "modeldata", "protein")
)
classifications <- list(
  public("Sonar", "mlbench", "Class"), public("Glass", "mlbench", "Type"),
  public("BreastCancer", "mlbench", "Class", "Id"), public("HouseVotes84", "mlbench", "Class"),
  public("Pima.te", "MASS", "type"), public("crabs", "MASS", "sp"),
  public("attrition", "modeldata", "Attrition"), public("credit_data", "modeldata", "Status"),
  public("mlc_churn", "modeldata", "churn"), public("penguins", "modeldata", "species")
)

noise <- function(y, times = 1) round(times * stats::sd(y) * stats::rexp(length(y)), 2)
sizes <- function(y) round(stats::runif(length(y), 2, 50), 1)
some <- function(x, share) sample(length(x), floor(share * length(x)))
spoil <- function(x, share) replace(x, some(x, share), x[some(x, share)])
blank <- function(x, share) replace(x, some(x, share), NA)
with_parts <- function(y, combine, ...) list(..., combine(y, ...))

numeric_leaks <- list(
  "negated and rescaled" = function(y) list(7 - 1.8 * y),
  "logged and rounded" = function(y) list(round(log(y), 3)),
  "ranked" = function(y) list(rank(y)),
  "cubed, 2% wrong" = function(y) list(spoil((y + 1)^3, 0.02)),
  "equal on 60% of rows" = function(y) list(spoil(y, 0.4)),
  "as text" = function(y) list(as.character(y)),
  "four bins" = function(y) list(letters[findInterval(y, stats::quantile(y, 1:3 / 4)) + 1L]),
  "top fifth flagged" = function(y) list(y > stats::quantile(y, 0.8)),
  "missing above the median" = function(y) list(ifelse(y > stats::median(y), NA, sizes(y))),
  "difference of large columns" = function(y) with_parts(y, `+`, noise(y, 100)),
  "difference, gaps and 3% wrong" = function(y) {
    lapply(with_parts(y, function(y, a) spoil(y + a, 0.03), noise(y, 5)), blank, 0.1)
  },
  "sum of five" = function(y) {
    rest <- function(y, ...) y - Reduce(`+`, list(...))
    with_parts(y, rest, noise(y), noise(y), noise(y), noise(y))
  },
  "weighted sum, rounded" = function(y) {
    with_parts(y, function(y, a, b) signif((y - 0.3 * a + 2 * b) / 0.7, 6), noise(y), noise(y))
  },
  "product, rounded" = function(y) with_parts(y, function(y, a) signif(y / a, 4), sizes(y)),
  "percentage" = function(y) with_parts(y, function(y, a) y * a / 100, sizes(y)),
  "product plus a term" = function(y) {
    with_parts(y, function(y, a, b) y - a * b, sizes(y), noise(y, 0.1))
  },
  "relative change" = function(y) with_parts(y, function(y, a) a * (1 + y / 100), sizes(y)),
  "sum with an absent fee" = function(y) {
    fee <- sample(c(0, 1, 3), length(y), TRUE) * signif(stats::sd(y) / 4, 1)
    with_parts(y, function(y, a) y + a + fee, noise(y))
  },
  "sorted row number" = function(y) list(rank(y + noise(y), ties.method = "first"))
)

class_leaks <- list(
  "recoded" = function(y) list(sample(letters)[y]),
  "recoded, 1% wrong" = function(y) list(spoil(10 * as.integer(y), 0.01)),
  "subdivided" = function(y) list(paste0(letters[y], sample(3L, length(y), TRUE))),
  "source of a threshold" = function(y) {
    list(stats::qnorm((rank(y, ties.method = "random") - stats::runif(length(y))) / length(y)))
  },
  "missing for one class" = function(y) list(ifelse(y == levels(y)[1L], NA, sizes(y))),
  "present for half of one class" = function(y) {
    list(blank(ifelse(y == levels(y)[2L], sizes(y), NA), 0.5))
  },
  "zero outside one class" = function(y) {
    list(ifelse(y == levels(y)[2L] & stats::runif(length(y)) < 0.7, sizes(y), 0))
  },
  "one column exceeds another" = function(y) {
    a <- 100 * sizes(y)
    list(a, a + ifelse(y == levels(y)[1L], 1, -1) * stats::rexp(length(y), 0.1))
  },
  "sorted identifier" = function(y) list(sprintf("K%d", rank(y, ties.method = "random")))
)

flagged <- function(data, target) {
  found <- as.data.frame(compute_audit(data, target))
  found[found$topic == "leakage" & found$severity != "info", ]
}

try_leak <- function(case, plant) {
  planted <- plant(case$data[[case$target]])
  names(planted) <- paste0("q", sample(100:999, length(planted)))
  found <- flagged(cbind(case$data, planted), case$target)
  c(
    found = all(names(planted) %in% found$predictor),
    blocked = all(names(planted) %in% found$predictor[found$severity == "block"]),
    other_columns_flagged = sum(!found$predictor %in% names(planted))
  )
}

try_leaks <- function(leaks, cases) {
  totals <- function(plant) rowSums(vapply(cases, try_leak, numeric(3L), plant))
  t(vapply(leaks, totals, numeric(3L)))
}

cases <- c(regressions, classifications)
alarms <- sum(vapply(cases, function(case) nrow(flagged(case$data, case$target)), 0))
columns <- sum(vapply(cases, function(case) ncol(case$data) - 1, 0))
results <- rbind(try_leaks(numeric_leaks, regressions), try_leaks(class_leaks, classifications))
print(results)
cat(
  "Of", 10 * nrow(results), "planted leaks,", sum(results[, "found"]), "found. Before planting,",
  alarms, "of", columns, "columns flagged.\n"
)
