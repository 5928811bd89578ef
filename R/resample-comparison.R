# The result of `cross_validate()`, and how it presents itself.

new_comparison <- function(answer, candidates, problem, splits) {
  metrics <- task_metrics(problem$task)
  names_of_splits <- split_labels(splits)
  listing <- records_table(candidates, model = "", label = "")
  naming <- function(at) list(model = listing$model[at], candidate = listing$label[at])
  kept <- !nzchar(answer$dropped)
  performances <- answer$performances[kept]
  scores <- unlist(pluck_all(performances, "scores"))
  winner <- answer$winner + 1L
  picks <- answer$nested_choices + 1L
  comparison <- list(
    summary = performance_table(performances, candidates[kept], metrics),
    scores = new_table(
      !!!naming(rep(which(kept), each = length(names_of_splits) * length(metrics))),
      split = rep_len(rep(names_of_splits, each = length(metrics)), length(scores)),
      metric = rep_len(metrics, length(scores)), value = scores
    ),
    best = c(naming(winner), list(pipeline = weighed_stack(candidates[[winner]], answer$members))),
    estimate = new_table(
      metric = metrics, naive = answer$naive,
      !!!records_table(answer$estimates, value = 0, lower = 0, upper = 0),
      baseline = answer$baseline
    ),
    candidates = new_table(!!!naming(kept), parameters = pluck_all(candidates[kept], "parameters")),
    choices = if (length(picks)) new_table(split = names_of_splits, !!!naming(picks)),
    failures = failures_table(performances, candidates[kept]),
    dropped = new_table(!!!naming(!kept), reason = answer$dropped[!kept]),
    predictions = out_of_fold_table(answer, problem, names_of_splits),
    target = problem$declaration$target, splits = splits, verdict = unchecked_verdict()
  )
  scored <- c("summary", "scores", "estimate")
  comparison[scored] <- lapply(comparison[scored], without_idle_metrics, problem)
  found <- c(
    "beats_baseline", "baseline_method", "no_interval", "ranked_across_splits", "most_rows"
  )
  facts <- c("metric", "task", "classes", "positive", "predictors", "inputs", "n_rows", "n_missing")
  decision <- describe_decision(answer$postprocessor, problem)
  structure(c(comparison, answer[found], decision, problem[facts]), class = "leakguard_comparison")
}

out_of_fold_table <- function(answer, problem, names_of_splits) {
  row <- unlist(answer$held_out) + 1L
  values <- matrix(answer$predictions$values, length(row))
  columns <- prediction_columns(problem$dataset$target, row, values, answer$postprocessor$threshold)
  columns$weight <- problem$dataset$weights[row]
  new_table(row = row, split = rep(names_of_splits, lengths(answer$held_out)), !!!columns)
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
glance.leakguard_comparison <- function(x, ...) {
  estimate <- x$estimate[x$estimate$metric == x$metric, ]
  new_table(
    !!!x$best[c("model", "candidate")], !!!estimate, beats_baseline = x$beats_baseline,
    !!!verdict_columns(upgrade(x)$verdict)
  )
}
