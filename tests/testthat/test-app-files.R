skip_without_app()

clean_lines <- c(
  "dur\u00e9e,town,day,count", "1.5,Z\u00fcrich,2024-01-03,3", "2.25,Oslo,2024-02-13,",
  "3.5,Rome,2024-03-05,-5", "4.75,Oslo,2024-12-31,7"
)
clean_table <- rlang::set_names(
  new_table(
    a = c(1.5, 2.25, 3.5, 4.75), b = c("Z\u00fcrich", "Oslo", "Rome", "Oslo"),
    c = as.Date(c("2024-01-03", "2024-02-13", "2024-03-05", "2024-12-31")), d = c(3, NA, -5, 7)
  ),
  c("dur\u00e9e", "town", "day", "count")
)
semicolons <- chartr(",", ";", clean_lines)
day_first <- sub("(\\d{4})-(\\d\\d)-(\\d\\d)", "\\3.\\2.\\1", clean_lines)
encoded <- function(encoding, end = "\n") {
  iconv(paste0(clean_lines, end, collapse = ""), "UTF-8", encoding, toRaw = TRUE)[[1L]]
}
expect_clean <- function(read) {
  testthat::expect_equal(read, list(table = clean_table, notices = NULL))
}
expect_refusal <- function(read, cause) {
  testthat::expect_error(read, cause, class = "leakguard_bad_input")
}

test_that("a file as people save it reads like the clean one", {
  variants <- list(
    clean_lines, semicolons, chartr(",", "\t", clean_lines), gsub(",", " , ", clean_lines),
    paste0(clean_lines, ","), append(clean_lines, c("", "  ", ",,,"), 2L), c("", clean_lines, ""),
    paste0("\"", gsub(",", "\",\"", clean_lines), "\""), sub(",$", ",#N/A", clean_lines),
    c(as.raw(c(0xef, 0xbb, 0xbf)), encoded("UTF-8")), encoded("UTF-8", "\r\n"),
    encoded("UTF-8", "\r"), sub(",-5", ",\u22125", clean_lines)
  )
  for (variant in variants) expect_clean(read_content(variant))
})

test_that("each control reads its kind of file, and a message points to it until then", {
  commas <- chartr(".", ",", semicolons)
  expect_match(read_content(commas)$notices, "\"1,5\". Check \"Decimal mark\"", fixed = TRUE)
  expect_clean(read_content(commas, decimal = ","))
  for (encoding in c("CP1252", "UTF-16")) {
    expect_refusal(read_content(encoded(encoding)), "Encoding")
    expect_clean(read_content(encoded(encoding), encoding = encoding))
  }
  expect_match(read_content(day_first)$notices, "\"Dates\"")
  expect_match(read_content(day_first, dates = "%m/%d/%Y")$notices, "\"Dates\"")
  expect_clean(read_content(day_first, dates = "%d/%m/%Y"))
  titled <- c("Prices,,,", ",,,", clean_lines)
  expect_refusal(read_content(titled), "Header row")
  expect_clean(read_content(titled, header_row = 3))
})

test_that("no line is dropped in silence", {
  titled <- read_content(c("Prices of 2024", "", clean_lines))
  expect_equal(titled$table, clean_table)
  expect_match(titled$notices, "1 line above the column names, from \"Prices of 2024\"")
  rows <- c(clean_lines, rep(clean_lines[-1L], 3L))
  for (at in c(1L, 2L, 3L, 10L, 17L)) {
    ragged <- append(rows, "9.5,Oslo", at)
    said <- tryCatch(read_content(ragged)$notices, leakguard_bad_input = conditionMessage)
    expect_match(said, "read whole|same number of fields|no name", all = FALSE)
  }
})

test_that("columns may be called V1 and V2, and row names may go unnamed", {
  expect_named(read_content(c("V1,V2,y", "1,2,3", "4,5,6"))$table, c("V1", "V2", "y"))
  expect_named(read_content(c(",x", "a,2", "b,5"))$table, c("(unnamed)", "x"))
})

test_that("quoted text keeps its commas, quotation marks and line breaks", {
  table <- new_table(x = 1:4, text = c("a, b", "5\" disk", "one\n\ntwo\n", "\"\""))
  read <- read_content(table)
  expect_identical(read$table$text, trimws(table$text))
  expect_null(read$notices)
})

test_that("whatever would spoil a column is named", {
  notice <- function(lines) read_content(lines)$notices
  expect_match(notice(c(clean_lines, "12,,,")), "totals")
  expect_match(notice(c(clean_lines, ",Total,,")), "totals")
  expect_match(notice(c(clean_lines, clean_lines)), "appears again")
  expect_match(notice(sub("2.25", "about 2", clean_lines)), "\"about 2\"")
  expect_match(notice(sub("2.25", "\"1,200.5\"", clean_lines)), "\"1,200.5\"")
  expect_match(notice(sub("2.25", "Inf", clean_lines)), "infinite")
  for (alike in c("OSLO", "Oslo.", "Os\u00a0lo", "\uff2fslo")) {
    expect_match(notice(sub("Rome", alike, clean_lines)), "has \"Oslo\" and .* count as different")
  }
})

test_that("large whole numbers are numbers, and longer ids stay apart", {
  read <- read_content(c("gdp,id", "3000000000,12345678901234567891", "5,12345678901234567892"))
  expect_identical(read$table$gdp, c(3e9, 5))
  expect_identical(read$table$id, paste0("1234567890123456789", 1:2))
})

test_that("a file that holds no table is refused with the cause", {
  expect_refusal(read_content(raw()), "empty")
  expect_refusal(read_content(clean_lines[1L]), "no rows")
  expect_refusal(read_content(c("1,2", "3,4", "5,6")), "no name")
  expect_refusal(read_content(c("a,a", "3,4", "5,6")), "more than one column named `a`")
  expect_refusal(read_content(c("echo a", "echo b", "echo c"), separator = ","), "two columns")
  expect_refusal(read_content(clean_lines, header_row = NA), "Header row")
  expect_refusal(read_content(serialize(iris, NULL), name = "iris.rds"), "not a CSV or Excel")
  expect_refusal(read_content(clean_lines, name = "renamed.xlsx"), "Excel workbook")
})

test_that("a workbook reads like the CSV file, whichever sheet and row it starts on", {
  path <- test_path("fixtures", "app-prices.xlsx")
  expect_refusal(app_read_file(path), "Sheet")
  expect_clean(app_read_file(path, sheet = 2))
  expect_refusal(app_read_file(path, sheet = 3), "Header row")
  expect_clean(app_read_file(path, sheet = 3, header_row = 3, decimal = ",", dates = "%d/%m/%Y"))
  expect_refusal(app_read_file(path, sheet = 4), "Sheet")
})

test_that("one mark cannot do two jobs, and blank cells are no rows", {
  expect_refusals(
    app_read_file(local_csv(trees), separator = ",", decimal = ",") ~ "must differ",
    app_trim_table(data.frame(a = c("x", " "), b = c(1, NA))) ~ "fewer than two rows"
  )
})
