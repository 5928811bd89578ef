# Reads new data the way that the training data was read.

# What reading new values needs to know of a training column `x`, which was read as `column`.
column_schema <- function(x, column) {
  schema <- list(
    name = column$name, meaning = column$meaning, labels = column$labels, class = c(class(x))
  )
  if (!is.object(x)) {
    return(schema)
  }
  if (column$meaning == "date_time") schema$zone <- attr(column$values, "tzone")[1L] %||% ""
  if (has_class(x, c("units", "difftime"))) schema$units <- attr(x, "units")
  if (has_class(x, "haven_labelled")) {
    schema$marks <- attributes(x)[c("labels", "na_values", "na_range")]
  }
  schema
}

# The fields of a fitted model that describe its training columns.
describe_training <- function(problem, data, threads) {
  target <- problem$dataset$target
  outcome <- column_schema(.subset2(data, target$name), target)
  outcome$levels <- levels(plain_vector(.subset2(data, target$name), target$name))
  known <- if (target$n_missing > 0L) which(!is.na(target$values))
  dataset <- problem$dataset
  described <- describe_columns(dataset$predictors, data, known, dataset$structure, threads)
  c(described, list(inputs = problem$inputs, outcome = outcome))
}

# The `schema` and the `profile` of `rows` of a frame that was read from `data`.
describe_columns <- function(frame, data, rows, structure, threads) {
  names <- vapply(frame$columns, `[[`, "", "name")
  schema <- Map(column_schema, stats::setNames(.subset(data, names), names), frame$columns)
  profile <- profile_columns(frame, rows, threads, structure)
  gaps <- function(field) vapply(profile, `[[`, 0, c("missing", field))
  for (j in which(gaps("part") == gaps("whole"))) schema[[j]]$empty <- TRUE
  list(schema = schema, profile = profile)
}

model_frame <- function(model, new_data) {
  schema_frame(model$schema, with_unused_inputs(model, new_data))
}

schema_frame <- function(schema, new_data) {
  check_data(new_data, "new_data", min_rows = 0L)
  absent <- setdiff(names(schema), names(new_data))
  if (length(absent)) {
    bad_input(
      "`new_data` lacks the ", if (length(absent) == 1L) "predictor " else "predictors ",
      listed(quoted(absent)), ".",
      facts = list(columns = absent)
    )
  }
  values <- unname(.subset(new_data, names(schema)))
  list(n_rows = nrow(new_data), columns = .mapply(model_column, list(values, schema), NULL))
}

model_column <- function(x, expected) {
  # Nothing was learnt from an empty column, not even its type.
  if (isTRUE(expected$empty)) x <- rep(NA, NROW(x))
  column <- conform_column(x, expected)
  if (!is.null(expected$labels)) {
    # The core knows an unseen level as any code past the labels of training.
    column <- recode_column(column, expected$labels, unseen = length(expected$labels) + 1L)
    column$labels <- c(expected$labels, "")
  }
  column
}

# Reads `x` as the same kind of column as `expected`, in its units and with its spelling of labels.
conform_column <- function(x, expected) {
  categorical <- !is.null(expected$labels)
  if (has_class(x, "haven_labelled") || !is.null(expected$marks)) {
    x <- conform_labelled(x, expected)
  } else if (has_class(x, "units") && "units" %in% expected$class) {
    x <- convert_units(x, expected)
  } else if (is.null(expected$class) && expected$meaning == "number" && is_own_numbers(x)) {
    x <- stored_values(x)
  }
  column <- read_column(if (categorical) exact_labels(x) else x, expected$name)
  if (!categorical) {
    conform_numbers(column, expected)
  } else if (is.null(column$labels)) {
    as_categories(column, expected$labels)
  } else {
    column
  }
}

# A model of format 1 records no classes, and was fitted on the stored numbers of all but these.
is_own_numbers <- function(x) {
  is.object(x) && typeof(x) %in% c("double", "integer") &&
    !has_class(x, c("factor", "Date", "POSIXct", "difftime", "integer64"))
}

