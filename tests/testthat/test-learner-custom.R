test_that("native ridge wrapped as a custom learner gives native ridge's results", {
  table <- visits()
  table$ward[1] <- "only here"
  wrapped <- learner_custom(
    function(x, y, penalty, ...) fit(learner_ridge(penalty), cbind(x, y = y), "y"),
    function(model, x, ...) predict(model, x),
    penalty = c(1, 30)
  )
  splits <- split_folds(table, "y", group_variable = "person", seed = 1)
  compare <- function(learner) cross_validate(list(m = learner), table, splits, seed = 1)
  expect_equal(
    compare(wrapped)[c("summary", "estimate")],
    compare(pipeline(prep_impute(), learner_ridge(c(1, 30))))[c("summary", "estimate")]
  )
})

test_that("a model that refuses an unseen level is asked again with the commonest", {
  linear <- learner_custom(function(x, y) lm(y ~ ., x), function(model, x) predict(model, x))
  model <- fit(linear, data.frame(k = c("a", "b", "b"), y = c(2, 5, 7)), "y")
  expect_equal(predict(model, data.frame(k = c("a", "new"))), c(2, 6))
})

test_that("classes, one probability or a matrix all become probabilities", {
  table <- data.frame(x = 1:4, y = c("no", "no", "yes", "yes"))
  answers <- list(
    function(model, x) ifelse(x$x > 2, "yes", "no"),
    function(model, x) as.numeric(x$x > 2),
    function(model, x) data.frame(yes = x$x > 2, no = x$x <= 2) + 0
  )
  for (answer in answers) {
    model <- fit(learner_custom(function(x, y) NULL, answer), table, "y")
    expect_equal(predict(model, table, "prob"), cbind(no = c(1, 1, 0, 0), yes = c(0, 0, 1, 1)))
  }
})

test_that("predictions of the wrong form are a classed failure", {
  answers <- list(function(m, x) 1, function(m, x) rep(NA, nrow(x)), function(m, x) x$speed / 0)
  for (answer in answers) {
    model <- fit(learner_custom(function(x, y) NULL, answer), cars, "dist")
    expect_error(predict(model, cars), class = "leakguard_fit_failed")
  }
})

test_that("a time limit in an R learner ends the run and is not a failed candidate", {
  slow <- learner_custom(expired, function(m, x) x$speed)
  splits <- split_folds(cars, "dist", seed = 1)
  withr::defer(setTimeLimit())
  error <- tryCatch(cross_validate(list(slow, learner_ols()), cars, splits), error = identity)
  expect_true(is_time_limit(error))
})

test_that("a parsnip model is a learner", {
  skip_if_not_installed("parsnip")
  table <- visits()[c("dose", "age", "site", "y")]
  names(table)[1] <- "dose (mg)"
  for (table in list(table, with_classes(table))) {
    splits <- split_folds(table, "y", seed = 1)
    summary_of <- function(model) cross_validate(list(m = model), table, splits, seed = 1)$summary
    theirs <- if (is.factor(table$y)) parsnip::logistic_reg() else parsnip::linear_reg()
    ours <- if (is.factor(table$y)) learner_logistic(0) else learner_ols()
    expect_equal(summary_of(theirs), summary_of(pipeline(prep_impute(), ours)), tolerance = 1e-6)
  }
  untuned <- parsnip::rand_forest(mtry = parsnip::tune())
  expect_error(pipeline(untuned), "`mtry`", class = "leakguard_bad_input")
})

test_that("dots hold the folds unless they are passed on to a package's function", {
  passing <- learner_custom(
    function(x, y, ...) glm(y ~ ., gaussian, x, ...), function(model, x, ...) predict(model, x),
    maxit = 5
  )
  expect_equal(predict(fit(passing, cars, "dist"), cars), unname(fitted(lm(dist ~ speed, cars))))
  helper <- function(x, folds) folds
  readers <- list(function(x, y, ...) list(...)[[1]], function(x, y, ...) helper(x, ...))
  for (reader in readers) {
    model <- fit(learner_custom(reader, function(model, x) x$speed), cars, "dist", seed = 1)
    expect_setequal(model$external[[1]]$object, 1:5)
  }
})

