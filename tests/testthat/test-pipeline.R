test_that("the steps that a learner needs are added and shown", {
  shown <- capture.output(pipeline(prep_impute("mean", "a"), learner_ridge(penalty = c(1, 10))))
  expect_identical(shown, c(
    "Pipeline",
    "  1. impute a (strategy = mean)",
    "  2. impute (strategy = median; indicators = TRUE) [added]",
    "  3. target encode (smoothing = auto; min_levels = 101) [added]",
    "  4. one hot [added]",
    "  5. scale [within the learner]",
    "  6. ridge (penalty = one of 1 and 10)"
  ))
})

test_that("a pipeline is steps and then one learner", {
  expect_error(pipeline(), class = "leakguard_bad_input")
  expect_error(pipeline(prep_scale()), class = "leakguard_bad_input")
  expect_error(pipeline(learner_ols(), prep_scale(), learner_ols()), class = "leakguard_bad_input")
  expect_error(pipeline(prep_scale(), lm), class = "leakguard_bad_input")
})

test_that("every combination of a step's and a learner's values is a candidate", {
  table <- visits()
  grid <- pipeline(
    prep_target_encode(c("site", "ward"), smoothing = list("auto", 5)),
    learner_ridge(penalty = c(1, 10, 100))
  )
  found <- cross_validate(grid, table, split_folds(table, "y", seed = 1), seed = 1)$candidates
  expect_identical(
    found$candidate[c(1, 6)], c("smoothing=auto, penalty=1", "smoothing=5, penalty=100")
  )
  expect_identical(found$model, c(rep("ridge", 6), "baseline"))
})

test_that("a grid past the limit is refused", {
  grid <- pipeline(prep_select(1:200), learner_ridge(penalty = 1:200))
  expect_error(fit(grid, cars, "dist"), "40,000", class = "leakguard_too_large")
})
