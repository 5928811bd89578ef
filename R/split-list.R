# The `leakguard_splits` class: a list of packed splits that `[[` and `as.list()` expand.

# The elements are placeholders, and the facts are an attribute that `$` reads. `for` does not
# dispatch, so a placeholder must fail loudly rather than pass for a split without rows. The class
# "list" makes purrr go through `[[`.
new_splits <- function(facts, labels) {
  packed <- rep(list(structure(list(), class = "leakguard_packed_split")), length(labels))
  structure(packed, names = labels, facts = facts, class = c("leakguard_splits", "list"))
}

#' @export
`$.leakguard_splits` <- function(x, name) {
  if (name %in% c("train_idx", "test_idx")) {
    bad_input("These are ", counted(length(x), "split"), ". Pick one first, as in `splits[[1]]`.")
  }
  if (name %in% names(x)) x[[name]] else attr(x, "facts")[[name]]
}

#' @export
`$.leakguard_packed_split` <- function(x, name) {
  bad_input("Splits are stored packed. Use `splits[[i]]`, or loop over `as.list(splits)`.")
}

#' @export
`[[.leakguard_packed_split` <- function(x, i) x$train_idx

#' @export
`[[.leakguard_splits` <- function(x, i) {
  position <- if (rlang::is_string(i)) match(i, names(x)) else i
  if (!is_number(position) || !position %in% seq_along(x)) {
    bad_argument("i", paste("a split's name, or its number from 1 to", length(x)), i)
  }
  per_round <- length(x) %/% length(x$rounds)
  round <- x$rounds[(position - 1L) %/% per_round + 1L]
  core(rs_expand_splits, round, (position - 1L) %% per_round + 1L)[[1L]]
}

#' @export
`[.leakguard_splits` <- function(x, i) {
  positions <- stats::setNames(seq_along(x), names(x))[i]
  if (length(positions) == 0L || anyNA(positions) || anyDuplicated(positions)) {
    bad_input("`i` must pick at least one of the ", counted(length(x), "split"), ", each once.")
  }
  facts <- attr(x, "facts")
  sides <- core(rs_expand_splits, x$rounds, positions)
  facts[c("rounds", "n_train", "n_test")] <- core(rs_listed_splits, x$n_rows, sides, NULL)[1:3]
  per_split <- intersect(c("n_cost", "n_crossed", "n_unfinished", "n_buffered"), names(facts))
  facts[per_split] <- lapply(facts[per_split], `[`, positions)
  facts$scheme <- "selection"
  new_splits(facts, names(positions))
}

#' @export
as.list.leakguard_splits <- function(x, ...) {
  stats::setNames(core(rs_expand_splits, x$rounds, seq_along(x)), names(x))
}
