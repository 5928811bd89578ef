test_that("each kind of workflow predicts every fold as tune does", {
  skip_without_tidymodels()
  skip_if_not_installed("tune")
  sales <- shop_sales()
  folds <- split_folds(sales, "y", k = 3, seed = 1)
  flows <- list(
    lm_workflow(sales_recipe(sales)), lm_workflow(y ~ poly(x, 2) + shop),
    lm_workflow(workflows::workflow_variables(y, c(x, shop)))
  )
  control <- tune::control_resamples(save_pred = TRUE)
  for (flow in flows) {
    theirs <- tune::fit_resamples(flow, as_rset(folds, sales), control = control)
    theirs <- tune::collect_predictions(theirs)
    ours <- cross_validate(flow, sales, folds, seed = 1)$predictions
    expect_equal(ours$predicted[order(ours$row)], theirs$.pred[order(theirs$.row)])
  }
})

test_that("classes get the workflow's own probabilities, however the target is stored", {
  skip_without_tidymodels()
  sales <- shop_sales()
  high <- sales$y > 1.5
  sales$y <- factor(ifelse(high, "up", "down"), c("up", "down"))
  flow <- workflows::workflow(recipes::recipe(y ~ x + shop, sales), parsnip::logistic_reg())
  wanted <- predict(fit(flow, sales), sales, type = "prob")$.pred_up
  expect_equal(predict(fit(pipeline(flow), sales, "y"), sales, type = "prob")[, "up"], wanted)
  sales$y <- as.integer(high)
  expect_equal(predict(fit(pipeline(flow), sales, "y"), sales, type = "prob")[, "1"], wanted)
})

test_that("held-out rows shape nothing, even through a prepped recipe or a fitted workflow", {
  skip_without_tidymodels()
  sales <- shop_sales()
  split <- split_holdout(sales, "y", 0.6, 0.2, seed = 1)
  probe <- split$validation_idx[1L]
  poisoned <- sales
  others <- setdiff(seq_len(nrow(sales)), c(split$train_idx, probe))
  poisoned[others, c("x", "w")] <- 1e3
  sales$w[probe] <- poisoned$w[probe] <- NA
  at_probe <- function(model, data) {
    found <- cross_validate(model, data, split, seed = 1)$predictions
    found$predicted[found$row == probe]
  }
  flow <- lm_workflow(sales_recipe(sales))
  wanted <- predict(fit(flow, sales[split$train_idx, ]), sales[probe, ])$.pred
  prepped <- recipes::prep(sales_recipe(poisoned))
  expect_equal(at_probe(fit(flow, poisoned), poisoned), wanted)
  expect_equal(at_probe(pipeline(prepped, parsnip::linear_reg()), poisoned), wanted)
  expect_equal(at_probe(pipeline(prepped, learner_ols()), poisoned), wanted)
})

test_that("a skipped step acts on training rows only, and inner folds still keep groups whole", {
  skip_without_tidymodels()
  chicks <- transform(ChickWeight, chick = as.integer(Chick))
  seen <- new.env()
  spy <- learner_custom(
    function(x, y, folds) assign("x", cbind(x, fold = folds), seen),
    function(model, x) x$Time
  )
  recipe <- recipes::recipe(weight ~ Time + chick, chicks) |>
    recipes::step_filter(Time > 10, skip = TRUE) |>
    recipes::step_arrange(Time, skip = TRUE)
  model <- fit(pipeline(recipe, spy), chicks, "weight", NULL, "Chick", seed = 1, intervals = FALSE)
  expect_identical(nrow(seen$x), sum(chicks$Time > 10))
  expect_identical(nrow(unique(seen$x[c("chick", "fold")])), length(unique(seen$x$chick)))
  expect_identical(predict(model, chicks), chicks$Time)
})

test_that("rows that a step made up leave no inner folds under a declaration", {
  structure <- list(groups = c(1L, 1L, 2L), times = c(5, 6, 7), known_groups = FALSE)
  expect_identical(structure_of_rows(structure, c(3L, 1L), 3L)$times, c(7, 5))
  expect_identical(structure_of_rows(structure, c(3L, NA), 3L), list(groups = c(1L, 1L)))
  expect_identical(structure_of_rows(list(), c(2L, 2L, 1L), 3L)$groups, c(2L, 2L, 1L))
})

test_that("tune() parameters take a grid", {
  skip_without_tidymodels()
  spline <- function(df) recipes::step_ns(recipes::recipe(dist ~ speed, cars), speed, deg_free = df)
  folds <- split_folds(cars, "dist", k = 3, seed = 1)
  rmse <- function(model) {
    subset(cross_validate(model, cars, folds, seed = 1)$summary, metric == "rmse")
  }
  open <- spline(parsnip::tune("df"))
  tuned <- rmse(pipeline(lm_workflow(open), grid = data.frame(df = c(1, 3))))
  expect_equal(tuned$pooled[tuned$candidate == "df=3"], rmse(lm_workflow(spline(3)))$pooled[1L])
  native <- rmse(pipeline(open, learner_ols(), grid = list(df = c(1, 3))))
  expect_equal(native$pooled, tuned$pooled)
  expect_output(print(pipeline(lm_workflow(open), grid = list(df = 1:2))), "2 settings of df")
  expect_refusals(
    cross_validate(lm_workflow(open), cars, folds) ~ "`tune()` for `df`",
    pipeline(open, learner_ols(), grid = list(df = 1, other = 2)) ~ "`other`"
  )
  long <- list(df = 1:20000)
  expect_error(pipeline(open, learner_ols(), grid = long), class = "leakguard_too_large")

  skip_if_not_installed("rpart")
  tree <- function(depth) parsnip::decision_tree("regression", tree_depth = !!depth, min_n = 4)
  tuned <- rmse(pipeline(tree(parsnip::tune()), grid = list(tree_depth = c(1, 4))))
  expect_equal(tuned$pooled[tuned$candidate == "tree_depth=1"], rmse(tree(1))$pooled[1L])
})

