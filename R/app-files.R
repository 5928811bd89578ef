# Reads an uploaded file: one library call per format, and then checks that name what looks wrong.

app_file_choices <- list(
  separator = c("Find it" = "auto", "Comma" = ",", "Semicolon" = ";", "Tab" = "\t", "Bar" = "|"),
  decimal = c("Point (1.5)" = ".", "Comma (1,5)" = ","),
  encoding = c("UTF-8" = "UTF-8", "Windows or Latin-1" = "CP1252", "UTF-16" = "UTF-16"),
  dates = c("2024-12-31" = "%Y/%m/%d", "31/12/2024" = "%d/%m/%Y", "12/31/2024" = "%m/%d/%Y")
)

app_missing_marks <- c("", "NA", "N/A", "n/a", "#N/A")

# Returns the `table`, and `notices` about columns that were probably not read as meant.
app_read_file <- function(path, name = path, separator = "auto", decimal = ".", encoding = "UTF-8",
                          dates = "%Y/%m/%d", header_row = 1, sheet = 1) {
  settings <- list(separator = separator, decimal = decimal, encoding = encoding, dates = dates)
  for (each in names(settings)) check_choice(settings[[each]], app_file_choices[[each]], each)
  skip <- check_count(header_row, "Header row", max = 1000) - 1L
  extension <- tolower(tools::file_ext(name))
  if (!extension %in% c("csv", "tsv", "txt", "xlsx", "xls")) {
    bad_input(quoted(name), " is not a CSV or Excel file. Save it as one.")
  }
  table <- if (extension %in% c("xlsx", "xls")) {
    app_read_excel(path, skip, check_count(sheet, "Sheet"))
  } else {
    app_read_text(path, separator, decimal, encoding, skip)
  }
  table <- app_trim_table(table)
  table[] <- lapply(table, app_read_dates, dates)
  list(table = table, notices = unlist(Map(app_column_notice, table, names(table)), use.names = FALSE))
}

# A reader's warning means that it dropped or guessed something.
app_reading <- function(read, advice) {
  state <- new.env(parent = emptyenv())
  note <- function(cause) {
    state$cause <- state$cause %||% conditionMessage(cause)
    tryInvokeRestart("muffleWarning")
  }
  table <- tryCatch(withCallingHandlers(read, warning = note), error = note)
  if (!is.null(state$cause)) {
    bad_input("The file could not be read whole. ", advice, " The reader said: ", substr(state$cause, 1L, 300L))
  }
  table
}

app_read_excel <- function(path, skip, sheet) {
  table <- app_reading(
    readxl::read_excel(
      path, sheet,
      na = app_missing_marks, skip = skip, guess_max = 2^20, .name_repair = "minimal", progress = FALSE
    ),
    "Check \"Sheet\", and that it is an Excel workbook."
  )
  as.data.frame(table, optional = TRUE)
}

app_read_text <- function(path, separator, decimal, encoding, skip) {
  bytes <- list(readBin(path, raw(), file.size(path)))
  text <- tryCatch(iconv(bytes, encoding, "UTF-8"), error = function(cause) NA)
  if (is.na(text)) {
    bad_input("The file is not text in the chosen encoding. Choose another under \"Encoding\".")
  }
  app_reading(
    data.table::fread(
      text = paste0(text, "\n"), sep = separator, dec = decimal, header = TRUE,
      skip = if (skip > 0L) skip else "__auto__", na.strings = app_missing_marks, encoding = "UTF-8",
      blank.lines.skip = TRUE, integer64 = "character", data.table = FALSE, showProgress = FALSE
    ),
    "Check \"Separator\" and \"Header row\", and remove any notes beneath the table."
  )
}

# Drops the empty rows and columns that spreadsheets leave, and refuses a table that lost its header.
app_trim_table <- function(table) {
  table[] <- lapply(table, function(x) if (is.character(x)) replace(x, x %in% "", NA) else x)
  unnamed <- names(table) == "" | names(table) == paste0("V", seq_along(table))
  filled <- !is.na(table)
  kept <- !unnamed | colSums(filled) > 0
  numbered <- all(names(table) == paste0("V", seq_along(table)))
  numeric_names <- !is.na(suppressWarnings(as.numeric(names(table))))
  if (sum(kept) < 2L) {
    bad_input("Fewer than two columns were found. Check \"Separator\" and \"Header row\".")
  }
  if ((!numbered && any(unnamed[kept][-1L])) || all(numeric_names[kept])) {
    bad_input(
      "Some columns have no name. If a title stands above the names, set \"Header row\" to the row ",
      "that has them. Otherwise add the names to the file."
    )
  }
  names(table)[names(table) == ""] <- "V1"
  columns <- lapply(.subset(table, kept), `[`, rowSums(filled) > 0)
  check_data(new_table(!!!columns), "the file", min_rows = 2L)
}

app_date_pattern <- "^[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{1,4}$"

app_read_dates <- function(column, format) {
  if (inherits(column, "IDate")) {
    return(.Date(as.double(column)))
  }
  known <- if (is.character(column)) column[!is.na(column)]
  # A year of two digits could be in any century.
  if (length(known) == 0L || !all(grepl(app_date_pattern, known) & grepl("[0-9]{4}", known))) {
    return(column)
  }
  dates <- as.Date(gsub("[.-]", "/", column), format)
  year_first <- grepl("^[0-9]{4}", known)
  if (anyNA(dates[!is.na(column)]) || any(year_first != startsWith(format, "%Y"))) column else dates
}

app_column_notice <- function(column, name) {
  if (!is.character(column)) {
    return(NULL)
  }
  labels <- unique(column[!is.na(column)])
  such_as <- function(values) paste0(", such as ", encodeString(values[1L], quote = "\""), ". ")
  folded <- tolower(labels)
  odd <- labels[is.na(suppressWarnings(as.numeric(labels)))]
  if (any(column %in% name)) {
    paste0("The header ", quoted(name), " appears again among the rows. Remove the repeated header.")
  } else if (looks_numeric(labels, whole = length(odd) > 0L) || length(odd) %in% seq_len(length(labels) %/% 2L)) {
    paste0(
      quoted(name), " looks numeric but was read as text", such_as(c(odd, labels)),
      "Check \"Decimal mark\", or remove units, thousands marks and notes from the file."
    )
  } else if (mean(grepl("^[0-9]{1,4}[./ -]+[[:alnum:]]{1,9}[./ -]+[0-9]{1,4}|^[[:alpha:]]{3,9} [0-9]{1,2}, [0-9]{4}", labels)) %in% 1) {
    paste0(
      quoted(name), " looks like dates but was read as text", such_as(labels),
      "Choose the spelling under \"Dates\", or write them in the file as 2024-12-31."
    )
  } else if (anyDuplicated(folded)) {
    alike <- labels[folded == folded[anyDuplicated(folded)]]
    paste0(
      quoted(name), " has ", listed(encodeString(alike, quote = "\"")),
      ", which count as different. Spell them alike in the file if they are the same."
    )
  }
}
