# Prediction intervals of a fitted pipeline, and their coverage of rows with an outcome.

check_has_intervals <- function(model) {
  if (model$task != "regression") {
    bad_input(
      "`type = \"interval\"` needs a numeric target, but ", quoted(model$target), " has classes."
    )
  }
  if (is.null(model[["intervals"]])) {
    refuse_intervals(
      model$unvalidated %||% paste(
        "It was fitted with `intervals = FALSE`, on too few rows, or by an earlier version.",
        "Fit it again."
      )
    )
  }
}

refuse_intervals <- function(reason) {
  raise(
    c("needs_refit", "bad_input"),
    "The model has no out-of-sample errors to base intervals on. ", reason
  )
}

interval_bounds <- function(model, frame, predicted, level, threads) {
  found <- core(rs_intervals, model$payload, frame, predicted, level, threads = threads)
  if (is.null(found)) refuse_intervals("Fit it again.")
  new_table(lower = as.double(found$lower), upper = as.double(found$upper))
}

# `scored` holds the model's predictions of `data`.
coverage_table <- function(model, data, scored, threads, levels = c(0.8, 0.9, 0.95)) {
  if (is.null(model[["intervals"]])) {
    return(NULL)
  }
  frame <- model_frame(model, data)
  at_level <- function(level) {
    bounds <- suppressWarnings(
      interval_bounds(model, frame, scored$values, level, threads),
      classes = "leakguard_few_errors"
    )
    new_table(level = level, !!!core(rs_coverage, scored, bounds$lower, bounds$upper, level))
  }
  do.call(rbind, lapply(levels, at_level))
}

# `NULL` for a test without intervals.
coverage_sentence <- function(test, level = 0.9) {
  found <- test[["coverage"]][test[["coverage"]]$level == level, ]
  if (NROW(found) == 0L) {
    return(NULL)
  }
  paste0(
    "The ", format_share(level), " prediction intervals hold ", format_share(found$coverage),
    " of these outcomes",
    if (!is.na(found$lower)) {
      paste0(" (", format_share(found$lower), " to ", format_share(found$upper), ")")
    },
    ", with a mean width of ", format_number(found$width), ".",
    if (isTRUE(found$too_narrow)) " They are too narrow for rows like these."
  )
}
