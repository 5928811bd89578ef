# What each class of column means. Classes are read from their attributes, so that the result does
# not depend on which packages are loaded.

# Any column as numbers, flags, text, a factor, a Date, a POSIXct or a difftime in seconds.
plain_vector <- function(x, name) {
  known <- intersect(oldClass(x), names(class_readers))
  if (length(known)) {
    x <- class_readers[[known[1L]]](x, name)
  } else if (!is.data.frame(x) && !all(oldClass(x) %in% display_classes)) {
    unknown <- setdiff(oldClass(x), display_classes)[1L]
    refuse_column(
      name, "has the class <", unknown, ">, which leakguard does not know. ",
      "Convert it to numbers, text, a factor or dates, or leave it out."
    )
  } else if (is.object(x) && !is.data.frame(x)) {
    x <- unclass(x)
  }
  if (!is.atomic(x) || NCOL(x) != 1L || length(dim(x)) > 2L) unreadable_column(x, name)
  if (is.array(x)) dim(x) <- NULL
  x
}

# These change how values print or are indexed, and not what they mean.
display_classes <- c(
  "AsIs", "numeric", "double", "integer", "character", "logical", "matrix", "array", "table",
  "xtabs", "ts", "zoo", "zooreg", "xts", "labelled", "noquote", "glue", "fs_path", "fs_bytes",
  "pillar_num", "pillar_char", "pillar_vctr", "vctrs_vctr", "vctrs_unspecified", "formattable",
  "roman", "hexmode", "octmode", "impute", "pseries", "avector"
)

stored_values <- function(x) {
  attributes(x) <- list(dim = attr(x, "dim", exact = TRUE))
  if (isS4(x)) asS4(x, FALSE, FALSE) else x
}

seconds_per <- c(secs = 1, mins = 60, hours = 3600, days = 86400, weeks = 604800)

as_seconds <- function(x, unit = 1) .difftime(stored_values(x) * unit, "secs")

# A year has 365.25 days and a month a twelfth of that, as in lubridate.
read_period <- function(x, name) {
  slots <- attributes(x)
  days <- 365.25 * (slots$year + slots$month / 12) + slots$day
  as_seconds(stored_values(x) + 60 * (slots$minute + 60 * (slots$hour + 24 * days)))
}

read_integer64 <- function(x, name) {
  structure(core(rs_integer64_to_double, x), dim = attr(x, "dim", exact = TRUE))
}

# For a column that is used as labels. As doubles, integer64 ids above 2^53 would merge.
exact_labels <- function(x) {
  if (!has_class(x, "integer64") || all(abs(read_integer64(x)) < 2^53, na.rm = TRUE)) {
    return(x)
  }
  need_package("bit64", "to tell long integer64 ids apart")
  as.character(x)
}

# The first of a column's classes that is here reads it.
class_readers <- list(
  factor = function(x, name) x,
  Date = function(x, name) .Date(stored_values(x)),
  POSIXct = function(x, name) .POSIXct(stored_values(x), attr(x, "tzone")[1L]),
  POSIXlt = function(x, name) as.POSIXct(structure(x, class = c("POSIXlt", "POSIXt"))),
  difftime = function(x, name) as_seconds(x, seconds_per[[attr(x, "units")]]),
  ITime = function(x, name) as_seconds(x),
  Duration = function(x, name) as_seconds(x),
  Period = read_period,
  integer64 = read_integer64,
  nanotime = function(x, name) .POSIXct(read_integer64(x) / 1e9, "UTC"),
  nanoduration = function(x, name) as_seconds(read_integer64(x), 1e-9),
  haven_labelled = function(x, name) read_labelled(x),
  units = function(x, name) stored_values(x),
  # zoo counts in years, and tsibble keeps each period's first day.
  yearmon = function(x, name) stored_values(x),
  yearqtr = function(x, name) stored_values(x),
  yearweek = function(x, name) .Date(stored_values(x)),
  yearmonth = function(x, name) .Date(stored_values(x)),
  yearquarter = function(x, name) .Date(stored_values(x)),
  Interval = function(x, name) {
    refuse_column(
      name, "is an <Interval>, which could mean its start, its end or its length. ",
      "Choose with `int_start()`, `int_end()` or `as.duration()` from lubridate."
    )
  },
  Surv = function(x, name) {
    refuse_column(
      name, "is a <Surv>, and leakguard has no survival models. ",
      "Predict whether the event came within a fixed time, or leave the column out."
    )
  },
  hardhat_case_weights = function(x, name) {
    refuse_column(name, "holds case weights. Convert it with `as.double()` to use it as data.")
  }
)

