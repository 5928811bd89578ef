test_that("the target comes back by id after reordering and filtering", {
  data <- transform(patient_visits(), class = factor(class, c("c", "b", "a")))
  data$key <- paste0("k", 1:300)
  rows <- c(250:200, 3)
  for (id in list(NULL, "key")) {
    masked <- mask_target(data, "class", id)
    expect_identical(masked$data$class, factor(rep(NA, 300), c("c", "b", "a")))
    expect_identical(restore_target(masked$data, masked$vault), data)
    expect_identical(restore_target(masked$data[rows, ], masked$vault), data[rows, ])
  }
})

test_that("a duplicate, missing or unknown id is an error", {
  data <- data.frame(id = c(7, 8, 9), y = c(0.5, 1.5, 2.5))
  masked <- mask_target(data, "y", "id")
  restore <- function(data) restore_target(data, masked$vault)
  expect_split_refused(mask_target(data[c(1, 1, 2), ], "y", "id"), "more than once: 7")
  expect_split_refused(restore(masked$data[c(2, 2), ]), "more than once: 8")
  expect_split_refused(restore(transform(masked$data, id = id + 1)), "does not know: 10")
  expect_split_refused(restore(transform(masked$data, id = c(7, NA, 9))), "missing in row 2")
  expect_split_refused(restore(masked$data["y"]), "`id`")
  expect_split_refused(restore_target(masked$data, masked), "`vault`")
})

test_that("nothing is lost by masking twice, overwriting, or using another table's vault", {
  first <- mask_target(mtcars[1:16, ], "mpg")
  second <- mask_target(mtcars[17:32, ], "mpg")
  expect_split_refused(restore_target(first$data, second$vault), "does not know")
  expect_split_refused(mask_target(first$data, "mpg"), "masked already")
  expect_split_refused(restore_target(transform(first$data, mpg = 1), first$vault), "would be lost")
})

test_that("printing shows no target", {
  masked <- mask_target(data.frame(y = c(123.25, 456.75)), "y")
  text <- capture.output(print(masked), print(masked$vault))
  expect_match(text[1], "A vault of `y` for 2 rows")
  expect_false(any(grepl("123|456", text)))
})

test_that("integer64 ids are matched exactly", {
  skip_if_not_installed("bit64")
  ids <- bit64::as.integer64(c("9007199254740992", "9007199254740993", "-1", "-2"))
  masked <- mask_target(data.frame(id = ids, y = 1:4), "y", "id")
  expect_identical(restore_target(masked$data[4:1, ], masked$vault)$y, 4:1)
})

test_that("a data.table is neither changed nor shared", {
  skip_if_not_installed("data.table")
  data <- data.table::data.table(x = c(1, 2), y = c(3, 4), key = "y")
  masked <- mask_target(data, "y")
  data.table::set(masked$data, 1L, "x", 99)
  expect_identical(as.data.frame(data), data.frame(x = c(1, 2), y = c(3, 4)))
  expect_null(data.table::key(masked$data))
  data.table::set(data, 1L, "y", 0)
  expect_identical(restore_target(masked$data, masked$vault)$y, c(3, 4))
})

test_that("a stale key is dropped where data.table is not loaded", {
  skip_if_not_installed("callr")
  data <- structure(data.frame(x = 1:2, y = 3:4), class = c("data.table", "data.frame"))
  key <- function(data) attr(leakguard::mask_target(data, "y")$data, "sorted")
  expect_null(callr::r(key, list(structure(data, sorted = "y"))))
  expect_identical(callr::r(key, list(structure(data, sorted = "x"))), "x")
})
