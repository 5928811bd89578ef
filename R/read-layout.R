# Where the table lies in a file's cells: its header, and which rows are data.

total_words <- paste0(
  "(grand |sub-? ?)?total(s|e|es)?|total g\u00e9n\u00e9ral|sum|(gesamt|zwischen)?summe|",
  "(ins)?gesamt|(gesamt)?ergebnis|somme|suma|totaal"
)
summary_words <- paste0(
  total_words, "|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
)

# How many rows at the end may be summaries, and how near a rounded total is to the sum.
summary_rows <- 3L
total_tolerance <- 1e-3

# The data's `text` and `numbers`, with column names, and the file's `rows` that they come from.
table_body <- function(cells, reading) {
  cells$filled <- cells$text != ""
  cells$n_filled <- rowSums(cells$filled)
  if (!any(cells$n_filled > 0L)) bad_input("The file is empty.")
  header <- reading$given$header_row %||% find_header(cells, reading)
  reading$arguments$header_row <- header
  rows <- which(cells$n_filled > 0L)
  note_left_out(reading, cells, rows[rows < header], "above the column names")
  rows <- rows[rows > header]
  if (length(rows) == 0L) bad_input("The file has no rows of data beneath row ", header, ".")
  if (header > 0L) cells <- with_row_names(cells, header, rows, reading$arguments$separator)
  rows <- data_rows(cells, header, rows, reading)
  if (length(rows) == 0L) bad_input("The file has no rows of data.")
  names <- if (header > 0L) cells$text[header, ] else character(ncol(cells$text))
  kept <- which(nzchar(names) | colSums(cells$filled[rows, , drop = FALSE]) > 0L)
  list(
    names = name_columns(names[kept], kept, reading), rows = rows,
    text = cells$text[rows, kept, drop = FALSE], numbers = cells$numbers[rows, kept, drop = FALSE]
  )
}

row_literal <- function(cells, row) cell_literal(toString(cells$text[row, cells$filled[row, ]]))

note_left_out <- function(reading, cells, rows, why) {
  if (length(rows)) {
    add_note(
      reading, "Left out ", why, ": ", file_rows(rows), " (", row_literal(cells, rows[1L]),
      if (length(rows) > 1L) " ...", ")."
    )
  }
}

# A title fills few of the table's columns. The header fills them all, though the first may go
# unnamed, and holds neither numbers nor dates.
find_header <- function(cells, reading) {
  top <- utils::head(which(cells$n_filled > 0L), top_rows)
  used <- colMeans(cells$filled[top, , drop = FALSE])
  filled <- cells$filled[top, used >= max(used) / 4, drop = FALSE]
  complete <- rowSums(!filled[, if (ncol(filled) > 1L) -1L else 1L, drop = FALSE]) == 0L
  first <- top[complete | rowMeans(filled) > 0.5][1L]
  if (is.na(first)) first <- top[1L]
  has_values <- function(row) any(is_number_or_date(cells$text[row, ]))
  after_gap <- top[complete & c(FALSE, diff(top) > 1L)][1L]
  rival <- Find(
    function(row) isTRUE(row > first) && !has_values(row) && differs(cells, row, first),
    c(top[complete][1L], if (isTRUE(has_values(top[top > after_gap][1L]))) after_gap)
  )
  if (!is.null(rival)) {
    return(choose_header(cells, first, rival, reading))
  }
  if (!has_values(first)) {
    return(first)
  }
  values <- c(first, 0L)
  names(values) <- c(paste("Row", first, "holds the names"), "The columns have no names")
  settle_argument(reading, "header_row", paste0(
    "Row ", first, " should hold the column names, but has numbers or dates: ",
    row_literal(cells, first), "."
  ), values)
}

differs <- function(cells, row, other) !identical(cells$text[row, ], cells$text[other, ])

# Sparse rows that an empty row or their length sets apart from a full one are a title.
choose_header <- function(cells, first, rival, reading) {
  above <- cells$n_filled[first:(rival - 1L)]
  is_apart <- any(above == 0L) || isTRUE(cells$widths[first] < cells$widths[rival])
  next_row <- which(cells$n_filled > 0L & seq_along(cells$n_filled) > rival)[1L]
  heads_values <- !is.na(next_row) && any(is_number_or_date(cells$text[next_row, ]))
  if (is_apart && heads_values && max(above) < cells$n_filled[rival]) {
    return(rival)
  }
  rows <- c(first, rival)
  names(rows) <- paste0("Row ", rows, ": ", vapply(rows, row_literal, "", cells = cells))
  settle_argument(reading, "header_row", "Which row holds the column names?", rows)
}

is_number_or_date <- function(text) {
  fits_any(number_spellings(text)) | fits_any(date_spellings(text))
}

