rows <- noise_table(300L, 5L)
split_codes <- function(...) as.data.frame(audit_split(...))$code

test_that("a sound split has no findings", {
  expect_length(split_codes(rows[1:200, ], rows[201:300, ], "y"), 0L)
  expect_length(split_codes(rows[1:200, ], rows[201:300, 1:5], "y"), 0L)
  expect_output(print(audit_split(rows[1:200, ], rows[201:300, ])), "nothing found")
})

test_that("shared rows are blocked, even one, and even under a new id", {
  audit <- audit_split(rows[1:200, ], rows[200:300, ], "y")
  expect_match(audit$blocks[[1L]]$message, "^1 of 101 test rows.*test row 1 and training row 200")
  renumbered <- function(idx, from) {
    data.frame(id = from + seq_along(idx), rows[idx, ], row.names = NULL)
  }
  audit <- audit_split(renumbered(1:200, 0), renumbered(181:300, 200), "y")
  expect_match(audit$blocks[[1L]]$message, "^20 of 120 test rows")
})

test_that("rows that coincide are a note, unless their names show that they are the same", {
  coarse <- sign(rows)
  expect_equal(split_codes(coarse[1:200, ], coarse[201:300, ], "y"), "equal_rows")
  audit <- audit_split(coarse[1:200, ], coarse[191:300, ], "y")
  expect_match(audit$blocks[[1L]]$message, "^10 of 110 test rows")
})

test_that("near copies across the split are counted", {
  audit <- audit_split(rows[1:200, ], rbind(rows[201:300, ], jittered(rows[1:15, ])), "y")
  expect_length(audit$blocks, 0L)
  expect_match(audit$warnings[[1L]]$message, "^15 of 115 test rows")
})

test_that("shared entities are found across types and spellings, declared or not", {
  train <- transform(rows[1:200, ], patient = factor(paste0("P", rep(1:50, 4))))
  test <- transform(rows[201:300, ], patient = paste0("P", rep(51:75, 4)))
  expect_length(split_codes(train, test, "y", "patient"), 0L)
  expect_length(split_codes(train, test, "y"), 0L)
  test$patient[1:2] <- c("P7", "p9 ")
  expect_message(audit <- audit_split(train, test, "y", "patient"), "look alike")
  expect_match(audit$blocks[[1L]]$message, "^2 of 100 test rows.*\"P7\" and \"P9\"")
  expect_equal(split_codes(train, test, "y"), "undeclared_group")
})

test_that("a test row may not be as early as a training row", {
  dated <- transform(rows, day = as.Date("2024-01-01") + rep(0:149, each = 2L))
  sides <- function(last, ...) audit_split(dated[1:last, ], dated[-(1:last), ], "y", ...)
  expect_equal(nrow(as.data.frame(sides(200L, time_index_variable = "day"))), 0L)
  divided <- sides(201L, time_index_variable = "day")
  expect_match(divided$blocks[[1L]]$message, "^1 of 99.*2024-04-10")
  expect_equal(as.data.frame(sides(201L))$code, "undeclared_time")
  expect_equal(nrow(as.data.frame(sides(200L))), 0L)
})

test_that("a class that training lacks is named, and bad input is refused", {
  expect_true("unseen_class" %in% split_codes(iris[1:100, ], iris[101:150, ], "Species"))
  refused <- function(text, ...) expect_error(audit_split(...), text, class = "leakguard_bad_input")
  refused("`test`", rows, 1:3)
  refused("`test` does not have", rows, rows[-1L], "y", "x1")
  refused("`x1` is <numeric> in `train`", rows, transform(rows, x1 = "a"))
  refused("no column in common", rows, iris)
  refused("`x1` is missing in `test`", rows, transform(rows, x1 = NA), "y", "x1")
})

test_that("a long split is screened for near copies, and then they are all counted", {
  long <- noise_table(160000L, 6L)
  train <- long[1:150000, ]
  test <- long[-(1:150000), ]
  expect_length(split_codes(train, test, "y"), 0L)
  audit <- audit_split(train, rbind(test, jittered(train[1:500, ], 1e-4)), "y")
  expect_match(audit$warnings[[1L]]$message, "^(49|50|51)\\d of 10,500 test rows")
})
