# How a reading notes what it did, and asks what a file leaves open.

add_note <- function(reading, ...) reading$notes <- c(reading$notes, paste0(...))

# Each of the named `choices` is a list of arguments of `read_data()`.
ask_about_file <- function(question, choices) {
  as_code <- function(choice) {
    code <- vapply(choice, deparse1, "", control = "niceNames")
    toString(paste(names(choice), "=", shorten(code, 200L)))
  }
  raise(
    c("ambiguous_file", "bad_input"),
    question,
    paste0("\n- ", names(choices), ": `", vapply(choices, as_code, ""), "`", collapse = ""),
    facts = list(question = question, choices = choices)
  )
}

# One of the named `values` for `argument`: the earlier file's, or else the user must say.
settle_argument <- function(reading, argument, question, values) {
  earlier <- reading$like[[argument]]
  if (isTRUE(earlier %in% values)) {
    return(earlier)
  }
  ask_about_file(question, lapply(values, function(value) rlang::set_names(list(value), argument)))
}

cell_literal <- function(text) encodeString(shorten(text), quote = "\"")

# "row 7", "rows 7 and 9".
file_rows <- function(rows) paste(if (length(rows) == 1L) "row" else "rows", listed(rows))

leave_out_choice <- function(reading, rows) {
  choice <- list(drop_rows = sort(union(reading$given$drop_rows, rows)))
  rlang::set_names(list(choice), paste("Leave out", file_rows(rows)))
}
