# The rows that a split puts in no part, and why.

# By the field of a split that counts them.
unused_reasons <- c(
  n_cost = "Keeping test rows both later and unseen costs %s.",
  n_crossed = "Keeping both crossed entities apart costs %s.",
  n_unfinished = "Left out for an outcome not known by the first test time: %s.",
  n_buffered = "Left out for lying within the buffer of a test row: %s.",
  n_synthetic = "Left out for being made from other rows: %s.",
  n_withdrawn = "Left out of the test for having been seen: %s.",
  n_reserved = "Kept sealed, as the test rows of an earlier split: %s.",
  n_missing = "Left out for a missing target: %s."
)

# A matrix of counts, with a row per split and a column per reason that applies.
unused_counts <- function(x) {
  is_holdout <- inherits(x, "leakguard_holdout")
  used <- if (is_holdout) sum(lengths(holdout_sets(x))) else x$n_train + x$n_test
  facts <- if (is_holdout) x else attr(x, "facts")
  fields <- intersect(names(unused_reasons), names(Filter(length, facts)))
  counts <- do.call(cbind, lapply(facts[fields], rep_len, length(used)))
  counts <- cbind(counts, x$n_rows - used - as.integer(rowSums(counts)))
  colnames(counts) <- c(unused_reasons[fields], other_reason(x, is_holdout))
  counts[, colSums(counts > 0L) > 0L, drop = FALSE]
}

other_reason <- function(x, is_holdout) {
  if (is_holdout) {
    return("The gap leaves out %s.")
  }
  if (!is_timed(x$declaration)) {
    return("The rset leaves out %s.")
  }
  places <- c(
    if (x$declaration$gap > 0) "in the gap", if (!is.null(x$window)) "before the window",
    "after the test"
  )
  paste0("Left out for lying ", paste(places, collapse = " or "), ": %s.")
}

# The columns that `tidy()` gives of them.
unused_columns <- function(x) {
  counts <- unused_counts(x)
  reason <- function(at) {
    reasons <- unused_sentences(counts[at, counts[at, ] > 0L, drop = FALSE])
    if (length(reasons)) paste(reasons, collapse = " ") else NA_character_
  }
  list(n_unused = as.integer(rowSums(counts)), reason = vapply(seq_len(nrow(counts)), reason, ""))
}

unused_sentences <- function(counts) {
  sentence <- function(at) sprintf(colnames(counts)[at], rows_per_split(counts[, at]))
  vapply(seq_len(ncol(counts)), sentence, "")
}

rows_per_split <- function(n) {
  paste0(
    paste(format_count(unique(range(n))), collapse = " to "), if (all(n == 1L)) " row" else " rows",
    if (length(n) > 1L) " per split"
  )
}

# A sentence for each reason, after the total if there are several.
unused_rows <- function(x) {
  counts <- unused_counts(x)
  c(
    if (ncol(counts) > 1L) paste0("In no part: ", rows_per_split(rowSums(counts)), "."),
    unused_sentences(counts),
    if (any(x$n_cost > 0L) && !is.null(x$declaration$group_variable)) {
      "To forecast for groups already seen, set `known_groups = TRUE`."
    }
  )
}

ask_known_groups <- function(declaration, n_cost) {
  if (isTRUE(declaration$ask_known_groups) && any(n_cost > 0L)) {
    group <- quoted(group_name(declaration$group_variable))
    raise_message(
      "which_groups",
      "Will you forecast for a new ", group, ", or for those already seen? The split assumes new ",
      "ones, which leaves ", if (length(n_cost) > 1L) "up to ", counted(max(n_cost), "row"),
      " in no part. Set `known_groups = TRUE` for those already seen, or `FALSE` for new ones.",
      facts = list(columns = declaration$group_variable, n_rows = max(n_cost))
    )
  }
}
