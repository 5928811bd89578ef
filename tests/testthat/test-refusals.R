# Mistakes in a call, each of which has to be named.

test_that("a table or a column name that cannot be used is named", {
  named <- function(...) stats::setNames(cars, c(...))
  fitting <- function(data, ...) fit(learner_baseline(), data, "dist", ...)
  expect_refusals(
    fitting(named("", "dist")) ~ "needs a name",
    fitting(named("dist", "dist")) ~ "more than one column named `dist`",
    fitting(cars[0, ]) ~ "has 0 rows",
    fitting(cars, 1) ~ "`predictors` must be column names",
    fitting(cars, "Speed ") ~ "Did you mean `speed`?",
    fitting(cars, group_variable = c("speed", "dist")) ~ "names the target",
    fitting(cars, time_index_variable = c("speed", "dist")) ~ "one column name",
    fitting(transform(cars, m = I(matrix(1:100, 50)))) ~ "`m` is a matrix column",
    fit(learner_ols(), cars) ~ "`target` is missing"
  )
})

test_that("a target that cannot be modelled is named", {
  fitting <- function(y, learner = learner_baseline(), ...) {
    fit(learner, data.frame(x = 1:6, y), "y", ...)
  }
  expect_refusals(
    fitting("a") ~ "only one class",
    fitting(.Date(1:6)) ~ "is a date",
    fitting(NA_real_) ~ "only missing values",
    fitting(6:1, positive = "1") ~ "is numeric",
    fitting(letters[1:3], positive = "a") ~ "needs two classes",
    fitting(6:1, learner_logistic()) ~ "needs a target with classes"
  )
})

test_that("a step, a learner or a list of models that makes no sense is named", {
  model <- function(x, y) 0
  folds <- split_folds(cars, "dist", seed = 1)
  expect_refusals(
    prep_scale(1) ~ "`columns` must be",
    prep_target_encode(smoothing = -1) ~ "`smoothing` must be",
    learner_custom("lm", model) ~ "`fit` must be a function",
    learner_custom(model, "predict") ~ "`predict` must be a function",
    learner_custom(model, model, x = 1) ~ "its own name",
    learner_custom(model, model, label = "") ~ "`label` must be one string",
    learner_stack(learner_ols()) ~ "at least two members",
    cross_validate(list(a = learner_ols(), a = learner_huber()), cars, folds) ~ "different names",
    cross_validate(learner_ols(), cars) ~ "`splits` is missing",
    guided_model(cars, "dist", models = character()) ~ "at least one model",
    guided_model(data.frame(x = 1, y = cars$dist), "y") ~ "No predictor is left",
    target_encode(cars, "dist", "speed", folds = 1:3) ~ "labels for each row"
  )
  skip_if_not_installed("parsnip")
  expect_refusals(fit(pipeline(parsnip::linear_reg(penalty = tune())), cars, "dist") ~ "`tune()`")
})

test_that("an R learner's unusable answer is named", {
  answering <- function(answer, data = cars) {
    learner <- learner_custom(function(x, y) 0, function(model, x) answer)
    predict(fit(learner, data, "dist"), data[1:2, ])
  }
  expect_refusals(
    answering(1:3) ~ "one prediction for each row",
    answering(c("a", "b")) ~ "one number for each row",
    answering(c(0.5, 2), transform(cars, dist = dist > 40)) ~ "probabilities that sum to one",
    class = "leakguard_fit_failed"
  )
  model <- fit(learner_custom(function(x, y) 0, function(model, x) x$speed), cars, "dist")
  model$external <- rep(model$external, 2L)
  expect_refusals(predict(model, cars) ~ "damaged", class = "leakguard_bad_payload")
})

test_that("a split that cannot be made or listed is named", {
  still <- transform(cars, east = 1, north = 1)
  expect_refusals(
    split_holdout(cars, "dist", 0.8, 0.2) ~ "add up to 1",
    split_holdout(still, "dist", coordinates = c("east", "north")) ~ "there is one block",
    split_grouped_classification_indices(cars, "dist") ~ "`group_variable` is missing",
    as_rset(split_folds(cars, "dist")) ~ "`data` is missing"
  )
  long <- split_folds(data.frame(y = 1:15000), "y", k = 15000, seed = 1)
  expect_refusals(as.data.frame(long) ~ "200 million rows", class = "leakguard_too_large")
})

test_that("an rset that cannot be compared on is named", {
  skip_if_not_installed("rsample")
  comparing <- function(rset, data = cars, ...) cross_validate(learner_ols(), data, rset, ...)
  gaps <- transform(cars, dist = replace(dist, 41:50, NA))
  last <- rsample::make_splits(list(analysis = 1:40, assessment = 41:50), gaps)
  hollow <- structure(data.frame(id = "a"), class = c("rset", "data.frame"))
  expect_refusals(
    comparing(rsample::vfold_cv(cars)) ~ "does not know the target",
    comparing(hollow, target = "dist") ~ "at least one split",
    comparing(rsample::manual_rset(list(last), "Last"), gaps, target = "dist") ~ "no known target"
  )
})

