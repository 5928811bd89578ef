#' Open the sealed test
#'
#' Scores one model on the sealed rows, beside the baseline, with 95% intervals. This is the number
#' that may be promised, because no choice has depended on it, if its [verdict] is confirmed. For a
#' model made by hand, the checks behind the verdict run now, on the development rows.
#'
#' @section What is refused:
#' * A model that was fitted on a sealed row, on a sealed group, on rows as late as the sealed ones,
#'   or on rows that the split left out: an error of class `leakguard_seal_broken`. A development
#'   row that merely equals a sealed one does not count. Rows are known by their values, and
#'   mostly still after some columns were rescaled or rounded.
#' * Another model on rows that have been opened, under this seal or any other: an error of class
#'   `leakguard_second_look`, unless you give a `reason`. Opening again with a model that predicts
#'   the same gives the same result, so a document can be knitted twice.
#'
#' A look that an earlier R process took refuses nothing, but makes this a second look. See
#' [seal_test()] and [list_looks()] for where openings are recorded.
#'
#' @section Intervals:
#' They treat whole groups and stretches of time as the independent units. Accuracy, balanced
#' accuracy and AUC get Wilson's interval. A loss gets an interval on the log scale whose upper end
#' allows for misses larger than any seen, so with few rows it is wide. With fewer than four units
#' there is no interval, and `note` says so.
#'
#' @param seal The result of [seal_test()], or of [guided_model()].
#' @param study The result of [guided_model()], if not given as the first argument.
#' @param model The result of [fit()][fit.leakguard_pipeline] on `seal$development`, or a fitted
#'   [workflow][tidymodels].
#' @param reason Why the rows have to be opened again. It is kept with the result and in the ledger.
#' @param availability,ruleset Answers to the checks, as in [compute_audit()], in place of those
#'   that the seal or study was given. Opening again with other answers is the same look.
#' @param ... Must be empty.
#' @inheritParams split_holdout
#' @inheritParams guided_model
#' @return A `leakguard_test`:
#'   * `$metrics`: `metric`, `value`, `lower`, `upper`, the `baseline`'s score, and a `note` where a
#'     score or interval is missing.
#'   * `$predictions`: `row` (in the sealed data), `observed`, `predicted`, and for classes a
#'     `prob_<class>` column each.
#'   * `$coverage`: for a numeric target, the share of outcomes that the prediction intervals of
#'     each `level` hold, from `lower` to `upper`, and their mean `width`. They are `too_narrow` if
#'     `upper` is below `level`.
#'   * `$threshold` and `$calibration`: the model's, which every score obeys.
#'   * `$beats_baseline`: whether the model is clearly better, by the metric that selected it.
#'   * `$baseline_method`: what the [baseline][learner_baseline()] predicts.
#'   * `$second_look` and `$reason`.
#'   * `$verdict`, and the `$audit`, `$questions` and `$dependence` behind it.
#'   * `$data`, the opened rows, `$model`, and `$study` if there is one.
#' @seealso [diagnose()] and [permutation_importance()], which take the result.
#' @examples
#' split <- split_holdout(ToothGrowth, "len", seed = 1)
#' seal <- seal_test(ToothGrowth, split, ledger = tempfile())
#' open_test(seal, fit(learner_ols(), seal$development, target = "len"))
#'
#' other <- fit(learner_ridge(penalty = 10), seal$development, target = "len")
#' try(open_test(seal, other))
#' open_test(seal, other, reason = "To compare with last year's model")
#' @export
open_test <- function(seal, ...) UseMethod("open_test")

#' @export
open_test.default <- function(seal, ...) {
  bad_argument("seal", "the result of `seal_test()` or `guided_model()`", if (!missing(seal)) seal)
}

#' @rdname open_test
#' @export
open_test.leakguard_study <- function(seal, reason = NULL, threads = NULL, ..., study = seal,
                                      availability = NULL, ruleset = NULL,
                                      predict_for_same = NULL) {
  check_no_dots(...)
  if (inherits(reason, "leakguard_model")) {
    bad_input("A study has its own model. To test another, call `open_test(study$seal, model)`.")
  }
  if (is.null(study$seal)) {
    raise(
      c("no_seal", "bad_input"),
      "This study sealed no rows, so there is no test to open. A study that explains uses ",
      "all rows. To keep a test, run `guided_model()` with `goal = \"prediction\"`."
    )
  }
  study <- upgrade(study)
  answers <- check_answers(mget(answer_names), study$development)
  checks <- if (length(answers) == 0L) study
  result <- open_sealed(study$seal, study$model, reason, answers, threads, checks)
  result$study <- study
  result
}

#' @rdname open_test
#' @export
open_test.leakguard_seal <- function(seal, model, reason = NULL, threads = NULL, ...,
                                     availability = NULL, ruleset = NULL, predict_for_same = NULL) {
  check_no_dots(...)
  if (!missing(model) && inherits(model, "workflow")) model <- tested_workflow(model, seal, threads)
  check_class(if (!missing(model)) model, "leakguard_model", "`fit()`", "model")
  answers <- check_answers(mget(answer_names), seal$development)
  open_sealed(seal, model, reason, answers, threads)
}

