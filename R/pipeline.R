#' Chain preprocessing and a learner
#'
#' A pipeline is a specification: it holds no data and nothing fitted. [fit()] and
#' [cross_validate()] fit all of it on training rows only. A learner alone is a pipeline too.
#'
#' Steps that the learner needs and you left out are added, and `print()` shows them: imputation
#' always; for a learner that takes only numbers, target encoding of factors with more than 100
#' levels and one-hot encoding of the rest; and scaling where it matters.
#'
#' Several values for a parameter mean "tune it", and every combination is a candidate, up to 10,000
#' of them. Give values of mixed types as a list.
#'
#' @param ... [Steps][steps] in order, then one learner or parsnip model.
#' @return A `leakguard_pipeline`.
#' @examples
#' ridge <- pipeline(prep_impute("mean"), learner_ridge(penalty = c(0.1, 1, 10)))
#' ridge
#' fit(ridge, airquality, target = "Temp", seed = 1)
#' @export
pipeline <- function(...) {
  parts <- unname(rlang::list2(...))
  is_step <- vapply(parts, inherits, NA, "leakguard_step")
  last <- length(parts)
  if (last == 0L || is_step[last] || !all(is_step[-last])) {
    bad_input("A pipeline is any number of `prep_*()` steps, and then exactly one learner.")
  }
  prepend_steps(as_pipeline(parts[[last]], "..."), parts[-last])
}

is_model_spec <- function(x) inherits(x, c("leakguard_pipeline", "leakguard_learner", "model_spec"))

as_pipeline <- function(x, arg) {
  if (!is_model_spec(x)) bad_argument(arg, "a pipeline, a learner or a parsnip model", x)
  if (inherits(x, "model_spec")) x <- parsnip_learner(x)
  if (inherits(x, "leakguard_learner")) {
    x <- structure(list(steps = list(), learner = x), class = "leakguard_pipeline")
  }
  x
}

# Unnamed pipelines take their learner's name.
as_pipelines <- function(x, arg) {
  if (is_model_spec(x)) x <- list(x)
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
  if (pipeline$learner$kind == "custom") pipeline$learner$label else pipeline$learner$kind
}

prepend_steps <- function(pipeline, steps) {
  pipeline$steps <- c(steps, pipeline$steps)
  pipeline
}

is_stack <- function(pipeline) pipeline$learner$kind == "stack"

# A stack's own steps come first in each of its members.
stack_members <- function(pipeline) lapply(pipeline$learner$members, prepend_steps, pipeline$steps)

# Made once, since checking their arguments would be a good part of a small fit.
delayedAssign("usual_steps", list(
  impute = prep_impute(), encode = prep_target_encode(min_levels = 101), one_hot = prep_one_hot(),
  scale = prep_scale()
))

# The user's steps, and those that the learner needs besides.
completed_steps <- function(pipeline) {
  steps <- pipeline$steps
  needs <- pipeline$learner$needs
  if (pipeline$learner$kind %in% c("baseline", "stack")) {
    return(steps)
  }
  steps <- ensure_step(steps, usual_steps$impute, after = "impute")
  if ("one_hot" %in% needs && last_step(steps, "one_hot", on_all = TRUE) == 0L) {
    steps <- ensure_step(steps, usual_steps$encode, after = c("impute", "target_encode", "one_hot"))
    steps <- add_step(steps, usual_steps$one_hot)
  }
  scaled <- last_step(steps, "scale", on_all = TRUE) > last_step(steps, "target_encode")
  if ("scale" %in% needs && !scaled) steps <- add_step(steps, usual_steps$scale)
  steps
}

# The position of the last step of those kinds, or 0.
last_step <- function(steps, kinds, on_all = FALSE) {
  matches <- function(step) step$kind %in% kinds && (!on_all || is.null(step$columns))
  max(0L, which(vapply(steps, matches, NA)))
}

ensure_step <- function(steps, step, after) {
  present <- last_step(steps, step$kind, on_all = TRUE) > 0L
  if (present) steps else add_step(steps, step, last_step(steps, after))
}

add_step <- function(steps, step, after = length(steps)) {
  step$added <- TRUE
  append(steps, list(step), after)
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

pipeline_lines <- function(pipeline) {
  learner <- pipeline$learner
  lines <- vapply(completed_steps(pipeline), step_line, "")
  unscaled <- last_step(pipeline$steps, "scale", on_all = TRUE) == 0L
  if (unscaled && "own_scale" %in% learner$needs) lines <- c(lines, "scale [within the learner]")
  lines <- c(lines, paste0(learner$label, grid_text(learner$grid)))
  members <- Map(
    function(member, name) c(paste0("   ", name), paste0("     ", pipeline_lines(member))),
    learner$members, names(learner$members)
  )
  c(paste0(seq_along(lines), ". ", lines), unlist(members, use.names = FALSE))
}

step_line <- function(step) {
  grid <- step$grid
  if (identical(names(grid$min_levels), "1")) grid$min_levels <- NULL
  paste0(
    sub("_", " ", step$kind, fixed = TRUE),
    if (!is.null(step$columns)) paste0(" ", listed(step$columns)),
    grid_text(grid),
    if (step$added) " [added]"
  )
}

grid_text <- function(grid) {
  values <- function(grid) {
    if (length(grid) == 1L) names(grid) else paste("one of", listed(names(grid), most = 6L))
  }
  if (length(grid)) {
    paste0(" (", paste(names(grid), "=", lapply(grid, values), collapse = "; "), ")")
  }
}
