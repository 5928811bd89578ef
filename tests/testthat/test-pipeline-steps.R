test_that("scaling uses the training rows' population SD, at any offset and unit", {
  for (move in list(identity, function(x) 1e9 + x, function(x) 1e-20 * x)) {
    train <- data.frame(a = move(c(2, 4, 6)))
    seen <- prepared_by(prep_scale(), train = train, new_data = data.frame(a = move(20)))
    expect_equal(seen$x$a, c(-1, 0, 1) * sqrt(1.5))
    expect_equal(seen$new_x$a, 9.798, tolerance = 1e-4)
  }
  expect_identical(prepared_by(prep_scale(), train = data.frame(a = rep(0.1, 10)))$x$a, rep(0, 10))
})

test_that("imputation follows its strategy and accepts a logical NA column", {
  filled <- function(strategy, values) {
    train <- data.frame(a = values)
    prepared_by(prep_impute(strategy), train = train, new_data = data.frame(a = NA))$new_x$a
  }
  expect_identical(filled("median", c(1L, 2L, NA)), 1.5)
  expect_equal(filled("mean", c(1, 2, 9, NA)), 4)
  expect_identical(filled("mode", c(7, 2, 7, 2, 9, NA)), 2)
})

test_that("tied modes go to the first label in byte order, for any order of rows or levels", {
  values <- c("b", "B", "b", "B", "a", NA)
  for (column in list(values, rev(values), factor(values, c("b", "a", "B")))) {
    seen <- prepared_by(train = data.frame(k = column), new_data = data.frame(k = NA))
    expect_identical(as.character(seen$new_x$k), "B")
  }
})

test_that("steps act only on the columns that they name", {
  train <- data.frame(a = c(1, 2, 9, NA), b = c(1, 2, 9, NA))
  seen <- prepared_by(prep_impute("mean", "a"), prep_scale("b"), train = train)$x
  expect_equal(seen$a, c(1, 2, 9, 4))
  expect_equal(seen$b[4], seen$b[2])
  expect_equal(mean(seen$b), 0)
})

test_that("indicator columns are distinct, and an unseen level is all zeros", {
  train <- data.frame(a = c("b_c", "z", "z"), a_b = factor(c("c", "c", "d"), c("c", "d", "test")))
  seen <- prepared_by(prep_one_hot(), train = train, new_data = data.frame(a = "z", a_b = "test"))
  expect_identical(anyDuplicated(names(seen$x)), 0L)
  expect_equal(unname(as.matrix(seen$x)), cbind(c(1, 0, 0), c(0, 1, 1), c(1, 1, 0), c(0, 0, 1)))
  expect_equal(unlist(seen$new_x, use.names = FALSE), c(0, 1, 0, 0))
})

test_that("a level that only test rows have changes no fit, and gets the average effect", {
  train <- data.frame(k = factor(c("a", "a", "a", "b")), y = c(1, 2, 3, 10))
  wider <- transform(train, k = factor(k, c("test", "b", "a")))
  model <- fit(learner_ols(), wider, "y", seed = 1)
  expect_identical(model$payload, fit(learner_ols(), train, "y", seed = 1)$payload)
  expect_equal(predict(model, data.frame(k = "test")), 4)
})

test_that("selection keeps the strongest columns and is not fooled by many levels", {
  train <- withr::with_seed(1, data.frame(
    noise = rnorm(200), signal = rnorm(200), label = sample(150, 200, TRUE), constant = 1,
    kind = sample(c("u", "v"), 200, TRUE), wobble = rnorm(200)
  ))
  train$label <- paste0("l", train$label)
  train$y <- train$signal + 2 * (train$kind == "u") + train$wobble
  train$wobble <- NULL
  expect_named(prepared_by(prep_select(2), train = train)$x, c("signal", "kind"))
  expect_named(prepared_by(prep_select(2), train = with_classes(train, 3))$x, c("signal", "kind"))
})

