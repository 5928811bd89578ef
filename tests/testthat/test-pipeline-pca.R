test_that("components are prcomp's, for training rows and new ones, long or wide", {
  for (n in c(20L, 6L)) {
    train <- mtcars[seq_len(n), c("disp", "drat", "hp", "mpg", "qsec", "wt", "cyl", "carb")]
    peer <- prcomp(train, scale. = TRUE)
    seen <- prepared_by(prep_pca(3), train = train, new_data = mtcars[25:27, ])
    signs <- apply(peer$rotation[, 1:3], 2L, function(v) sign(v[which.max(abs(v))]))
    expected <- function(rows) predict(peer, rows)[, 1:3] %*% diag(signs) * sqrt(n / (n - 1))
    expect_equal(as.matrix(seen$x), expected(train), ignore_attr = TRUE)
    expect_equal(as.matrix(seen$new_x), expected(mtcars[25:27, ]), ignore_attr = TRUE)
  }
})

test_that("by default it keeps 95% of the variance, and leaves factors alone", {
  expect_named(prepared_by(prep_pca(), train = iris)$x, c("PC1", "PC2", "Species"))
  expect_length(prepared_by(prep_pca(99), train = transform(cars, twice = 2 * dist))$x, 2L)
  expect_error(prep_pca(2, 0.5), "not both", class = "leakguard_bad_input")
})

test_that("it takes missing values before a learner that is given no imputation", {
  model <- fit(pipeline(prep_pca(), learner_boost(5)), airquality, "Temp", seed = 1)
  expect_false(anyNA(predict(model, transform(airquality[5L, ], Wind = NA))))
})
