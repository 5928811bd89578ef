#' Chain preprocessing and a learner
#'
#' A pipeline is a specification: it holds no data and nothing fitted. [fit()] and
#' [cross_validate()] fit all of it on training rows only. A learner alone is a pipeline too.
#'
#' Steps that the learner needs and you left out are added, and `print()` shows them: the
#' [cycles of dates][prep_dates()] that bear on the target; imputation with indicators of what was
#' missing, unless the learner takes missing values; for a learner that takes only numbers, target
#' encoding of factors with more than 100 levels and one-hot encoding of the rest; and scaling where
#' it matters. A learner written in R gets no cycles and no indicators.
#' None is added to a [workflow][tidymodels], or before a recipe.
#'
#' Several values for a parameter mean "tune it", and every combination is a candidate, up to 10,000
#' of them. Give values of mixed types as a list.
#'
#' @param ... [Steps][steps] in order, of which the first may be a [recipe][tidymodels], then one
#'   learner or parsnip model. Or a workflow alone.
#' @param grid Values for the `tune()` parameters of a recipe, a parsnip model or a workflow: a data
#'   frame with a row for each candidate, as from `dials::grid_regular()`, or a named list whose
#'   every combination is one.
#' @return A `leakguard_pipeline`.
#' @examples
#' ridge <- pipeline(prep_impute("mean"), learner_ridge(penalty = c(0.1, 1, 10)))
#' ridge
#' fit(ridge, airquality, target = "Temp", seed = 1)
#' @export
pipeline <- function(..., grid = NULL) {
  parts <- unname(rlang::list2(...))
  is_recipe <- vapply(parts, inherits, NA, "recipe")
  is_step <- is_recipe | vapply(parts, inherits, NA, "leakguard_step")
  last <- length(parts)
  if (last == 0L || is_step[last] || !all(is_step[-last])) {
    bad_input("A pipeline is any number of `prep_*()` steps, and then exactly one learner.")
  }
  if (any(is_recipe[-1L])) refuse_steps_before_recipe()
  if (last == 2L && is_recipe[1L] && inherits(parts[[2L]], "model_spec")) {
    need_package("workflows", "to fit a recipe and a parsnip model")
    return(pipeline(workflows::workflow(blank_recipe(parts[[1L]]), parts[[2L]]), grid = grid))
  }
  parts[is_recipe] <- lapply(parts[is_recipe], recipe_step)
  rest <- untuned_pipeline(parts[[last]], "...")
  if (last > 1L && any(lengths(raw_parts(rest)) > 0L)) refuse_steps_before_recipe()
  with_tuning_grid(prepend_steps(rest, parts[-last]), grid)
}

refuse_steps_before_recipe <- function() {
  bad_input("A recipe or a workflow reads the raw columns, so no step can come before it.")
}

is_model_spec <- function(x) {
  inherits(x, c("leakguard_pipeline", "leakguard_learner", "model_spec", "workflow"))
}

as_pipeline <- function(x, arg) {
  pipeline <- untuned_pipeline(x, arg)
  if (inherits(x, c("model_spec", "workflow"))) with_tuning_grid(pipeline, NULL) else pipeline
}

untuned_pipeline <- function(x, arg) {
  if (!is_model_spec(x)) {
    bad_argument(arg, "a pipeline, a learner, a parsnip model or a workflow", x)
  }
  if (inherits(x, "model_spec")) x <- parsnip_learner(x)
  if (inherits(x, "workflow")) x <- workflow_learner(x)
  if (inherits(x, "leakguard_learner")) {
    x <- structure(list(steps = list(), learner = x), class = "leakguard_pipeline")
  }
  x
}

