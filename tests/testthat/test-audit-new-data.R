loan_model <- fit(learner_logistic(), loans(561), "y", seed = 561)
next_month <- loans(562, 500L)[1:3]

signs_in <- function(batch, x = loan_model, ...) {
  found <- as.data.frame(audit_new_data(x, batch, ...))
  with(found[found$severity != "info", ], stats::setNames(code, predictor))
}

test_that("each fault is named with its column, against a model or a table", {
  some <- seq_len(100)
  faults <- list(
    unknown_at_prediction = list(debt = NA), unknown_at_prediction = list(income = 0),
    unknown_at_prediction = list(debt = NULL), stuck = list(income = 25000),
    more_missing = list(debt = replace(next_month$debt, some, NA)),
    unseen_labels = list(purpose = replace(next_month$purpose, some, "CAR")),
    out_of_range = list(debt = replace(next_month$debt, 1:15, -999)),
    other_scale = list(income = next_month$income / 1000),
    shifted = list(debt = next_month$debt + 0.6),
    shifted = list(purpose = replace(next_month$purpose, 1:200, "home"))
  )
  for (at in seq_along(faults)) {
    batch <- utils::modifyList(next_month, faults[[at]])
    expected <- stats::setNames(names(faults)[at], names(faults[[at]]))
    expect_identical(signs_in(batch)[1L], expected)
    expect_identical(signs_in(batch, loans(561), target = "y"), expected)
  }
  emptied <- audit_new_data(loan_model, transform(next_month, debt = NA))
  expect_match(emptied$blocks[[1]]$message, "likely leak")
})

test_that("ordinary batches of any size pass", {
  for (n in c(1L, 5L, 50L, 20000L)) {
    expect_length(unlist(lapply(1:5, function(seed) signs_in(loans(seed, n)[1:3]))), 0L)
  }
  expect_output(print(audit_new_data(loan_model, next_month)), "score itself was not checked")
})

test_that("short ordinary batches are seldom reported by chance, whatever the model's folds", {
  training <- loans(561)
  is_reported <- function(seed) {
    model <- fit(learner_logistic(), training, "y", seed = seed)
    length(signs_in(loans(seed, 50L)[1:3], model)) > 0L
  }
  # The columns and the predictions are each tested at 1%, by an approximation that gives about 3%.
  expect_lt(mean(vapply(1:300, is_reported, NA)), 0.06)
})

test_that("labels that a short table met by luck are no standard for a long batch", {
  draw <- function(n) data.frame(k = paste0("k", sample(500, n, TRUE, 1 / 1:500)), x = rnorm(n))
  expect_length(unlist(replicate(8, signs_in(draw(3000), draw(30)))), 0L)
})

test_that("findings follow the model's reliance, and shifted predictions are seen", {
  batch <- transform(next_month, debt = debt + 1, income = income * 1.5)
  audit <- audit_new_data(loan_model, batch)
  expect_identical(audit$columns$predictor, c("debt", "purpose", "income"))
  expect_identical(audit$columns$sign, c("shifted", NA, "shifted"))
  expect_equal(sum(audit$columns$reliance), 1)
  expect_identical(names(signs_in(batch))[1:2], c("debt", "income"))
  expect_true("predictions_shifted" %in% signs_in(batch))
  expect_false("predictions_shifted" %in% signs_in(transform(next_month, income = income * 1.5)))
})

test_that("predictions of a few values shift only when their shares do", {
  draw <- function(shares) {
    arm <- sample(3L, 1000L, replace = TRUE, prob = shares)
    data.frame(arm = factor(arm), y = arm + rnorm(1000L))
  }
  for (learner in list(learner_ols(), learner_forest(60), learner_boost())) {
    model <- fit(learner, draw(c(1, 1, 1)), "y", seed = 1)
    expect_length(signs_in(draw(c(1, 1, 1))["arm"], model), 0L)
    expect_true("predictions_shifted" %in% signs_in(draw(c(1, 1, 6))["arm"], model))
  }
})

