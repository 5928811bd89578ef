reasons <- function(model, rows, ...) {
  contribution_values(predict(model, rows, type = "contributions", ...))
}

test_that("a linear model's are the terms of lm and glm, with a factor as one column", {
  table <- transform(mtcars[c("mpg", "wt", "hp")], gear = factor(mtcars$gear))
  expect_terms <- function(ours, peer) {
    terms <- predict(peer, type = "terms")
    expect_equal(ours, cbind(terms, attr(terms, "constant")), ignore_attr = TRUE, tolerance = 1e-6)
  }
  found <- reasons(fit(learner_ols(), table, "mpg"), table)
  expect_identical(colnames(found), c("wt", "hp", "gear", "(base)"))
  expect_terms(found, lm(mpg ~ ., table))
  rotated <- fit(pipeline(prep_pca(2), prep_scale(), learner_ols()), table, "mpg")
  expect_terms(reasons(rotated, table), lm(mpg ~ ., table))
  logged <- fit(learner_ols(), table, "mpg", target_transform = "log")
  expect_terms(reasons(logged, table, scale = "link"), lm(log(mpg) ~ ., table))
  logistic <- fit(learner_logistic(), MASS::Pima.te, "type")
  on_link <- reasons(logistic, MASS::Pima.te, scale = "link")
  expect_terms(on_link, glm(type ~ ., binomial, MASS::Pima.te))
  expect_equal(reasons(logistic, MASS::Pima.te, scale = "link", class = "No"), -on_link)

  stretch <- reasons(logistic, MASS::Pima.te)[, 1:7] / on_link[, 1:7]
  expect_equal(stretch, stretch[, rep(1L, 7L)], ignore_attr = TRUE)
})

test_that("a Huber model's are exact, as those of any linear model", {
  model <- fit(learner_huber(), stackloss, "stack.loss")
  terms <- sweep(scale(stackloss[1:3], scale = FALSE), 2L, coef(model)[-1L], `*`)
  expected <- cbind(terms, mean(predict(model, stackloss)))
  expect_equal(reasons(model, stackloss), expected, ignore_attr = TRUE)
  expect_equal(reasons(model, stackloss, scale = "link"), expected, ignore_attr = TRUE)
})

# Every combination once, so that the share of rows on a path is the product of its columns' shares.
factorial_table <- function() {
  table <- expand.grid(a = 1:5, b = 1:4, c = 1:4, d = 1:3)
  table$y <- table$a * table$b + 4 * (table$c > 2) * (table$a > 1) * table$d + sin(1:240)
  table
}

shapley_values <- function(model, table, row) {
  known <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 4L)))
  worth <- apply(known, 1L, function(is_known) {
    table[which(is_known)] <- table[row, which(is_known)]
    mean(suppressWarnings(predict(model, table)))
  })
  of_column <- function(j) {
    size <- rowSums(known[!known[, j], ])
    sum((worth[known[, j]] - worth[!known[, j]]) / (4 * choose(3, size)))
  }
  c(vapply(1:4, of_column, 0), worth[1L])
}

test_that("those of trees are Shapley values by their definition", {
  table <- factorial_table()
  boost <- learner_boost(20, 0.3, 24, min_leaf_size = 2, row_share = 1)
  for (case in list(list(boost, 1e-10), list(learner_forest(300, mtry = 4), 0.02))) {
    model <- fit(case[[1L]], table, "y", seed = 1)
    for (row in c(1L, 137L)) {
      expected <- shapley_values(model, table, row)
      expect_equal(c(reasons(model, table[row, ])), expected, tolerance = case[[2L]])
    }
  }
})

test_that("boosting's equal LightGBM's where the trees are the same", {
  skip_if_not_installed("lightgbm")
  table <- factorial_table()[withr::with_seed(1, sample(240, 600, TRUE, (1:240)^2)), ]
  x <- as.matrix(table[1:4]) + 0
  boost <- learner_boost(5, 0.3, 8, min_leaf_size = 5, penalty = 0, row_share = 1, column_share = 1)
  model <- fit(boost, table, "y", seed = 1, intervals = FALSE)
  settings <- list(
    objective = "regression", num_leaves = 8L, learning_rate = 0.3, min_data_in_leaf = 5L,
    num_threads = 1L, verbose = -1L
  )
  peer <- lightgbm::lgb.train(settings, lightgbm::lgb.Dataset(x, label = table$y), 5L)
  expected <- predict(peer, x, type = "contrib")
  expect_equal(reasons(model, table), expected, ignore_attr = TRUE, tolerance = 1e-4)
})

