# Gives each column of cells its type, under the conventions that the file as a whole shows.

column_types <- c("number", "text", "category", "date", "datetime", "logical")

missing_text <- c("NA", "N/A", "n/a", "#N/A", "NULL")
missing_value_pattern <- paste0(
  "(?i)^(n\\.?/?a\\.?|nan|null|none|\\\\N|[-\u2013\u2014.?]+|#[A-Z/0]+[!?]?|Err:\\d+)$"
)

# The share of a column's cells that must be numbers, or dates, for the others to be strays, and how
# many cells show it.
typed_share <- 0.6
typing_cells <- 500L

type_nouns <- c(
  number = "numbers", date = "dates", datetime = "dates", logical = "TRUE and FALSE"
)
type_conventions <- c(number = "decimal", date = "date_order", datetime = "date_order")
convention_labels <- c(
  "." = "Decimal point", "," = "Decimal comma", dmy = "Day first", mdy = "Month first",
  ymd = "Year first"
)

read_columns <- function(body, reading) {
  given <- reading$given
  header <- rlang::set_names(body$names)
  check_columns(names(given$types) %||% character(), header, "types", "the file")
  marks <- if (is.character(given$na)) lapply(header, function(name) given$na) else given$na
  check_columns(names(marks) %||% character(), header, "na", "the file")
  reading$given$na <- as.list(marks)
  columns <- lapply(seq_along(header), function(at) {
    cells <- list(name = header[[at]], text = body$text[, at], stored = body$numbers[, at])
    spell_column(c(cells, list(rows = body$rows)), reading)
  })
  names(columns) <- header
  for (argument in unique(type_conventions)) {
    governed <- type_conventions[unlist(pluck_all(columns, "type"))] %in% argument
    columns[governed] <- settle_convention(columns[governed], argument, reading)
  }
  values <- lapply(columns, function(column) {
    if (is.null(column$spellings)) text_values(column, reading) else typed_values(column, reading)
  })
  reading$arguments$types <- vapply(values, type_of_column, "")
  marks <- Filter(Negate(is.null), pluck_all(columns, "marks"))
  reading$arguments$na <- if (length(marks)) marks
  values
}

type_of_column <- function(x) {
  switch(class(x)[1L],
    numeric = "number", character = "text", factor = "category", Date = "date",
    POSIXct = "datetime", logical = "logical"
  )
}

by_column <- function(values, name) if (name %in% names(values)) values[[name]]

# Adds the column's `type`, its `marks` of missing values, and its `spellings` unless it is text.
spell_column <- function(column, reading) {
  setting <- function(argument) {
    by_column(reading$given[[argument]], column$name) %||%
      by_column(reading$like[[argument]], column$name)
  }
  column$marks <- setting("na")
  column$is_declared <- !is.null(setting("types"))
  column$is_missing <- column$text %in% c("", column$marks) |
    grepl(missing_value_pattern, column$text, perl = TRUE)
  column$type <- setting("types") %||% guess_type(column)
  text <- replace(column$text, column$is_missing, "")
  column$spellings <- switch(column$type,
    number = number_spellings(text, if (!is.null(column$stored)) {
      replace(column$stored, column$is_missing, NA)
    }),
    date = ,
    datetime = date_spellings(if (column$is_declared) numbers_as_dates(text) else text),
    logical = logical_spellings(text, column$is_declared)
  )
  if (column$type %in% c("text", "category") && is.null(column$marks)) {
    column$marks <- default_marks(column, reading)
  }
  column
}

guess_type <- function(column) {
  present <- which(!column$is_missing)
  if (length(present) == 0L) {
    return(if (all(column$text %in% c("", missing_text))) "number" else "text")
  }
  at <- present[unique(round(seq(1L, length(present), length.out = typing_cells)))]
  mostly <- function(spellings) mean(fits_any(spellings)) >= typed_share
  if (mostly(number_spellings(column$text[at], column$stored[at]))) {
    # A leading zero, or more digits than a number holds, would be lost.
    is_code <- grepl("^(0\\d+|\\d{16,})$", column$text, perl = TRUE)
    if (any(is_code) && !any(grepl("[.,]\\d", column$text))) "category" else "number"
  } else if (mostly(date_spellings(column$text[at]))) {
    "datetime"
  } else if (all(fits_any(logical_spellings(unique(column$text[present]))))) {
    "logical"
  } else {
    "text"
  }
}