# Codes that come without labels take those of training, and labels without codes their codes.
conform_labelled <- function(x, expected) {
  labels <- expected$marks[["labels"]]
  if (has_class(x, "haven_labelled")) {
    codes <- labelled_codes(x, if (is.null(attr(x, "na_values"))) expected$marks)
    codes[is.na(labelled_codes(x))] <- NA
    own <- attr(x, "labels", exact = TRUE)
    # The model may have been fitted on the codes, as a factor.
    by_code <- !any(names(own) %in% expected$labels) && any(codes %in% c(labels, expected$labels))
    labels <- c(if (!by_code) own, labels[by_code | !labels %in% own])
  } else {
    codes <- plain_vector(x, expected$name)
    if (is.factor(codes) || is.character(codes)) {
      named <- match(codes, names(labels))
      codes <- ifelse(is.na(named), as.character(codes), labels[named])
    } else if (is.object(codes)) {
      return(codes)
    }
    codes <- labelled_codes(codes, expected$marks)
  }
  if (is.null(expected$labels)) codes else read_labelled(codes, TRUE, list(labels = labels))
}

convert_units <- function(x, expected) {
  if (!identical(attr(x, "units"), expected$units)) {
    load_classes(list(x))
    converted <- if (isNamespaceLoaded("units")) on_failure(`units<-`(x, expected$units))
    x <- converted %||% refuse_column(
      expected$name, "is in other units than the model was fitted on. Convert it."
    )
  }
  x
}

conform_numbers <- function(column, expected) {
  if (column$meaning == expected$meaning) {
    return(column)
  }
  values <- if (all(is.na(column$values))) {
    rep(NA_real_, length(column$values))
  } else if (!is.null(column$labels)) {
    parse_labels(column, expected)
  } else {
    convert_numbers(column$values, column$meaning, expected)
  }
  if (is.null(values)) {
    words <- c(
      number = "numbers", flag = "logical values", date = "dates", date_time = "date-times",
      duration = "time differences", factor = "categories", ordered = "categories", text = "text"
    )
    refuse_column(
      column$name, "holds ", words[[column$meaning]], ", but the model was fitted on ",
      words[[expected$meaning]], ". Convert it."
    )
  }
  list(name = column$name, meaning = expected$meaning, values = values, labels = NULL)
}

# A date-time falls on the day that its own clock shows, and a day starts in the zone of training.
convert_numbers <- function(values, meaning, expected) {
  switch(paste(meaning, "to", expected$meaning),
    "number to flag" = ,
    "flag to number" = ,
    "date to date" = values,
    "date_time to date" = as.Date(as.POSIXlt(values)),
    "date to date_time" = start_of_day(values, expected$zone %||% "UTC")
  )
}

start_of_day <- function(dates, zone) {
  at <- function(clock) as.POSIXct(paste(dates, clock), zone, format = "%Y-%m-%d %H")
  start <- at("00")
  # Some zones skip midnight when the clocks go forward.
  skipped <- is.na(start) | format(start, "%d") != format(dates, "%d")
  replace(start, skipped, at("01")[skipped])
}

# Text that spells values of the expected kind in the one way that is certain, or else `NULL`.
parse_labels <- function(column, expected) {
  text <- trimws(column$labels)
  parsed <- switch(expected$meaning,
    number = ,
    flag = spelt_numbers(text),
    date = ,
    date_time = convert_numbers(text_to_dates(text), "date", expected),
    rep(NA, length(text))
  )
  values <- parsed[column$values]
  if (all(text[column$values[is.na(values)]] %in% c(NA, "", "NA"))) values
}

# What a file reader makes of each label, with `TRUE` as 1.
spelt_numbers <- function(labels) {
  numbers <- suppressWarnings(as.double(labels))
  ifelse(is.na(numbers), as.double(as.logical(labels)), numbers)
}

# Numbers, flags or dates as categories, each taking the one of the `known` labels that spells it.
as_categories <- function(column, known = character()) {
  interned <- core(rs_intern, column$values)
  distinct <- column$values[interned$first]
  labels <- as.character(distinct)
  if (!is.object(distinct)) {
    exact <- if (is.double(distinct)) sprintf("%.17g", distinct) else labels
    numbers <- spelt_numbers(known)
    spelt <- known[match(distinct, numbers)]
    doubtful <- distinct %in% numbers[duplicated(numbers)]
    if (any(doubtful)) {
      alike <- known[numbers %in% distinct[doubtful][1L]]
      refuse_column(
        column$name, "holds ", labels[doubtful][1L], ", which could be any of the labels ",
        listed(encodeString(alike, quote = "\"")), ". Read the column as text."
      )
    }
    labels <- ifelse(is.na(spelt), ifelse(labels %in% known, labels, exact), spelt)
  }
  coded <- merge_labels(interned$codes, labels, column$name, sorted = FALSE)
  list(name = column$name, meaning = "factor", values = coded$codes, labels = coded$labels)
}
