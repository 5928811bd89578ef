# The table that the core finds among a file's cells, and what is said of the other rows.

left_out_reasons <- c(
  title = "above the column names", asked = "as asked", repeated_header = "as a repeated header",
  dashes = "as holding only dashes", note = "as a note beneath the table", totals = "as totals"
)
row_doubts <- c(
  possible_note = "a note beneath the table",
  possible_totals = "totals or another summary, and not a case",
  long = "misaligned, with more cells than there are column names",
  short = "incomplete, with fewer cells than there are column names"
)

# The file's `rows` and `columns` that hold the data, and the columns' `names`.
find_table <- function(cells, reading) {
  given <- reading$given
  header <- reading$arguments$header_row <- given$header_row %||% find_header(cells, reading)
  has_commas <- identical(reading$arguments$separator, ",")
  layout <- core(rs_layout, cells, header, has_commas, list(given$drop_rows, given$keep_rows))
  for (found in layout$left_out) {
    rows <- found$rows
    start <- row_literal(rows[1L], cells)
    if (found$reason %in% names(row_doubts)) ask_about_rows(reading, rows, start, found$reason)
    add_note(
      reading, "Left out ", left_out_reasons[[found$reason]], ": ", file_rows(rows), " (", start,
      if (length(rows) > 1L) " ...", ")."
    )
    if (found$reason != "title") {
      reading$arguments$drop_rows <- sort(union(reading$arguments$drop_rows, rows))
    }
  }
  if (length(layout$rows) == 0L) bad_input("The file has no rows of data.")
  layout$names <- name_columns(layout$names, layout$columns, reading)
  layout
}

row_literal <- function(row, cells) cell_literal(toString(Filter(nzchar, cells$text[row, ])))

find_header <- function(cells, reading) {
  rows <- core(rs_header_rows, cells)
  if (length(rows) == 1L) {
    return(rows)
  }
  if (rows[2L] == 0L) {
    names(rows) <- c(paste("Row", rows[1L], "holds the names"), "The columns have no names")
    question <- paste0(
      "Row ", rows[1L], " should hold the column names, but has numbers or dates: ",
      row_literal(rows[1L], cells), "."
    )
  } else {
    names(rows) <- paste0("Row ", rows, ": ", vapply(rows, row_literal, "", cells))
    question <- "Which row holds the column names?"
  }
  settle_argument(reading, "header_row", question, rows)
}

name_columns <- function(names, positions, reading) {
  unnamed <- !nzchar(names)
  names[unnamed] <- paste0("column_", positions[unnamed])
  if (any(unnamed) && !all(unnamed)) {
    add_note(reading, "Without a name in the file: ", listed(quoted(names[unnamed])), ".")
  }
  names <- gsub("\\s*[\r\n]\\s*", " ", names)
  # A later batch may spell the earlier file's names in another case.
  absent <- setdiff(as.character(names(reading$like$types)), names)
  earlier <- absent[match(tolower(names), tolower(absent))]
  ifelse(is.na(earlier) | names %in% names(reading$like$types), names, earlier)
}

ask_about_rows <- function(reading, rows, start, doubt) {
  keep <- list("Keep as data" = list(keep_rows = sort(union(reading$given$keep_rows, rows))))
  ask_about_file(
    paste0(
      capitalised(file_rows(rows)), " of the file (", start, ") may be ", row_doubts[[doubt]], "."
    ),
    c(leave_out_choice(reading, rows), if (doubt != "long") keep)
  )
}