# A study brings its `checks`. Others are costly, so they run once the look has been allowed.
open_sealed <- function(seal, model, reason, answers, threads, checks = NULL) {
  if (!is.null(reason) && !nzchar(trimws(check_string(reason)))) {
    bad_argument("reason", "a few words on why the test is opened again", reason)
  }
  sealed <- unseal(seal)
  check_model_fits_seal(seal, sealed, model)
  check_model_is_blind(seal, sealed, model$training, threads)
  if (!is.null(model$chosen_on)) check_model_is_blind(seal, sealed, model$chosen_on, threads)
  data <- take_rows(sealed$rows, seq_len(seal$n_test))
  rows <- sealed$idx[seq_len(seal$n_test)]
  outcomes <- read_outcomes(model, data)
  values <- predicted_matrix(model, data, outcomes, threads)
  weights <- scored_weights(model, data)
  structure <- scored_structure(data, seal$declaration, model$predictors, threads)
  scored <- new_scored(outcomes, values, structure, terms = scoring_terms(model, weights))
  columns <- prediction_columns(outcomes, TRUE, values, model[["threshold"]])
  baseline <- test_baseline(model, seal, sealed, weights, threads)
  result <- c(score_against_baseline(model, scored, threads, baseline$values), list(
    baseline_method = baseline$method,
    predictions = new_table(row = rows, !!!columns, weight = weights),
    coverage = coverage_table(model, data, scored, threads)
  ))
  keys <- look_keys(outcomes, values, if (!is.null(model[["threshold"]])) columns$predicted)
  looks <- take_look(seal, sealed, model, keys, reason, threads)
  warn_of_undefined(result$metrics)
  answers <- c(answers, seal$answers[setdiff(names(seal$answers), names(answers))])
  checks <- checks %||% check_by_hand(seal, model, answers, threads)
  checks$evidence$concerns <- c(checks$evidence$concerns, unchecked_concerns(model))
  facts <- list(
    verdict = new_verdict(c(checks$evidence, list(looks = looks))),
    second_look = looks$second_look, reason = looks$reason, model = model, data = data,
    study = NULL, declaration = seal$declaration, n_development = nrow(seal$development),
    classes = outcomes$classes, seal = seal, answers = answers
  )
  structure(
    c(
      result, facts, checks[intersect(check_names, names(checks))],
      model[c("target", "task", "metric")], shared_fields(model)
    ),
    class = "leakguard_test"
  )
}

check_model_fits_seal <- function(seal, sealed, model) {
  target <- seal$declaration$target
  if (model$target != target) {
    bad_input(
      "`model` predicts ", quoted(model$target), ", but the test was sealed for ",
      quoted(target), "."
    )
  }
  absent <- setdiff(c(model$training$columns, model[["weights"]]), sealed_columns(seal, sealed))
  if (length(absent)) {
    bad_input(
      "`model` uses ", listed(quoted(absent)), ", which the sealed rows do not have. ",
      "Add features to the whole table, then call `seal_test()` with the same split.",
      facts = list(columns = absent)
    )
  }
}

# Two looks are the same if they pair the same outcomes with the same predictions, rounding aside.
# Another threshold makes other predictions: those that are `called`.
look_keys <- function(outcomes, values, called) {
  by_class <- if (is_classification(outcomes)) order(outcomes$labels, method = "radix") else 1L
  predicted <- lapply(by_class, function(at) read_column(signif(values[, at], 10L), "predicted"))
  if (!is.null(called)) predicted <- c(predicted, list(read_column(called, "called")))
  core(rs_look_keys, list(n_rows = nrow(values), columns = c(list(outcomes), predicted)))
}

warn_of_undefined <- function(metrics) {
  if (anyNA(metrics$value)) {
    raise_warning(
      "undefined_metric", undefined_subject(metrics$metric[is.na(metrics$value)]),
      ", since every test row has the same outcome."
    )
  }
}

#' @export
print.leakguard_test <- function(x, ...) {
  say(
    "Test of ", candidate_name(x$model$label, x$model$chosen), " for ", x$target, " on ",
    counted(nrow(x$predictions), "sealed row"), "."
  )
  metrics <- x$metrics
  writeLines("")
  say_table(
    metric = metric_name(metrics$metric), score = format_number(metrics$value),
    `95% interval` = format_interval(metrics$lower, metrics$upper),
    baseline = format_number(metrics$baseline)
  )
  notes <- c(
    decision_sentences(x), coverage_sentence(x),
    unique(metrics$note[!is.na(metrics$note)]),
    baseline_note(x),
    if (!x$beats_baseline) "On these rows the model does not clearly beat the baseline."
  )
  writeLines("")
  for (note in notes) say(note)
  print(upgrade(x)$verdict)
  invisible(x)
}

#' @export
as.data.frame.leakguard_test <- function(x, ...) x$metrics

#' @export
glance.leakguard_test <- function(x, ...) {
  score <- x$metrics[x$metrics$metric == x$metric, names(x$metrics) != "note"]
  new_table(
    target = x$target, model = x$model$label, candidate = x$model$chosen, !!!score,
    !!!x[c("beats_baseline", "second_look")], !!!verdict_columns(upgrade(x)$verdict)
  )
}

#' @export
augment.leakguard_test <- function(x, ...) {
  added <- x$predictions[setdiff(names(x$predictions)[-(1:2)], "weight")]
  names(added) <- sub("^predicted$", ".pred", sub("^prob_", ".pred_", names(added)))
  data <- x$data
  data[names(added)] <- added
  data
}

#' @export
predict.leakguard_test <- function(object, ...) stats::predict(object$model, ...)
