curved <- function(n, seed = 1) {
  withr::local_seed(seed)
  table <- data.frame(a = runif(n), b = runif(n), c = rnorm(n))
  table$y <- 3 * sin(6 * table$a) + 2 * table$b + rnorm(n, sd = 0.5)
  table
}

raced <- function(models, table, ..., threads = NULL) {
  folds <- split_folds(table, "y", seed = 1)
  cross_validate(models, table, folds, seed = 1, threads = threads, ...)
}

test_that("a race drops what is clearly beaten, and leaves the other scores as they were", {
  table <- curved(600)
  models <- list(ols = learner_ols(), boost = learner_boost(c(2, 100, 101)))
  whole <- raced(models, table)
  race <- raced(models, table, race = TRUE)
  expect_identical(race$dropped$candidate[1L], "trees=2")
  expect_identical(unique(race$dropped$model), "boost")
  expect_identical(nrow(race$failures) + nrow(whole$dropped), 0L)
  expect_identical(nrow(merge(race$scores, whole$scores)), nrow(race$scores))
  expect_identical(race$best$model, "boost")
  expect_identical(raced(models, table, race = TRUE, threads = 1)$scores, race$scores)
  expect_error(raced(models, table, race = TRUE, nested = TRUE), class = "leakguard_bad_input")
})

test_that("sealed rows that chose the only candidate left, or weighed a stack, break the seal", {
  table <- curved(600)
  seal <- seal_test(table, split_holdout(table, "y", seed = 1), ledger = withr::local_tempfile())
  race <- raced(learner_ridge(c(1, 1e6)), table, race = TRUE)
  expect_identical(race$dropped$candidate, "penalty=1e+06")
  expect_error(open_test(seal, fit(race, seal$development)), class = "leakguard_seal_broken")

  weighed <- raced(sharing_splits(learner_stack(learner_ols(), learner_ridge(1))), table)
  expect_error(open_test(seal, fit(weighed, seal$development)), class = "leakguard_seal_broken")

  no_choice <- raced(learner_ols(), table, race = TRUE)
  expect_s3_class(open_test(seal, fit(no_choice, seal$development)), "leakguard_test")
})

test_that("on a long table the race is run on a sample, and drops a hopeless model whole", {
  models <- list(ols = learner_ols(), stump = learner_boost(1), boost = learner_boost(30))
  race <- raced(models, curved(26000), race = TRUE)
  expect_identical(dropped_models(race)$model, "stump")
  expect_null(race$most_rows)
  expect_identical(nrow(race$predictions), 26000L)
})

test_that("with no time to spare, the best model alone is fitted, and on a sample", {
  table <- curved(3000)
  study <- guided_model(table, "y", models = c("ols", "boost"), seed = 1, time_budget = 0)
  expect_identical(study$comparison$best$model, "boost")
  expect_identical(study$skipped$reason, "too slow for the time budget")
  expect_identical(study$comparison$most_rows, 300L)
  expect_output(print(study), "each fit saw a random 300 rows")
  # The model is the one that was scored, not a better or a worse one.
  new <- curved(3000, 2)
  expect_equal(sqrt(mean((predict(study, new) - new$y)^2)), glance(study)$value, tolerance = 0.07)

  roomy <- guided_model(table, "y", models = c("ols", "boost"), seed = 1, time_budget = 1e6)
  expect_identical(nrow(roomy$skipped), 0L)
  expect_lt(glance(roomy)$value, glance(study)$value)
})

test_that("a study's stack is weighed on the other folds' predictions, and never on its own", {
  table <- transform(curved(300), y = y + 3 * c)
  members <- list(ols = learner_ols(), stump = learner_boost(40, max_leaves = 2))
  stack <- raced(sharing_splits(learner_stack(!!!members)), table)
  alone <- lapply(members, function(member) raced(member, table)$predictions)
  gap <- alone$ols$predicted - alone$stump$predicted
  miss <- alone$stump$observed - alone$stump$predicted
  weight <- function(rows) sum((gap * miss)[rows]) / sum(gap[rows]^2)
  by_fold <- vapply(alone$ols$split, function(fold) weight(alone$ols$split != fold), 0)
  expect_true(all(by_fold > 0.02 & by_fold < 0.98))
  expect_equal(stack$predictions$predicted, unname(alone$stump$predicted + by_fold * gap))
  expect_equal(fit(stack, table)$details$weights[["ols"]], weight(TRUE))
})

test_that("under time, the stack's weights come from earlier rows only", {
  table <- transform(curved(400), day = 1:400)
  stack <- sharing_splits(learner_stack(learner_ols(), learner_boost(40, max_leaves = 2)))
  predictions <- function(table) {
    folds <- split_folds(table, "y", time_index_variable = "day", seed = 1)
    cross_validate(stack, table, folds, seed = 1)$predictions
  }
  before <- predictions(table)
  last <- before$row[before$split == before$split[nrow(before)]]
  table$y[last] <- 100 * table$b[last]
  expect_identical(predictions(table)$predicted, before$predicted)
})

test_that("a study refits its winner on all rows", {
  table <- curved(200)
  study <- guided_model(table, "y", models = "ols", seed = 1)
  expect_equal(predict(fit(study, table), table), unname(fitted(lm(y ~ ., table))))
})

test_that("a race spares a candidate that another model or a nested stack needs", {
  table <- curved(600)
  grid <- learner_boost(c(2, 50))
  expect_identical(nrow(raced(list(grid = grid), table, race = TRUE)$dropped), 1L)
  for (other in list(learner_boost(2), learner_stack(learner_boost(2), learner_ols()))) {
    expect_identical(nrow(raced(list(grid = grid, other = other), table, race = TRUE)$dropped), 0L)
  }
})

test_that("a budget's sample keeps a rare class", {
  table <- transform(curved(6000), y = factor(rank(c + b) > 5950))
  comparison <- raced(learner_logistic(1), table, time_budget = 0, metric = "auc")
  expect_identical(comparison$most_rows, 2400L)
  model <- fit(comparison, table)
  expect_output(print(model), "2,400 rows")
  expect_gt(mean(predict(model, table, type = "prob")[table$y == "TRUE", "TRUE"]), 0.3)
})
