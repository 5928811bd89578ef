skip_if_not_installed("readr")
skip_if_not_installed("withr")

test_that("numbers are read as people write them", {
  spellings <- list(
    c("1234.5", "-7"), c("1,234.5", "\u22127"), c("1.234,5", "7-"), c("1 234,5", "(7)"),
    c("1'234.5", "-7.00"), c("$1,234.50", "-$7"), c("1.234,50 \u20ac", "-7,00 \u20ac"),
    c("1.2345E+03", "-7e0"), c("123450%", "-700 %"), c("EUR 1\u202f234,5", "EUR -7")
  )
  for (cells in spellings) expect_identical(read_cells_as(cells), c(1234.5, -7))
  expect_identical(read_cells_as(c("12,34,567", "3000000000")), c(1234567, 3e9))
  expect_identical(read_cells_as(c("0,125", "1,012")), c(0.125, 1.012))
  expect_identical(read_cells_as(c("0x1A", "1d2", "1.2.3")), c("0x1A", "1d2", "1.2.3"))
})

test_that("dates are read as people write them", {
  spellings <- list(
    c("2024/3/5", "2024/12/31"), c("05.03.2024", "31.12.2024"), c("3/5/2024", "12/31/2024"),
    c("05.03.24", "31.12.24"), c("3/5/24", "12/31/24"),
    c("5-Mar-24", "31-DEC-24"), c("March 5th, 2024", "Tue, Dec 31, 2024"),
    c("5. M\u00e4rz 2024", "31 d\u00e9c. 2024"), c("05MAR2024", "31 de diciembre de 2024"),
    c("2024-03-05 00:00:00", "31/12/2024"), c("2024-Mar-05", "2024-Dec-31")
  )
  days <- as.Date(c("2024-03-05", "2024-12-31"))
  for (cells in spellings) expect_identical(read_cells_as(cells), days)
  short <- c("x,y", "24-03-05,1", "24-12-31,2")
  year_first <- read_each_choice(short, "24 March 2005 or 5 March 2024")[[2L]]
  expect_identical(year_first$x, days)
  later <- read_content(c("x,y", "24-03-05,1", "25-03-05,2"), like = year_first)
  expect_identical(later$x, days[1L] + c(0, 365))
  expect_identical(read_cells_as(c("20240305", "45657"), types = c(x = "date")), days)
  expect_identical(read_cells_as(c("2024-03", "Dec 2024")), days - c(4, 30))
  expect_identical(read_cells_as(c("03/2024", "12/2024")), days - c(4, 30))
  expect_identical(read_cells_as(c("2009-10", "2010-11")), c("2009-10", "2010-11"))
  expect_match(read_notes(c("born,x", "13.01.55,1")), "two-digit years.*2055")
})

test_that("times need no seconds, and an offset is honoured", {
  cells <- c(
    "2024-01-13 19:05", "13/01/2024 7:05 pm", "2024-01-13T19:05:00Z", "13 Jan 2024, 19:05:00.000",
    "2024-01-13T20:05:00+01:00", "2024-01-14 00:35 +0530"
  )
  expect_identical(read_cells_as(cells), rep(as.POSIXct("2024-01-13 19:05", "UTC"), 6L))
})

test_that("text that only resembles dates is noted, and other text is not", {
  notes <- function(cell) read_notes(c("x\ty", paste0(cell, "\t1")), types = c(y = "number"))
  for (cell in c("31 stycznia 2024", "Maj 3, 2024", "31.01.24 9:00 CET", "2010-11")) {
    expect_match(notes(cell), "resembles dates")
  }
  for (cell in c("1.2.3", "10-19", "New York City", "3 rooms")) {
    expect_false(any(grepl("dates", notes(cell))))
  }
})

test_that("a currency sign among the digits does not join them", {
  expect_identical(read_cells_as(c("12\u20ac50", "3\u20ac20")), c("12\u20ac50", "3\u20ac20"))
})

test_that("labels that only resemble a number, a date or a time stay text", {
  labels <- list(
    c("INF", "INF", "ART"), c("Infinity", "Infinity"), c("M-01-JAN-2024", "S-02-JAN-2024"),
    c("2024-01-05 10:30 - 11:30", "2024-01-06 09:00 - 10:00"), "2024-01-05 13:00-14:00"
  )
  for (cells in labels) expect_identical(read_cells_as(cells), cells)
  expect_identical(read_cells_as(c("Inf", "-inf", "1")), c(Inf, -Inf, 1))
})