test_that("a column that is no predictor is taken out of every kind of preprocessor", {
  skip_without_tidymodels()
  sales <- shop_sales()[c("y", "x", "shop")]
  sales$leak <- sales$y + 1
  recipe <- recipes::recipe(y ~ ., sales) |>
    recipes::step_mutate(twice = 2 * leak) |>
    recipes::step_center(x, leak, twice) |>
    recipes::step_interact(~ x:leak)
  variables <- workflows::workflow_variables(y, tidyselect::everything())
  wanted <- unname(predict(lm(y ~ x + shop, sales)))
  for (preprocessor in list(recipe, y ~ ., y ~ x * leak + shop, variables)) {
    model <- fit(pipeline(lm_workflow(preprocessor)), sales, "y", predictors = c("x", "shop"))
    expect_equal(predict(model, sales[c("x", "shop")]), wanted)
  }
  flow <- lm_workflow(recipe)
  study <- guided_model(sales, "y", models = flow, k = 2, seed = 1, ledger = tempfile())
  expect_identical(study$left_out$predictor, "leak")
  expect_gt(glance(study$comparison)$value, 0.5)
  cost <- leakage_cost(sales, "y", model = flow, k = 2, seed = 1)
  expect_lt(cost$with_leak[1L], 1e-6)
  expect_gt(cost$without_leak[1L], 0.5)
})

test_that("workflows stack, and importance is of the raw columns", {
  skip_without_tidymodels()
  sales <- shop_sales()
  flow <- lm_workflow(sales_recipe(sales))
  model <- fit(pipeline(flow), sales, "y", time_index_variable = "day")
  expect_setequal(model$predictors, c("day", "note", "shop", "x", "w"))
  importance <- permutation_importance(model, sales, repeats = 1, seed = 1)
  expect_setequal(importance$predictor[1:2], c("x", "note"))
  stack <- learner_stack(flow = flow, baseline = learner_baseline())
  stack <- fit(stack, sales, "y", inner_folds = 2, seed = 1)
  expect_gt(stack$details$weights[["flow"]], 0.5)
  expect_gt(cor(predict(stack, sales), predict(model, sales)), 0.999)
})

test_that("a saved workflow holds no template rows, and works where tidymodels is not attached", {
  skip_without_tidymodels()
  skip_if_not_installed("callr")
  secret <- 123456.789
  build <- function() {
    x <- c(secret, shop_sales()$x[-1L])
    sales <- `[[<-`(shop_sales(), "x", value = x)
    shift <- 2
    recipe <- recipes::step_mutate(sales_recipe(sales), x = abs(x + shift))
    list(recipe = recipe, formula = y ~ x)
  }
  environment(build) <- list2env(list(secret = secret), parent = environment(shop_sales))
  made <- build()
  expect_true(holds_number(made$recipe, secret))
  sales <- shop_sales()[-1L, ]
  pipelines <- list(
    pipeline(lm_workflow(made$recipe)), pipeline(made$recipe, learner_ridge()),
    pipeline(lm_workflow(made$formula))
  )
  models <- lapply(pipelines, fit, sales, "y", seed = 1)
  for (model in models) expect_false(holds_number(model, secret))
  paths <- vapply(models, function(model) save_pipeline(model, tempfile()), "")
  elsewhere <- callr::r(
    function(paths, data) lapply(paths, \(path) predict(leakguard::load_pipeline(path), data)),
    list(paths, sales)
  )
  expect_equal(elsewhere, lapply(models, predict, sales))
})

test_that("workers give the same scores", {
  skip_without_tidymodels()
  skip_if_not_installed("future")
  sales <- shop_sales()
  folds <- split_folds(sales, "y", k = 2, seed = 1)
  recipe <- sales_recipe(sales)
  models <- list(flow = lm_workflow(recipe), ridge = pipeline(recipe, learner_ridge()))
  here <- cross_validate(models, sales, folds, seed = 1)
  withr::defer(future::plan(future::sequential))
  future::plan(future::cluster, workers = 1)
  expect_equal(cross_validate(models, sales, folds, seed = 1)$scores, here$scores)
})

test_that("what would give a wrong score is refused", {
  skip_without_tidymodels()
  recipe <- recipes::recipe(dist ~ speed, cars)
  binned <- recipes::step_cut(recipe, speed, breaks = 9)
  logged <- recipes::step_log(recipe, dist, skip = TRUE)
  expect_refusals(
    fit(pipeline(lm_workflow(logged)), cars, "dist") ~ "changes the target",
    fit(pipeline(logged, learner_ols()), cars, "dist") ~ "changes the target",
    class = "leakguard_fit_failed"
  )
  expect_refusals(
    fit(pipeline(lm_workflow(log(dist) ~ speed)), cars, "dist") ~ "must be the target",
    pipeline(recipes::step_arrange(recipe, speed), learner_ols()) ~ "reorder",
    pipeline(recipes::prep(binned), learner_ols()) ~ "prepped",
    pipeline(prep_scale(), lm_workflow(recipe)) ~ "before it",
    pipeline(prep_scale(), recipe, learner_ols()) ~ "before it",
    pipeline(workflows::workflow(recipe)) ~ "needs a model"
  )
})
