# The outline of a table: the ranks of a few rows and columns. Row hashes change when a column is
# scaled, rounded or written to a text file. Ranks do not, so a seal still knows its table.

# `columns` starts with the target.
sketch_table <- function(data, columns, most_rows = 64L, most_columns = 8L) {
  target <- .subset2(data, columns[1L])
  known <- if (anyNA(target)) which(!is.na(target)) else seq_along(target)
  rows <- known[round(seq.int(1, length(known), length.out = min(length(known), most_rows)))]
  sampled <- lapply(.subset(data, utils::head(columns, most_columns)), `[`, rows)
  outcomes <- sampled[[1L]]
  is_amount <- is.numeric(outcomes) && !all(outcomes %in% 0:1)
  list(
    n_rows = length(known),
    # Classes are numbered as they appear, however they are stored.
    target = if (is_amount) sketch_ranks(outcomes) else match(outcomes, unique(outcomes)),
    scale = if (is_amount) c(mean(as.double(outcomes)), stats::sd(as.double(outcomes))),
    predictors = lapply(sampled[-1L], sketch_ranks)
  )
}

sketch_ranks <- function(x) {
  if (!is.numeric(x)) {
    return(match(x, unique(x), incomparables = NA))
  }
  x <- as.double(x)
  match(x, x[order(x, method = "radix")], incomparables = NA)
}

# The same rows in the same order, whatever the units of their columns.
is_same_outline <- function(ours, theirs) {
  agree <- function(a, b) {
    both <- !is.na(a) & !is.na(b)
    is_flat <- length(unique(a[both])) < 2L || length(unique(b[both])) < 2L
    if (is_flat) NA else stats::cor(a[both], b[both]) > 0.9
  }
  if (!identical(ours[c("n_rows", "target")], theirs[c("n_rows", "target")])) {
    return(FALSE)
  }
  agreed <- as.logical(unlist(Map(agree, ours$predictors, theirs$predictors)))
  length(ours$target) >= 10L && any(agreed, na.rm = TRUE) && all(agreed, na.rm = TRUE)
}

is_same_table <- function(ours, theirs) {
  is_same_outline(ours, theirs) && isTRUE(all.equal(ours$scale, theirs$scale, tolerance = 1e-7))
}

# Far more than correcting a few outcomes would move their mean or spread.
has_other_units <- function(ours, theirs) {
  if (is.null(ours$scale) || is.null(theirs$scale) || !is_same_outline(ours, theirs)) {
    return(FALSE)
  }
  spreads <- c(ours$scale[2L], theirs$scale[2L])
  isTRUE(abs(ours$scale[1L] - theirs$scale[1L]) > max(spreads) || max(spreads) > 2 * min(spreads))
}