test_that("probabilities are read in the shapes that modelling packages give them", {
  read <- function(answer, y) {
    learner <- learner_custom(function(x, y) NULL, function(model, x) answer)
    as.vector(predict(fit(learner, data.frame(x = 1:6, y), "y"), data.frame(x = 1), "prob"))
  }
  two <- c("no", "yes")
  expect_equal(read(cbind(no = 0.9), two), c(0.9, 0.1))
  expect_equal(read(data.frame(.pred_no = 0.9), two), c(0.9, 0.1))
  expect_equal(read(cbind(s0 = 0.9), two), c(0.1, 0.9))
  expect_equal(read(TRUE, two), c(0, 1))
  expect_equal(read(c(c = 0.5, a = 0.2, b = 0.3), letters[1:3]), c(0.2, 0.3, 0.5))
  expect_equal(read(array(c(0.2, 0.3, 0.5), c(1, 3, 1)), letters[1:3]), c(0.2, 0.3, 0.5))
  expect_error(read(list(class = "no"), two), "the part that", class = "leakguard_fit_failed")
})

test_that("a parsnip model may describe its settings by the training data", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("ranger")
  .cols <- parsnip::.cols
  forest <- parsnip::rand_forest(trees = 5, mtry = .cols() - 1)
  expect_equal(fit(pipeline(forest), mtcars, "mpg", seed = 1)$external[[1]]$object$fit$mtry, 9)
})

test_that("a parsnip model with dummy columns needs nothing attached, here or in a new process", {
  skip_on_cran()
  for (package in c("parsnip", "xgboost", "callr")) skip_if_not_installed(package)
  spec <- parsnip::set_engine(parsnip::boost_tree("regression", trees = 2), "xgboost", nthread = 1)
  model <- fit(pipeline(spec), iris, "Sepal.Length", seed = 1)
  expect_false("leakguard_contrasts" %in% search())
  path <- save_pipeline(model, withr::local_tempfile())
  reload <- function(path) predict(leakguard::load_pipeline(path), iris)
  expect_identical(callr::r(reload, list(path)), predict(model, iris))
})

test_that("missing values reach a learner that allows them, and differ from unseen levels", {
  data <- data.frame(y = 1:6 / 2, x = c(1, NA, 3:6), f = c("a", "b", NA, "a", "b", "a"))
  seen <- new.env()
  spy <- function(...) {
    predict <- function(model, x) numeric(nrow(assign("new", x, seen)))
    learner_custom(function(x, y) assign("fit", x, seen), predict, ...)
  }
  new_data <- data.frame(x = c(NA, 1), f = c(NA, "c"))
  predict(fit(spy(allow_missing = TRUE), data, "y", intervals = FALSE), new_data)
  expect_identical(lapply(seen$fit, is.na), lapply(data[-1L], is.na))
  expect_identical(is.na(seen$new$x), c(TRUE, FALSE))
  expect_identical(as.character(seen$new$f), c(NA, "(unseen)"))
  predict(fit(pipeline(prep_one_hot(), spy(allow_missing = TRUE)), data, "y"), new_data)
  expect_identical(is.na(seen$new$f_a), c(TRUE, FALSE))
  predict(fit(spy(), data, "y"), new_data)
  expect_false(anyNA(seen$fit) || anyNA(seen$new))
})

test_that("xgboost keeps the signal that lies in missingness", {
  skip_without_tidymodels()
  skip_if_not_installed("xgboost")
  withr::local_seed(1)
  y <- rep(0:1, 300)
  data <- data.frame(y = factor(y), x = sample(3, 600, TRUE), z = rnorm(600))
  data$x[runif(600) < 0.1 + 0.5 * y] <- NA
  boost <- parsnip::boost_tree("classification", trees = 10, tree_depth = 2)
  models <- list(
    bare = boost, flow = workflows::workflow(y ~ ., boost), imputed = pipeline(prep_impute(), boost)
  )
  scores <- cross_validate(models, data, split_folds(data, "y", k = 3, seed = 1), seed = 1)$summary
  auc <- with(scores[scores$metric == "auc", ], stats::setNames(pooled, model))
  expect_gt(min(auc[c("bare", "flow")]), 0.72)
  expect_lt(auc[["imputed"]], 0.69)
})
