skip_if_not_installed("readr")
skip_if_not_installed("withr")

# LibreOffice 7.4 saved the fixtures from one German spreadsheet, with a title, totals and a note.
read_rents <- function(ending, ...) {
  suppressMessages(read_data(test_path("fixtures", paste0("read-rents", ending)), ...))
}
rents <- list(
  town = c("K\u00f6ln", "G\u00f6rlitz", "K\u00f6ln", "Bonn", "Bonn"),
  postcode = factor(c("50667", "02826", "50667", "53111", "53111")),
  let = as.Date(c("2024-01-03", "2024-02-13", "2024-03-05", "2024-06-01", "2024-12-31")),
  viewed = as.POSIXct(tz = "UTC", c(
    "2023-12-13 09:30", "2024-01-05 14:00", "2024-02-20 08:15", "2024-05-02 17:45",
    "2024-11-30 11:00"
  )),
  ends = as.Date(c("2025-03-31", "2025-05-31", "2025-10-31", "2025-12-31", "2026-01-31")),
  area = c(83.5, 131, 43.2, 90, 61.7), rent = c(822, 1655, 435, 1012, 700),
  deposit = c(1644.5, 3310, NA, 2024.25, 1400), rise = c(0.025, 0.1, -0.015, 0, 0.03),
  lift = c(TRUE, FALSE, TRUE, FALSE, TRUE)
)

test_that("a spreadsheet gives the same table however it was saved", {
  expect_equal(c(read_rents("-comma.csv")), rents)
  expect_equal(c(read_rents("-semicolon.csv", encoding = "CP1252")), rents)
  expect_equal(c(read_rents("-utf16.csv", encoding = "UTF-16")), rents)
  skip_if_not_installed("readxl")
  for (ending in c(".xlsx", ".xls")) {
    asked <- expect_error(read_rents(ending), "Mieten.*Orte", class = "leakguard_ambiguous_file")
    expect_identical(asked$choices$Orte, list(sheet = "Orte"))
    table <- read_rents(ending, sheet = 1)
    expect_equal(c(table), rents)
    expect_match(attr(table, "reading")$notes, "and not \"Orte\"", all = FALSE)
    expect_equal(c(read_rents(ending, like = table)), rents)
    expect_error(read_rents(ending, sheet = 3), "Orte", class = "leakguard_bad_input")
  }
})

test_that("the reading records what was left out, and its arguments repeat it", {
  table <- read_rents("-comma.csv")
  reading <- attr(table, "reading")
  expect_identical(reading$rows, 4:8)
  expect_identical(reading$columns$missing, as.integer(names(rents) == "deposit"))
  expect_identical(reading$arguments$drop_rows, c(9L, 11L))
  for (row in c(1, 9, 11)) expect_match(reading$notes, paste0("row ", row, " \\("), all = FALSE)
  expect_identical(c(do.call(read_rents, c("-comma.csv", reading$arguments))), c(table))
  path <- withr::local_tempfile(lines = c("Title", "a,b", "1,2"))
  expect_message(read_data(path), "Title", class = "leakguard_read_note")
})

test_that("a later batch follows the training file where it is itself ambiguous", {
  header <- "day;rent;region;grade"
  training <- read_content(
    c(header, "13/01/2024;1.655,5;EU;1", "14/01/2024;unknown;NA;2", "15/01/2024;800;EU;2"),
    na = list(region = "", rent = "unknown"), types = c(grade = "category")
  )
  batch <- c(header, "01/02/2024;1.012;NA;2", "01/03/2024;unknown;EU;2")
  expect_error(read_content(batch), class = "leakguard_ambiguous_file")
  for (like in list(training, attr(training, "reading")$arguments)) {
    expect_identical(c(read_content(batch, like = like)), list(
      day = as.Date(c("2024-02-01", "2024-03-01")), rent = c(1012, NA), region = c("NA", "EU"),
      grade = factor(c(2, 2))
    ))
  }
  # One that was plainly saved elsewhere is read as it is.
  other <- read_content(c("DAY,Rent", "01/31/2024,950.5"), like = training)
  expect_identical(c(other), list(day = as.Date("2024-01-31"), rent = 950.5))
  read_each_choice(c("day,rent", "2024-01-31,high"), "should hold numbers", like = training)
})

test_that("bad arguments are refused by name", {
  expect_refusals(
    read_data(tempfile()) ~ "no file",
    read_content(clean_lines, header_row = NA) ~ "`header_row`",
    read_content(clean_lines, separator = "ab") ~ "`separator`",
    read_content(clean_lines, types = c(town = "word")) ~ "`types`",
    read_content(clean_lines, types = c(Town = "text")) ~ "Did you mean `town`",
    read_content(clean_lines, na = list("x")) ~ "`na`",
    read_content(clean_lines, drop_rows = 40) ~ "row 40",
    read_content(clean_lines, like = iris) ~ "`like`"
  )
})
