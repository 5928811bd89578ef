# A file as a grid of cells: `text`, a matrix with "" for empty cells; a workbook's `numbers`, a
# matrix of the cells stored as numbers; and `widths`, the cells that each row has.

file_encodings <- c(
  "Western European (Windows or Latin-1)" = "CP1252", "Central European (Windows)" = "CP1250",
  "UTF-16 (Excel's \"Unicode Text\")" = "UTF-16"
)
file_separators <- c(Comma = ",", Semicolon = ";", Tab = "\t", Bar = "|", Space = " ")

# The rows that are read to choose a separator or a sheet.
top_rows <- 200L

read_cells <- function(path, reading) {
  if (file.size(path) == 0) bad_input("The file is empty.")
  start <- paste(readBin(path, raw(), 4L), collapse = "")
  cells <- switch(start,
    "504b0304" = workbook_cells(path, "read_xlsx", reading),
    "d0cf11e0" = workbook_cells(path, "read_xls", reading),
    delimited_cells(file_as_utf8(path, reading), reading)
  )
  spaced <- grepl("^[\\h\\v]|[\\h\\v]$|\u00a0", cells$text, perl = TRUE)
  cells$text[spaced] <- trimws(chartr("\u00a0", " ", cells$text[spaced]), whitespace = "[\\h\\v]")
  cells
}

file_as_utf8 <- function(path, reading) {
  bytes <- list(readBin(path, raw(), file.size(path)))
  decode <- function(encoding) {
    text <- on_failure(iconv(bytes, encoding, "UTF-8"), function(cause) NA)
    if (!is.na(text) && validUTF8(text)) text
  }
  encoding <- reading$given$encoding %||% "UTF-8"
  text <- decode(encoding)
  if (is.null(text) && is.null(reading$given$encoding)) {
    encoding <- settle_argument(
      reading, "encoding",
      "The file is neither a workbook nor text in UTF-8. If it is text, which is its encoding?",
      c(file_encodings, setdiff(reading$like$encoding, "UTF-8"))
    )
    text <- decode(encoding)
  }
  if (is.null(text)) bad_input("The file is not text in the encoding ", encoding, ".")
  reading$arguments$encoding <- encoding
  # Without a line end, readr would take the text for a path.
  paste0(text, "\n")
}

count_cells <- function(text, separator, n_max = -1L) {
  tokenizer <- readr::tokenizer_delim(separator, na = character(), skip_empty_rows = FALSE)
  source <- readr::datasource(text, skip_empty_rows = FALSE)
  suppressWarnings(readr::count_fields(source, tokenizer, n_max = n_max))
}

find_separator <- function(text, reading) {
  widths <- lapply(file_separators, function(mark) list(mark, count_cells(text, mark, top_rows)))
  best <- file_separators[file_separators %in% core(rs_separators, text, widths)]
  if (length(best) == 1L) {
    return(unname(best))
  }
  if (" " %in% best) names(best)[1L] <- "None: it has one column"
  settle_argument(reading, "separator", "Which character separates the file's columns?", best)
}

delimited_cells <- function(text, reading) {
  separator <- reading$given$separator %||% find_separator(text, reading)
  reading$arguments$separator <- separator
  widths <- count_cells(text, separator)
  core(rs_check_widths, widths, nchar(text, "bytes"))
  width <- max(widths)
  # The first edition's tokenizer keeps empty and uneven rows in their places.
  table <- suppressWarnings(readr::with_edition(1L, readr::read_delim(
    I(text), separator,
    col_names = paste0("X", seq_len(width)), col_types = strrep("c", width), na = character(),
    trim_ws = TRUE, skip_empty_rows = FALSE, progress = FALSE
  )))
  problems <- readr::problems(table)
  unclosed <- problems$row[grepl("quote", problems$expected, fixed = TRUE)]
  if (length(unclosed)) {
    bad_input(
      "Row ", unclosed[1L], " of the file has a quotation mark that does not close at the end of ",
      "its cell. Remove the mark, or double it if it belongs to the text."
    )
  }
  cells <- matrix(unlist(table, use.names = FALSE), nrow(table))
  list(text = replace(cells, is.na(cells), ""), widths = widths[seq_len(nrow(table))])
}

workbook_cells <- function(path, reader, reading) {
  need_package("readxl", "to read workbooks")
  read <- function(sheet, last_row = NA) {
    getExportedValue("readxl", reader)(
      path, sheet,
      range = readxl::cell_limits(c(1L, 1L), c(last_row, NA)), col_names = FALSE,
      col_types = "list", .name_repair = "minimal", progress = FALSE
    )
  }
  reading$sheets <- on_failure(readxl::excel_sheets(path), function(cause) {
    bad_input("The file is not an Excel workbook, or has a password. Save it as .xlsx or as CSV.")
  })
  sheet <- choose_sheet(reading, function(sheet) ncol(read(sheet, top_rows)))
  table <- read(sheet)
  cells <- unlist(table, recursive = FALSE, use.names = FALSE)
  if (length(cells) == 0L) bad_input("The sheet ", cell_literal(sheet), " is empty.")
  grid <- lapply(stored_cells(cells), matrix, nrow = nrow(table))
  c(grid, list(widths = rep(ncol(table), nrow(table))))
}

choose_sheet <- function(reading, width_of) {
  sheets <- reading$sheets
  sheet <- reading$given$sheet
  if (is.numeric(sheet) && sheet <= length(sheets)) sheet <- sheets[sheet]
  if (is.null(sheet)) {
    widths <- if (length(sheets) > 1L) vapply(sheets, width_of, 0L) else 1L
    sheet <- sheets[core(rs_hold_tables, widths)]
  } else if (!is.character(sheet) || !sheet %in% sheets) {
    bad_argument("sheet", paste("one of", listed(cell_literal(sheets), 20L)), sheet)
  }
  if (length(sheet) > 1L) {
    question <- paste0(
      "The workbook has tables on the sheets ", listed(cell_literal(sheet)), ". Which is meant?"
    )
    sheet <- settle_argument(reading, "sheet", question, rlang::set_names(sheet))
  }
  if (length(sheets) > 1L) {
    add_note(
      reading, "Only the sheet ", cell_literal(sheet), " was read, and not ",
      listed(cell_literal(setdiff(sheets, sheet))), "."
    )
  }
  reading$arguments$sheet <- sheet
}

# A workbook's cells each have their own type. Dates become ISO 8601 text.
stored_cells <- function(cells) {
  is_time <- vapply(cells, is.object, NA)
  is_stored <- vapply(cells, is.double, NA)
  numbers <- rep(NA_real_, length(cells))
  numbers[is_stored] <- unlist(cells[is_stored])
  text <- character(length(cells))
  text[!is_stored] <- vapply(cells[!is_stored], as.character, "")
  text[is_stored] <- sprintf("%.15g", numbers[is_stored])
  times <- format(.POSIXct(round(numbers[is_time]), "UTC"), "%Y-%m-%d %H:%M:%S")
  # A time of day is stored as a time on the day before the calendar starts.
  text[is_time] <- sub("^1899-12-3[01] | 00:00:00$", "", times)
  list(text = replace(text, is.na(text), ""), numbers = replace(numbers, is_time, NA))
}
