skip_if_not_installed("readr")
skip_if_not_installed("withr")

encoded <- function(encoding, end = "\n") {
  iconv(paste0(clean_lines, end, collapse = ""), "UTF-8", encoding, toRaw = TRUE)[[1L]]
}

test_that("separators, quotation marks, padding and line ends make no difference", {
  variants <- list(
    clean_lines, chartr(",.", ";,", clean_lines), chartr(",", "\t", clean_lines),
    chartr(",", "|", clean_lines), gsub(",", " , ", clean_lines), paste0(clean_lines, ","),
    paste0("\"", gsub(",", "\",\"", clean_lines), "\""), c("sep=,", clean_lines),
    c(as.raw(c(0xef, 0xbb, 0xbf)), encoded("UTF-8")), encoded("UTF-8", "\r\n"),
    encoded("UTF-8", "\r")
  )
  for (variant in variants) expect_clean(read_content(variant))
  expect_identical(c(read_content(c("area", "1,5", "2", "3,25"))), list(area = c(1.5, 2, 3.25)))
  expect_clean(read_each_choice(chartr(",", " ", sub(",$", ",NA", clean_lines)), "separates")$Space)
})

test_that("another encoding is asked about, and an earlier one does not garble UTF-8", {
  western <- read_each_choice(encoded("CP1252"), "encoding")[[1L]]
  expect_clean(western)
  expect_clean(read_each_choice(encoded("UTF-16"), "encoding")[[3L]])
  for (each in c("CP1252", "UTF-8")) expect_clean(read_content(encoded(each), like = western))
})

test_that("quoted text keeps its commas, quotation marks and line breaks", {
  lines <- c("x,text", "1,\"a, b\"", "2,5\" disk", "3,\"one", "", "two\"", "4,\"\"\"q\"\"\"")
  expect_identical(read_content(lines)$text, c("a, b", "5\" disk", "one\n\ntwo", "\"q\""))
})

test_that("a file that holds no table is refused with the cause", {
  expect_refusals(
    read_content(raw()) ~ "empty",
    read_content(c("", ",,")) ~ "empty",
    read_content(clean_lines[1L]) ~ "no rows",
    read_content(c("a,a", "3,4", "5,6")) ~ "more than one column named `a`",
    read_content(c("a,b", "1,\"open", "2,x")) ~ "Row 2 of the file has a quotation mark",
    read_content(serialize(iris, NULL), encoding = "UTF-8") ~ "not text",
    read_content(c(strrep("a,", 1e3), rep("b", 1e3))) ~ "no table"
  )
  skip_if_not_installed("readxl")
  expect_refusals(read_content(as.raw(c(0x50, 0x4b, 3, 4, 0))) ~ "not an Excel workbook")
})