# Among codes such as EU and APAC, NA may be North America, or Namibia.
default_marks <- function(column, reading) {
  if (!"NA" %in% column$text) {
    return(NULL)
  }
  labels <- setdiff(column$text, c("", missing_text))
  if (length(labels) && mean(grepl("^[A-Z]{2,5}$", labels, perl = TRUE)) >= typed_share) {
    ask_about_file(
      paste0(
        quoted(column$name), " has \"NA\" among codes such as ", cell_literal(labels[1L]),
        ". Is it a code too, or a missing value?"
      ),
      list(
        "\"NA\" is a code" = column_choice(reading, "na", column, ""),
        "\"NA\" is missing" = column_choice(reading, "na", column, missing_text)
      )
    )
  }
  missing_text
}

column_choice <- function(reading, argument, column, value) {
  values <- reading$given[[argument]] %||% character()
  values[[column$name]] <- value
  rlang::set_names(list(values), argument)
}

# The conventions that fit most of a column's cells.
best_conventions <- function(column, given, earlier) {
  spellings <- column$spellings
  n_fitting <- vapply(spellings, function(values) sum(!is.na(values)), 0L)
  # The one given holds, unless it fits no cell but those that every convention reads alike.
  is_neutral <- Reduce(`&`, lapply(spellings, `==`, spellings[[1L]]))
  if (!is.null(given) && n_fitting[[given]] > sum(is_neutral, na.rm = TRUE)) {
    return(given)
  }
  best <- names(spellings)[n_fitting == max(n_fitting)]
  # 13.01.23 could have its year first, but a run of days would then be strewn over decades.
  if ("ymd" %in% best && !identical(earlier, "ymd") && !all(is_neutral, na.rm = TRUE)) {
    spans <- vapply(spellings[best], function(values) diff(range(values, na.rm = TRUE)), 0)
    if (spans[["ymd"]] > min(spans)) best <- setdiff(best, "ymd")
  }
  best
}

# Gives each column its `values`. One that fits several conventions follows those that fit one.
settle_convention <- function(columns, argument, reading) {
  best <- lapply(columns, best_conventions, reading$given[[argument]], reading$like[[argument]])
  shown <- unique(unlist(best[lengths(best) == 1L], use.names = FALSE))
  settled <- reading$given[[argument]] %||% if (length(shown) == 1L) shown
  for (at in seq_along(columns)) {
    spellings <- columns[[at]]$spellings[best[[at]]]
    if (length(unique(spellings)) > 1L) {
      if (!isTRUE(settled %in% best[[at]])) {
        settled <- ask_convention(columns[[at]], spellings, argument, reading)
      }
      spellings <- spellings[settled]
    }
    columns[[at]]$values <- spellings[[1L]]
  }
  reading$arguments[[argument]] <- settled
  columns
}

ask_convention <- function(column, spellings, argument, reading) {
  at <- which(Reduce(`|`, lapply(spellings, function(values) {
    xor(is.na(values), is.na(spellings[[1L]])) | values != spellings[[1L]]
  })))[1L]
  values <- unlist(pluck_all(spellings, at))
  meanings <- if (argument == "decimal") {
    as.character(values)
  } else {
    days <- as.POSIXlt(.POSIXct(values, "UTC"))
    paste(days$mday, month.name[days$mon + 1L], days$year + 1900L)
  }
  meanings[is.na(values)] <- "unreadable"
  question <- paste0(
    "In ", quoted(column$name), ", ", cell_literal(column$text[at]), " (row ", column$rows[at],
    ") may be ", paste(unique(meanings), collapse = " or "), ", and the file does not show which."
  )
  labels <- paste0(convention_labels[names(spellings)], " (", meanings, ")")
  settle_argument(reading, argument, question, rlang::set_names(names(spellings), labels))
}

