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
  plain <- !is.finite(x) | x == 0 | (abs(x) >= 1e-9 & abs(x) < 1e15)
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

# Named columns of text, the first aligned left and the others right.
say_table <- function(...) {
  columns <- Filter(Negate(is.null), list(...))
  sides <- c("left", rep("right", length(columns) - 1L))
  pad <- function(name, text, side) format(c(name, text), justify = side)
  padded <- Map(pad, names(columns), columns, sides)
  writeLines(paste0("  ", do.call(paste, c(unname(padded), sep = "  "))))
}

# Long names often differ only at the end, so the middle goes.
shorten <- function(text, width = 34L) {
  text <- gsub("[[:cntrl:]]", " ", as.character(text))
  ends <- paste0(substr(text, 1L, width - 13L), "...", substring(text, nchar(text) - 9L))
  ifelse(nchar(text) > width, ends, text)
}

shown_note <- function(n_shown, n_all, noun) {
  if (n_shown < n_all) paste0(" Showing ", format_count(n_shown), " of ", counted(n_all, noun), ".")
}

capitalised <- function(text) paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L))

format_detail <- function(x) ifelse(x == round(x) & abs(x) < 1e9, format_count(x), format_number(x))

format_interval <- function(lower, upper) {
  ifelse(is.na(lower), "withheld", paste(format_number(lower), "to", format_number(upper)))
}

format_share <- function(share) {
  percent <- 100 * share
  # A share near none or all must not read as either.
  is_extreme <- percent > 0 & percent < 100 & abs(percent - 50) > 49
  paste0(ifelse(is_extreme, 100 * round(share, 4L), round(percent)), "%")
}
