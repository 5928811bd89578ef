# What the first release stored. The fixtures are never written again.

format_1 <- function(file) test_path("fixtures", "format-1", file)
stored <- readRDS(format_1("results.rds"))

# Later versions may add columns and rows, but keep what was there.
expect_table_kept <- function(now, then) {
  expect_equal(now[seq_len(nrow(then)), names(then)], then, ignore_attr = "row.names")
}

expect_as_seen <- function(x, data, seen) {
  expect_output(print(x))
  type <- if (x$model$task == "regression") "response" else "prob"
  expect_equal(predict(x$model, data, type), seen$predictions)
  expect_table_kept(tidy(x), seen$tidy)
  if (!is.null(seen$glance)) expect_table_kept(glance(x), seen$glance)
  expect_table_kept(diagnose(x)$residuals, seen$residuals)
}

expect_same_scores <- function(now, then) {
  columns <- c("metric", "value", "baseline")
  expect_table_kept(now[match(then$metric, now$metric), ], then[columns])
}

test_that("saved pipelines open, and predict what they did", {
  expected <- readRDS(format_1("expected.rds"))
  expect_length(expected$predictions, 12L)
  for (name in names(expected$predictions)) {
    model <- load_pipeline(format_1(paste0(name, ".leakguard")))
    type <- if (model$task == "regression") "response" else "prob"
    expect_equal(
      predict(model, expected$new_data, type), expected$predictions[[name]], label = name
    )
    expect_output(print(model), "Fitted")
    if (type == "response") {
      expect_error(predict(model, expected$new_data, "interval"), class = "leakguard_needs_refit")
    }
  }
  shapes <- stored$shapes
  expect_equal(lapply(shapes$models, predict, shapes$data, "prob"), shapes$seen)
})

test_that("splits and holdouts list the same rows, and know their data", {
  expected <- readRDS(format_1("expected.rds"))
  expect_identical(lapply(expected$splits, as.data.frame), expected$split_tables)
  for (split in expected$splits) {
    expect_output(print(split))
    compared <- cross_validate(learner_ols(), expected$data, split, "dose", seed = 1)
    expect_s3_class(compared, "leakguard_comparison")
  }
})

for (name in names(stored$studies)) {
  test_that(paste("the", name, "study is whole"), {
    case <- stored$studies[[name]]
    expect_as_seen(case$study, case$data, case$seen)
    expect_output(print(case$study$comparison))
    expect_output(print(case$study$audit))
    if (!is.null(case$test)) {
      expect_output(print(case$test))
      expect_same_scores(open_test(case$study)$metrics, case$test$metrics)
    }
  })
}

test_that("a seal, a comparison and a test made by hand are whole, and the seal still guards", {
  case <- stored$by_hand
  expect_as_seen(case$test, case$data, case$seen)
  expect_output(print(case$seal), "Sealed")
  expect_table_kept(tidy(case$comparison), case$seen$comparison)
  refitted <- fit(case$comparison, case$seal$development)
  expect_equal(predict(refitted, case$data), case$seen$predictions)
  expect_same_scores(open_test(case$seal, case$model)$metrics, case$test$metrics)

  on_all <- fit(learner_ols(), case$data, "score", "dose")
  expect_error(open_test(case$seal, on_all), class = "leakguard_seal_broken")
  other_split <- split_holdout(case$data, "score", group_variable = "person", seed = 2)
  other_seal <- seal_test(case$data, other_split, withr::local_tempfile())
  expect_error(open_test(other_seal, case$model), class = "leakguard_seal_broken")
})

test_that("a ledger remembers the look that was taken", {
  study <- stored$studies$provisional$study
  study$seal$ledger <- withr::local_tempfile()
  writeBin(stored$ledger, study$seal$ledger)
  other <- fit(learner_ols(), study$development, "cost", "dose")
  expect_error(open_test(study$seal, other), class = "leakguard_second_look")
  expect_false(open_test(study)$second_look)
})

test_that("other results print and work", {
  others <- stored$others
  for (result in others) expect_output(print(result))
  expect_equal(predict(others$huber, cars), stored$huber_predictions)
  expect_equal(restore_target(others$masked$data, others$masked$vault), cars)
  expect_s3_class(fit(others$pipeline, stored$shapes$data, "flag"), "leakguard_model")
})

test_that("studies and tests are reported with the scores that they had", {
  skip_on_cran()
  studies <- stored$studies
  for (x in list(studies$both$test, studies$provisional$study, stored$by_hand$test)) {
    page <- readLines(write_report(x, withr::local_tempdir()), encoding = "UTF-8")
    score <- (x$metrics %||% x$comparison$estimate)$value[1L]
    expect_true(any(grepl(format_number(score), page, fixed = TRUE)))
  }
})
