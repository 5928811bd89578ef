# Changes that move a mean, a median, a range or a mode, yet leave data that code should accept:
# types, signs, categories and missing values stay as they are.

# `style` is "high", "low", "mixed" or "shuffled". With `beyond`, numbers leave their range.
change_values <- function(x, rows, style, beyond) {
  if (!is.null(dim(x))) {
    for (j in seq_len(ncol(x))) x[, j] <- change_values(x[, j], rows, style, beyond)
    return(x)
  }
  known <- which(!is.na(x))
  rows <- rows[!is.na(x[rows])]
  if (length(rows) == 0L) {
    return(x)
  }
  high <- stats::runif(length(rows)) < switch(style, high = 1, low = 0, 0.5)
  if (style == "shuffled") {
    x[rows] <- x[if (length(rows) > 1L) rows[c(2:length(rows), 1L)] else draw(known, 1L)]
  } else if (beyond && is_measurement(x)) {
    x <- with_values(x, rows, beyond_range(as.vector(unclass(x)), high))
  } else if (style == "mixed") {
    x[rows] <- x[known[sample.int(length(known), length(rows), replace = TRUE)]]
  } else {
    x[rows] <- x[extreme_rows(x)[high + 1L]]
  }
  x
}

holds_numbers <- function(x) {
  (is.numeric(x) && !is.object(x)) || inherits(x, c("Date", "POSIXct", "difftime"))
}

# A few whole numbers are probably codes, for which a new value would mean nothing.
is_measurement <- function(x) {
  values <- if (holds_numbers(x)) unique(as.double(x[is.finite(x)]))
  length(values) > 12L || any(values != round(as.double(values)))
}

with_values <- function(x, rows, values) {
  plain <- unclass(x)
  most <- .Machine$integer.max
  plain[rows] <- if (is.integer(plain)) as.integer(pmax(pmin(values, most), -most)) else values
  attributes(plain) <- attributes(x)
  plain
}

beyond_range <- function(x, high) {
  x <- as.double(x[is.finite(x)])
  lowest <- min(x)
  highest <- max(x)
  step <- stats::runif(length(high), 0.5, 1)
  width <- if (highest > lowest) highest - lowest else abs(highest)
  room_above <- if (lowest >= 0 && highest <= 1) 0.9 * (1 - highest) else width
  room_below <- if (lowest >= 0) min(width, 0.9 * lowest) else width
  if (all(x == round(x))) {
    ifelse(high, ceiling(highest + step * room_above), ceiling(lowest - step * room_below))
  } else {
    ifelse(high, highest + step * room_above, lowest - step * room_below)
  }
}

# Rows that hold the lowest and the highest number, or the commonest and the rarest category.
extreme_rows <- function(x) {
  if (holds_numbers(x)) {
    return(c(which.min(x), which.max(x)))
  }
  counts <- tabulate(match(x, x)[!is.na(x)])
  ranked <- order(-counts)[seq_len(sum(counts > 0L))]
  ranked[c(1L, length(ranked))]
}

# Moves the times of `rows` later by the span of the data, which keeps every row in its order.
postpone <- function(x, rows) {
  if (!holds_numbers(x)) {
    return(x)
  }
  values <- as.double(unclass(x))
  with_values(x, rows, values[rows] + diff(range(values)))
}

# A few held-out rows rarely move the mode or median of a column with many ties. In this copy each
# column with missing values is evenly divided between two values, so that they do.
tied_data <- function(data, columns) {
  gappy <- names(Filter(function(x) anyNA(x) && !all(is.na(x)), plain_columns(data)))
  gappy <- intersect(gappy, columns)
  for (name in gappy) {
    x <- data[[name]]
    known <- which(!is.na(x))
    x[known] <- x[rep_len(extreme_rows(x), length(known))]
    data[[name]] <- x
  }
  if (length(gappy)) data
}
