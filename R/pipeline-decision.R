#' Thresholds, calibration, intervals and metrics of your own
#'
#' Each of these is fitted to out-of-sample predictions that obey the declaration, is scored as part
#' of the model, and is stored with it. The test rows shape none of them.
#'
#' @section The threshold:
#' `cost_ratio`, `recall` or `threshold` in [fit()][fit.leakguard_pipeline], [cross_validate()] or
#' [guided_model()] sets `$threshold`: a row is called positive from that probability up.
#' `predict()`, [open_test()], [diagnose()], the report and a saved pipeline all use it.
#'
#' For `cost_ratio` it is `1 / (1 + cost_ratio)`, unless another threshold clearly costs less out of
#' fold. For `recall` it is the highest that is expected to find that share of new positive rows.
#' Beside `recall` or `threshold`, `cost_ratio` only prices the metric `"cost"`. The positive
#' class is the second unless you name it in `positive`; if that is the commoner one, it warns.
#'
#' @section Calibration:
#' A rising curve corrects the probabilities, if it lowers the out-of-fold log loss by more than
#' chance would. The order of the rows stays. `$calibration` then holds the number `n` of
#' predictions, with `log_loss_before` and `log_loss_after`. Coefficients describe the model before
#' calibration.
#'
#' By default it is tried wherever out-of-sample predictions are at hand: in a comparison, a study,
#' a tuned fit, a stack, most forests, long boosted tables, and with `cost_ratio` or `recall`.
#'
#' It is not tried for a model that was selected on its own predicted classes, since it would change
#' them: that is, by a metric such as `"balanced_accuracy"` or a function, with no threshold.
#'
#' @section Prediction intervals:
#' `predict(type = "interval", level = )` gives conformal intervals for any numeric target. They
#' are wider where the model's errors are larger, and `$intervals$varies_with` names the predictors
#' that decide it. They hold their level on average over independent rows or new groups. Under time
#' that rests on the future resembling the past, so read the coverage that [open_test()] reports.
#'
#' A level of 95% takes 19 errors. With fewer, a `leakguard_few_errors` warning says that the level
#' is not assured. A model without errors raises `leakguard_needs_refit`.
#'
#' @section A metric of your own:
#' `metric` may be a yardstick metric, or a `function(truth, estimate)` that returns one number. For
#' classes both are factors, with the positive class second of two. An argument `prob` gets the
#' probability of that class, or for many classes a matrix; it may take the place of `estimate`. An
#' argument named `weights` gets the case weights.
#'
#' A trial on good and bad predictions finds which way is better, unless the function has an
#' attribute `direction`. The results name it `"custom_loss"` or `"custom_score"`. It is computed on
#' each fold, and averaged by the folds' sizes.
#'
#' @examples
#' model <- fit(learner_logistic(), infert, "case", c("spontaneous", "induced"), cost_ratio = 4)
#' model
#' table(predict(model, infert))
#'
#' stopping <- fit(learner_ols(), cars, "dist")
#' predict(stopping, data.frame(speed = c(10, 20)), type = "interval", level = 0.9)
#'
#' worst_miss <- function(truth, estimate) max(abs(truth - estimate))
#' fit(learner_ridge(c(1, 10, 100)), mtcars, "mpg", metric = worst_miss, seed = 1)
#' @name decisions
NULL

# The fields that a model, a comparison, a study and a test share.
shared_fields <- function(x) {
  fields <- c("positive", "decision", "threshold", "calibration", "weights")
  lapply(rlang::set_names(fields), function(name) x[[name]])
}

check_decision <- function(cost_ratio, recall, threshold, calibrate) {
  if (!is.null(recall) && !is.null(threshold)) {
    bad_input("`recall` and `threshold` both set the threshold. Give one of them.")
  }
  list(
    cost_ratio = if (!is.null(cost_ratio)) check_number(cost_ratio, min = 1e-12, max = 1e12),
    recall = if (!is.null(recall)) check_number(recall, min = 0, max = 1, open = TRUE),
    threshold = if (!is.null(threshold)) check_number(threshold, min = 0, max = 1),
    calibrate = if (!is.null(calibrate)) check_flag(calibrate)
  )
}