# `write.table()` gives the row names no cell in the header. Between commas, the extra cell could
# as well come from a decimal comma, unless it counts the rows.
with_row_names <- function(cells, header, rows, separator) {
  width <- cells$widths[header] + 1L
  is_shifted <- length(width) && all(cells$widths[rows] == width) &&
    all(cells$filled[rows, width]) && !anyDuplicated(cells$text[rows, 1L]) &&
    (separator != "," || identical(cells$text[rows, 1L], as.character(seq_along(rows))))
  if (is_shifted) {
    cells$text[header, seq_len(width)] <- c("", cells$text[header, seq_len(width - 1L)])
    cells$widths[header] <- width
  }
  cells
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

data_rows <- function(cells, header, rows, reading) {
  keep <- reading$given$keep_rows
  leave_out <- function(found, why) {
    found <- setdiff(found, keep)
    note_left_out(reading, cells, found, why)
    dropped <- union(reading$arguments$drop_rows, found)
    if (length(dropped)) reading$arguments$drop_rows <- sort(dropped)
    rows[!rows %in% found]
  }
  ask <- function(found, doubt, can_keep = TRUE) {
    if (can_keep) found <- setdiff(found, keep)
    if (length(found)) ask_about_rows(reading, cells, found, doubt, can_keep)
  }
  stray <- setdiff(reading$given$drop_rows, rows)
  if (length(stray)) bad_input("`drop_rows` names ", file_rows(stray), ", where there is no data.")
  rows <- leave_out(reading$given$drop_rows, "as asked")
  if (header > 0L) rows <- leave_out(repeated_headers(cells, header, rows), "as a repeated header")
  rows <- leave_out(ruled_rows(cells, rows), "as holding only dashes")
  if (length(rows) == 0L) {
    return(rows)
  }
  notes <- closing_notes(cells, rows)
  rows <- leave_out(notes$certain, "as a note beneath the table")
  ask(intersect(notes$possible, rows), "a note beneath the table")
  totals <- total_rows(cells, rows)
  rows <- leave_out(totals$certain, "as totals")
  ask(intersect(totals$possible, rows), "totals or another summary, and not a case")
  if (!is.null(cells$widths) && length(rows)) {
    uneven <- uneven_rows(cells, if (header > 0L) header else rows[1L], rows)
    ask(uneven$long, "misaligned, with more cells than there are column names", can_keep = FALSE)
    ask(uneven$short, "incomplete, with fewer cells than there are column names")
  }
  rows
}

ask_about_rows <- function(reading, cells, rows, doubt, can_keep) {
  keep <- list(list(keep_rows = sort(union(reading$given$keep_rows, rows))))
  ask_about_file(
    paste0(
      capitalised(file_rows(rows)), " of the file (", row_literal(cells, rows[1L]), ") may be ",
      doubt, "."
    ),
    c(leave_out_choice(reading, rows), if (can_keep) rlang::set_names(keep, "Keep as data"))
  )
}

# Files that were joined repeat their header, and perhaps their byte order mark.
repeated_headers <- function(cells, header, rows) {
  for (column in which(cells$filled[header, ])) {
    rows <- rows[cells$text[rows, column] %in% paste0(c("", "\ufeff"), cells$text[header, column])]
  }
  rows
}

ruled_rows <- function(cells, rows) {
  for (column in seq_len(ncol(cells$text))) {
    rows <- rows[!grepl("[^-=_]", cells$text[rows, column], perl = TRUE)]
  }
  if (ncol(cells$text) > 1L) rows
}

# The last rows, if each has a single cell of words in a wider table.
closing_notes <- function(cells, rows) {
  last_full <- max(0L, rows[cells$n_filled[rows] > 1L])
  closing <- if (last_full > 0L) rows[rows > last_full]
  text <- vapply(closing, function(row) cells$text[row, cells$filled[row, ]], "")
  is_apart <- closing - seq_along(closing) > last_full
  if (!is.null(cells$widths)) is_apart <- is_apart | cells$widths[closing] < cells$widths[last_full]
  is_words <- grepl("\\p{L}.* |^#", text, perl = TRUE) & !is_number_or_date(text)
  list(certain = closing[is_words & is_apart], possible = closing[is_words | is_apart])
}

uneven_rows <- function(cells, header, rows) {
  beyond <- seq_len(ncol(cells$text)) > cells$widths[header]
  list(
    long = rows[rowSums(cells$filled[rows, beyond, drop = FALSE]) > 0L],
    short = rows[cells$widths[rows] < max(0L, which(cells$filled[header, ]))]
  )
}

# A row is certainly totals if it says so and adds up, and possibly if it does either.
total_rows <- function(cells, rows) {
  says <- function(words, text) grepl(words, text, ignore.case = TRUE, perl = TRUE)
  last <- utils::tail(rows, summary_rows)
  labelled <- unlist(lapply(seq_len(ncol(cells$text)), function(column) {
    text <- cells$text[rows, column]
    words <- unique(text[grepl("^\\pL", text, perl = TRUE)])
    totals <- rows[text %in% words[says(paste0("^(", total_words, ")\\W*$"), words)]]
    closing <- last[says(paste0("^(", summary_words, ")\\b"), cells$text[last, column])]
    # A word that the column uses elsewhere is one of its labels.
    is_once <- vapply(cells$text[closing, column], function(word) sum(text == word) == 1L, NA)
    c(if (length(totals) <= length(rows) / 3) totals, if (length(rows) > 2L) closing[is_once])
  }))
  ends <- unique(c(rows[1L], last))
  adding <- Filter(function(row) adds_up(cells, row, setdiff(rows, c(row, labelled))), ends)
  list(certain = intersect(labelled, adding), possible = sort(union(labelled, adding)))
}

adds_up <- function(cells, row, others, fewest_terms = 4L) {
  numbers <- function(rows, column) {
    number_spellings(cells$text[rows, column], cells$numbers[rows, column])
  }
  is_sum <- function(total, terms) {
    sum(terms > 0, na.rm = TRUE) >= fewest_terms && !any(terms < 0, na.rm = TRUE) &&
      isTRUE(abs(sum(terms, na.rm = TRUE) / total - 1) < total_tolerance)
  }
  totals <- numbers(row, seq_len(ncol(cells$text)))
  any(vapply(which(fits_any(totals)), function(column) {
    total <- pluck_all(totals, column)
    # The first rows spare reading a whole column that has already passed its last value.
    start <- numbers(utils::head(others, top_rows), column)
    start <- vapply(start, function(terms) {
      if (all(is.na(terms))) NA else sum(abs(terms), na.rm = TRUE)
    }, 0)
    any(start <= unlist(total) * (1 + total_tolerance), na.rm = TRUE) &&
      any(mapply(is_sum, total, numbers(others, column)))
  }, NA))
}
