# How a fitted pipeline presents itself.

#' @export
print.leakguard_model <- function(x, ...) {
  say(
    "Fitted ", candidate_name(x$label, x$chosen), " for ", x$target, ": ", x$task, " on ",
    counted(x$n_rows, "row"), " and ", counted(length(x$predictors), "predictor"), "."
  )
  say_missing_targets(x$n_missing)
  say_sampled(x$most_rows)
  say_inputs(x)
  if (!is.null(x$tuning)) say("Tuned on inner folds by ", metric_name(x$metric), ".")
  members <- x$details$members
  if (is.null(members)) {
    writeLines(paste0("  ", pipeline_lines(x$pipeline)))
    numbers <- unlist(x$details[lengths(x$details) == 1L & names(x$details) != "coefficients"])
    if (length(numbers)) {
      say_bullets(paste0(gsub("_", " ", names(numbers)), ": ", format_detail(numbers)))
    }
  } else {
    kept <- members[!is.na(members$chosen), ]
    say_bullets(sprintf("%s: weight %.2f", candidate_name(kept$member, kept$chosen), kept$weight))
  }
  say_decision(x)
  say_failures(x$failures)
  say_saved_score(upgrade(x)$saved, x$metric)
  invisible(x)
}

say_saved_score <- function(saved, metric) {
  scores <- saved$scores$test %||% saved$scores$estimate
  if (!is.null(scores)) {
    score <- scores[scores$metric == metric, ]
    say_heading(if (is.null(saved$scores$test)) "Estimate when saved" else "Test when saved")
    say(
      capitalised(metric_name(metric)), " ", format_number(score$value), " (95% interval ",
      format_interval(score$lower, score$upper), ")."
    )
    print(saved$verdict)
  }
}

check_holds_model <- function(x) {
  made_by <- "`fit()`, `guided_model()` or `open_test()`"
  check_class(x, c("leakguard_model", "leakguard_study", "leakguard_test"), made_by)
}

say_missing_targets <- function(n_missing) {
  if (n_missing > 0L) say("Left out: ", counted(n_missing, "row"), " with a missing target.")
}

say_failures <- function(failures) {
  if (nrow(failures) > 0L) {
    say_heading("Failed")
    say_bullets(failure_lines(failures))
  }
}

#' Tables from a fitted pipeline
#'
#' `tidy()` gives a linear model's coefficients on the prepared columns, a stack's weights, or else
#' the numbers that the learner reports. `glance()` gives one row about the fit.
#'
#' @param x The result of [fit()][fit.leakguard_pipeline].
#' @param ... Ignored.
#' @return A data frame.
#' @examples
#' model <- fit(learner_ols(), mtcars, target = "mpg", predictors = c("wt", "hp"))
#' tidy(model)
#' glance(model)
#' @export
tidy.leakguard_model <- function(x, ...) {
  coefficients <- x$details$coefficients
  if (!is.null(x$details$members)) {
    x$details$members
  } else if (is.matrix(coefficients)) {
    new_table(
      class = rep(utils::tail(x$labels, ncol(coefficients)), each = nrow(coefficients)),
      term = rep(rownames(coefficients), ncol(coefficients)), estimate = as.vector(coefficients)
    )
  } else {
    values <- coefficients %||% unlist(x$details)
    new_table(term = as.character(names(values)), estimate = as.double(values))
  }
}

#' @rdname tidy.leakguard_model
#' @export
glance.leakguard_model <- function(x, ...) {
  new_table(
    model = x$label, candidate = x$chosen, target = x$target, task = x$task, n_rows = x$n_rows,
    n_predictors = length(x$predictors), seed = x$seed
  )
}

#' @export
as.data.frame.leakguard_model <- function(x, ...) tidy.leakguard_model(x)

#' @export
coef.leakguard_model <- function(object, ...) object$details$coefficients
