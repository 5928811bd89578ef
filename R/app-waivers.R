# A waiver answers one kind of finding on one column. A ruleset waives whole columns or codes, so it
# is given only those whose every finding has been waived.

# `reason = NULL` withdraws the waiver.
app_waive <- function(project, found, reason) {
  columns <- if (length(found$predictors)) found$predictors else ""
  is_other <- function(waiver) waiver$code != found$code || !waiver$predictor %in% columns
  waiver <- function(column) {
    list(code = found$code, topic = found$topic, predictor = column, reason = reason)
  }
  waivers <- Filter(is_other, app_choices(project)$waivers)
  app_choose(project, "waivers", c(waivers, if (!is.null(reason)) lapply(columns, waiver)))
}

# The `waive` of a ruleset. `findings` are those of an audit without waivers, as a data frame.
app_waived_names <- function(findings, waivers) {
  findings <- findings[findings$severity != "info", ]
  findings$predictor[is.na(findings$predictor)] <- ""
  field <- function(name) vapply(waivers, `[[`, "", name)
  at <- match(paste(findings$code, findings$predictor), paste(field("code"), field("predictor")))
  reasons <- field("reason")[at]
  is_whole <- function(by) nzchar(by) & !by %in% by[is.na(reasons)]
  by_code <- is_whole(findings$code)
  # Waiving a column also settles the question whether it is known, which only a leak's waiver may.
  by_column <- is_whole(findings$predictor) & (findings$topic == "leakage" | !by_code)
  names <- ifelse(by_column, findings$predictor, ifelse(by_code, findings$code, NA))
  waive <- vapply(split(reasons, names), function(each) paste(unique(each), collapse = "; "), "")
  if (length(waive)) waive
}

app_audit <- function(development, declaration, predictors, ...) {
  compute_audit(
    development, declaration$target, predictors,
    goal = declaration$goal, group_variable = declaration$group_variable,
    time_index_variable = declaration$time_index_variable, ...
  )
}

# A project's `answers`, as `guided_model()` and `open_test()` take them.
app_answer_arguments <- function(development, declaration, predictors, answers) {
  waive <- if (length(answers$waivers)) {
    audit <- app_audit(development, declaration, predictors, availability = answers$availability)
    app_waived_names(as.data.frame(audit), answers$waivers)
  }
  list(
    availability = answers$availability, ruleset = audit_ruleset(answers$mode, waive),
    predict_for_same = answers$same
  )
}
