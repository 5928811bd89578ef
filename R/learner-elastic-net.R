#' The elastic net and the lasso
#'
#' A linear or logistic model whose penalty shrinks the coefficients and sets many to zero. It suits
#' tables with many columns for their rows. It predicts numbers, two classes or many.
#'
#' With `b` the coefficients of the standardised features, it minimises
#' `loss + penalty * (mixture * sum(abs(b)) + (1 - mixture) * sum(b^2) / 2)`, where `loss` is half
#' the mean squared error or the mean log loss. `penalty` and `mixture` mean just what `lambda` and
#' `alpha` do in glmnet; as there, the second term is divided by the standard deviation of a numeric
#' target. This is not the scale of [learner_ridge()]'s penalty.
#'
#' @section Choosing the penalty:
#' By default the learner follows a path of penalties, down from the one that keeps every feature
#' out, and takes that with the least loss on inner folds. The folds obey the declaration, and the
#' pipeline's steps are fitted again in each. Of five folds, the last ones are used until 1,500 rows
#' have been held out, and a very long fold is sampled. Several given penalties share one path too.
#'
#' @section Coefficients:
#' `$details` has the `coefficients`, laid out as for [learner_ols()], the `penalty`, and the number
#' of `features_kept`. With many classes each has coefficients of its own, as in glmnet, and those
#' shown are their differences from the first class's.
#'
#' @param penalty A number of at least 0, several to tune, or `NULL` to choose it along a path.
#' @param mixture The lasso's share of the penalty, from 0 (ridge) to 1. Several values are tuned.
#' @param folds The number of folds that choose the penalty, all of which are then used.
#' @return A learner, for [pipeline()], [fit()] or [cross_validate()].
#' @references Friedman, J., Hastie, T. and Tibshirani, R. (2010). Regularization paths for
#'   generalized linear models via coordinate descent. *Journal of Statistical Software*, 33(1).
#' @family learners
#' @examples
#' lasso <- fit(learner_elastic_net(), mtcars, target = "mpg", seed = 1)
#' lasso
#' coef(lasso)
#' @export
learner_elastic_net <- function(penalty = NULL, mixture = 1, folds = NULL) {
  grid <- list(
    penalty = as_grid(penalty, or_null(check_non_negative)),
    mixture = as_grid(mixture, check_number, min = 0, max = 1)
  )
  names(grid$penalty)[lengths(grid$penalty) == 0L] <- "auto"
  if (!is.null(folds)) grid$folds <- as_grid(folds, check_count, min = 2, max = 100)
  new_learner("elastic_net", "elastic net", grid)
}
