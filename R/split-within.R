# A holdout whose test rows must come from given rows, because the others have been seen.

# The given rows become the test side as they are, if that obeys the declaration and is about the
# right size. Otherwise the fresh test side keeps only them; its other rows cannot train either,
# since they may share its groups or times.
restrict_test <- function(parts, within, input) {
  n_rows <- input$record$n_rows
  if (!is.numeric(within) || is.object(within) || !all(within %in% seq_len(n_rows))) {
    bad_argument("test_within", "row numbers of `data`", within)
  }
  known <- which(!is.na(input$target$values))
  given <- list(train_idx = setdiff(known, within), test_idx = intersect(known, within))
  kept <- intersect(parts$test_idx, within)
  fitting <- length(given$test_idx) > length(kept) && length(given$test_idx) <= 1.5 * length(parts$test_idx)
  if (fitting && length(parts$validation_idx) == 0L && sides_obey(given, input$structure)) {
    parts[c(names(given), "n_cost")] <- c(given, 0L)
    return(parts)
  }
  if (length(kept) == 0L) {
    raise(
      c("no_unseen_rows", "bad_input"),
      "No row of `test_within` can be tested under this declaration, so no unseen test is left."
    )
  }
  parts$n_withdrawn <- length(parts$test_idx) - length(kept)
  parts$test_idx <- kept
  parts
}

sides_obey <- function(sides, structure) {
  groups <- if (!structure$known_groups) structure$groups
  times <- structure$times
  length(sides$train_idx) > 0L && !any(groups[sides$test_idx] %in% groups[sides$train_idx]) &&
    (is.null(times) || max(times[sides$train_idx]) + structure$gap < min(times[sides$test_idx]))
}
