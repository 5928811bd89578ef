mean_of <- function(comparison, model, metric) {
  summary <- comparison$summary
  summary$mean[summary$model == model & summary$metric == metric]
}

test_that("scores and predictions are those of lm() on the same splits", {
  splits <- split_folds(mtcars, "mpg", k = 4, repeats = 2, seed = 1)
  comparison <- cross_validate(learner_ols(), mtcars, splits, c("wt", "hp"), seed = 1)
  by_hand <- lapply(seq_along(splits), function(i) {
    test <- mtcars[splits[[i]]$test_idx, ]
    unname(test$mpg - predict(lm(mpg ~ wt + hp, mtcars[splits[[i]]$train_idx, ]), test))
  })
  rmse <- vapply(by_hand, function(errors) sqrt(mean(errors^2)), 0)
  expect_equal(comparison$summary[1, c("mean", "std_error")], data.frame(
    mean = mean(rmse), std_error = sd(rmse) / sqrt(8)
  ))
  expect_equal(with(comparison$predictions, observed - predicted), unlist(by_hand))
  expect_equal(comparison$estimate$value[1], sqrt(mean(unlist(by_hand)^2)))
  expect_true(comparison$beats_baseline)
})

test_that("on noise, selection scores at chance inside the pipeline, and not before splitting", {
  accuracies <- vapply(1:30, function(seed) {
    table <- withr::with_seed(seed, as.data.frame(matrix(rnorm(100 * 2000), 100)))
    y <- withr::with_seed(-seed, rbinom(100, 1, 0.5))
    peeked <- names(table)[order(-abs(cor(table, y)))[1:20]]
    table$y <- y
    splits <- split_folds(table, "y", predictors = peeked, seed = seed)
    accuracy <- function(model, predictors) {
      mean_of(cross_validate(list(m = model), table, splits, predictors, seed = 1), "m", "accuracy")
    }
    c(
      inside = accuracy(pipeline(prep_select(20), learner_logistic(1)), names(table)[1:2000]),
      before = accuracy(learner_logistic(1), peeked)
    )
  }, numeric(2))
  expect_lt(abs(mean(accuracies["inside", ]) - 0.5), 0.03)
  expect_gt(mean(accuracies["before", ]), 0.75)
})

test_that("the baseline's AUC is one half, and a one-class fold gives NA and a warning", {
  table <- data.frame(x = 1:40, y = c(rep(0, 37), 1, 1, 1))
  splits <- split_folds(table, "y", seed = 1)
  expect_warning(
    comparison <- cross_validate(learner_logistic(1), table, splits, seed = 1),
    "2 splits",
    class = "leakguard_undefined_metric"
  )
  expect_identical(mean_of(comparison, "baseline", "auc"), 0.5)
  undefined <- with(comparison$scores, metric[model == "logistic" & is.na(value)])
  expect_identical(undefined, rep(c("auc", "pr_auc", "f1", "precision", "recall"), 2L))
})

test_that("a class absent from a training fold keeps its column, with zeros", {
  table <- data.frame(x = c(1:30, 15.5), y = c(rep(c("a", "b"), 15), "rare"))
  splits <- suppressWarnings(split_folds(table, "y", k = 3, seed = 1))
  for (learner in list(learner_logistic(1), learner_forest(10), learner_svm(1, 1))) {
    predictions <- without_fold_warnings(
      cross_validate(learner, table, splits, seed = 1)
    )$predictions
    without_rare <- predictions$split == predictions$split[predictions$row == 31]
    expect_identical(unique(predictions$prob_rare[without_rare]), 0)
  }
})

test_that("a candidate that fails on one fold cannot win, and the cause is shown", {
  table <- data.frame(truth = 1:20 + 0.5, y = 1:20 + 0.5)
  fragile <- learner_custom(
    function(x, y) if (!1.5 %in% y) stop("no first row"),
    function(model, x) x$truth
  )
  splits <- split_folds(table, "y", seed = 1)
  expect_warning(
    comparison <- cross_validate(list(fragile = fragile, off = offset_learner(1)), table, splits),
    "fragile: no first row",
    class = "leakguard_candidate_failed"
  )
  expect_identical(comparison$best$model, "off")
  expect_identical(mean_of(comparison, "fragile", "rmse"), NA_real_)
  expect_output(print(comparison), "no first row")
  expect_error(
    cross_validate(broken_learner(), table, splits), "100% {broken}",
    fixed = TRUE, class = "leakguard_fit_failed"
  )
})

