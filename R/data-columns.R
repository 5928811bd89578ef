# Turns R columns into the numbers or category codes that the core borrows.

read_frame <- function(data, columns) {
  # `.subset()` means the same for a data frame, a tibble and a data.table.
  values <- .subset(data, columns)
  list(n_rows = nrow(data), columns = .mapply(read_column, list(values, columns), NULL))
}

# For uses that can do without the columns that no model could read.
readable_columns <- function(data, columns) {
  read <- function(x, name) tryCatch(read_column(x, name), leakguard_bad_input = function(e) NULL)
  read <- .mapply(read, list(.subset(data, columns), columns), NULL)
  read[lengths(read) > 0L]
}

readable_frame <- function(data, columns = names(data)) {
  list(n_rows = nrow(data), columns = readable_columns(data, columns))
}

meanings <- c(
  numeric = "number", integer = "number", logical = "flag", character = "text", factor = "factor",
  ordered = "ordered", Date = "date", POSIXct = "date_time", difftime = "duration"
)

# Returns `name`, `meaning`, `values`, and for categories the `labels` that the values index. Those
# of text are `sorted`, or else as they first appear.
read_column <- function(x, name, sorted = TRUE) {
  # A wide table has thousands of these.
  if (is.double(x) && is.null(attributes(x))) {
    return(list(name = enc2utf8(name), meaning = "number", values = x, labels = NULL))
  }
  if (is.array(x) || is.object(x)) x <- plain_vector(x, name)
  known <- match(class(x), names(meanings))
  meaning <- unname(meanings[known[!is.na(known)][1L]])
  if (is.na(meaning)) unreadable_column(x, name)
  coded <- switch(meaning,
    factor = ,
    ordered = merge_labels(x, attr(x, "levels"), name, sorted = FALSE),
    text = {
      interned <- core(rs_intern, x)
      merge_labels(interned$codes, x[interned$first], name, sorted)
    },
    list(codes = x)
  )
  list(name = enc2utf8(name), meaning = meaning, values = coded$codes, labels = coded$labels)
}

in_byte_order <- function(text) text[core(rs_rank_text, text)$first]

is_valid_text <- function(text) validEnc(text) & Encoding(text) != "bytes"

utf8_labels <- function(labels, name) {
  labels <- as.character(labels)
  if (!all(is_valid_text(labels))) {
    refuse_column(
      name, "has text that is not valid UTF-8. ",
      "Read the file with its encoding, or convert the column with `iconv()`."
    )
  }
  enc2utf8(labels)
}

# One code per distinct text, whatever its encoding. Sorting is by bytes, so no locale matters.
merge_labels <- function(codes, labels, name, sorted) {
  labels <- utf8_labels(labels, name)
  if (sorted || anyNA(labels) || anyDuplicated.default(labels)) {
    merged <- core(if (sorted) rs_rank_text else rs_intern, labels)
    codes <- merged$codes[codes]
    labels <- labels[merged$first]
  }
  list(codes = codes, labels = labels)
}

# Codes a categorical column by `labels`. Any other label gets the code `unseen`.
recode_column <- function(column, labels, unseen = NA_integer_) {
  if (!identical(column$labels, labels)) {
    column$values <- match(column$labels, labels, nomatch = unseen)[column$values]
    column$labels <- labels
  }
  column
}

used_labels <- function(column, codes = column$values) {
  column$labels[tabulate(codes, length(column$labels)) > 0L]
}
