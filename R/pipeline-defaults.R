# Asks the core which steps a learner needs beside those that the user gave.

# What the choice depends on in the data. Positions count from zero.
column_facts <- function(schema) {
  role <- character(length(schema))
  roles <- lapply(schema, `[[`, "role")
  role[lengths(roles) > 0L] <- unlist(roles)
  group <- function(at) c(at - 1L, length(schema[[at]]$labels))
  inputs <- which(nzchar(role))
  list(
    has_dates = any(vapply(schema, `[[`, "", "meaning") %in% c("date", "date_time")),
    time = if ("time" %in% role) match("time", role) - 1L,
    groups = lapply(which(role == "group"), group),
    inputs = stats::setNames(inputs - 1L, names(schema)[inputs])
  )
}

# The `steps` in order, each an added step or the position of one of the user's, and whether the
# learner `scales_itself`. It is the same for every candidate of the pipeline.
step_plan <- function(pipeline, facts = NULL) {
  learner <- pipeline$learner
  if (learner$kind %in% c("baseline", "stack", "workflow")) {
    return(list(steps = as.list(seq_along(pipeline$steps)), scales_itself = FALSE))
  }
  request <- list(
    steps = lapply(pipeline$steps, \(step) list(kind = step$kind, on_all = is.null(step$columns))),
    learner = if (learner$kind == "custom") {
      list(external = list(
        takes_missing = isTRUE(learner$allow_missing), needs_numbers = "one_hot" %in% learner$needs
      ))
    } else {
      native_learner(learner)
    }
  )
  request$columns <- facts
  request$plain <- is_first_release(learner)
  plan <- core(rs_complete_steps, request)
  plan$steps <- lapply(plan$steps, function(slot) {
    if (is.null(slot$added)) slot$given + 1L else added_step(slot$added, facts)
  })
  plan
}

added_step <- function(step, facts) {
  as_setting <- function(x) stats::setNames(list(x), if (is.null(x)) "auto" else format_setting(x))
  columns <- if (!is.null(step$columns)) names(facts$inputs)[match(step$columns, facts$inputs)]
  added <- new_step(names(step$action), columns, lapply(step$action[[1L]], as_setting))
  added$added <- TRUE
  added
}

planned_steps <- function(pipeline, plan) {
  lapply(plan$steps, function(step) if (is.list(step)) step else pipeline$steps[[step]])
}
