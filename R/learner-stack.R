#' Blend several tuned learners
#'
#' Tunes each member on inner folds that obey the declaration, finds the non-negative weights that
#' sum to one and give the least squared error of the out-of-fold predictions (for classes, the
#' least Brier score), and refits the members that have weight. A member that fails is named and
#' dropped.
#'
#' A stack is a learner like any other. [cross_validate()] repeats all of this within each split, so
#' the stack's score owes nothing to the rows that it is scored on.
#'
#' @param ... Two or more named learners, pipelines or parsnip models. With none: a support vector
#'   machine, a Gaussian process and a forest at their defaults.
#' @inherit learner_baseline return
#' @family learners
#' @examples
#' stack <- learner_stack(ridge = learner_ridge(), forest = learner_forest(trees = 100))
#' model <- fit(stack, mtcars, target = "mpg", seed = 1)
#' model$details$weights
#' @export
learner_stack <- function(...) {
  members <- rlang::list2(...)
  if (length(members) == 0L) members <- list(learner_svm(), learner_gp(), learner_forest())
  members <- as_pipelines(members, "...")
  if (length(members) < 2L) bad_input("A stack needs at least two members.")
  new_learner("stack", "stack", members = members)
}