test_that("a few new groups may differ by chance", {
  sites <- function(seed, n_sites) {
    withr::with_seed(seed, {
      site <- rep(seq_len(n_sites), each = 50L)
      data.frame(site, size = rnorm(n_sites)[site], x = rnorm(site), y = rnorm(site))
    })
  }
  model <- fit(learner_ols(), sites(1, 60L), "y", group_variable = "site")
  batch <- sites(2, 6L)[2:3]
  expect_length(signs_in(batch, model), 0L)
  expect_identical(audit_new_data(model, batch)$info[[1]]$predictors, "size")
  expect_identical(signs_in(transform(batch, x = x + 1), model)[["x"]], "shifted")
})

test_that("once outcomes arrive, the score is held against the promise", {
  study <- guided_model(loans(563), "y", models = "logistic", seed = 1)
  loaded <- load_pipeline(save_pipeline(study, withr::local_tempfile()))
  batch <- loans(564, 1000L)
  batch$y[1:10] <- NA
  audit <- audit_new_data(loaded, batch)
  expect_identical(audit$info[[1]]$code, "score_as_promised")
  expect_identical(audit$score$promised, study$comparison$estimate$value)
  known <- batch[-(1:10), ]
  expect_equal(value_of(audit$score, "accuracy"), mean(predict(loaded, known) == known$y))
  expect_identical(diagnose(loaded, data = batch)$residuals$row, 11:1000)
  batch$y <- rev(batch$y)
  expect_identical(unname(signs_in(batch, study)), "score_below_promise")
  expect_identical(audit_new_data(loan_model, batch)$info[[1]]$code, "score_unchecked")
})

test_that("a time or a weight that keeps the rows from being scored is a finding", {
  days <- withr::with_seed(1, data.frame(day = as.Date("2024-01-01") + 1:300, x = rnorm(300)))
  days <- transform(days, y = x + seq_along(x) / 10 + sin(seq_along(x)^2), w = 1)
  model <- fit(learner_ols(), days[1:200, ], "y", time_index_variable = "day", weights = "w")
  batch <- days[201:300, ]
  expect_false(is.null(audit_new_data(model, batch)$score))
  for (lacking in list(batch[-1], batch["x"], transform(batch, day = NA))) {
    expect_identical(signs_in(lacking, model), c(day = "unknown_at_prediction"))
  }
  expect_output(print(audit_new_data(model, batch[-1])), "takes every input and outcomes")
  faults <- list(w = -1, w = NA, day = NA)
  for (at in seq_along(faults)) {
    broken <- transform(batch, x = x * 1000)
    broken[3L, names(faults)[at]] <- faults[[at]]
    audit <- audit_new_data(model, broken)
    found <- as.data.frame(audit)
    expect_match(found$message[found$code == "unscorable"], paste0("`", names(faults)[at], "`"))
    expect_true("out_of_range" %in% found$code)
    expect_null(audit$score)
  }
})

test_that("a workflow's reliance is measured through its own columns", {
  skip_if_not_installed("workflows")
  flow <- workflows::workflow(y ~ debt + purpose + income, parsnip::logistic_reg())
  audit <- audit_new_data(fit(pipeline(flow), loans(561), "y"), next_month)
  expect_equal(audit$columns, audit_new_data(loan_model, next_month)$columns, tolerance = 1e-6)
  expect_identical(audit$info[[1]]$code, "predictions_unchecked")
})

test_that("what cannot be audited is refused", {
  expect_refusals(
    audit_new_data(learner_ols(), next_month) ~ "`x`", audit_new_data(loan_model) ~ "`new_data`",
    audit_new_data(loan_model, cars) ~ "none of the predictors",
    diagnose(loan_model) ~ "Give `data`",
    audit_new_data(loan_model, next_month, "y") ~ "knows its target"
  )
  released <- loan_model
  released$profile <- NULL
  expect_error(audit_new_data(released, next_month), class = "leakguard_needs_refit")
})