test_that("nested resampling scores what each split's inner folds chose", {
  table <- visits()
  splits <- split_folds(table, "y", group_variable = "person", seed = 1)
  ridge <- learner_ridge(penalty = c(3, 5, 8, 12, 1e4))
  comparison <- cross_validate(ridge, table, splits, metric = "mae", nested = TRUE, seed = 1)
  chosen <- merge(comparison$choices, comparison$scores[comparison$scores$metric == "mae", ])
  sizes <- table(comparison$predictions$split)[as.character(chosen$split)]
  expect_gt(length(unique(chosen$candidate)), 1L)
  expect_equal(comparison$estimate$value[2], weighted.mean(chosen$value, sizes))
})

test_that("with many candidates the winner's predictions come from a second pass, unchanged", {
  table <- withr::with_seed(1, data.frame(x = rnorm(3e4), y = rnorm(3e4)))
  splits <- split_folds(table, "y", k = 2, seed = 1)
  many <- cross_validate(learner_ridge(penalty = 1:80), table, splits, seed = 1)
  expect_identical(
    many$predictions, cross_validate(many$best$pipeline, table, splits, seed = 1)$predictions
  )
})

test_that("under time the last row's target moves no out-of-fold prediction", {
  table <- visits()
  predictions <- function(table) {
    splits <- split_folds(table, "y", time_index_variable = "day", seed = 1)
    cross_validate(pipeline(prep_target_encode(), learner_ridge(1)), table, splits, seed = 1)
  }
  changed <- table
  changed$y[which.max(table$day)] <- 1e6
  expect_identical(
    predictions(changed)$predictions$predicted, predictions(table)$predictions$predicted
  )
})

test_that("a three-way holdout scores its validation rows and never shows its test rows", {
  table <- cbind(visits(), id = 1:120)
  split <- split_holdout(table, "y", 0.6, 0.2, seed = 1)
  log <- new.env()
  comparison <- cross_validate(spy_learner(log), table, split, "id")
  expect_identical(comparison$predictions$row, split$validation_idx)
  expect_equal(log$calls[[1]]$x$id, split$train_idx)
})

test_that("rows that a holdout sets aside are neither counted as missing nor held against it", {
  table <- cbind(linear_table(901), day = 1:100)
  table$y[3L] <- NA
  split <- split_holdout(table, "y", 0.6, 0.2, time_index_variable = "day", gap = 4, seed = 1)
  comparison <- cross_validate(learner_ridge(c(1, 10)), table, split, seed = 1)
  expect_identical(comparison$n_missing, 1L)
  expect_identical(comparison$n_rows, length(c(split$train_idx, split$validation_idx)))
  seal <- seal_test(table, split, tempfile())
  expect_s3_class(open_test(seal, fit(comparison, seal$development)), "leakguard_test")
})

test_that("splits that ignore the declaration of a seal's rows are refused", {
  split <- split_holdout(visits(), "y", group_variable = "person", seed = 1)
  rows <- seal_test(visits(), split)$development
  compare <- function(splits) cross_validate(learner_ols(), rows, splits, "dose", seed = 1)
  expect_s3_class(compare(split_folds(rows, "y", seed = 1)), "leakguard_comparison")
  ungrouped <- split_folds(rows[c("y", "dose")], "y", seed = 1)
  expect_error(compare(ungrouped), "`group_variable` of its seal", class = "leakguard_bad_input")
})

test_that("missing targets are left out and counted", {
  splits <- split_folds(airquality, "Ozone", seed = 1)
  comparison <- cross_validate(learner_ols(), airquality, splits, seed = 1)
  expect_output(print(comparison), "37 rows with a missing target")
  expect_setequal(comparison$predictions$row, which(!is.na(airquality$Ozone)))
})

test_that("other data, another declaration or an unsuitable learner is refused", {
  splits <- split_folds(mtcars, "mpg", seed = 1)
  refused <- function(...) expect_error(cross_validate(...), class = "leakguard_error")
  refused(learner_ols(), mtcars[-1, ], splits)
  refused(learner_ols(), mtcars, splits, group_variable = "cyl")
  refused(learner_ols(), mtcars, splits, metric = "auc")
  refused(learner_ols(), mtcars, splits, predictors = "mpg")
  refused(learner_logistic(), mtcars, splits)
  refused(list(), mtcars, splits)
})

test_that("an rset is compared under the declaration beside it, and audited first", {
  skip_if_not_installed("rsample")
  table <- visits()
  splits <- split_folds(table, "y", group_variable = "person", seed = 1)
  compare <- function(splits) {
    cross_validate(
      learner_ridge(1), table, splits, target = "y", group_variable = "person", seed = 1
    )
  }
  expect_equal(compare(as_rset(splits, table))$summary, compare(splits)$summary)
  expect_error(compare(withr::with_seed(1, rsample::vfold_cv(table))), class = "leakguard_blocked")
})