test_that("a mistake in building features is named", {
  masked <- mask_target(cars, "dist")
  expect_refusals(
    add_lags(cars, time_index_variable = "speed") ~ "`columns` must name",
    add_lags(cars, "dist") ~ "`time_index_variable` is missing",
    add_lags(transform(cars, dist_lag1 = 0), "dist", 1, "speed") ~ "already has `dist_lag1`",
    add_rolling(cars, "dist", 2, "speed", statistic = character()) ~ "at least one statistic",
    mask_target(cars) ~ "`target` is missing",
    mask_target(cars, "dist", id = "dist") ~ "`id` names the target",
    mask_target(masked$data, "speed") ~ "already has `.row_id`",
    restore_target(masked$data["dist"], masked$vault) ~ "lacks the id column"
  )
})

test_that("a model that cannot be stored, read or tested is named", {
  model <- fit(learner_ols(), cars, "dist")
  path <- withr::local_tempfile()
  study <- guided_model(linear_table(970), "y", models = "ols", seed = 1)
  expect_refusals(
    save_pipeline(model, file.path(path, "model")) ~ "in a folder that exists",
    open_test(study, model) ~ "has its own model"
  )
  writeBin(core(rs_pack_bytes, serialize(cars, NULL)), path)
  expect_refusals(load_pipeline(path) ~ "was not written by", class = "leakguard_bad_payload")
  expect_refusals(
    need_package("not.a.package", "here") ~ "install.packages(\"not.a.package\")",
    class = "leakguard_missing_package"
  )
})

test_that("a file that cannot be written is an error, and the test stays sealed", {
  # No file system takes a name this long.
  path <- file.path(withr::local_tempdir(), strrep("x", 300L))
  model <- fit(learner_ols(), cars, "dist")
  expect_refusals(save_pipeline(model, path) ~ "Could not write", class = "leakguard_write_failed")
  damaged <- withr::local_tempfile()
  saveRDS(list(leakguard_ledger = 1L, openings = list(list(target = 1))), damaged)
  expect_refusals(
    write_ledger(path, list()) ~ "stays sealed",
    lock_ledger(file.path(damaged, "gone", "ledger"), patience = 0.1) ~ "missing or read-only",
    read_ledger(damaged) ~ "is damaged",
    class = "leakguard_bad_ledger"
  )
})

test_that("a faulty ruleset or declaration of availability is named", {
  auditing <- function(availability) compute_audit(cars, "dist", availability = availability)
  expect_refusals(
    audit_ruleset("strict", NULL, 0.9) ~ "once and by name",
    auditing("available") ~ "name each column once",
    auditing(c(speed = "available", speed = "post_outcome")) ~ "name each column once",
    availability_class_label(1) ~ "a character vector",
    predictor_availability_action(rep("available", 3), rep("prediction", 2)) ~ "one for each",
    leakage_cost(cars, "dist", model = list(learner_ols(), learner_huber())) ~ "one pipeline"
  )
})

test_that("rows or columns that a fitted model cannot use are named", {
  robust <- huber_regression(dist ~ speed, cars)
  seal <- seal_of(linear_table(970))
  study <- guided_model(linear_table(971), "y", models = "ols", seed = 1)
  one_group <- transform(linear_table(972), g = rep(1:10, 10))
  one_group$x2[one_group$g > 1] <- NA
  expect_refusals(
    predict(fit(learner_ols(), cars, "dist"), cars["dist"]) ~ "lacks the predictor `speed`",
    open_test(seal, fit_on(transform(seal$development, x3 = x1^2))) ~ "`x3`, which the sealed",
    huber_regression(dist ~ speed, cars, na.action = 1) ~ "`na.action` must be a function",
    predict(robust, 1:3) ~ "`newdata` must be a data frame",
    augment(robust, cars[1:9, ]) ~ "lacks rows",
    diagnose(study, data = cars) ~ "holds its own rows",
    diagnose(study, comparison = study$comparison) ~ "`comparison`",
    read_clusterings(one_group, declare(one_group, "y", "g"), which(one_group$g == 1)) ~
      "all of one group"
  )
})

test_that("a result with nothing to plot says why", {
  data <- linear_table(973)
  comparison <- cross_validate(learner_ols(), data, split_folds(data, "y", seed = 1), seed = 1)
  expect_refusals(
    plot(fit(learner_baseline(), data, "y")) ~ "no weights, tuning or coefficients",
    plot(audit_split(data[1:50, ], data[51:100, ], "y")) ~ "ranks no predictors",
    plot_coefficients(tidy(huber_regression(y ~ 1, data)), "y") ~ "only an intercept",
    plot(leakage_cost(data, "y", model = learner_ols(), seed = 1)) ~ "No finding was priced",
    plot(diagnose(comparison), "subgroups") ~ "`by`",
    plot_tuning(comparison$summary, "rmse") ~ "No tuned candidate"
  )
})
