test_that("dates are parsed as R parses them, and impossible ones are not", {
  days <- as.Date("1899-12-01") + seq(0, 80000, by = 7)
  expect_identical(text_to_dates(format(days)), days)
  expect_identical(text_to_dates(format(days, "%d.%m.%Y"), "dmy"), days)
  expect_identical(text_to_dates("2/29/2024", "mdy"), as.Date("2024-02-29"))
  expect_identical(text_to_dates(c("2024-01/05", "2024-01-05.")), as.Date(c("2024-01-05", NA)))
  wrong <- c("2023-02-29", "2024-04-31", "2024-13-01", "2024-01-00", "24-01-01", "0024-1-1", "", NA)
  expect_true(all(is.na(text_to_dates(wrong))))
})

test_that("typed numbers are told from codes and words", {
  numeric <- function(x, ...) is_numeric_text(read_column(x, "x"), ...)
  for (text in c("1,5", "-$3.20", "12 %", "1.234.567,8", "1'000.5", "4 \u20ac")) {
    expect_true(numeric(c(text, "7", "")))
  }
  for (text in c("8", "1.2.3", "1,5 kg", ".", "%")) expect_false(numeric(c(text, "7")))
  codes <- c("(%d,2)", "(%d)", "%d-", "%d.", ".%d", "%de5", "%d.1E2", "A-%d", "CHF %d")
  for (code in codes) expect_false(numeric(sprintf(code, 1:30), is_target = TRUE), label = code)
  expect_false(numeric(factor(c("1.5", "2.5"))))
  expect_true(numeric(as.character(1:30), is_target = TRUE))
})
