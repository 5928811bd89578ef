# From a model formula to the columns that the core borrows, and their limits.

# The columns of the model matrix, intercept aside, as `parts` (vectors and at most one matrix) and
# their `order`. A numeric variable that is a term by itself and in no other is used where it lies.
design_columns <- function(terms, frame, contrasts = NULL) {
  labels <- attr(terms, "term.labels")
  uses <- if (length(labels)) attr(terms, "factors") > 0L else matrix(FALSE, 0L, 0L)
  # For a term of one variable, that variable's position.
  variable <- drop(seq_len(nrow(uses)) %*% uses)
  is_number <- vapply(unclass(frame), function(x) is.numeric(x) && is.null(dim(x)), NA)
  plain <- attr(terms, "order") == 1L & rowSums(uses)[variable] == 1L & is_number[variable]
  parts <- lapply(unname(.subset(frame, variable[plain])), as.double)
  names <- labels[plain]
  term <- which(plain)
  if (!all(plain)) {
    rest <- stats::model.matrix(keep_terms(terms, !plain), frame, contrasts)
    parts <- c(parts, list(rest))
    names <- c(names, colnames(rest))
    term <- c(term, c(0L, which(!plain))[attr(rest, "assign") + 1L])
    contrasts <- attr(rest, "contrasts")
  }
  order <- order(term, method = "radix")
  order <- order[term[order] > 0L]
  list(
    parts = parts, order = order, names = enc2utf8(names[order]),
    intercept = attr(terms, "intercept") == 1L, contrasts = contrasts
  )
}

# `drop.terms()` would rebuild the formula, and with it reorder the names within interactions.
keep_terms <- function(terms, keep) {
  attr(terms, "factors") <- attr(terms, "factors")[, keep, drop = FALSE]
  for (name in c("term.labels", "order")) attr(terms, name) <- attr(terms, name)[keep]
  terms
}

design_names <- function(design) c(if (design$intercept) "(Intercept)", design$names)

# Refuses, before `model.matrix()` allocates, what it cannot code or the core would not fit.
check_design <- function(terms, frame) {
  if (!length(attr(terms, "term.labels"))) {
    return(invisible())
  }
  uses <- attr(terms, "factors") > 0L
  used <- which(rowSums(uses) > 0L)
  is_factor <- vapply(.subset(frame, used), is.factor, NA)
  sizes <- vapply(.subset(frame, used), function(x) if (is.factor(x)) nlevels(x) else NCOL(x), 0L)
  if (any(is_factor & sizes < 2L)) {
    columns <- names(sizes)[is_factor & sizes < 2L]
    bad_input(
      "The rows used have only one level of ", listed(quoted(columns)), ". Leave it out.",
      facts = list(columns = columns)
    )
  }
  n_columns <- round(sum(exp(log(sizes) %*% uses[used, , drop = FALSE])))
  most <- core(rs_limits)$linear_features
  if (n_columns > most) {
    raise(
      "too_large",
      "The model has about ", format_number(n_columns), " columns, counting each level of a ",
      "factor, and the limit is ", format_count(most), ". The largest variable is ",
      quoted(names(which.max(sizes))), ". Use fewer terms or levels."
    )
  }
}

# An environment with only those local objects that predicting may need, so that a saved model does
# not carry the whole frame of the function that fitted it.
lean_environment <- function(terms, data_names, n_rows) {
  local <- environment(terms) %||% globalenv()
  top <- topenv(local)
  lean <- new.env(parent = top)
  wanted <- setdiff(all.names(attr(terms, "predvars")), data_names)
  while (!identical(local, top) && !identical(local, emptyenv())) {
    for (name in intersect(wanted, names(local))) {
      # An argument that was never supplied has a name but no value.
      value <- on_failure(local[[name]])
      if (!is.null(value) && NROW(value) < n_rows) lean[[name]] <- value
    }
    wanted <- setdiff(wanted, names(lean))
    local <- parent.env(local)
  }
  if (length(lean)) lean else top
}
