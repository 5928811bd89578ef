skip_if_not_installed("MASS")

test_that("the main job leaves out the leaks, says why, and beats the baseline", {
  study <- expect_silent(guided_model(MASS::Cars93, target = "Price", seed = 1))
  expect_setequal(study$left_out$predictor, c("Min.Price", "Max.Price", "Make", "Model"))
  expect_setequal(
    study$comparison$summary$model,
    setdiff(
      c(
        "baseline", "ols", "ridge", "huber", "elastic_net", "forest", "boost", "smooth_boost",
        "svm", "gp", "stack"
      ),
      study$skipped$model
    )
  )
  expect_true(all(c("ols", "ridge", "huber") %in% study$comparison$summary$model))
  expect_true(study$comparison$beats_baseline)
  expect_output(print(study), "Max.Price and Min.Price")
  expect_length(predict(study, MASS::Cars93[study$predictors]), 93L)
})

test_that("nothing in a study depends on the sealed rows' predictors", {
  run <- function(data, ...) {
    guided_model(data, "Price", models = c("ridge", "huber"), seed = 1, ...)
  }
  study <- run(MASS::Cars93)
  poisoned <- MASS::Cars93
  poisoned$Horsepower[study$split$test_idx] <- -poisoned$Horsepower[study$split$test_idx]
  again <- run(poisoned, split = study$split)
  expect_identical(again$audit, study$audit)
  expect_identical(again$comparison$scores, study$comparison$scores)
  expect_identical(again$model$payload, study$model$payload)
})

test_that("ready splits lend a study their declaration, and cannot drop a part of it", {
  table <- cbind(linear_table(902), day = 1:100, shop = rep(1:20, 5))
  study <- function(...) guided_model(table, "y", "x1", models = "ols", seed = 1, ...)
  expect_refused <- function(arg, ...) {
    expect_error(study(...), paste0("`", arg, "` differs"), class = "leakguard_bad_input")
  }
  holdout <- function(...) split_holdout(table, "y", seed = 1, ...)
  folds <- function(rows, ...) split_folds(table[rows, ], "y", seed = 1, ...)
  place <- c("x2", "day")
  expect_refused("coordinates", split = holdout(), coordinates = place)
  expect_refused("coordinates", splits = folds(TRUE), coordinates = place, goal = "explanation")
  by_place <- holdout(coordinates = place)
  expect_refused("block_size", split = by_place, coordinates = place, block_size = 9)
  by_day <- holdout(time_index_variable = "day")
  expect_refused("gap", split = by_day, time_index_variable = "day", gap = 5)
  by_shop <- folds(holdout()$train_idx, group_variable = "shop")
  expect_refused("group_variable", split = holdout(), splits = by_shop)

  explained <- study(splits = folds(TRUE, group_variable = "shop"), goal = "explanation")
  expect_identical(explained$coefficients$n_clusters, c(group = 20L))
})

test_that("a named predictor that is blocked stops the study until it is waived", {
  run <- function(...) {
    guided_model(MASS::Cars93, "Price", c("Horsepower", "Max.Price"), models = "ols", seed = 1, ...)
  }
  expect_error(run(), "waive = \"Max.Price\"", class = "leakguard_blocked")
  waived <- run(ruleset = audit_ruleset(waive = "Max.Price"))
  expect_identical(waived$predictors, c("Horsepower", "Max.Price"))
  expect_output(print(waived), "Waived for")
})

test_that("an unanswered warning leaves a column out, or makes the estimate provisional", {
  late <- c(wt = "available_with_delay")
  run <- function(...) {
    guided_model(mtcars[c("mpg", "wt", "qsec")], "mpg", models = "ols", seed = 1, ...)
  }
  expect_identical(run(availability = late)$predictors, "qsec")
  named <- run(availability = late, predictors = c("wt", "qsec"))
  reason <- named$verdict$reasons[1L, ]
  expect_identical(reason$with, named$comparison$estimate$value[1])
  expect_identical(reason$without, run(predictors = "qsec")$comparison$estimate$value[1])
  expect_output(print(named), "provisional")
  answered <- run(availability = c(wt = "available"), predictors = c("wt", "qsec"))
  expect_false(glance(answered)$provisional)
})

test_that("an entity that was not declared makes the score provisional, with both figures", {
  run <- function(...) {
    guided_model(
      ChickWeight, "weight", models = list(learner_forest(30)), seed = 1, ledger = tempfile(), ...
    )
  }
  study <- run()
  reason <- study$verdict$reasons[study$verdict$reasons$predictors == "Chick", ][1L, ]
  expect_identical(reason$effect, "provisional")
  expect_gt(reason$without, 1.3 * reason$with)
  expect_output(print(open_test(study)), "provisional")
  waived <- run(ruleset = audit_ruleset(waive = c("undeclared_group", "undeclared_time")))
  expect_false(glance(waived)$provisional)
})

