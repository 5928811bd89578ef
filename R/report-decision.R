# The report's account of how a prediction is to be used: its threshold, or its interval.

page_decision <- function(run, figure) {
  model <- run$model
  is_numeric <- model$task == "regression"
  sentences <- c(
    if (is_numeric) c(transform_sentence(run), interval_sentences(run)),
    if (!is_numeric) c(threshold_sentences(model), probability_sentences(model)),
    if (!is.null(model[["weights"]])) {
      paste0(
        "Rows count by their weight in ", quoted(model[["weights"]]), ": in fitting, and in the ",
        "scores and the counts of cases on this page."
      )
    }
  )
  list(lapply(sentences, paragraph), html_coverage(run), figure("confusion", "calibration"))
}

threshold_sentences <- function(model) {
  if (is.null(model$positive)) {
    return("The model gives each class a probability, and names the likeliest.")
  }
  paste(
    paste0("The model gives each row a probability of being ", class_literal(model$positive), "."),
    sub("called positive", "flagged", threshold_sentence(model), fixed = TRUE),
    if (is.null(model[["threshold"]])) {
      "If a miss costs more than a false alarm, `cost_ratio` sets a threshold that suits."
    } else {
      paste(
        "A lower threshold would find more cases, at the price of more false alarms. This one is",
        "saved with the model, and the scores on this page obey it."
      )
    }
  )
}

probability_sentences <- function(model) {
  paste(
    "Probabilities are calibrated if they mean what they say: of the rows given 20%, about one in",
    "five turns out so.",
    calibration_sentence(model[["calibration"]]) %||% "This model's were left uncorrected.",
    "The calibration chart shows how well they hold."
  )
}

transform_sentence <- function(run) {
  transform <- run$model$pipeline$target_transform %||% run$study$settings$target_transform
  if (!is.null(transform)) {
    paste0(
      "The model is fitted to the ", target_transforms[[transform]], " of ",
      quoted(run$model$target), ". Its predictions are converted back, so they and their errors ",
      "are in the original units."
    )
  }
}

interval_sentences <- function(run) {
  intervals <- run$model[["intervals"]]
  if (is.null(intervals)) {
    return("The model predicts one number for each row, and has no prediction intervals.")
  }
  c(
    paste0(
      "Each prediction comes with a range, its prediction interval. A 90% interval is meant to ",
      "hold the outcome nine times in ten. The ranges rest on ", counted(intervals$n, "error"),
      " that the model made on rows it had not seen",
      if (length(intervals$varies_with)) {
        paste0(", and their width depends on ", listed(quoted(intervals$varies_with)))
      },
      "."
    ),
    coverage_sentence(run$test) %||% "How often they hold has not been tested.",
    if (is_timed(run$declaration)) "They keep holding only while the future resembles the past."
  )
}

html_coverage <- function(run) {
  coverage <- run$test[["coverage"]]
  if (NROW(coverage) > 0L) {
    range <- paste(format_share(coverage$lower), "to", format_share(coverage$upper))
    table <- new_table(
      Interval = paste("Meant to hold", format_share(coverage$level)),
      Held = format_share(coverage$coverage),
      `Could be` = ifelse(is.na(coverage$lower), "withheld", range),
      `Mean width` = coverage$width
    )
    html_table(table, paste("Prediction intervals on the", scored_rows(run)))
  }
}
