# Wording that messages and print methods share.

quoted <- function(names) paste0("`", names, "`")

# "a, b, c and 4 more".
listed <- function(items, most = 5L) {
  if (length(items) > most) {
    items <- c(items[seq_len(most)], paste(format_count(length(items) - most), "more"))
  }
  last <- length(items)
  if (last < 2L) paste(items, collapse = "") else paste(toString(items[-last]), "and", items[last])
}

# "1 row", "1,200 rows".
counted <- function(n, noun, plural = paste0(noun, "s")) {
  paste(format_count(n), ifelse(n == 1, noun, plural))
}

format_count <- function(n) formatC(n, format = "d", big.mark = ",")

# Significant digits, with an exponent only where plain digits would be hard to read.
format_number <- function(x, digits = 3L) {
  plain <- !is.finite(x) | x == 0 | (abs(x) >= 1e-4 & abs(x) < 1e12)
  fixed <- formatC(x, digits = digits, format = "fg", big.mark = ",", flag = "#")
  trimws(ifelse(plain, sub("\\.$", "", fixed), formatC(x, digits = digits, format = "g")))
}

# Prints a paragraph wrapped to the console. Output goes to stdout, so that knitr shows it.
say <- function(..., indent = 0L, exdent = indent) {
  width <- min(getOption("width"), 100L)
  writeLines(strwrap(paste0(...), width = width, indent = indent, exdent = exdent))
}

say_bullets <- function(items) for (item in items) say("- ", item, exdent = 2L)

say_heading <- function(title) writeLines(c("", cli::style_bold(title)))

# A data frame from columns of equal length, without `data.frame()`'s cost or name mangling.
new_table <- function(...) {
  columns <- rlang::list2(...)
  columns <- columns[!vapply(columns, is.null, NA)]
  n_rows <- if (length(columns)) length(columns[[1L]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(n_rows))
}