test_that("no entity is on both sides of any split, and the group is no predictor", {
  study <- guided_model(ChickWeight, "weight", group_variable = "Chick", models = "ols", seed = 1)
  chicks <- study$development$Chick
  expect_false("Chick" %in% study$predictors)
  expect_length(intersect(chicks, ChickWeight$Chick[study$split$test_idx]), 0L)
  predictions <- study$comparison$predictions
  expect_identical(
    anyDuplicated(unique(data.frame(chicks[predictions$row], predictions$split))[[1]]), 0L
  )
})

test_that("classes and time go through the same workflow", {
  table <- with_classes(visits(), 3)[-1]
  study <- guided_model(table, "y", time_index_variable = "day", models = "logistic", seed = 1)
  expect_lt(max(study$development$day), min(table$day[study$split$test_idx]))
  expect_false("day" %in% study$predictors)
  expect_identical(levels(predict(study, table)), c("a", "b", "c"))
})

test_that("noise is reported as not beating the baseline", {
  noise <- withr::with_seed(1, as.data.frame(matrix(rnorm(500), 100)))
  study <- guided_model(noise, "V1", models = c("ols", "ridge"), seed = 1)
  expect_false(study$comparison$beats_baseline)
  expect_match(paste(capture.output(study), collapse = " "), "does not clearly beat the baseline")
})

test_that("the explanation goal uses all rows and reports coefficients", {
  predictors <- c("Horsepower", "Fuel.tank.capacity", "EngineSize", "AirBags")
  study <- guided_model(MASS::Cars93, "Price", predictors, "explanation_confirmation", seed = 1)
  expect_null(study$seal)
  expect_identical(study$model$n_rows, 93L)
  expect_identical(study$coefficients$weight_summary$downweighted, 22L)
})

test_that("the settings reproduce the study", {
  withr::local_seed(5)
  study <- guided_model(mtcars, "mpg", models = list(mine = learner_forest(20)), k = 3)
  again <- do.call(guided_model, c(list(mtcars), study$settings))
  expect_identical(again$comparison$estimate, study$comparison$estimate)
})

test_that("families that do not suit the size are skipped, with the reason", {
  problem <- list(n_rows = 2500L, task = "regression", schema = list(list()))
  lineup <- guided_lineup(NULL, problem, "prediction")
  expect_identical(lineup$skipped$model, "gp")
  members <- c("ridge", "huber", "elastic_net", "forest", "boost", "smooth_boost", "svm")
  expect_named(lineup$models, c("ols", members, "stack"))
  expect_named(lineup$models$stack$learner$members, members)
})

test_that("a step may name a column that the audit then leaves out", {
  table <- transform(visits()[c("dose", "site", "y")], id = paste0("row", seq_len(120)))
  encoded <- pipeline(prep_target_encode(c("id", "site")), learner_ridge())
  study <- guided_model(table, "y", models = list(encoded = encoded), seed = 1)
  expect_identical(study$left_out$predictor, "id")
  expect_named(coef(study), c("(Intercept)", "dose", "site"))
})

test_that("a time difference is predicted and scored in its own units", {
  run <- function(table) {
    study <- guided_model(table, "dist", models = "ols", seed = 1, ledger = withr::local_tempfile())
    list(
      predict(study, table), study$comparison$estimate, open_test(study)$metrics,
      diagnose(study)$residuals, permutation_importance(study)$importance,
      guided_model(table, "dist", goal = "explanation_confirmation", seed = 1)$coefficients$table
    )
  }
  expect_equal(run(transform(cars, dist = as.difftime(dist, units = "days"))), run(cars))
})

test_that("a group or a time that is declared unavailable only shapes the splits", {
  table <- data.frame(day = rep(1:50, each = 4), shop = letters[1:4], x = rnorm(200))
  table$y <- table$x + table$day / 10 + match(table$shop, letters) + rnorm(200)
  study <- function(...) {
    guided_model(
      table, "y", group_variable = "shop", time_index_variable = "day", known_groups = TRUE,
      models = "ols", seed = 1, availability = c(..., .default = "available")
    )
  }
  expect_setequal(study()$model$inputs, c("shop", "day"))
  for (name in c("shop", "day")) {
    limited <- do.call(study, rlang::set_names(list("post_outcome"), name))
    expect_identical(limited$left_out$predictor, name)
    expect_false(name %in% names(limited$model$schema))
  }
})

test_that("a study's model is the refit of its winner, down to the record of its rows", {
  study <- function(...) guided_model(mtcars, "mpg", models = "ols", seed = 1, ...)
  by_folds <- study()
  holdout <- split_holdout(by_folds$development, "mpg", 0.5, validation_fraction = 0.25, seed = 1)
  parts <- c("payload", "training", "chosen_on", "intervals")
  for (x in list(by_folds, study(splits = holdout))) {
    expect_identical(x$model[parts], fit(x, x$development)[parts])
  }
})
