# A learner is a specification: a kind that the core knows, and a grid of values per parameter.

new_learner <- function(kind, label, grid = list(), tasks = c("regression", "classification"),
                        ...) {
  structure(
    list(kind = kind, label = label, grid = grid, tasks = tasks, ...),
    class = "leakguard_learner"
  )
}

# The learner with its first value for each parameter, in the core's terms.
native_learner <- function(learner) {
  list(native = stats::setNames(list(first_values(learner$grid)), learner$kind))
}

# The values to try for one parameter, each passed through `check(value, arg, ...)`, and named as
# the user wrote them. `NULL` is a value, alone or within a list.
as_grid <- function(values, check, arg = deparse1(substitute(values)), ...) {
  if (!is.null(values) && (!is.vector(unname(values)) || length(values) == 0L)) {
    bad_argument(arg, "one value, or a vector or list of values to tune", values)
  }
  distinct <- if (is.null(values)) list(NULL) else unique.default(as.list(values))
  grid <- lapply(distinct, check, arg = arg, ...)
  names(grid) <- make.unique(vapply(distinct, format_setting, ""), sep = " #")
  grid
}

or_null <- function(check) function(x, ...) if (!is.null(x)) check(x, ...)

# For a parameter whose `NULL` leaves the value to the learner, and does not mean "none".
name_default <- function(values) {
  names(values)[vapply(values, is.null, NA)] <- "default"
  values
}

format_setting <- function(value) {
  if (is.null(value)) {
    "none"
  } else if (is.atomic(value)) {
    # Four digits, or all those of the whole part.
    is_plain <- is.double(value) && !is.object(value)
    if (is_plain) value <- ifelse(abs(value) < 1e3, signif(value, 4L), round(value))
    paste(value, collapse = "/")
  } else {
    paste0("<", class(value)[1L], ">")
  }
}

#' The baseline that a model has to beat
#'
#' Predicts the training mean of a numeric target, or the training share of each class.
#' [cross_validate()] adds it to every comparison, and [open_test()] to every test.
#'
#' Under a declared time, those two hold a numeric target to the best of three on the scored rows:
#' the mean, the last known value, and the value one season earlier (of the usual
#' lengths, from 4 steps to 672). A value is known if it lies more than the `gap` before the row,
#' and its outcome time has come; so to forecast a month ahead, declare a `gap` of a month. With
#' known groups, each group is a series, and otherwise a row gets the mean of the other groups'
#' rows. `$baseline_method` says which was used.
#'
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()].
#' @family learners
#' @examples
#' predict(fit(learner_baseline(), mtcars, target = "mpg"), mtcars[1:2, ])
#' @export
learner_baseline <- function() new_learner("baseline", "baseline")
