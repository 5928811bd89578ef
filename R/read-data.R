#' Read a CSV file or an Excel workbook as it was saved
#'
#' Reads a table into a data frame without guessing. A file that can be read in only one way needs
#' no argument, whatever its separator, decimal mark, thousands marks or spelling of dates, and with
#' a title above the header or empty rows. Where a file can be read in two ways, `read_data()` stops
#' and gives the choices. Whatever it leaves out, it says in a message.
#'
#' @param path A file of delimited text, or an `.xlsx` or `.xls` workbook. Needs the readr package,
#'   and readxl for workbooks.
#' @param sheet The name or number of a workbook's sheet.
#' @param header_row The row that holds the column names, or 0 if none does. Rows are numbered as a
#'   spreadsheet shows the file, from its first row.
#' @param separator The character between the cells of a text file.
#' @param encoding The encoding of a text file that is not UTF-8, such as `"CP1252"` or `"UTF-16"`.
#' @param decimal The decimal mark, `"."` or `","`. The other one then marks thousands.
#' @param date_order `"dmy"`, `"mdy"` or `"ymd"`.
#' @param na What marks a missing value: a character vector for all columns, or a list of them named
#'   by column. An empty cell is always missing. In text the default marks are `NA`, `N/A`, `n/a`,
#'   `#N/A` and `NULL`. Among numbers and dates these are always missing, in any case, as are `-`,
#'   `.`, `?`, `NaN`, `None` and a spreadsheet's errors such as `#DIV/0!`.
#' @param types Types named by column: `"number"`, `"text"`, `"category"` (a factor), `"date"`,
#'   `"datetime"` or `"logical"`. Other columns take the type of their cells. Codes with leading
#'   zeros, or with more digits than a number holds, are categories.
#' @param drop_rows,keep_rows Rows of the file to leave out, and rows to keep though they look like
#'   totals or notes.
#' @param like A table that `read_data()` returned, or the `arguments` of its reading; or a study of
#'   such a table, its test, or their model from [load_pipeline()]. Columns of the same name get the
#'   same type and marks of missing values, and its conventions settle what this file leaves open.
#'   Read every later batch like the training file.
#'
#' @section Ambiguous files:
#' `1.012` may be about one or about a thousand, and `01/02/2024` may lie in January or February.
#' Other cells of the column usually settle that, or else the other columns. If nothing does, the
#' error has the class `leakguard_ambiguous_file`. Its field `question` names the cause, and
#' `choices` is a named list in which each item holds the arguments that give one answer. The same
#' error asks about the encoding, several sheets, a doubtful header, the label `NA` among codes,
#' rows that may be totals or have too few or too many cells, and stray text among numbers or dates.
#'
#' @section Numbers and dates:
#' Numbers may carry a currency sign, thousands marks, or brackets for a minus. `12%` is 0.12. Month
#' names may be English, German, French, Spanish, Italian, Dutch or Portuguese. A month without a
#' day is its first day. Two-digit years lie from 1969 to 2068. Times are in UTC: those with an
#' offset are converted, and the others are taken as written.
#'
#' @return A data frame. Its attribute `reading` is a list of the `file`'s name, the arguments
#'   `given`, the resolved `arguments` that repeat the reading, the `columns` with their types and
#'   missing counts, the file's `rows` that were kept, a workbook's `sheets`, and the `notes`. Each
#'   note is also a message of class `leakguard_read_note`.
#' @examplesIf requireNamespace("readr", quietly = TRUE)
#' first <- tempfile(fileext = ".csv")
#' writeLines(c("Rents;;", "let;area;rent", "13.01.2024;83,5;822", "02.02.2024;131;1.655"), first)
#' rents <- read_data(first)
#' rents
#'
#' # Alone, this batch could be from January or March, with a rent of about 1.
#' later <- tempfile(fileext = ".csv")
#' writeLines(c("let;area;rent", "01.03.2024;90;1.012"), later)
#' try(read_data(later))
#' read_data(later, like = rents)
#' @export
read_data <- function(path, sheet = NULL, header_row = NULL, separator = NULL, encoding = NULL,
                      decimal = NULL, date_order = NULL, na = NULL, types = NULL, drop_rows = NULL,
                      keep_rows = NULL, like = NULL) {
  need_package("readr", "to read files")
  path <- check_string(path)
  if (!utils::file_test("-f", path)) bad_input("There is no file ", quoted(path), ".")
  given <- check_reading_arguments(mget(names(reading_checks)))
  like <- check_like(like)
  # `arguments` starts as those given, and gains what the file, or the one it is `like`, settles.
  reading <- list2env(list(given = given, arguments = given, like = like, notes = character()))
  cells <- read_cells(path, reading)
  layout <- find_table(cells, reading)
  table <- check_data(new_table(!!!read_columns(cells, layout, reading)), "the file")
  for (note in reading$notes) raise_message("read_note", note)
  structure(table, reading = list(
    file = basename(path), given = given, arguments = reading$arguments,
    columns = new_table(
      column = names(table), type = unname(reading$arguments$types),
      missing = vapply(table, function(x) sum(is.na(x)), 0L, USE.NAMES = FALSE)
    ),
    rows = layout$rows, sheets = reading$sheets, notes = reading$notes,
    checksum = rlang::hash(c(table))
  ))
}

