#' Rebalance the classes
#'
#' A [step][steps] that evens out the classes of the training rows, again in every fold. Held-out
#' rows and new data are never touched, so scores are those of the real mix.
#'
#' * `"down"` keeps a random part of each larger class.
#' * `"up"` repeats the rows of each smaller class, all equally often.
#' * `"smote"` adds rows that lie between a row and one of its nearest in the same class, by the
#'   standardised numeric columns. Categories are those of the first row. In a class of more than
#'   2,000 rows, neighbours come from a random part of it.
#'
#' A model of rebalanced rows overstates the rare class, so each class's probability is divided by
#' the rate at which it was sampled, and the probabilities are scaled to sum to one. To call more
#' rows positive, set the model's threshold instead. Rows keep their case weights.
#'
#' The correction is exact for sampling down. Trees can tell copies from real rows, so after `"up"`
#' or `"smote"` their probabilities of a rare class may come out too low. Rebalancing seldom
#' improves a score; compare it with the same learner alone.
#'
#' @param method `"down"`, `"up"` or `"smote"`. Several values are tuned, here and below.
#' @param ratio The size of the smallest class afterwards, as a share of the largest, at least.
#' @param neighbours For `"smote"`, how many nearest rows a partner is drawn from.
#' @return A step, for [pipeline()].
#' @references Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE:
#'   synthetic minority over-sampling technique. *Journal of Artificial Intelligence Research*, 16,
#'   321-357.
#' @examples
#' model <- fit(pipeline(prep_rebalance(), learner_logistic()), MASS::Pima.te, "type", seed = 1)
#' colMeans(predict(model, MASS::Pima.te, type = "prob"))
#' proportions(table(MASS::Pima.te$type))
#' @export
prep_rebalance <- function(method = "down", ratio = 1, neighbours = 5) {
  new_step("rebalance", NULL, list(
    method = as_grid(method, check_choice, choices = c("down", "up", "smote")),
    ratio = as_grid(ratio, check_positive_share), neighbours = as_grid(neighbours, check_count)
  ))
}
