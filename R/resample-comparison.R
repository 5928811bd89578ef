# The result of `cross_validate()`, and how it presents itself.

new_comparison <- function(answer, candidates, problem, splits) {
  metrics <- task_metrics(problem$task)
  names_of_splits <- split_labels(splits)
  summary <- performance_table(answer$performances, candidates, metrics)
  listing <- new_table(
    model = vapply(candidates, `[[`, "", "model"),
    candidate = vapply(candidates, `[[`, "", "label"),
    parameters = pluck_all(candidates, "parameters")
  )
  per_candidate <- length(names_of_splits) * length(metrics)
  winner <- answer$winner + 1L
  column_of <- function(estimates, name) vapply(estimates, `[[`, 0, name)
  picks <- answer$nested_choices + 1L
  comparison <- list(
    summary = summary,
    scores = new_table(
      model = rep(listing$model, each = per_candidate),
      candidate = rep(listing$candidate, each = per_candidate),
      split = rep(rep(names_of_splits, each = length(metrics)), length(candidates)),
      metric = rep_len(metrics, length(answer$scores)),
      value = answer$scores
    ),
    best = list(
      model = listing$model[winner], candidate = listing$candidate[winner],
      pipeline = weighed_stack(candidates[[winner]], answer$members)
    ),
    estimate = new_table(
      metric = metrics, naive = answer$naive,
      value = column_of(answer$estimates, "value"),
      lower = column_of(answer$estimates, "lower"),
      upper = column_of(answer$estimates, "upper"),
      baseline = answer$baseline
    ),
    beats_baseline = answer$beats_baseline,
    baseline_method = answer$baseline_method, inputs = problem$inputs,
    no_interval = answer$no_interval,
    ranked_across_splits = answer$ranked_across_splits,
    candidates = listing,
    choices = if (length(picks)) {
      new_table(
        split = names_of_splits, model = listing$model[picks], candidate = listing$candidate[picks]
      )
    },
    failures = failures_table(answer$performances, candidates),
    predictions = out_of_fold_table(answer, problem, names_of_splits),
    target = problem$declaration$target,
    splits = splits, verdict = unchecked_verdict()
  )
  scored <- c("summary", "scores", "estimate")
  comparison[scored] <- lapply(comparison[scored], without_idle_metrics, problem)
  comparison <- c(comparison, describe_decision(answer$postprocessor, problem))
  facts <- c("metric", "task", "classes", "positive", "predictors", "n_rows", "n_missing")
  structure(c(comparison, problem[facts]), class = "leakguard_comparison")
}

out_of_fold_table <- function(answer, problem, names_of_splits) {
  held_out <- answer$held_out
  rows <- pluck_all(held_out, "rows")
  as_matrix <- function(each) matrix(as.double(each$values), ncol = each$width)
  values <- do.call(rbind, lapply(pluck_all(held_out, "predictions"), as_matrix))
  row <- unlist(rows) + 1L
  columns <- prediction_columns(problem$dataset$target, row, values, answer$postprocessor$threshold)
  columns$weight <- problem$dataset$weights[row]
  new_table(row = row, split = rep(names_of_splits, lengths(rows)), !!!columns)
}

# `observed`, `predicted` and a `prob_<class>` for each class, from predictions in the core's order.
prediction_columns <- function(target, rows, values, threshold) {
  target$threshold <- threshold
  observed <- .subset(target$values, rows)
  columns <- list(observed = as.double(observed), predicted = present_predictions(target, values))
  if (is_classification(target)) {
    columns$observed <- factor(target$labels, target$classes)[observed]
    by_class <- lapply(match(target$classes, target$labels), function(at) values[, at])
    columns[paste0("prob_", target$classes)] <- by_class
  }
  columns
}

#' @export
print.leakguard_comparison <- function(x, ...) {
  say(
    "Comparison for ", x$target, ": ", counted(n_rivals(x), "candidate"), " on ",
    counted(x$n_rows, "row"), "."
  )
  say_missing_targets(x$n_missing)
  say_ranking(x)
  say_sampled(x$most_rows)
  say_failures(x$failures)
  say_heading("Estimate")
  say(estimate_sentence(x))
  say_decision(x)
  print(upgrade(x)$verdict)
  invisible(x)
}

n_rivals <- function(comparison) max(nrow(comparison$candidates) - 1L, 1L)

# Each model's best candidate by the selecting metric, best first.
model_ranking <- function(comparison) {
  rows <- deciding_rows(comparison$summary, comparison$metric)
  rows <- rows[order(if (lower_is_better(comparison$metric)) rows$score else -rows$score), ]
  rows[!duplicated(rows$model), ]
}

say_ranking <- function(comparison) {
  ranking <- model_ranking(comparison)
  say_heading(paste0(
    capitalised(score_kind(ranking)), " ", metric_name(comparison$metric), " over ",
    counted(length(split_labels(comparison$splits)), "split"), " (",
    if (lower_is_better(comparison$metric)) "lower" else "higher", " is better)"
  ))
  settings <- ifelse(ranking$candidate == "default", "", ranking$candidate)
  marks <- ifelse(ranking$model == comparison$best$model, "*", " ")
  scores <- format(format_number(ranking$score), justify = "right")
  writeLines(trimws(paste(marks, format(ranking$model), scores, "", settings), "right"))
  selects_by_rank <- metric_field("needs_predictions", comparison$metric)
  if (selects_by_rank && isTRUE(comparison$ranked_across_splits)) say(ranked_across_note)
}

ranked_across_note <- paste(
  "Some splits lack a class, so the pooled AUC ranks the rows of all splits together,",
  "which tends to understate it."
)

estimate_sentence <- function(comparison) {
  estimate <- comparison$estimate[comparison$estimate$metric == comparison$metric, ]
  rivals <- n_rivals(comparison)
  method <- if (comparison$nested) {
    " The choice was repeated within each split (nested resampling)."
  } else if (rivals > 1L) {
    paste0(" This is corrected for picking the best of ", counted(rivals, "candidate"), ".")
  }
  paste0(
    "On new data, expect ", metric_name(estimate$metric), " ", format_number(estimate$value),
    " from ", comparison$best$model,
    if (!is.na(estimate$lower)) {
      paste0(
        " (95% interval ", format_number(estimate$lower), " to ", format_number(estimate$upper), ")"
      )
    },
    ", against ", format_number(estimate$baseline), " for the baseline.", method,
    paste0(" ", baseline_note(comparison), recycle0 = TRUE),
    if (!is.null(comparison$no_interval)) paste0(" ", comparison$no_interval),
    if (!comparison$beats_baseline) " It does not clearly beat the baseline."
  )
}

#' @export
as.data.frame.leakguard_comparison <- function(x, ...) x$summary

#' @export
tidy.leakguard_comparison <- function(x, ...) x$summary

#' @export
glance.leakguard_comparison <- function(x, ...) {
  estimate <- x$estimate[x$estimate$metric == x$metric, ]
  new_table(
    !!!x$best[c("model", "candidate")], !!!estimate, beats_baseline = x$beats_baseline,
    !!!verdict_columns(upgrade(x)$verdict)
  )
}
