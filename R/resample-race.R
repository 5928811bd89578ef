# What a race asks of the core, and what it leaves of a comparison.

# `NULL` for no race. A budget implies one.
race_settings <- function(race, time_budget, nested) {
  if (!is.null(time_budget)) time_budget <- check_number(time_budget, min = 0)
  if (check_flag(race) || !is.null(time_budget)) {
    if (nested) bad_input("`nested = TRUE` cannot be combined with `race` or `time_budget`.")
    list(seconds = time_budget)
  }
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