refuse_column <- function(name, ...) {
  bad_input("Column ", quoted(name), " ", ..., facts = list(columns = name))
}

unreadable_column <- function(x, name) {
  kind <- if (is.array(x)) "matrix" else if (is.data.frame(x)) "data frame" else typeof(x)
  refuse_column(
    name, "is a ", kind, " column. ",
    "Turn it into plain columns of numbers, text or dates, or leave it out."
  )
}

# The codes of a labelled vector, with those that `marks` declare to be missing as `NA`.
labelled_codes <- function(x, marks = attributes(x)) {
  codes <- stored_values(x)
  range <- marks[["na_range"]]
  codes[codes %in% marks[["na_values"]]] <- NA
  if (!is.null(range)) codes[which(codes >= range[1L] & codes <= range[2L])] <- NA
  codes
}

# A labelled vector is categories when every value has a label, and otherwise numbers or text. New
# data passes `categorical`, so that it is read as the training data was.
read_labelled <- function(x, categorical = NULL, marks = attributes(x)) {
  codes <- labelled_codes(x, marks)
  labels <- marks[["labels"]][!is.na(marks[["labels"]])]
  unlabelled <- setdiff(codes[!is.na(codes)], labels)
  if (categorical %||% (length(labels) > 0L && length(unlabelled) == 0L)) {
    factor(codes, levels = c(labels, unlabelled), labels = c(names(labels), unlabelled))
  } else {
    codes
  }
}

has_class <- function(x, class) any(oldClass(x) %in% class)

weight_columns <- function(data) {
  names(data)[vapply(unclass(data), has_class, NA, "hardhat_case_weights")]
}

warn_of_unused_weights <- function(data, advice) {
  columns <- weight_columns(data)
  if (length(columns)) {
    raise_warning(
      "unused_weights", "The case weights in ", listed(quoted(columns)), " are not used: every ",
      "row counts the same, and they are no predictor. ", advice,
      facts = list(columns = columns)
    )
  }
}

class_packages <- c(
  integer64 = "bit64", haven_labelled = "haven", vctrs_vctr = "vctrs", ITime = "data.table",
  hms = "hms", units = "units", yearmon = "zoo", yearqtr = "zoo", Period = "lubridate",
  Duration = "lubridate", Interval = "lubridate", nanotime = "nanotime", Surv = "survival"
)

# A table read from a file comes without its classes' methods, which `[`, `c()` and `log()` need.
load_classes <- function(columns) {
  classes <- unlist(lapply(unclass(columns), oldClass), use.names = FALSE)
  for (package in class_packages[names(class_packages) %in% classes]) {
    requireNamespace(package, quietly = TRUE)
  }
}

# `x[rows]` that keeps the class even where it has no method for `[`.
take_values <- function(x, rows) {
  load_classes(list(x))
  taken <- if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
  if (all(oldClass(x) %in% c(oldClass(taken), display_classes))) {
    return(taken)
  }
  if (has_class(x, "integer64")) {
    # Its missing value has the bits of a negative zero.
    taken[is.na(seq_along(x)[rows])] <- -1 / Inf
  }
  kept <- setdiff(names(attributes(x)), c("names", "dim", "dimnames", "tsp"))
  attributes(taken)[kept] <- attributes(x)[kept]
  taken
}

# `data[rows, ]` that keeps every column's class.
take_rows <- function(data, rows) {
  load_classes(data)
  taken <- data[rows, , drop = FALSE]
  for (j in which(vapply(unclass(data), is.object, NA))) {
    x <- .subset2(data, j)
    if (!identical(oldClass(x), oldClass(.subset2(taken, j)))) taken[[j]] <- take_values(x, rows)
  }
  taken
}
