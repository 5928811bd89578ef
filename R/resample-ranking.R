# How the candidates of a comparison or of a tuning run did.

# One row per candidate and metric.
performance_table <- function(performances, candidates, metrics) {
  per_metric <- function(name) rep(vapply(candidates, `[[`, "", name), each = length(metrics))
  new_table(
    model = if (!is.null(candidates[[1L]]$model)) per_metric("model"),
    candidate = per_metric("label"),
    metric = rep(metrics, length(candidates)),
    mean = unlist(pluck_all(performances, "mean")),
    std_error = unlist(pluck_all(performances, "std_error")),
    pooled = unlist(pluck_all(performances, "pooled"))
  )
}

# The rows of one metric, with the `score` that chose. Stored results may have chosen by the mean.
deciding_rows <- function(table, metric) {
  rows <- table[table$metric == metric, ]
  rows$score <- rows$pooled %||% rows$mean
  rows[!is.na(rows$score), ]
}

score_kind <- function(table) if (is.null(table$pooled)) "mean" else "pooled"

failures_table <- function(performances, candidates) {
  failures <- pluck_all(performances, "failure")
  failed <- lengths(failures) > 0L
  new_table(
    model = vapply(candidates[failed], `[[`, "", "model"),
    candidate = vapply(candidates[failed], `[[`, "", "label"),
    split = vapply(failures[failed], `[[`, 0L, "split") + 1L,
    cause = vapply(failures[failed], function(failure) failure$error[[1L]], "")
  )
}

candidate_name <- function(model, candidate) {
  ifelse(candidate == "default", model, paste0(model, " (", candidate, ")"))
}

# One line per model and cause.
failure_lines <- function(failures) {
  alike <- stats::ave(seq_len(nrow(failures)), failures$model, failures$cause, FUN = length)
  who <- candidate_name(failures$model, failures$candidate)
  who <- ifelse(alike > 1L, paste0(failures$model, " (", alike, " candidates)"), who)
  unique(paste0(who, ": ", failures$cause, recycle0 = TRUE))
}

warn_of_run <- function(warnings, failures) {
  if (nrow(failures) > 0L) {
    lines <- paste0("\n- ", failure_lines(failures), collapse = "")
    raise_warning(
      "candidate_failed", "Failed, and so left out of the choice:", lines,
      facts = list(failures = failures)
    )
  }
  for (found in unique(warnings)) raise_warning(found$class, found$message)
}
