# The package's messages advise on arguments and functions. The app's reader has only controls.

app_rewordings <- c(
  "`group_variable` names" = "\"Group or entity\" names",
  "`time_index_variable` names" = "\"Time\" names",
  "set `group_variable = \"(.*?)\"`" = "declare `\\1` as the group",
  "convert `(.*?)` to dates and set `time_index_variable = \".*?\"`" =
    "make `\\1` a date under \"Column types\" in step 1, and declare it as the time",
  "set `time_index_variable = \"(.*?)\"`" = "declare `\\1` as the time",
  "(make it the|name it in) `group_variable`" = "declare it as the group",
  "name it in `time_index_variable`" = "declare it as the time",
  "Check `group_variable`" = "Choose another group, or none",
  "Check `time_index_variable`|Lower `k`" = "Use more rows, or change the group or time",
  "`k` asks for (\\d+) folds" = "Comparing models takes \\1 folds",
  "(Raise|Lower) `train_fraction`" = "Use more rows",
  "set `known_groups = TRUE`" = "say so under \"Forecast for\"",
  "See `\\$verdict\\$reasons` for more" = "The report has more",
  "Set `known_groups = TRUE`[^.]*" = "Declare the group or the time, but not both",
  "Use more rows, fewer folds or a smaller `gap`" = "Use more rows",
  "Your `availability`" = "The availability that you stated",
  "\"available\" in `availability`" = "available",
  "Convert it, for example with `as.Date\\(\\)`" = "Change it under \"Column types\"",
  "Convert (it|them) to numbers, or with `factor\\(\\)`[^.]*" =
    "Choose Number or Category under \"Column types\" in step 1",
  "Replace such values with `NA` or a number" = "Empty such cells, or fill in a number",
  "`metric` is undefined" = "The score is undefined",
  "Choose another metric, or other splits" = "Use more rows",
  "Lower `level`, or fit" = "Fit",
  "use `learner_forest\\(\\)`" = "use the random forest",
  "`learner_svm\\(\\)`" = "\"Support vector machine\"",
  "`learner_gp\\(\\)`" = "\"Gaussian process\"",
  "`learner_forest\\(\\)`" = "\"Random forest\"",
  # Advice that no control can follow.
  "\nIf you are sure that it is wrong, waive it with `ruleset = .*" = "",
  " \\(`learner_huber\\(\\)`\\)| `target_encode\\(\\)` makes such means safely\\." = "",
  ", (as `add_lags|or give `learner_logistic|(or use|for instance through) `prep_)[^.]*" = "",
  " (Give `learner_logistic\\(\\)`|Give it a `penalty`|Lower `cost`|Raise `noise`)[^.]*\\." = "",
  " Use `prep_target_encode\\(\\)` on it\\." = " Leave it out."
)

app_reword <- function(text) {
  for (pattern in names(app_rewordings)) {
    text <- gsub(pattern, app_rewordings[[pattern]], text, perl = TRUE)
  }
  text
}
