#' Preprocessing steps
#'
#' Steps of a [pipeline()]. Each is fitted on training rows only, again in every fold. Several
#' values for `strategy`, `smoothing` or `keep` mean "tune it"; `columns` is never tuned. Case
#' weights count in all that a step estimates.
#'
#' * `prep_impute()` fills missing numbers by `strategy`, and missing categories with the commonest
#'   one. Of tied modes it takes the smallest number, or the first label in byte order. A column
#'   with no value in the training rows is dropped.
#' * `prep_scale()` subtracts the mean and divides by the population standard deviation (the divisor
#'   is `n`, not `n - 1`). A constant column becomes zeros. The 0/1 columns of `prep_one_hot()` are
#'   scaled only if `columns` names their factor.
#' * `prep_one_hot()` makes a 0/1 column, `<column>_<level>`, for each level of the training rows,
#'   up to 10,000 a column. A level that training did not have is all zeros.
#' * `prep_target_encode()` replaces each level by the mean target within it, cross-fitted as
#'   [target_encode()] describes. Under a time column the earliest training rows have no past to
#'   be encoded from, and count as missing: they all get the column's mean.
#' * `prep_select()` keeps the `keep` columns most associated with the target, by the share of
#'   variance explained less what chance would give. It counts columns as they stand at that point,
#'   so a factor is one column before `prep_one_hot()` and several after.
#'
#' @param strategy `"median"`, `"mean"` or `"mode"`.
#' @param columns Names of the raw columns to act on. `NULL` takes every predictor of a type that
#'   suits the step.
#' @param min_levels Leave factors with fewer levels than this in the training rows as they are.
#' @param indicators Whether to add a 0/1 column, `<column>_missing`, for each column that is
#'   missing in at least five training rows and present in five. Columns that are missing in the
#'   very same rows share one.
#' @param keep How many columns to keep.
#' @inheritParams target_encode
#' @return A step, for [pipeline()].
#' @seealso [prep_dates()], [prep_pca()] and [prep_rebalance()].
#' @examples
#' pipeline(
#'   prep_impute(strategy = c("median", "mean")),
#'   prep_target_encode("Manufacturer"),
#'   prep_select(keep = c(3, 6)),
#'   learner_ridge(penalty = 1)
#' )
#' @name steps
NULL

#' @rdname steps
#' @export
prep_impute <- function(strategy = "median", columns = NULL, indicators = FALSE) {
  new_step("impute", columns, list(
    strategy = as_grid(strategy, check_choice, choices = c("median", "mean", "mode")),
    indicators = as_grid(indicators, check_flag)
  ))
}

#' @rdname steps
#' @export
prep_scale <- function(columns = NULL) new_step("scale", columns)

#' @rdname steps
#' @export
prep_one_hot <- function(columns = NULL) new_step("one_hot", columns)

#' @rdname steps
#' @export
prep_target_encode <- function(columns = NULL, smoothing = "auto", min_levels = 1) {
  min_levels <- check_count(min_levels)
  new_step("target_encode", columns, list(
    smoothing = as_grid(smoothing, check_smoothing),
    min_levels = as_grid(min_levels, check_count)
  ))
}

#' @rdname steps
#' @export
prep_select <- function(keep = 10, columns = NULL) {
  new_step("select", columns, list(keep = as_grid(keep, check_count)))
}

new_step <- function(kind, columns, grid = list()) {
  if (!is.null(columns) && (!is.character(columns) || anyNA(columns) || length(columns) == 0L)) {
    bad_argument("columns", "column names as strings, or `NULL`", columns)
  }
  step <- list(kind = kind, columns = unique(as.vector(columns)), grid = grid, added = FALSE)
  structure(step, class = "leakguard_step")
}

# The core takes `NULL` for "auto".
check_smoothing <- function(smoothing, arg = "smoothing") {
  if (identical(smoothing, "auto")) {
    return(NULL)
  }
  if (!is_number(smoothing) || smoothing < 0) {
    bad_argument(arg, "\"auto\" or a number of at least 0 (to tune both, use a list)", smoothing)
  }
  as.double(smoothing)
}

check_positive_share <- function(x, arg) {
  if (!is_number(x) || x <= 0 || x > 1) bad_argument(arg, "a number above 0 and at most 1", x)
  as.double(x)
}

# The step with its first value for each parameter, in the core's terms.
core_step <- function(step, schema) {
  settings <- first_values(step$grid)
  if (step$kind == "dates") settings$zones <- schema_zones(schema)
  list(
    columns = if (!is.null(step$columns)) step_positions(step, schema) - 1L,
    action = stats::setNames(list(settings), step$kind)
  )
}

step_positions <- function(step, schema) {
  positions <- match(step$columns, names(schema))
  name <- paste0("`prep_", step$kind, "()`")
  if (anyNA(positions)) {
    bad_input(name, " names ", listed(quoted(step$columns[is.na(positions)])), ", not a predictor.")
  }
  numeric <- step$columns[vapply(schema[positions], function(column) is.null(column$labels), NA)]
  if (step$kind %in% c("one_hot", "target_encode") && length(numeric)) {
    bad_input(
      name, " needs categories, but got numbers in ", listed(quoted(numeric)),
      ". If they are codes, convert them with `factor()`."
    )
  }
  is_time <- function(column) column$meaning %in% c("date", "date_time") || !is.null(column$role)
  others <- step$columns[!vapply(schema[positions], is_time, NA)]
  if (step$kind == "dates" && length(others)) {
    bad_input(
      name, " needs dates or date-times, but got other values in ", listed(quoted(others)),
      ". Convert them, for example with `as.Date()`."
    )
  }
  sort(positions)
}

first_values <- function(grid) lapply(grid, `[[`, 1L)
