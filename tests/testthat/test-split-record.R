test_that("a split refuses other rows or other declared values", {
  data <- patient_visits()
  folds <- split_folds(data, "class", group_variable = "patient", time_index_variable = "day")
  refuses <- function(other, regexp) {
    expect_error(check_split_data(folds, other), regexp, class = "leakguard_other_data")
  }
  refuses(data[-1, ], "300 rows.*299")
  refuses(data[300:1, ], "`class`, `patient` and `day`")
  refuses(data[-2], "`day`")
  refuses(transform(data, patient = toupper(patient)), "`patient`")
  refuses(transform(data, day = day + (1:300 == 300)), "`day`")
  refuses(transform(data, class = replace(class, 5, NA)), "`class`")
})

test_that("other columns, and the storage of declared ones, may change", {
  data <- data.frame(g = rep(c("b", "caf\u00e9", "a"), 2), y = 1:6, x = 6:1)
  folds <- split_folds(data, "y", k = 2, group_variable = "g")
  expect_silent(check_split_data(folds, transform(data, x = NULL, z = 1, y = y + 0)))
  expect_silent(check_split_data(folds, transform(data, g = factor(g, c("z", unique(g))))))
  expect_silent(check_split_data(folds, transform(data, g = iconv(g, "UTF-8", "latin1"))))
})

test_that("a holdout offers its validation rows for choosing, never its test rows", {
  split <- split_holdout(iris, "Species", 0.6, 0.2, seed = 1)
  sides <- core(rs_expand_splits, core_splits(split), 1L)[[1]]
  expect_identical(sides, list(train_idx = split$train_idx, test_idx = split$validation_idx))
  expect_split_refused(core_splits(split_holdout(iris, "Species")), "no validation rows")
})
