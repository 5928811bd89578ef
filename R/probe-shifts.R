# How far two outputs of the user's function differ.

# For each column that moved on `rows` by more than rounding, how far each of those rows moved.
output_shifts <- function(before, after, rows, columns = union(names(before), names(after))) {
  delayedAssign("kept", before[[rows_kept]][rows] > 0 & after[[rows_kept]][rows] > 0)
  shift_of <- function(name, whole_from, whole_to) {
    if (identical(whole_from, whole_to)) {
      return(NULL)
    }
    from <- whole_from[rows]
    to <- whole_to[rows]
    if (identical(from, to)) {
      return(NULL)
    }
    if (is.null(from) || is.null(to)) {
      # An indicator of a category that these rows lack may come and go; it tells them nothing.
      return(if (has_more_values(c(from, to)[kept], 1L)) kept * (if (is.null(to)) -1 else 1))
    }
    shift <- column_shift(from, to, whole_from)
    if (name != rows_kept && !all(kept)) shift[!kept] <- 0
    if (any(shift != 0)) shift
  }
  shifts <- Map(shift_of, columns, before[columns], after[columns])
  shifts[lengths(shifts) > 0L]
}

# Always finite: a value that turns missing or infinite moves by one.
column_shift <- function(from, to, whole_column) {
  finite <- only_finite(whole_column)
  spread <- if (length(finite)) mean(abs(finite - mean(finite))) else 0
  shift <- to - from
  odd <- which(!is.finite(shift))
  shift[which(abs(shift) <= 1e-9 * spread + 1e-13 * abs(from))] <- 0
  gone <- is.na(to[odd]) - is.na(from[odd])
  shift[odd] <- ifelse(is.na(to[odd] - from[odd]), gone, sign(to[odd] - from[odd]))
  shift
}

only_finite <- function(x) if (!anyNA(x) && is.finite(sum(x))) x else x[is.finite(x)]
