# Turns R columns into the numbers or category codes that the core borrows.

read_frame <- function(data, columns) {
  # `.subset()` means the same for a data frame, a tibble and a data.table.
  values <- unname(.subset(data, columns))
  list(n_rows = nrow(data), columns = .mapply(read_column, list(values, columns), NULL))
}

frame_cells <- function(frame) as.double(frame$n_rows) * length(frame$columns)

# Returns `name`, `meaning`, `values`, and for categories the `labels` that the values index.
read_column <- function(x, name) {
  column <- function(meaning, values, labels = NULL) {
    list(name = enc2utf8(name), meaning = meaning, values = values, labels = labels)
  }
  if (is.object(x) || is.array(x)) x <- plain_vector(x, name)
  if (is.factor(x)) {
    meaning <- if (is.ordered(x)) "ordered" else "factor"
    coded <- merge_labels(x, levels(x), name, sorted = FALSE)
    column(meaning, coded$codes, coded$labels)
  } else if (is.character(x)) {
    interned <- core(rs_intern, x)
    coded <- merge_labels(interned$codes, x[interned$first], name, sorted = TRUE)
    column("text", coded$codes, coded$labels)
  } else if (is.logical(x)) {
    column("flag", x)
  } else if (is.double(x) || is.integer(x)) {
    time <- inherits(x, c("Date", "POSIXct", "difftime"), which = TRUE) > 0L
    column(c("date", "date_time", "duration", "number")[which(c(time, TRUE))[1L]], x)
  } else {
    unreadable_column(x, name)
  }
}

unreadable_column <- function(x, name) {
  kind <- if (is.array(x)) "matrix" else if (is.data.frame(x)) "data frame" else typeof(x)
  bad_input(
    "Column ", quoted(name), " is a ", kind, " column. ",
    "Turn it into plain columns of numbers, text or dates, or leave it out.",
    facts = list(columns = name)
  )
}

# Resolves the classes whose stored numbers are not their meaning.
plain_vector <- function(x, name) {
  if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (!is.atomic(x) || NCOL(x) != 1L || length(dim(x)) > 2L) {
    unreadable_column(x, name)
  } else if (inherits(x, "integer64")) {
    core(rs_integer64_to_double, x)
  } else if (inherits(x, "difftime")) {
    .difftime(as.double(x, units = "secs"), "secs")
  } else if (inherits(x, "haven_labelled")) {
    read_labelled(x)
  } else {
    x
  }
}

# A labelled vector is categories when every value has a label, and otherwise numbers or text. New
# data passes `categorical`, so that it is read as the training data was.
read_labelled <- function(x, categorical = NULL) {
  values <- as.vector(unclass(x))
  range <- attr(x, "na_range", exact = TRUE)
  values[values %in% attr(x, "na_values", exact = TRUE)] <- NA
  if (!is.null(range)) values[which(values >= range[1L] & values <= range[2L])] <- NA
  labels <- attr(x, "labels", exact = TRUE)
  labels <- labels[!is.na(labels)]
  unlabelled <- setdiff(values[!is.na(values)], labels)
  if (categorical %||% (length(labels) > 0L && length(unlabelled) == 0L)) {
    factor(values, levels = c(labels, unlabelled), labels = c(names(labels), unlabelled))
  } else {
    values
  }
}

in_byte_order <- function(text) text[order(text, method = "radix")]

is_valid_text <- function(text) {
  encoding <- Encoding(text)
  encoding == "latin1" | (encoding != "bytes" & validEnc(text))
}

# One code per distinct text, whatever its encoding. Sorting is by bytes, so no locale matters.
merge_labels <- function(codes, labels, name, sorted) {
  labels <- as.character(labels)
  if (!all(is_valid_text(labels))) {
    bad_input(
      "Column ", quoted(name), " has text that is not valid UTF-8. ",
      "Read the file with its encoding, or convert the column with `iconv()`.",
      facts = list(columns = name)
    )
  }
  labels <- enc2utf8(labels)
  merged <- unique(labels[!is.na(labels)])
  if (sorted) merged <- in_byte_order(merged)
  if (!identical(merged, labels)) codes <- match(labels, merged)[codes]
  list(codes = codes, labels = merged)
}

# Categories that are really numbers as people type them: "1,5", "12%", "$3.20". Plain digits may be
# codes, so they count only with `whole = TRUE`. A tenth of the labels may be notes such as "n/a".
looks_numeric <- function(labels, whole = FALSE) {
  labels <- labels[unique(round(seq(1, length(labels), length.out = min(length(labels), 500L))))]
  labels <- labels[nzchar(trimws(labels))]
  money <- "[$\u20ac\u00a3]?"
  digits <- "(\\d+|\\d{1,3}([., ']\\d{3})+)([.,]\\d+)?"
  numeric <- grepl(
    paste0("^ *[-+]?", money, " ?", digits, " ?%?", money, " *$"), labels, perl = TRUE
  )
  marked <- grepl("[.,%$\u20ac\u00a3]", labels[numeric])
  length(labels) > 0L && mean(numeric) >= 0.9 && (whole || any(marked))
}

# A factor is the user's own word that it is categories, until it has too many levels to believe.
is_numeric_text <- function(column, is_target = FALSE) {
  many <- length(column$labels) > 20L
  text <- column$meaning == "text"
  length(column$labels) > 0L && (text || many) &&
    looks_numeric(column$labels, whole = is_target && many && text)
}

check_not_numeric_text <- function(column, is_target = FALSE) {
  if (is_numeric_text(column, is_target)) {
    examples <- listed(encodeString(utils::head(column$labels, 2L), quote = "\""))
    text <- paste0(
      "Column ", quoted(column$name), " is text that looks numeric, such as ", examples
    )
    if (column$meaning == "text" || is_target) {
      raise(
        c("looks_numeric", "bad_input"),
        text, ". Convert it to numbers, or with `factor()` if these are a few categories.",
        facts = list(columns = column$name)
      )
    }
    raise_warning("looks_numeric", text, ". It is used as categories; convert it if it is not.")
  }
  column
}
