# Changes that move a mean, a median, a range or a mode, yet leave data that code should accept:
# types, signs, categories and missing values stay as they are.

# What the changes of a column need to know of it, each worked out at most once.
column_facts <- function(x) {
  if (!is.null(dim(x))) {
    return(lapply(seq_len(ncol(x)), function(j) column_facts(x[, j])))
  }
  facts <- new.env(parent = emptyenv())
  rlang::env_bind_lazy(
    facts,
    has_missing = anyNA(x), known = which(!is.na(x)), extremes = extreme_rows(x),
    span = measured_span(x)
  )
  facts
}

# `style` is "high", "low", "mixed" or "shuffled". With `beyond`, numbers leave their range.
change_values <- function(x, facts, rows, style, beyond) {
  if (!is.null(dim(x))) {
    for (j in seq_len(ncol(x))) x[, j] <- change_values(x[, j], facts[[j]], rows, style, beyond)
    return(x)
  }
  if (facts$has_missing) rows <- rows[!is.na(x[rows])]
  if (length(rows) == 0L) {
    return(x)
  }
  if (style == "shuffled") {
    x[rows] <- x[if (length(rows) > 1L) c(rows[-1L], rows[1L]) else draw(facts$known, 1L)]
  } else if (beyond && !is.null(facts$span)) {
    x <- with_values(x, rows, beyond_range(facts$span, length(rows), style))
  } else if (style == "mixed") {
    x[rows] <- x[facts$known[sample.int(length(facts$known), length(rows), replace = TRUE)]]
  } else {
    x[rows] <- x[facts$extremes[1L + (style == "high")]]
  }
  x
}

holds_numbers <- function(x) {
  (is.numeric(x) && !is.object(x)) || inherits(x, c("Date", "POSIXct", "difftime"))
}

# The first values usually settle it.
has_more_values <- function(x, than) {
  length(unique(utils::head(x, 200L))) > than || length(unique(x)) > than
}

# The `ends` of a measurement's range, and the `room` beyond each. A few whole numbers are probably
# codes, for which a new value would mean nothing, so they have none.
measured_span <- function(x) {
  if (!holds_numbers(x)) {
    return(NULL)
  }
  x <- only_finite(as.double(unclass(x)))
  is_whole <- function(x) all(x == trunc(x))
  whole <- is_whole(utils::head(x, 200L)) && is_whole(x)
  if (whole && !has_more_values(x, 12L)) {
    return(NULL)
  }
  lowest <- min(x)
  highest <- max(x)
  width <- if (highest > lowest) highest - lowest else abs(highest)
  above <- if (lowest >= 0 && highest <= 1) 0.9 * (1 - highest) else width
  below <- if (lowest >= 0) min(width, 0.9 * lowest) else width
  list(ends = c(lowest, highest), room = c(-below, above), whole = whole)
}

with_values <- function(x, rows, values) {
  plain <- unclass(x)
  most <- .Machine$integer.max
  plain[rows] <- if (is.integer(plain)) as.integer(pmax(pmin(values, most), -most)) else values
  attributes(plain) <- attributes(x)
  plain
}

beyond_range <- function(span, n, style) {
  side <- 1L + if (style == "mixed") stats::runif(n) < 0.5 else style == "high"
  values <- span$ends[side] + stats::runif(n, 0.5, 1) * span$room[side]
  if (span$whole) ceiling(values) else values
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
  is_gappy <- function(x) anyNA(x) && !all(is.na(x))
  tie <- function(x) {
    known <- which(!is.na(x))
    x[known] <- x[rep_len(extreme_rows(x), length(known))]
    x
  }
  gappy <- Filter(is_gappy, plain_columns(.subset(data, columns)))
  if (length(gappy)) with_columns(data, lapply(gappy, tie))
}

# A data.table trusts its key and indices, which the new values need not obey.
with_columns <- function(data, columns) {
  if (inherits(data, "data.table")) {
    attr(data, "index") <- NULL
    if (any(attr(data, "sorted") %in% names(columns))) attr(data, "sorted") <- NULL
  }
  data[names(columns)] <- columns
  data
}