test_that("columns are read by their meaning", {
  train <- data.frame(
    text = c("NA", NA, "", ""), day = as.Date("2024-01-01") + 0:3,
    span = as.difftime(1:4, units = "hours"), flag = c(TRUE, FALSE, TRUE, NA)
  )
  later <- data.frame(
    text = "NA", day = as.POSIXct("2024-01-02", tz = "UTC"),
    span = as.difftime(60, units = "mins"), flag = 0
  )
  seen <- prepared_by(train = train, new_data = later)
  expect_identical(as.character(seen$x$text), c("NA", "", "", ""))
  expect_identical(seen$new_x[c("day", "span")], data.frame(day = seen$x$day[2], span = 3600))
})

test_that("integer64 and labelled columns are read by their meaning", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("haven")
  train <- data.frame(big = bit64::as.integer64(c(1, NA, -1)))
  train$sex <- haven::labelled(c(1, 2, 1), c(male = 1, female = 2))
  train$score <- haven::labelled_spss(c(3, 99, 5), c(refused = 99), na_values = 99)
  later <- train
  later$sex[1] <- 3
  seen <- prepared_by(train = train, new_data = later)
  expect_identical(seen$x$big, c(1, 0, -1))
  expect_identical(seen$x$score, c(3, 4, 5))
  expect_identical(as.character(seen$new_x$sex), c("(unseen)", "female", "male"))
})

test_that("a column that cannot be read is named", {
  invalid <- "\xff"
  Encoding(invalid) <- "UTF-8"
  columns <- list(
    I(list(1, 2, 3)), matrix(1:6, 3), c(1, Inf, 2), c("a", invalid, "b"), c("1,5", "2,25", "3"),
    c("12%", "3%", "4%"), complex(3)
  )
  for (column in columns) {
    table <- data.frame(y = c(1.5, 2, 3))
    table[["50%s off %d {x}"]] <- column
    expect_error(
      fit(learner_ols(), table, "y"), "`50%s off %d {x}`",
      fixed = TRUE, class = "leakguard_bad_input"
    )
  }
  twins <- data.frame(a = 1:3, a = 1:3, y = 1:3, check.names = FALSE)
  expect_error(fit(learner_ols(), twins, "y"), "`a`", class = "leakguard_bad_input")
  typed <- data.frame(x = 1:500, y = paste0(1:500, ",5"))
  expect_error(fit(learner_forest(), typed, "y"), class = "leakguard_looks_numeric")
})

test_that("a step that does not fit the data says why", {
  expect_error(fit(pipeline(prep_scale("z"), learner_ols()), cars, "dist"), "`z`")
  expect_error(fit(pipeline(prep_one_hot("speed"), learner_ols()), cars, "dist"), "factor()")
  for (bad in list(-1, 2.5, NA, 1e18)) {
    expect_error(prep_select(bad), "`keep`", class = "leakguard_bad_input")
  }
  wide <- data.frame(k = paste0("k", 1:10001), y = 1:10001)
  one_hot <- pipeline(prep_one_hot(), learner_ridge(1))
  expect_error(fit(one_hot, wide, "y"), "10000", class = "leakguard_too_large")
})

test_that("whole case weights act as repeated rows in what steps estimate", {
  short <- transform(visits()[c("dose", "age", "site", "y")], w = rep_len(c(1, 1, 6), 120))
  short$w[short$site %in% "b"] <- 9
  long <- short[rep(1:120, short$w), -5L]
  log <- new.env()
  spy <- learner_custom(function(x, y, weights) 0, function(model, x) {
    log$x <- x
    rep(0, nrow(x))
  })
  prepared <- function(steps, data, ...) {
    model <- fit(pipeline(!!!steps, spy), data, "y", seed = 1, intervals = FALSE, ...)
    predict(model, short)
    log$x
  }
  encode <- prep_target_encode(smoothing = 0)
  cases <- list(
    list(prep_impute("median"), prep_scale()), list(prep_impute("mean"), encode),
    list(prep_impute("mode")), list(prep_pca(1)), list(prep_one_hot(), prep_select(3))
  )
  for (steps in cases) expect_equal(prepared(steps, short, weights = "w"), prepared(steps, long))
})
