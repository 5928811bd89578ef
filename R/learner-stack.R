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

# A study's stack is weighed on the comparison's own splits, so it costs no further fits.
sharing_splits <- function(stack) {
  stack$shares_splits <- TRUE
  stack
}

# The stack's pipeline with the choices and weights that a comparison found, if it found any.
weighed_stack <- function(candidate, members) {
  pipeline <- candidate$pipeline
  if (length(members) == 0L) {
    return(pipeline)
  }
  weights <- vapply(members, `[[`, 0, "weight")
  used <- weights > 0
  chosen <- Map(
    function(candidates, member) candidates[[member$choice$chosen + 1L]],
    candidate$members[used], members[used]
  )
  # The chosen candidates hold the stack's own steps already.
  pipeline$steps <- list()
  pipeline$learner[c("members", "weights", "chosen")] <- list(
    pluck_all(chosen, "pipeline"), weights[used], vapply(chosen, `[[`, "", "label")
  )
  pipeline
}

# What stands in for a weighed stack where it would be fitted many times.
main_member <- function(pipeline) {
  weights <- pipeline$learner$weights
  if (is.null(weights)) pipeline else stack_members(pipeline)[[which.max(weights)]]
}
