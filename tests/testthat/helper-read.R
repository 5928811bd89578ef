# Reads lines or bytes as a file, without the notes' messages.
read_content <- function(content, ...) {
  path <- withr::local_tempfile(fileext = ".csv")
  if (!is.raw(content)) content <- charToRaw(enc2utf8(paste0(content, "\n", collapse = "")))
  writeBin(content, path)
  suppressMessages(read_data(path, ...))
}

read_notes <- function(...) attr(read_content(...), "reading")$notes

# One column of cells, beside another that keeps empty cells in their rows.
read_cells_as <- function(cells, ...) read_content(c("x\tid", paste0(cells, "\tz")), ...)$x

# The reading under each of a question's choices.
read_each_choice <- function(content, question, ...) {
  asked <- testthat::expect_error(read_content(content, ...), class = "leakguard_ambiguous_file")
  testthat::expect_match(asked$question, question)
  lapply(asked$choices, function(choice) {
    arguments <- replace(list(...), names(choice), choice)
    tryCatch(do.call(read_content, c(list(content), arguments)), leakguard_bad_input = identity)
  })
}

clean_lines <- c(
  "dur\u00e9e,town,day,count", "1.5,Z\u00fcrich,2024-01-03,3", "2.25,Oslo,2024-02-13,",
  "3.5,Rome,2024-03-05,-5", "4.75,Oslo,2024-12-31,7"
)

expect_clean <- function(table) {
  days <- as.Date(c("2024-01-03", "2024-02-13", "2024-03-05", "2024-12-31"))
  towns <- c("Z\u00fcrich", "Oslo", "Rome", "Oslo")
  clean <- list(c(1.5, 2.25, 3.5, 4.75), towns, days, c(3, NA, -5, 7))
  names(clean) <- c("dur\u00e9e", "town", "day", "count")
  testthat::expect_identical(c(table), clean)
}
