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

html_coefficients <- function(coefficients) {
  estimate <- coefficients$table$estimate
  text <- ifelse(abs(estimate) < 0.01, format_number(estimate), sprintf("%.4f", estimate))
  rows <- counted(coefficients$n_rows, "row")
  caption <- paste0("Coefficients from ", rows, ", with 95% intervals")
  classes <- coefficients$classes
  list(
    html_table(side_by_side(coefficients$table, text), caption),
    if (length(classes)) {
      paragraph("They are log odds of ", listed(classes[-1L]), " against ", classes[1L], ".")
    },
    lapply(coefficient_notes(coefficients, Inf), paragraph)
  )
}
