#' Random forest
#'
#' Averages many decision trees, each grown on a bootstrap sample of the rows, to predict a number
#' or class probabilities. It finds curves and interactions without being told of them, and needs
#' neither scaling nor indicator columns.
#'
#' Several values for an argument mean "tune it"; write a mixed grid as a list, such as
#' `mtry = list("sqrt", 0.5, 3)`. Candidates that differ only in `trees`, `min_node_size` or
#' `max_depth` share their trees, so tuning those costs little.
#'
#' @section Factors:
#' An ordered factor is split along its order. For any other, each tree also orders the levels by
#' their outcomes in its own sample, trusting a level only as far as its rows allow, so a factor
#' with many rare levels does not look better than it is. A level that training did not have gets
#' the average over the training rows' levels.
#'
#' @section Out-of-bag scores:
#' `model$details$out_of_bag` scores each training row by the trees that did not draw it. It is
#' withheld (`NULL`) wherever it would flatter: when groups, time or copied rows tie rows together,
#' after tuning, after [prep_select()] or [prep_target_encode()], which read every row's target,
#' and when the automatic [prep_dates()] keeps a cycle because the target shows it.
#' [cross_validate()] gives a score in those cases too.
#'
#' @section Limits:
#' Trees times rows may be at most 500 million, which makes a model of about 2.7 GB. A predictor
#' with more than 65,536 distinct values is split only at that many evenly spaced ranks.
#'
#' @param trees The number of trees, at most 100,000.
#' @param mtry How many predictors each node chooses its split from. A whole number is a count (so
#'   `1` is one predictor), and one above the number of predictors means all of them. A number
#'   between 0 and 1 is a share, and `"sqrt"` the square root of their number; both round down, to
#'   no less than one. `NULL` is the square root rounded up.
#' @param min_node_size A node with this many rows or fewer is not split, counting a row as often as
#'   it was drawn. A leaf can be smaller. As in the ranger package, `NULL` is 5 for regression and
#'   10 for class probabilities.
#' @param max_depth The most splits between the root and a leaf. `NULL` or `Inf` sets no limit.
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()]. The fitted model's `$details`
#'   holds the `trees`, `mtry` and `min_node_size` that were used, and `out_of_bag`.
#' @family learners
#' @examples
#' model <- fit(learner_forest(trees = 100), iris, target = "Species", seed = 1)
#' predict(model, iris[c(1, 51, 101), ], type = "prob")
#' model$details$out_of_bag
#'
#' tuned <- learner_forest(trees = 100, mtry = list("sqrt", 0.8), min_node_size = c(2, 10))
#' fit(tuned, mtcars, target = "mpg", seed = 1)
#' @export
learner_forest <- function(trees = 500, mtry = NULL, min_node_size = NULL, max_depth = NULL) {
  grid <- list(
    trees = as_grid(trees, check_count, max = 1e5),
    mtry = name_default(as_grid(mtry, check_mtry)),
    min_node_size = name_default(as_grid(min_node_size, or_null(check_count))),
    max_depth = as_grid(max_depth, check_depth)
  )
  new_learner("forest", "random forest", grid)
}

check_mtry <- function(x, arg) {
  if (is.null(x) || identical(x, "sqrt")) {
    x
  } else if (is_number(x) && x > 0 && x < 1) {
    list(share = as.double(x))
  } else if (is_number(x) && x >= 1 && x == round(x)) {
    list(count = check_count(x, arg))
  } else {
    # c("sqrt", 2) turns the number into text.
    hint <- if (is.character(x)) " (to mix these, use `list()` rather than `c()`)"
    bad_argument(arg, paste0("a count, a share between 0 and 1, or \"sqrt\"", hint), x)
  }
}

check_depth <- function(x, arg) {
  if (!is.null(x) && !identical(x, Inf)) check_count(x, arg)
}
