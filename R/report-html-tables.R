# Tables and labels for readers, shared by the report and the app.

readable_names <- function(table) rlang::set_names(table, capitalised(gsub("_", " ", names(table))))

severity_label <- function(finding) {
  labels <- c(block = "Block", warn = "Warning", info = "Note")
  if (finding$waived) "Waived" else labels[[finding$severity]]
}

scores_table <- function(scores) {
  new_table(
    Metric = capitalised(metric_name(scores$metric)), Score = scores$value, From = scores$lower,
    To = scores$upper, Baseline = scores$baseline
  )
}

html_misses <- function(diagnostics) {
  worst <- readable_names(diagnostics$worst[c("row", "observed", "predicted", "residual")])
  if (diagnostics$task == "classification") names(worst)[4L] <- "Probability of another class"
  html_table(worst, "The worst misses")
}

# One row per term, with each model's estimate and interval beside the others'.
coefficient_columns <- function(table) {
  by_model <- split(table, factor(table$model, unique(table$model)))
  columns <- lapply(by_model, function(part) {
    shown <- list(sprintf("%.4f", part$estimate), format_interval(part$lower, part$upper))
    tiny <- which(abs(part$estimate) < 0.01)
    shown[[1L]][tiny] <- format_number(part$estimate[tiny])
    shown[[1L]][is.na(part$estimate)] <- "aliased"
    rlang::set_names(shown, paste0(model_titles[[part$model[1L]]], c("", " interval")))
  })
  new_table(Term = by_model[[1L]]$term, !!!do.call(c, unname(columns)))
}