typed_values <- function(column, reading) {
  values <- column$values %||% column$spellings[[1L]]
  strays <- which(is.na(values) & !column$is_missing)
  if (length(strays)) ask_about_strays(column, strays, reading)
  if (column$type == "number") note_numbers(column, values, reading)
  if (!column$type %in% c("date", "datetime")) {
    return(values)
  }
  values <- as.double(values)
  all_midnights <- all(values %% 86400 == 0, na.rm = TRUE)
  is_days <- if (column$is_declared) column$type == "date" else all_midnights
  days <- .Date(values %/% 86400)
  if (attr(column$spellings, "short_years")) {
    add_note(
      reading, quoted(column$name), " has two-digit years. Its dates were read as ",
      paste(range(days, na.rm = TRUE), collapse = " to "), "."
    )
  }
  if (is_days) days else .POSIXct(values, "UTC")
}

ask_about_strays <- function(column, strays, reading) {
  text <- unique(column$text[strays])
  first <- column$rows[1L]
  as_missing <- column_choice(reading, "na", column, c(column$marks, text))
  ask_about_file(
    paste0(
      quoted(column$name), " should hold ", type_nouns[[column$type]], ", but has ",
      listed(cell_literal(text), 3L), " in ", file_rows(column$rows[strays]),
      ", which cannot be read like the rest."
    ),
    c(
      list("Treat as missing" = as_missing), leave_out_choice(reading, column$rows[strays]),
      list("Read the column as categories" = column_choice(reading, "types", column, "category")),
      if (identical(strays, 1L)) {
        rlang::set_names(list(list(header_row = first)), paste("Row", first, "holds the names"))
      }
    )
  )
}

note_numbers <- function(column, values, reading) {
  name <- quoted(column$name)
  if (any(is.infinite(values))) {
    add_note(reading, name, " is infinite in ", file_rows(column$rows[is.infinite(values)]), ".")
  }
  text <- column$text[!column$is_missing]
  signed <- text[grepl("[^-0-9.,]", text, perl = TRUE)]
  units <- unique(regmatches(signed, regexpr("%|\\p{Sc}|EUR|USD|GBP|CHF", signed, perl = TRUE)))
  if (length(units) > 1L || ("%" %in% units && !all(endsWith(text, "%")))) {
    add_note(reading, name, " mixes units: only some cells are in ", listed(units), ".")
  }
  is_dated <- grepl("(?i)(^|[^a-z])(date|datum|day)($|[^a-z])", column$name, perl = TRUE)
  if (is_dated && length(text) && all(values > 20000 & values < 60000, na.rm = TRUE)) {
    add_note(
      reading, name, " holds numbers such as ", text[1L], ", which is how a spreadsheet counts ",
      "days. They stay numbers unless the column's type is set to date."
    )
  }
}

text_values <- function(column, reading) {
  text <- replace(column$text, column$text %in% c("", column$marks %||% missing_text), NA)
  labels <- unique(text[!is.na(text)])
  if (length(labels)) note_labels(labels, column, reading)
  if (column$type == "text") {
    return(text)
  }
  factor(text, labels[order(parse_numbers(labels, "."), labels, method = "radix")])
}

note_labels <- function(labels, column, reading) {
  name <- quoted(column$name)
  # A person also overlooks a space within a word, and a closing full stop.
  folded <- first_look_alikes(gsub("\\p{Z}|\\.$", "", labels, perl = TRUE))
  if (anyDuplicated(folded)) {
    add_note(
      reading, name, " has ", listed(cell_literal(labels[folded == folded[anyDuplicated(folded)]])),
      ", which count as different. Spell them alike in the file if they are the same."
    )
  }
  is_measured <- grepl("^[-+]?\\d[\\d.,]*\\h?[\\p{L}\u00b0/\u00b2]{0,5}$", labels, perl = TRUE)
  if (!column$is_declared && column$type == "text") {
    kind <- c("dates", "numbers")[c(mean(resemble_dates(labels)), mean(is_measured)) >= typed_share]
    if (length(kind)) {
      add_note(
        reading, name, " resembles ", kind[1L], " but was read as text, because of cells such as ",
        cell_literal(labels[!is_number_or_date(labels)][1L]), "."
      )
    }
  }
}
