# What a race asks of the core, and what it leaves of a comparison.

# `NULL` for no race. A budget implies one.
race_settings <- function(race, time_budget, nested) {
  if (!is.null(time_budget)) time_budget <- check_number(time_budget, min = 0)
  if (check_flag(race) || !is.null(time_budget)) {
    if (nested) bad_input("`nested = TRUE` cannot be combined with `race` or `time_budget`.")
    list(seconds = time_budget)
  }
}

# The run as if the dropped candidates had not entered, and a table of them.
without_dropped <- function(run) {
  answer <- run$answer
  kept <- !nzchar(answer$dropped)
  run$dropped <- new_table(
    model = vapply(run$candidates[!kept], `[[`, "", "model"),
    candidate = vapply(run$candidates[!kept], `[[`, "", "label"),
    reason = answer$dropped[!kept]
  )
  answer$scores <- answer$scores[rep(kept, each = length(answer$scores) / length(kept))]
  answer$performances <- answer$performances[kept]
  answer$winner <- sum(kept[seq_len(answer$winner)])
  run[c("answer", "candidates")] <- list(answer, run$candidates[kept])
  run
}

# The models of which no candidate is left, each with one reason.
dropped_models <- function(comparison) {
  dropped <- comparison$dropped[rev(order(comparison$dropped$reason)), c("model", "reason")]
  dropped[!duplicated(dropped$model) & !dropped$model %in% comparison$candidates$model, ]
}

say_sampled <- function(most_rows) {
  if (!is.null(most_rows)) {
    say("To keep the time budget, each fit saw a random ", counted(most_rows, "row"), ".")
  }
}
