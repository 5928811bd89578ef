# Reads `outcome_time_variable`: when each row's target became known.

# In the units of `read_times()`, and infinite where there is no outcome yet. `NULL` if undeclared.
# `awaited` names the columns whose values arrive then.
read_outcome_times <- function(data, declaration, awaited = declaration$target) {
  name <- declaration$outcome_time_variable
  time <- declaration$time_index_variable
  if (is.null(name) || is.null(time)) {
    return(NULL)
  }
  column <- read_column(.subset2(data, name), name)
  kind <- function(of) list(of$meaning, of$labels)
  if (!identical(kind(column), kind(read_column(.subset2(data, time), time)))) {
    bad_input(
      "The outcome time ", quoted(name), " must be of the same type as the time column ",
      quoted(time), ". Convert one of them, for example with `as.Date()`.",
      facts = list(columns = name)
    )
  }
  known <- as.double(unclass(column$values))
  if (column$meaning == "date") known <- floor(known)
  has_value <- lapply(.subset(data, intersect(awaited, names(data))), Negate(is.na))
  undated <- !is.finite(known) & Reduce(`|`, has_value, FALSE)
  if (any(undated)) {
    refuse_rows(
      name, "outcome time", "missing", undated,
      "Where nothing happened, give the end of the time that was waited for it."
    )
  }
  known[!is.finite(known)] <- Inf
  early <- known < read_times(data, time)
  if (any(early)) {
    refuse_rows(
      name, "outcome time", paste("earlier than", quoted(time)), early,
      "An outcome that is known already needs no prediction, so check the two columns."
    )
  }
  known
}

# What the core's `Structure` holds of time.
read_timing <- function(data, declaration) {
  time <- declaration$time_index_variable
  if (is_timed(declaration)) {
    list(
      times = if (is.null(time)) as.double(seq_len(nrow(data))) else read_times(data, time),
      outcome_times = read_outcome_times(data, declaration),
      gap = split_span(data, time, declaration$gap)
    )
  }
}

has_delay <- function(declaration) {
  declaration$gap > 0 || !is.null(declaration$outcome_time_variable)
}