# Unnamed pipelines take their learner's name.
as_pipelines <- function(x, arg) {
  if (is_model_spec(x)) x <- list(x)
  if (inherits(x, "workflow_set")) {
    x <- rlang::set_names(lapply(x$info, function(info) info$workflow[[1L]]), x$wflow_id)
  }
  if (!is.list(x) || is.object(x) || length(x) == 0L) {
    bad_argument(arg, "a pipeline or a learner, or a list of them", x)
  }
  pipelines <- lapply(x, as_pipeline, arg)
  given <- rlang::names2(x)
  if (anyDuplicated(given[nzchar(given)]) || !all(is_valid_text(given))) {
    bad_input("The models in `", arg, "` need different names, in valid UTF-8.")
  }
  labels <- vapply(pipelines, short_label, "")
  unique_names <- make.unique(c(given[nzchar(given)], labels[!nzchar(given)]), sep = "_")
  rlang::set_names(pipelines, unique_names[order(order(!nzchar(given)))])
}

short_label <- function(pipeline) {
  learner <- pipeline$learner
  if (learner$kind %in% c("custom", "workflow")) learner$label else learner$kind
}

prepend_steps <- function(pipeline, steps) {
  pipeline$steps <- c(steps, pipeline$steps)
  pipeline
}

is_stack <- function(pipeline) pipeline$learner$kind == "stack"

# A stack's own steps come first in each of its members.
stack_members <- function(pipeline) {
  members <- lapply(pipeline$learner$members, prepend_steps, pipeline$steps)
  lapply(members, with_target_transform, pipeline$target_transform)
}

#' @export
print.leakguard_pipeline <- function(x, ...) {
  writeLines(c("Pipeline", paste0("  ", pipeline_lines(x))))
  invisible(x)
}

#' @export
print.leakguard_learner <- function(x, ...) {
  print(as_pipeline(x, "x"))
  invisible(x)
}

#' @export
print.leakguard_step <- function(x, ...) {
  writeLines(paste("Step:", step_line(x)))
  invisible(x)
}

# A fitted pipeline has the `facts` of its columns, on which some added steps depend.
pipeline_lines <- function(pipeline, facts = pipeline$facts) {
  learner <- pipeline$learner
  plan <- step_plan(pipeline, facts)
  lines <- vapply(planned_steps(pipeline, plan), step_line, "")
  if (learner$kind == "workflow") lines <- preprocessor_line(learner)
  if (plan$scales_itself) lines <- c(lines, "scale [within the learner]")
  shown <- names(learner$grid) %in% (learner$shown %||% names(learner$grid))
  lines <- c(transform_line(pipeline), lines, paste0(learner$label, grid_text(learner$grid[shown])))
  members <- Map(
    function(member, name) c(paste0("   ", name), paste0("     ", pipeline_lines(member, facts))),
    learner$members, names(learner$members)
  )
  c(paste0(seq_along(lines), ". ", lines), unlist(members, use.names = FALSE))
}

step_line <- function(step) {
  grid <- step$grid
  grid <- grid[!vapply(as.character(names(grid)), is_idle_setting, NA, grid)]
  paste0(
    if (step$kind == "recipe") preprocessor_line(step) else sub("_", " ", step$kind, fixed = TRUE),
    if (!is.null(step$columns)) paste0(" ", listed(step$columns)),
    grid_text(grid),
    if (step$added) " [added]"
  )
}

# Settings that say nothing to a reader.
is_idle_setting <- function(name, grid) {
  is <- function(setting, value) identical(names(grid[[setting]]), value)
  switch(name,
    min_levels = is(name, "1"),
    indicators = is(name, "FALSE"),
    components = is(name, "none"),
    variance = !is("components", "none"),
    neighbours = !"smote" %in% names(grid$method),
    name %in% c("offered", "zones")
  )
}

grid_text <- function(grid) {
  text <- function(values, name) {
    if (!is_grid_row(values[[1L]])) {
      paste0(name, " = ", if (length(values) > 1L) "one of ", listed(names(values), most = 6L))
    } else if (length(values) > 1L) {
      paste(length(values), "settings of", listed(names(values[[1L]])))
    } else {
      names(values)
    }
  }
  if (length(grid)) paste0(" (", paste(Map(text, grid, names(grid)), collapse = "; "), ")")
}
