# Changes the data that the user's function is run on.

# `style` is one of the core's. With `beyond`, numbers may leave their range. Missing values stay.
change_values <- function(x, rows, style, beyond = FALSE, is_time = FALSE) {
  if (!is.null(dim(x))) {
    for (j in seq_len(ncol(x))) x[, j] <- change_values(x[, j], rows, style, beyond)
    return(x)
  }
  categorical <- !holds_numbers(x)
  values <- as.double(if (categorical) replace(match(x, x), is.na(x), NA) else unclass(x))
  rows <- rows[!is.na(values[rows])]
  seed <- if (is_time) 0L else resolve_seed(NULL)
  settings <- list(style = style, categorical = categorical, is_time = is_time, seed = seed)
  changed <- core(rs_perturb, values, rows, settings, beyond)
  if (!is.double(changed)) {
    return(replace(x, rows, x[changed]))
  }
  most <- .Machine$integer.max
  if (is.integer(unclass(x))) changed <- as.integer(pmax(pmin(changed, most), -most))
  values <- replace(unclass(x), rows, changed)
  attributes(values) <- attributes(x)
  values
}

holds_numbers <- function(x) is_plain_number(x) || inherits(x, c("Date", "POSIXct", "difftime"))

# A few held-out rows rarely move the mode or median of a column with many ties. In this copy each
# column with missing values is evenly divided between two values, so that they do.
tied_data <- function(data, columns) {
  incomplete <- Filter(anyNA, plain_columns(.subset(data, columns)))
  tied <- lapply(incomplete, change_values, seq_len(nrow(data)), "tied")
  if (length(tied)) set_columns(data, tied)
}
