# How much the default grids of the kernel learners give away on public tables.
#
# Each figure is the best five-fold score of a grid: RMSE, or log loss for classes. "fixed" is the
# usual untuned machine, with cost 1 and gamma 1/p. "wide" has 60 candidates for the SVM and 84 for
# the Gaussian process, and its best score is flattered the most by having been picked.
# The default grids were chosen with these tables in view, so this is no independent test of them.

library(leakguard)

public <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  as.data.frame(found[[name]])
}

tables <- list(
  Boston = list(MASS::Boston, "medv"),
  concrete = list(public("concrete", "modeldata"), "compressive_strength"),
  airquality = list(na.omit(airquality), "Ozone"),
  quakes = list(quakes, "mag"),
  Servo = list(public("Servo", "mlbench"), "Class"),
  Sacramento = list(public("Sacramento", "modeldata"), "price"),
  mcycle = list(MASS::mcycle, "accel"),
  meats = list(subset(public("meats", "modeldata"), select = -c(water, protein)), "fat"),
  UScrime = list(MASS::UScrime, "y"),
  Sonar = list(public("Sonar", "mlbench"), "Class"),
  Ionosphere = list(public("Ionosphere", "mlbench"), "Class"),
  Pima = list(rbind(MASS::Pima.tr, MASS::Pima.te), "type"),
  Glass = list(public("Glass", "mlbench"), "Type"),
  Vehicle = list(public("Vehicle", "mlbench"), "Class")
)

# Users give absolute values, so grids that follow the data are set from within.
with_relative <- function(learner, ...) {
  learner$grid[names(list(...))] <- lapply(list(...), leakguard:::relative_grid, unit = "")
  learner
}

machines <- list(
  svm_fixed = with_relative(learner_svm(cost = 1), gamma = 1),
  svm_default = learner_svm(),
  svm_wide = with_relative(learner_svm(cost = 4^(-1:4)), gamma = 2^(-6:3))
)
processes <- list(
  gp_default = learner_gp(),
  gp_wide = with_relative(learner_gp(), lengthscale = 2^(-2:4), noise = 10^seq(-5, 0.5, by = 0.5))
)

best_scores <- function(data, target) {
  models <- c(machines, if (is.numeric(data[[target]])) processes)
  run <- cross_validate(models, data, split_folds(data, target, seed = 1), seed = 1)
  scores <- run$summary[run$summary$metric == run$metric, ]
  tapply(scores$mean, factor(scores$model, names(c(machines, processes))), min)
}

scores <- t(vapply(tables, function(table) best_scores(table[[1L]], table[[2L]]), numeric(5L)))
print(noquote(formatC(scores, digits = 4L, format = "fg")))
excess <- scores[, c(1L, 2L, 4L)] / scores[, c(3L, 3L, 5L)] - 1
cat("\nMedian excess over the wide grid, in per cent:\n")
print(round(100 * apply(excess, 2L, median, na.rm = TRUE), 1L))
