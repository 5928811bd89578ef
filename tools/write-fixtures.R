# Writes the test fixtures of a new storage format: Rscript tools/write-fixtures.R
# Those of a released format are never written again, since the tests exist to open them as they
# are.

library(leakguard)
source("tests/testthat/helper-pipelines.R")

probe <- fit(learner_baseline(), cars, "dist")$payload
folder <- file.path("tests/testthat/fixtures", paste0("format-", as.integer(probe[5L])))
if (dir.exists(folder)) stop(folder, " exists already.")
dir.create(folder, recursive = TRUE)

data <- visits()
linear <- learner_custom(
  function(x, y) stats::lm.fit(cbind(1, x$dose), y)$coefficients,
  function(model, x) model[[1L]] + model[[2L]] * x$dose
)
regressors <- list(
  baseline = learner_baseline(), ols = learner_ols(), ridge = learner_ridge(),
  huber = learner_huber(), forest = learner_forest(trees = 5), svm = learner_svm(cost = 1),
  gp = learner_gp(), custom = linear, stack = learner_stack(learner_ridge(), linear)
)
classifiers <- list(
  "logistic-classes" = learner_logistic(1), "forest-classes" = learner_forest(trees = 5),
  "svm-classes" = learner_svm(cost = 1)
)
new_data <- utils::head(visits(2), 20L)
new_data$ward[1L] <- "unseen"

store <- function(learner, name, data, type) {
  steps <- list(prep_impute("mean"), prep_target_encode("ward"), prep_scale(), prep_select(5))
  model <- fit(pipeline(!!!steps, learner), data, "y", group_variable = "person", seed = 1)
  save_pipeline(model, file.path(folder, paste0(name, ".leakguard")))
  predict(model, new_data, type)
}
splits <- list(
  split_holdout(data, "y", 0.6, 0.2, group_variable = "person", seed = 1),
  split_folds(data, "y", k = 2, repeats = 2, group_variable = "person", seed = 1),
  split_folds(data, "y", k = 2, group_variable = "person", time_index_variable = "day", seed = 1),
  split_repeated_holdout(data, "y", repeats = 2, seed = 1)
)
expected <- list(
  predictions = c(
    Map(store, regressors, names(regressors), list(data), "response"),
    Map(store, classifiers, names(classifiers), list(with_classes(data, 3L)), "prob")
  ),
  new_data = new_data, data = data, splits = splits, split_tables = lapply(splits, as.data.frame)
)
saveRDS(expected, file.path(folder, "expected.rds"))
