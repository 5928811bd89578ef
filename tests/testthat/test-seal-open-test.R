metric_of <- function(result, metric) result$metrics[result$metrics$metric == metric, ]

test_that("numeric scores and the baseline agree with a calculation by hand", {
  data <- linear_table(301)
  split <- split_holdout(data, "y", seed = 1)
  seal <- seal_test(data, split)
  result <- open_test(seal, fit(learner_ols(), seal$development, target = "y"))
  observed <- data$y[split$test_idx]
  predicted <- unname(predict(lm(y ~ ., seal$development), data[split$test_idx, ]))
  by_hand <- function(error) {
    c(sqrt(mean(error^2)), mean(abs(error)), 1 - sum(error^2) / sum((observed - mean(observed))^2))
  }
  expect_equal(result$predictions, data.frame(row = split$test_idx, observed, predicted))
  expect_equal(result$metrics$value, by_hand(observed - predicted))
  expect_equal(result$metrics$baseline, by_hand(observed - mean(seal$development$y)))
  expect_true(with(result$metrics, all(lower < value & value < upper)))
  expect_true(result$beats_baseline)
  expect_identical(tidy(result), as.data.frame(result))
  expect_equal(augment(result)$.pred, predicted)
})

test_that("class scores agree with base R, whichever class is positive", {
  for (positive in c("yes", "no")) {
    seal <- seal_of(binary_table(302), ledger = tempfile())
    result <- open_test(seal, fit_on(seal$development, positive = positive))
    p <- result$predictions$prob_yes
    yes <- result$predictions$observed == "yes"
    right <- (p > 0.5) == yes
    auc <- unname(wilcox.test(p[yes], p[!yes])$statistic) / (sum(yes) * sum(!yes))
    expected <- c(
      mean(right), mean(tapply(right, yes, mean)), auc, -mean(dbinom(yes, 1, p, log = TRUE)),
      mean((p - yes)^2)
    )
    expect_equal(result$metrics$value[1:5], expected)
    wilson <- prop.test(sum(right), length(right), correct = FALSE)$conf.int
    expect_equal(unlist(metric_of(result, "accuracy")[3:4], use.names = FALSE), wilson[1:2])
    expect_identical(metric_of(result, "auc")$baseline, 0.5)
  }
})

test_that("a class that only the test has counts as missed, and one class gives no AUC", {
  open_ending_in <- function(classes) {
    data <- cbind(linear_table(303), day = 1:100)
    data$y <- factor(c(ifelse(data$y[1:80] > 0, "yes", "no"), rep_len(classes, 20)))
    seal <- seal_of(data, time_index_variable = "day", ledger = tempfile())
    open_test(seal, fit_on(seal$development, time_index_variable = "day"))
  }
  result <- open_ending_in(c("maybe", "yes"))
  expect_identical(result$predictions$prob_maybe, rep(0, 20))
  expect_lte(metric_of(result, "accuracy")$value, 0.5)
  expect_warning(result <- open_ending_in("yes"), "auc", class = "leakguard_undefined_metric")
  expect_identical(metric_of(result, "auc")$value, NA_real_)
})

test_that("too few groups withhold the intervals, with the reason", {
  seal <- seal_of(cbind(linear_table(304), id = rep(1:10, 10)), group_variable = "id")
  result <- open_test(seal, fit_on(seal$development, group_variable = "id"))
  expect_true(all(is.na(result$metrics$lower)))
  expect_match(result$metrics$note, "at least 4 groups, and there are 2")
  expect_output(print(result), "withheld")
})

test_that("a mistake in the call does not use up the look", {
  seal <- seal_of(linear_table(305))
  development <- transform(seal$development, z = x1^2)
  bad <- function(call, why) expect_error(call, why, class = "leakguard_bad_input")
  bad(open_test(seal, fit_on(development)), "`z`")
  bad(open_test(seal, fit(learner_ols(), development, target = "x1")), "sealed for `y`")
  bad(open_test(seal), "`model`")
  bad(open_test(development), "`seal`")
  bad(open_with(seal, reason = " "), "`reason`")
  bad(open_with(seal, reasons = "typo"), "`reasons`")
  expect_false(open_with(seal, 50)$second_look)
})