# How a table was read, if it was. It keeps the attribute through changes that the file lacks.
reading_of <- function(data) {
  reading <- attr(data, "reading")
  if (is.list(reading) && !is.null(reading$checksum)) {
    is_unchanged <- identical(reading$checksum, rlang::hash(c(data)))
    c(reading[c("file", "arguments", "notes")], list(is_unchanged = is_unchanged))
  }
}

check_file_rows <- function(x, arg) {
  if (!rlang::is_integerish(x, finite = TRUE) || any(x < 1 | x > .Machine$integer.max)) {
    bad_argument(arg, "row numbers", x)
  }
  as.integer(x)
}

reading_checks <- list(
  sheet = function(x, arg) if (is.character(x)) check_string(x, arg) else check_count(x, arg),
  header_row = function(x, arg) check_count(x, arg, min = 0),
  separator = function(x, arg) {
    if (!grepl("^[\t -!#-~]$", check_string(x, arg), perl = TRUE)) {
      bad_argument(arg, "one character", x)
    }
    x
  },
  encoding = function(x, arg) check_string(x, arg),
  decimal = function(x, arg) check_choice(x, c(".", ","), arg),
  date_order = function(x, arg) check_choice(x, c("dmy", "mdy", "ymd"), arg),
  na = function(x, arg) {
    by_column <- is.list(x) && rlang::is_named2(x) && all(vapply(x, is.character, NA))
    if (!by_column && !is.character(x)) bad_argument(arg, "text, or a list of it by column", x)
    as_marks <- function(marks) enc2utf8(replace(marks, is.na(marks), "NA"))
    if (by_column) lapply(x, as_marks) else as_marks(x)
  },
  types = function(x, arg) {
    if (!rlang::is_named2(x)) bad_argument(arg, "named by column", x)
    vapply(x, check_choice, "", column_types, arg)
  },
  drop_rows = check_file_rows,
  keep_rows = check_file_rows
)

check_reading_arguments <- function(arguments) {
  arguments <- Filter(Negate(is.null), arguments)
  Map(function(x, arg) reading_checks[[arg]](x, arg), arguments, names(arguments))
}

check_like <- function(like) {
  arguments <- if (is.data.frame(like)) {
    attr(like, "reading")$arguments
  } else if (inherits(like, c("leakguard_study", "leakguard_test", "leakguard_model"))) {
    (like[["reading"]] %||% like$study$reading %||% like$saved$reading)$arguments
  } else {
    like %||% list()
  }
  if (!is.list(arguments) || !all(rlang::names2(arguments) %in% names(reading_checks))) {
    bad_argument("like", "a table that `read_data()` returned, or a study of one", like)
  }
  check_reading_arguments(arguments)
}
