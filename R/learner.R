# A learner is a specification: a kind that the core knows, and a grid of values per parameter.

# `needs` names the steps to add when the user left them out: "one_hot" and "scale". A learner with
# "own_scale" standardises as part of its fit, which costs no pass over the data.
new_learner <- function(kind, label, grid = list(), tasks = c("regression", "classification"),
                        needs = character(), ...) {
  structure(
    list(kind = kind, label = label, grid = grid, tasks = tasks, needs = needs, ...),
    class = "leakguard_learner"
  )
}

# The values to try for one parameter, each passed through `check(value, arg)`, and named as the
# user wrote them. `NULL` is a value, alone or within a list.
as_grid <- function(values, check, arg = deparse1(substitute(values))) {
  force(arg)
  if (!is.null(values) && (!is.vector(unname(values)) || length(values) == 0L)) {
    bad_argument(arg, "one value, or a vector or list of values to tune", values)
  }
  values <- unique(if (is.null(values)) list(NULL) else as.list(values))
  grid <- lapply(values, check, arg)
  names(grid) <- make.unique(vapply(values, format_setting, ""), sep = " #")
  grid
}

format_setting <- function(value) {
  if (is.null(value)) {
    "none"
  } else if (is_number(value) && value == round(value) && abs(value) < 1e5) {
    as.character(value)
  } else if (is.atomic(value)) {
    paste(format(value, digits = 4L, trim = TRUE, justify = "none"), collapse = "/")
  } else {
    paste0("<", class(value)[1L], ">")
  }
}

#' The baseline that a model has to beat
#'
#' Predicts the training mean of a numeric target, or the training share of each class.
#' [cross_validate()] adds it to every comparison.
#'
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()].
#' @family learners
#' @examples
#' predict(fit(learner_baseline(), mtcars, target = "mpg"), mtcars[1:2, ])
#' @export
learner_baseline <- function() new_learner("baseline", "baseline")