# The second level is positive unless one is named, and costs of the wrong class work backwards.
warn_of_common_positive <- function(problem) {
  target <- problem$dataset$target
  if (core(rs_seeks_common_class, problem$postprocess, target)) {
    raise_warning(
      "common_positive", "The threshold is set to find ", quoted(problem$positive), ", which is ",
      "the second class but the commoner one. To find the other, give `positive = ",
      encodeString(target$labels[1L], quote = "\""), "`. If it is meant, name it in `positive`."
    )
  }
}

threshold_rule <- function(decision) {
  rule <- decision[c("cost_ratio", "recall", "threshold")]
  if (any(lengths(rule) > 0L)) rule[lengths(rule) > 0L]
}

# Adds the `decision`, and its `postprocess` settings in the core's terms. `positive` is as given.
with_decision <- function(problem, decision, positive, intervals = TRUE) {
  rule <- threshold_rule(decision)
  target <- quoted(problem$declaration$target)
  n_classes <- length(problem$classes)
  if (!is.null(rule) && n_classes != 2L) {
    bad_input(
      quoted(names(rule)[1L]), " needs two classes, but ", target,
      if (n_classes == 0L) " is numeric." else paste0(" has ", n_classes, "."),
      facts = list(arg = names(rule)[1L])
    )
  }
  if (isTRUE(decision$calibrate) && n_classes == 0L) {
    bad_input("`calibrate` needs classes, but ", target, " is numeric.")
  }
  if (problem$metric == "cost" && is.null(decision$cost_ratio)) {
    bad_input("`metric = \"cost\"` needs `cost_ratio`, the false alarms that one miss is worth.")
  }
  calibrate <- c("never", "always")[decision$calibrate + 1L]
  problem$decision <- decision
  problem$postprocess <- list(
    calibrate = if (length(calibrate)) calibrate else "if_at_hand",
    intervals = check_flag(intervals)
  )
  problem$postprocess$rule <- rule
  if (!is.null(rule) && is.null(positive)) warn_of_common_positive(problem)
  problem
}

# `found` is the core's summary of a postprocessor.
describe_decision <- function(found, problem) {
  list(
    decision = problem[["decision"]], threshold = found$threshold, calibration = found$calibration,
    weights = problem$declaration[["weights"]]
  )
}

describe_intervals <- function(found, problem) {
  if (!is.null(found)) {
    found$varies_with <- names(problem$schema)[found$varies_with + 1L]
    found
  }
}

# Plain sentences on the positive class, the threshold, calibration and weights of any result.
decision_sentences <- function(x) {
  if (inherits(x, "leakguard_study")) x <- x$model
  c(
    if (!is.null(x$positive)) paste(positive_sentence(x$positive), threshold_sentence(x)),
    calibration_sentence(x[["calibration"]]),
    if (!is.null(x[["weights"]])) {
      paste0("Rows count by their weight in ", quoted(x[["weights"]]), ", in fits and in scores.")
    }
  )
}

say_decision <- function(x) for (sentence in decision_sentences(x)) say(sentence)

positive_sentence <- function(positive) paste0("The positive class is ", quoted(positive), ".")

threshold_sentence <- function(x) {
  decision <- x[["decision"]]
  if (is.null(x[["threshold"]])) {
    return("A row is called positive when that is the likelier class.")
  }
  reason <- if (!is.null(decision$threshold)) {
    "as was asked"
  } else if (!is.null(decision$recall)) {
    paste("set to find", format_share(decision$recall), "of the positive rows")
  } else {
    ratio <- format(decision$cost_ratio, digits = 3L, big.mark = ",", scientific = FALSE)
    paste0("since a miss costs as much as ", ratio, " false alarm", if (ratio != "1") "s")
  }
  paste0(
    "A row is called positive from a probability of ", format_number(x[["threshold"]]), ", ",
    reason, "."
  )
}

calibration_sentence <- function(calibration) {
  if (!is.null(calibration)) {
    paste0(
      "Probabilities are calibrated on ", counted(calibration$n, "out-of-fold prediction"),
      ", whose log loss that lowers from ", format_number(calibration$log_loss_before), " to ",
      format_number(calibration$log_loss_after), "."
    )
  }
}
