# Text that is really dates or numbers, and would otherwise pass for a great many categories.

text_to_dates <- function(text, order = "ymd") .Date(core(rs_parse_dates, enc2utf8(text), order))

# For each label, the position of the first that is the same but for case and spacing.
first_look_alikes <- function(labels) core(rs_first_look_alikes, labels)

is_numeric_text <- function(column, is_target = FALSE) {
  !is.null(column$labels) && core(rs_looks_numeric, column$labels, column$meaning, is_target)
}

check_not_numeric_text <- function(column, is_target = FALSE) {
  if (is_numeric_text(column, is_target)) {
    examples <- listed(encodeString(utils::head(column$labels, 2L), quote = "\""))
    text <- paste0(
      "Column ", quoted(column$name), " is text that looks numeric, such as ", examples
    )
    if (column$meaning == "text" || is_target) {
      raise(
        c("looks_numeric", "bad_input"),
        text, ". Convert it to numbers, or with `factor()` if these are a few categories.",
        facts = list(columns = column$name)
      )
    }
    raise_warning("looks_numeric", text, ". It is used as categories; convert it if it is not.")
  }
  column
}
