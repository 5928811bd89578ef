#' Ask about the columns that a score rests on
#'
#' No rule can prove every leak, but a leak only does harm if the score rests on it. This fits a
#' quick model to the predictors that the audit lets through, and asks of those that carry its skill
#' whether they are known at prediction time. Answer in `availability` and ask again, since a second
#' leak often stands behind the first. [guided_model()] keeps its own in `$questions`.
#'
#' A good honest predictor looks the same as a leak here, so a question is no finding, and nothing
#' is left out for it. Columns that stand in for one another are asked about together. The audit's
#' weak signs, its notes on leakage, become questions too.
#'
#' The questions end when the columns that you have answered for do about as well alone, or when
#' the three most important are confirmed and no few others raise the error by about an eighth. At
#' most 12 are listed at a time.
#'
#' The quick model is the better of a small forest and a penalised linear model, in three folds that
#' obey the declaration, on about 1,500 rows. Its scores are for comparing with each other: a tuned
#' model on all rows does better, and a rare class has more than its share of the sample.
#'
#' @inheritParams guided_model
#' @inheritParams compute_audit
#' @param ... The rest of the declaration, as in [split_folds()]: `known_groups`, `gap` and so on.
#' @return A data frame, most urgent first, with no rows when nothing is left to ask:
#'   * `predictor`, and the `reason` for asking.
#'   * `metric`, and the quick model's score `with` and `without` the predictor.
#'   * `stand_ins`, a list of the other columns that `without` leaves out as well.
#' @family audit
#' @examples
#' cars <- MASS::Cars93[c("MPG.city", "MPG.highway", "Weight", "Horsepower", "Origin")]
#' availability_questions(cars, "MPG.city", seed = 1)
#' availability_questions(cars, "MPG.city", c(MPG.highway = "post_outcome"), seed = 1)
#'
#' answers <- c(MPG.highway = "post_outcome", .default = "available")
#' availability_questions(cars, "MPG.city", answers, seed = 1)
#' @export
availability_questions <- function(data, target, availability = NULL, ..., predictors = NULL,
                                   group_variable = NULL, time_index_variable = NULL,
                                   new_data = NULL, goal = "prediction", ruleset = gmb_ruleset,
                                   metric = NULL, positive = NULL, seed = NULL, threads = NULL) {
  declaration <- declare(data, target, group_variable, time_index_variable, predictors, ...)
  settings <- list(
    availability = check_availability(availability, data), new_data = new_data, goal = goal,
    ruleset = ruleset, seed = resolve_seed(seed), threads = threads
  )
  offered <- choose_predictors(data, declaration, predictors)
  audit <- audit_development(data, declaration, offered, settings)
  screened <- core(rs_screen, all_findings(audit), offered, !is.null(predictors))
  kept <- setdiff(screened$predictors, unlist(pluck_all(screened$blocks, "predictors")))
  if (length(kept) == 0L) {
    return(question_table(list()))
  }
  problem <- new_problem(data, declaration, kept, positive, metric, threads)
  open_questions(data, plain_problem(problem), audit, settings)
}

open_questions <- function(development, problem, audit, settings) {
  request <- list(
    answered = as.list(enc2utf8(names(check_availability(settings$availability, development)))),
    findings = all_findings(audit), metric = problem$metric, seed = settings$seed
  )
  question_table(core(
    rs_questions, problem$dataset, request,
    threads = settings$threads, progress = "Finding what the score rests on"
  ))
}

question_table <- function(asked) {
  table <- records_table(asked, predictor = "", reason = "", metric = "", with = 0, without = 0)
  table$stand_ins <- lapply(pluck_all(asked, "stand_ins"), as.character)
  table
}
