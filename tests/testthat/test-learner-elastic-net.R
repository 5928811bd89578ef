# Correlated columns, of which the first three matter. `n_classes = 0` gives a number.
sparse_table <- function(n, p, n_classes = 0L, seed = 1) {
  withr::with_seed(seed, {
    x <- matrix(rnorm(n * p), n, dimnames = list(NULL, sprintf("x%03d", seq_len(p)))) + rnorm(n) / 2
    table <- data.frame(x, y = drop(x[, 1:3] %*% c(3, -3, 2)) + rnorm(n))
    if (n_classes > 0L) with_classes(table, n_classes) else table
  })
}

test_that("it agrees with glmnet for numbers, two classes and many, long or wide", {
  skip_if_not_installed("glmnet")
  families <- c(gaussian = 0L, binomial = 2L, multinomial = 3L)
  for (shape in list(c(90, 6), c(45, 80))) {
    for (family in names(families)) {
      table <- sparse_table(shape[1L], shape[2L], families[[family]])
      x <- as.matrix(table[-ncol(table)])
      for (mixture in c(1, 0.4, 0)) {
        # Newer versions would rather have `thresh` in a list.
        peer <- suppressWarnings(
          glmnet::glmnet(x, table$y, family, alpha = mixture, lambda = 0.05, thresh = 1e-14)
        )
        model <- fit(learner_elastic_net(0.05, mixture), table, "y", seed = 1)
        ours <- predict(model, table, if (family == "gaussian") "response" else "prob")
        if (family == "binomial") ours <- ours[, 2L]
        expect_lt(max(abs(ours - drop(predict(peer, x, s = 0.05, type = "response")))), 1e-4)
      }
    }
  }
})

test_that("no penalty is least squares, and a large one leaves the mean", {
  plain <- fit(learner_elastic_net(0), mtcars, "mpg", seed = 1)
  expect_equal(coef(plain), coef(lm(mpg ~ ., mtcars)), tolerance = 1e-3)
  empty <- fit(learner_elastic_net(1e300), mtcars, "mpg", seed = 1)
  expect_equal(predict(empty, mtcars[1:2, ]), rep(mean(mtcars$mpg), 2L))
  expect_identical(empty$details$features_kept, 0)
})

test_that("the chosen penalty finds a few columns among many, and nothing in noise", {
  table <- sparse_table(80, 400)
  slopes <- coef(fit(learner_elastic_net(), table, "y", seed = 1))[-1L]
  expect_setequal(names(sort(-abs(slopes)))[1:3], c("x001", "x002", "x003"))
  expect_lt(sum(slopes != 0), 50L)

  # Selection on all training rows would make the folds favour a small penalty.
  table$y <- sparse_table(80, 3, seed = 2)$y
  selected <- fit(pipeline(prep_select(15), learner_elastic_net()), table, "y", seed = 1)
  expect_lt(var(predict(selected, table)) / var(table$y), 0.1)
})

test_that("penalties on one path score as they do alone", {
  for (table in list(sparse_table(60, 5), sparse_table(40, 60, 2L), sparse_table(60, 5, 3L))) {
    splits <- split_folds(table, "y", k = 2, seed = 1)
    score <- function(penalty) {
      scores <- cross_validate(learner_elastic_net(penalty), table, splits, seed = 1)$scores
      scores$value[scores$candidate %in% c("penalty=0.02", "default") & scores$model != "baseline"]
    }
    expect_identical(score(list(0.3, NULL, 0.02, 0.001)), score(0.02))
  }
})

test_that("constant columns, a constant target and odd settings do no harm", {
  table <- transform(sparse_table(30, 4), same = 7)
  expect_identical(coef(fit(learner_elastic_net(), table, "y", seed = 1))[["same"]], 0)
  flat <- fit(learner_elastic_net(), transform(table, y = 2.5), "y", seed = 1)
  expect_equal(predict(flat, table[1L, ]), 2.5)
  expect_error(learner_elastic_net(-1), "`penalty`", class = "leakguard_bad_input")
  expect_error(learner_elastic_net(mixture = 2), "`mixture`", class = "leakguard_bad_input")
  expect_error(learner_elastic_net(folds = 1), "`folds`", class = "leakguard_bad_input")
})

test_that("whole case weights act as repeated rows", {
  for (n_classes in c(0L, 2L, 3L)) {
    short <- transform(sparse_table(40, 5, n_classes), w = rep_len(c(1, 4), 40))
    long <- short[rep(1:40, short$w), names(short) != "w"]
    slopes <- function(...) coef(fit(learner_elastic_net(0.03, 0.5), target = "y", seed = 1, ...))
    expect_equal(slopes(short, weights = "w"), slopes(long), tolerance = 1e-5)
  }
})
