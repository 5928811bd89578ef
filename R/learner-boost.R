#' Gradient boosting
#'
#' Adds up many small trees, each fitted to the errors of those before it, to predict a number or
#' class probabilities. On most tables it is the most accurate single model. It takes missing values
#' and factors as they are, and needs no scaling.
#'
#' Several values for an argument mean "tune it".
#'
#' @section Early stopping:
#' With `trees = NULL`, a fifth of the training rows is set aside as the declaration says: whole
#' groups, or the latest times. The pipeline's steps are fitted again without those rows, and trees
#' are added until the loss on them stops falling. The model is then fitted on all rows with that
#' many trees, and 15% more for the extra rows.
#'
#' @section Factors and missing values:
#' A split can part a factor along the order of its labels, or set one level against the rest. A
#' factor of five or more levels is also offered as a cross-fitted target encoding, so one with many
#' rare levels does not look better than it is. Each split learns which way missing values go; a
#' level that training did not have counts as missing.
#'
#' @param trees The number of rounds, each of one tree, or of one per class if there are more than
#'   two. `NULL` stops early. Trees times classes may be at most a million.
#' @param learning_rate The share of each tree that is added. `NULL` is 0.1 if `trees` is given, and
#'   otherwise grows with the table, from 0.03 at 1,000 rows to 0.2.
#' @param max_leaves The most leaves of a tree, from 2 to 256. `NULL` is a quarter of the square
#'   root of the number of rows, between 4 and 63.
#' @param min_leaf_size About the fewest rows in a leaf. `NULL` is one in 2,000, between 3 and 20;
#'   for a quantile, enough to leave five rows beyond it.
#' @param penalty The ridge penalty on the leaves' values.
#' @param row_share,column_share The shares of rows and of columns that each tree chooses its splits
#'   from. A `row_share` of `NULL` is 0.8, but at most 250,000 rows. Leaves take their values from
#'   all rows.
#' @param random_cuts Whether a split tries one random cut in each column instead of all of them.
#'   That takes more trees, and often gives a smoother and better fit to a small table.
#' @param loss For a numeric target: `"squared"`, which `NULL` means, `"huber"` to resist outliers,
#'   or `"quantile"`. Classes have the log loss.
#' @param quantile The quantile that `loss = "quantile"` predicts.
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()]. The fitted model's `$details`
#'   holds the `trees`, `learning_rate` and `max_leaves` that were used.
#' @family learners
#' @examples
#' model <- fit(learner_boost(), airquality, target = "Ozone", seed = 1)
#' model
#'
#' upper <- learner_boost(trees = 100, loss = "quantile", quantile = 0.9)
#' predict(fit(upper, airquality, target = "Ozone", seed = 1), airquality[1:3, ])
#' @export
learner_boost <- function(trees = NULL, learning_rate = NULL, max_leaves = NULL,
                          min_leaf_size = NULL, penalty = 1, row_share = NULL, column_share = 0.7,
                          random_cuts = FALSE, loss = NULL, quantile = 0.5) {
  grid <- list(
    trees = as_grid(trees, or_null(check_count), max = 1e6),
    learning_rate = as_grid(learning_rate, or_null(check_boost_share)),
    max_leaves = as_grid(max_leaves, or_null(check_count), min = 2, max = 256),
    min_leaf_size = as_grid(min_leaf_size, or_null(check_count)),
    penalty = as_grid(penalty, check_number, min = 0, max = 1e9),
    row_share = as_grid(row_share, or_null(check_boost_share)),
    column_share = as_grid(column_share, check_boost_share),
    random_cuts = as_grid(random_cuts, check_flag),
    loss = as_grid(loss, or_null(check_choice), choices = c("squared", "huber", "quantile")),
    quantile = as_grid(quantile, check_boost_share)
  )
  if (!missing(quantile) && !"quantile" %in% unlist(loss)) {
    bad_input("`quantile` is used only with `loss = \"quantile\"`.")
  }
  new_learner(
    "boost", "gradient boosting", lapply(grid, name_default),
    shown = c("trees", names(match.call()))
  )
}

check_boost_share <- function(x, arg) check_number(x, arg, min = 1e-4, max = 1)
