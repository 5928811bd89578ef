# Tables and labels for readers, shared by the report and the app.

readable_names <- function(table) rlang::set_names(table, capitalised(gsub("_", " ", names(table))))

severity_label <- function(finding) {
  labels <- c(block = "Block", warn = "Warning", info = "Note")
  if (isTRUE(finding$waived)) "Waived" else labels[[finding$severity]]
}

scores_table <- function(scores) {
  new_table(
    Metric = capitalised(metric_name(scores$metric)), Score = scores$value, From = scores$lower,
    To = scores$upper, Baseline = scores$baseline
  )
}

html_scores <- function(scores, caption) {
  if (!is.null(scores)) html_table(scores_table(scores), paste(caption, "with 95% intervals"))
}

html_misses <- function(diagnostics) {
  worst <- readable_names(diagnostics$worst[c("row", "observed", "predicted", "residual")])
  if (diagnostics$task == "classification") names(worst)[4L] <- "Probability of another class"
  html_table(worst, "The worst misses")
}

# One row per term, with each model's estimate and interval beside the others', and notes on them.
html_coefficients <- function(coefficients) {
  table <- coefficients$table
  estimate <- table$estimate
  text <- ifelse(abs(estimate) < 0.01, format_number(estimate), sprintf("%.4f", estimate))
  columns <- list(Term = table$term[table$model == table$model[1L]])
  for (model in unique(table$model)) {
    at <- table$model == model
    columns[paste0(model_titles[[model]], c("", " interval"))] <- list(
      replace(text, is.na(estimate), "aliased")[at], format_interval(table$lower, table$upper)[at]
    )
  }
  rows <- counted(coefficients$n_rows, "row")
  classes <- coefficients$classes
  list(
    html_table(new_table(!!!columns), paste0("Coefficients from ", rows, ", with 95% intervals")),
    if (length(classes)) {
      paragraph("They are log odds of ", listed(classes[-1L]), " against ", classes[1L], ".")
    },
    lapply(coefficient_notes(coefficients, Inf), paragraph)
  )
}
