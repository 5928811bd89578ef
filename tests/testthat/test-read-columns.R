skip_if_not_installed("readr")
skip_if_not_installed("withr")

test_that("a mark that may be decimal or thousands follows the other columns, or is asked about", {
  for (separator in c(";", ",")) {
    lines <- chartr(";", separator, c("area;rent", "83;822", "90;1.012"))
    answers <- read_each_choice(lines, "\"1.012\" \\(row 3\\) may be 1.012 or 1012")
    expect_identical(unname(pluck_all(answers, "rent")), list(c(822, 1.012), c(822, 1012)))
  }
  expect_identical(read_content(c("area;rent", "83,5;1.012"))$rent, 1012)
  expect_identical(read_content(c("area;rent", "83.5;1.012"))$rent, 1.012)
  read_each_choice(c("a;b;rent", "83.5;2,5;1.012"), "1012")
})

test_that("so does a date that may start with its day or its month", {
  answers <- read_each_choice(c("x,day", "1,01/02/2024"), "1 February 2024 or 2 January 2024")
  expect_identical(vapply(answers, function(x) format(x$day), "", USE.NAMES = FALSE), c(
    "2024-02-01", "2024-01-02"
  ))
  expect_identical(format(read_content(c("a,b", "01/13/2024,01/02/2024"))$b), "2024-01-02")
  read_each_choice(c("x,day", "1,01/02/2024", "2,13/02/2024"), "row 3", date_order = "mdy")
})

test_that("a stray cell is the one that is blamed", {
  lines <- c("day,x", "13/01/2024,1", "unknown,2", "15/01/2024,3", "16/01/2024,4")
  answers <- read_each_choice(lines, "`day` should hold dates, but has \"unknown\" in row 3")
  expect_identical(is.na(answers[[1L]]$day), c(FALSE, TRUE, FALSE, FALSE))
  expect_identical(answers[[2L]]$x, c(1, 3, 4))
  expect_s3_class(answers[[3L]]$day, "factor")
  read_each_choice(sub("unknown", "30/02/2024", lines), "\"30/02/2024\" in row 3")
  read_each_choice(c("x;y", "1,5;a", "2,5;b", "3.5;c"), "\"3.5\" in row 4")
})

test_that("marks of missing values depend on the column", {
  marks <- c("", "NA", "n/a", "-", "#DIV/0!", "NaN", "null", "?")
  expect_identical(read_cells_as(c("1", marks)), c(1, rep(NA, 8L)))
  expect_identical(read_cells_as(c("some", "None", "NA", "-")), c("some", "None", NA, "-"))
  expect_identical(read_cells_as(c("1", "-999"), na = "-999"), c(1, NA))
  answers <- read_each_choice(c("region,x", "EU,1", "NA,NA", "APAC,3"), "\"NA\" among codes")
  expect_identical(c(answers[[1L]]), list(region = c("EU", "NA", "APAC"), x = c(1, NA, 3)))
  expect_identical(is.na(answers[[2L]]$region), c(FALSE, TRUE, FALSE))
})

test_that("codes keep their digits, and types can be set", {
  ids <- paste0("1234567890123456789", 1:2)
  expect_identical(as.character(read_cells_as(ids)), ids)
  expect_identical(read_cells_as(c("10", "2"), types = c(x = "category")), factor(c(10, 2)))
  expect_identical(read_cells_as(c("007", "8"), types = c(x = "number")), c(7, 8))
  expect_identical(read_cells_as(c("True", "FALSE", "")), c(TRUE, FALSE, NA))
  expect_identical(read_cells_as(c("Yes", "no"), types = c(x = "logical")), c(TRUE, FALSE))
})

test_that("whatever else would spoil a column is noted", {
  expect_length(read_notes(clean_lines), 0L)
  expect_match(read_notes(sub("2.25", "Inf", clean_lines)), "infinite in row 3")
  expect_match(read_notes(sub("2.25", "2.25%", clean_lines)), "mixes units")
  expect_match(read_notes(c("weight,x", "12 kg,1", "9 kg,2")), "resembles numbers.*12 kg")
  expect_match(read_notes(c("date,x", "45300,1", "45301,2")), "counts days")
  expect_match(read_notes(c("sold,x", paste0(45300:45304, ",0"))), "`sold` holds.*counts days")
  expect_length(read_notes(c("pay,x", paste0(c(31000, 45300:45304), ",0"))), 0L)
  for (alike in c("OSLO", "Oslo.", "Os\u00a0lo", "\uff2fslo")) {
    expect_match(read_notes(sub("Rome", alike, clean_lines)), "\"Oslo\" and .* count as different")
  }
})
