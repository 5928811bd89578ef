test_that("every plot of every result draws, without a warning", {
  withr::local_pdf(NULL)
  table <- visits()
  table$copy <- exp(table$y)
  models <- list(
    ridge = learner_ridge(c(1, 10)), stack = learner_stack(learner_ols(), learner_ridge(c(1, 10)))
  )
  study <- guided_model(table, "y", group_variable = "person", models = models, seed = 1)
  classes <- guided_model(iris, "Species", models = "logistic", seed = 1, ledger = tempfile())
  explained <- guided_model(cars, "dist", goal = "explanation_confirmation", seed = 1)
  plots <- list(
    list(study, "comparison"), list(study, "tuning"), list(study, "audit"), list(study, "split"),
    list(study, "predictions"), list(study, "residuals"), list(study, "subgroups", by = "site"),
    list(open_test(classes), "confusion"), list(classes, "roc"), list(classes, "calibration"),
    list(explained, "coefficients"), list(explained, "weights"),
    list(classes$model, "coefficients"),
    list(fit(models$stack, cars, "dist", seed = 1), "weights"),
    list(split_folds(table, "y", time_index_variable = "day", seed = 1)),
    list(permutation_importance(study, repeats = 2)),
    list(huber_regression(dist ~ speed, cars), "residuals"),
    list(leakage_cost(table, "y", model = learner_ridge(1), seed = 1))
  )
  for (arguments in plots) expect_s3_class(expect_silent(do.call(plot, arguments)), "ggplot")
  expect_error(plot(study, "roc"), "`type`", class = "leakguard_bad_input")
})

test_that("a long ranking keeps its suspects, and tells long names apart", {
  wide <- withr::with_seed(1, as.data.frame(matrix(rnorm(100 * 200), 100)))
  names(wide) <- paste0(strrep("long_", 8), 1:200, strrep("_name", 8))
  wide$y <- withr::with_seed(2, rnorm(100))
  late <- stats::setNames("post_outcome", names(which.min(abs(cor(wide)[, "y"]))))
  shown <- ggplot2::autoplot(compute_audit(wide, "y", availability = late))$data
  expect_identical(nlevels(shown$name), 20L)
  expect_identical(shown$predictor[shown$verdict == "blocked"], names(late))
  expect_lt(max(nchar(levels(shown$name))), 40L)
})

test_that("a large scatter plot is thinned, and keeps the worst miss", {
  table <- withr::with_seed(1, data.frame(x = rnorm(6000), y = c(rnorm(5001), 50, rnorm(998))))
  comparison <- cross_validate(learner_ols(), table, split_folds(table, "y", seed = 1), seed = 1)
  shown <- ggplot2::autoplot(comparison, "predictions")$data
  expect_lte(nrow(shown), 5000L)
  expect_true(50 %in% shown$observed)
})

test_that("every plot of two classes names the positive one, and calibration zooms to the rows", {
  models <- list(logistic = learner_logistic(c(1, 10)))
  study <- quick_study(rare_defaults(), "status", models, positive = "default")
  results <- list(study, study$model, permutation_importance(study, repeats = 2), open_test(study))
  for (result in results) {
    for (type in names(plot_menu(result))) {
      plot <- ggplot2::autoplot(result, type, by = "age")
      expect_identical(plot$labels$caption, "Positive class: \"default\"")
    }
  }
  plot <- ggplot2::autoplot(study, "calibration")
  shown <- ggplot2::ggplot_build(plot)$layout$panel_params[[1L]]$x.range
  expect_true(shown[2L] < 0.4 && shown[2L] > max(plot$data$predicted))
})

test_that("pooled scores get no error bar of fold means, and axes no exponents", {
  study <- quick_study(house_prices(), "price", "ridge")
  layers <- ggplot2::ggplot_build(ggplot2::autoplot(study, "tuning"))$data
  expect_false("xmin" %in% unlist(lapply(layers, names)))
  expect_setequal(layers[[1L]]$x, with(study$comparison$summary, {
    pooled[metric == "rmse" & model == "ridge"]
  }))
  panel <- ggplot2::ggplot_build(ggplot2::autoplot(study, "predictions"))$layout$panel_params[[1L]]
  expect_match(stats::na.omit(panel$x$get_labels()), "^[0-9,]+,000$")
  expect_identical(axis_labels(axis_breaks(c(-1e4, 2.6e5))), c("0", "100,000", "200,000"))
})

test_that("a timeline pairs each prediction with its time", {
  table <- transform(house_prices(), day = as.Date("2024-01-01") + rev(seq_along(price)))
  study <- quick_study(table, "price", "ols", time_index_variable = "day")
  for (result in list(study, open_test(study))) {
    shown <- timeline_menu(read_run(result, NULL, NULL))$timeline()$data
    shown <- shown[shown$series == "Observed", ]
    expect_equal(shown$value, table$price[match(shown$time, table$day)])
  }
})
