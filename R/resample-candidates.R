# Expands a pipeline's grids into candidates, and states them in the core's terms.

# Each candidate has its `label`, its tuned `parameters`, a `pipeline` with one value for each, and
# `core`; a stack also has its `members`' candidates. R learners are numbered in `registry`.
expand_candidates <- function(pipeline, schema, task, registry) {
  learner <- pipeline$learner
  if (!task %in% learner$tasks) {
    wanted <- if (task == "regression") "a target with classes" else "a numeric target"
    bad_input("The ", learner$label, " learner needs ", wanted, ", and this is ", task, ".")
  }
  if (is_stack(pipeline)) {
    members <- lapply(stack_members(pipeline), expand_candidates, schema, task, registry)
    core <- list(stack = list(
      members = lapply(members, pluck_all, "core"), shares_splits = isTRUE(learner$shares_splits),
      weights = if (!is.null(learner$weights)) as.list(learner$weights)
    ))
    return(list(list(
      label = "default", parameters = list(), pipeline = pipeline, core = core, members = members
    )))
  }
  plan <- step_plan(pipeline, column_facts(schema))
  lapply(grid_points(pipeline), function(point) {
    point$core <- list(single = list(
      steps = c(transform_steps(pipeline), core_steps(point$pipeline, plan, schema)),
      learner = core_learner(point$pipeline, registry)
    ))
    point
  })
}

core_steps <- function(pipeline, plan, schema) {
  if (pipeline$learner$kind == "baseline" || !is.null(raw_part(pipeline))) {
    # It reads none of the core's predictors, so none is prepared for it.
    return(list(list(columns = NULL, action = list(select = list(keep = 0L)))))
  }
  lapply(planned_steps(pipeline, plan), core_step, schema)
}

parts_of <- function(pipeline) c(pipeline$steps, list(pipeline$learner))

with_parts <- function(pipeline, parts) {
  replace(pipeline, c("steps", "learner"), list(parts[-length(parts)], parts[[length(parts)]]))
}

grid_points <- function(pipeline) {
  parts <- parts_of(pipeline)
  grids <- pluck_all(parts, "grid")
  part <- rep(seq_along(parts), lengths(grids))
  grids <- do.call(c, c(list(list()), grids))
  tuned <- lengths(grids) > 1L
  if (!any(tuned)) {
    return(list(list(label = "default", parameters = list(), pipeline = pipeline)))
  }
  part <- part[tuned]
  grids <- grids[tuned]
  size <- prod(lengths(grids))
  core(rs_check_grid, size)
  shown <- make.unique(as.character(names(grids)), sep = "_")
  lapply(seq_len(size), function(index) {
    picks <- Map(`[`, grids, arrayInd(index, lengths(grids)))
    for (at in seq_along(picks)) parts[[part[at]]]$grid[[names(grids)[at]]] <- picks[[at]]
    c(describe_picks(rlang::set_names(picks, shown)), list(pipeline = with_parts(pipeline, parts)))
  })
}

# A row of a `tune()` grid stands for several parameters, and is named after them.
describe_picks <- function(picks) {
  is_row <- vapply(picks, function(pick) is_grid_row(pick[[1L]]), NA)
  labels <- paste0(ifelse(is_row, "", paste0(names(picks), "=")), lapply(picks, names))
  of_row <- function(pick) lapply(pick[[1L]], \(x) if (is_number(x)) x else format_setting(x))
  of_rows <- do.call(c, unname(lapply(picks[is_row], of_row)))
  list(label = toString(labels), parameters = c(of_rows, lapply(picks[!is_row], shown_value)))
}

# A number where the core was given one, and otherwise the value as the user wrote it.
shown_value <- function(pick) {
  if (identical(names(pick[[1L]]), "absolute")) pick[[1L]] <- pick[[1L]]$absolute
  number <- suppressWarnings(as.numeric(names(pick)))
  if (is_number(pick[[1L]])) pick[[1L]] else if (is.na(number)) names(pick) else number
}

core_learner <- function(pipeline, registry) {
  learner <- pipeline$learner
  if (!is.null(raw_part(pipeline))) {
    entry <- raw_learner(pipeline)
  } else if (learner$kind == "custom") {
    entry <- c(learner[c("fit", "predict")], list(parameters = first_values(learner$grid)))
  } else {
    return(native_learner(learner))
  }
  registry$learners <- c(registry$learners, list(entry))
  list(external = length(registry$learners))
}
