# The columns that the core makes of a table's cells, and its remarks on them in words.

column_types <- c("number", "text", "category", "date", "datetime", "logical")

type_nouns <- c(number = "numbers", date = "dates", datetime = "dates", logical = "TRUE and FALSE")
convention_labels <- c(
  "." = "Decimal point", "," = "Decimal comma", dmy = "Day first", mdy = "Month first",
  ymd = "Year first"
)

read_columns <- function(cells, layout, reading) {
  header <- rlang::set_names(layout$names)
  marks <- reading$given$na
  reading$given$na <- if (is.character(marks)) lapply(header, \(name) marks) else as.list(marks)
  for (argument in c("types", "na")) {
    check_columns(as.character(names(reading$given[[argument]])), header, argument, "the file")
  }
  settings <- function(of) c(as.list(reading$given[[of]]), as.list(reading$like[[of]]))[header]
  source_of <- function(name, at, declared, marks) {
    list(
      name = name, text = cells$text[layout$rows, at], numbers = cells$numbers[layout$rows, at],
      rows = layout$rows, declared = declared, marks = marks
    )
  }
  sources <- Map(source_of, header, layout$columns, settings("types"), settings("na"))
  read <- core(rs_read_columns, sources, reading$given, reading$like)
  columns <- Map(utils::modifyList, sources, read$columns)
  reading$arguments <- utils::modifyList(reading$arguments, read$conventions)
  reading$arguments$types <- vapply(columns, `[[`, "", "type")
  marks <- Filter(Negate(is.null), pluck_all(columns, "marks"))
  reading$arguments$na <- if (length(marks)) lapply(marks, as.character)
  lapply(columns, function(column) {
    for (remark in column$remarks) word_remark(names(remark), remark[[1L]], column, reading)
    column_values(column)
  })
}

column_values <- function(column) {
  labels <- as.character(column$labels)
  switch(column$type,
    number = column$values,
    logical = as.logical(column$values),
    date = .Date(column$values),
    datetime = .POSIXct(column$values, "UTC"),
    text = labels[column$values],
    category = factor(labels[column$values], labels)
  )
}

word_remark <- function(kind, facts, column, reading) {
  note <- function(...) add_note(reading, quoted(column$name), " ", ..., ".")
  switch(kind,
    na_among_codes = ask_about_na(facts, column, reading),
    disputed = ask_convention(facts, column, reading),
    strays = ask_about_strays(facts$at, column, reading),
    infinite = note("is infinite in ", file_rows(column$rows[facts$at])),
    mixed_units = note("mixes units: only some cells are in ", listed(facts$units)),
    day_counts = note(
      "holds numbers such as ", facts$example, ", which is how a spreadsheet counts days. ",
      "They stay numbers unless the column's type is set to date"
    ),
    short_years = note(
      "has two-digit years. Its dates were read as ",
      paste(range(as.Date(column_values(column)), na.rm = TRUE), collapse = " to ")
    ),
    look_alikes = note(
      "has ", listed(cell_literal(facts$labels)),
      ", which count as different. Spell them alike in the file if they are the same"
    ),
    resembles = note(
      "resembles ", facts$kind, " but was read as text, because of cells such as ",
      cell_literal(facts$example)
    )
  )
}

column_choice <- function(reading, argument, column, value) {
  values <- reading$given[[argument]] %||% character()
  values[[column$name]] <- value
  rlang::set_names(list(values), argument)
}

ask_about_na <- function(facts, column, reading) {
  ask_about_file(
    paste0(
      quoted(column$name), " has \"NA\" among codes such as ", cell_literal(facts$code),
      ". Is it a code too, or a missing value?"
    ),
    list(
      "\"NA\" is a code" = column_choice(reading, "na", column, ""),
      "\"NA\" is missing" = column_choice(reading, "na", column, column$marks)
    )
  )
}

ask_convention <- function(facts, column, reading) {
  argument <- if (column$type == "number") "decimal" else "date_order"
  meanings <- if (argument == "decimal") {
    as.character(facts$values)
  } else {
    days <- as.POSIXlt(.POSIXct(facts$values, "UTC"))
    paste(days$mday, month.name[days$mon + 1L], days$year + 1900L)
  }
  meanings[is.na(facts$values)] <- "unreadable"
  question <- paste0(
    "In ", quoted(column$name), ", ", cell_literal(column$text[facts$at]), " (row ",
    column$rows[facts$at], ") may be ", paste(unique(meanings), collapse = " or "),
    ", and the file does not show which."
  )
  labels <- paste0(convention_labels[facts$conventions], " (", meanings, ")")
  settle_argument(reading, argument, question, rlang::set_names(facts$conventions, labels))
}

ask_about_strays <- function(strays, column, reading) {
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
      if (identical(strays, 1)) {
        rlang::set_names(list(list(header_row = first)), paste("Row", first, "holds the names"))
      }
    )
  )
}