test_that("intervals cover with 19 rows of skewed errors, and with five groups", {
  covers <- function(errors, truth, structure = list()) {
    scored <- new_scored(read_column(errors, "y"), 0 * errors, structure)
    estimates <- core(rs_score_test, scored, 0 * errors, "rmse")$summary$estimates
    rmse <- estimates[[match("rmse", task_metrics("regression"))]]
    rmse$lower < truth && truth < rmse$upper
  }
  expect_gte(mean(replicate(500, covers(rexp(19) - 1, 1))), 0.9)
  expect_gte(mean(replicate(500, covers(rlnorm(19) - exp(0.5), sqrt(exp(2) - exp(1))))), 0.9)
  groups <- rep(1:5, each = 20)
  draw <- function() rnorm(5)[groups] + rnorm(100) / 2
  expect_gte(mean(replicate(500, covers(draw(), sqrt(1.25), list(groups = groups)))), 0.9)
})

test_that("a study opens its own seal, unless it has none", {
  data <- linear_table(306)
  study <- guided_model(data, "y", models = "ols", seed = 1)
  result <- open_test(study)
  expect_identical(result$predictions$row, study$split$test_idx)
  expect_identical(result$study, study)
  expect_identical(open_test(study = guided_model(data, "y", models = "ols", seed = 1)), result)
  expect_identical(diagnose(result, by = "x2")$n_rows, 20L)
  expect_identical(diagnose(study, by = "x2")$n_rows, 80L)
  explained <- guided_model(data, "y", goal = "explanation_confirmation", models = "ols", seed = 1)
  expect_error(open_test(explained), "sealed no rows", class = "leakguard_no_seal")
})

test_that("a perfect balanced accuracy has about the interval of a perfect accuracy", {
  table <- data.frame(x = c(1:75, 201:275) + 0.5, y = rep(c("a", "b"), each = 75))
  seal <- seal_test(table, split_holdout(table, "y", seed = 1), tempfile())
  metrics <- open_test(seal, fit(learner_logistic(1), seal$development, "y"))$metrics
  expect_identical(metrics$value[1:2], c(1, 1))
  expect_equal(metrics$lower[2], metrics$lower[1], tolerance = 0.02)
})

test_that("errors that drift together in time widen the interval", {
  data <- transform(linear_table(960, 1000L), day = 1:1000)
  data$y <- data$y + 3 * sin(data$day / 25)^3
  split <- split_holdout(data, "y", time_index_variable = "day")
  width <- function(table, split) {
    seal <- seal_test(table, split, tempfile())
    rmse <- metric_of(open_with(seal), "rmse")
    rmse$upper - rmse$lower
  }
  scrambled <- data
  scrambled[split$test_idx, 1:3] <- data[withr::with_seed(1, sample(split$test_idx)), 1:3]
  in_no_order <- width(scrambled, split_holdout(scrambled, "y", time_index_variable = "day"))
  expect_gt(width(data, split), 1.5 * in_no_order)
})

test_that("stretches of time count for as many rows as they are seen to be worth", {
  width <- function(noise, structure) {
    given <- stats::plogis(rnorm(1000, -2.5, 1.5))
    outcomes <- read_column(factor(stats::pnorm(noise) < given), "y")
    scored <- new_scored(outcomes, c(1 - given, given), structure)
    found <- estimates_table(list(core(rs_score_test, scored, scored$values, "auc")$summary))
    with(found, (upper - lower)[metric == "auc"])
  }
  days <- list(times = as.double(rep(1:200, each = 5L)))
  plain <- width(rnorm(1000), list())
  expect_lt(width(rnorm(1000), days), 2 * plain)
  expect_gt(width(rep(rnorm(10), each = 100), days), 3 * plain)
})