test_that("rows sum to the prediction for every learner, step, target and stack", {
  either <- list(
    learner_baseline(), learner_elastic_net(0.02), learner_forest(10), learner_boost(10),
    learner_svm(1, 0.1), pipeline(prep_pca(), learner_forest(5)),
    learner_stack(learner_elastic_net(0.02), learner_boost(10), learner_svm(1, 0.1))
  )
  for (n_classes in c(0L, 2L, 3L)) {
    table <- if (n_classes > 0L) with_classes(visits(), n_classes) else visits()
    if (n_classes == 0L) table$y <- exp(table$y / 3)
    rows <- transform(table[1:6, ], site = c(NA, "new", "a", "b", "c", "d"))
    rows$age[3L] <- NA
    for (learner in either) {
      model <- if (n_classes > 0L) {
        rebalanced <- pipeline(prep_rebalance("up"), learner)
        fit(rebalanced, table[-(101:120), ], "y", seed = 1, calibrate = TRUE)
      } else {
        fit(learner, table, "y", seed = 1, target_transform = "log")
      }
      predicted <- as.matrix(predict(model, rows, if (n_classes > 0L) "prob" else "response"))
      found <- reasons(model, rows)
      expected <- if (n_classes == 2L) predicted[, 2L] else apply(predicted, 1L, max)
      expect_equal(rowSums(found), expected, tolerance = 1e-9)
      expect_identical(reasons(model, rows[2L, ], threads = 1), found[2L, , drop = FALSE])
      expect_identical(dim(reasons(model, rows[0L, ])), c(0L, 7L))
      if (n_classes > 0L) expect_equal(rowSums(reasons(model, rows, class = "a")), predicted[, 1L])
    }
  }
})

test_that("they still sum to a calibrated probability, from a saved study", {
  table <- withr::with_seed(1, data.frame(a = rnorm(1200), matrix(rnorm(6000), 1200)))
  table$y <- factor(table$a + table$X1 / 3 > 0)
  study <- guided_model(
    table, "y",
    models = list(learner_forest(20, mtry = 1)), seed = 1, ledger = tempfile(),
    availability = c(.default = "available")
  )
  expect_false(is.null(study$calibration))
  loaded <- load_pipeline(save_pipeline(study, tempfile()))
  found <- predict(loaded, table[1:40, ], type = "contributions")
  expect_equal(rowSums(found), predict(study, table[1:40, ], "prob")[, "TRUE"])
  expect_identical(names(which.max(colMeans(abs(found[, 1:6])))), "a")
  expect_output(print(found), "sums to the probability of \"TRUE\"")
})

test_that("an R learner and a workflow are sampled, and an unread column gets nothing", {
  table <- transform(expand.grid(a = 1:10, k = c("u", "v"), idle = 1:3), y = 2 * a + 5 * (k == "v"))
  own <- learner_custom(function(x, y) 0, function(model, x) 2 * x$a + 5 * (x$k == "v"))
  learners <- list(own)
  if (rlang::is_installed("workflows")) {
    learners <- c(learners, list(workflows::workflow(y ~ a + k, parsnip::linear_reg())))
  }
  for (learner in learners) {
    model <- fit(pipeline(learner), table, "y", c("a", "k", "idle"), seed = 1, intervals = FALSE)
    expected <- cbind(2 * (table$a - 5.5), 5 * (table$k == "v") - 2.5, 0, 13.5)
    expect_equal(reasons(model, table), expected, ignore_attr = TRUE)
  }
  ranks <- learner_custom(function(x, y) 0, function(model, x) rank(x$a))
  model <- fit(ranks, table, "y")
  expect_error(reasons(model, table), "among others", class = "leakguard_fit_failed")
})

test_that("a released linear model is explained, and a released forest says to refit", {
  released <- function(name) load_pipeline(test_path("fixtures", "format-1", name))
  rows <- readRDS(test_path("fixtures", "format-1", "expected.rds"))$new_data
  ridge <- released("ridge.leakguard")
  expect_equal(rowSums(reasons(ridge, rows)), predict(ridge, rows))
  for (name in c("forest.leakguard", "gp.leakguard", "custom.leakguard")) {
    expect_error(reasons(released(name), rows), "Fit it again", class = "leakguard_needs_refit")
  }
})

test_that("arguments that do not apply are refused", {
  model <- fit(learner_logistic(1), iris, "Species")
  refused <- function(call, text) expect_error(call, text, class = "leakguard_bad_input")
  refused(reasons(model, iris, class = "rose"), "`class`")
  refused(reasons(model, iris, scale = "link"), "two classes")
  refused(predict(model, iris, class = "setosa"), "only with")
  refused(reasons(fit(learner_ols(), cars, "dist"), cars, class = "a"), "numeric")
})
