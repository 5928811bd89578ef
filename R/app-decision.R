# Step 3, continued: when a row is called positive. Each rule is an argument of `guided_model()`.

# The `start` of a rule is only what its field first shows.
app_decision_rules <- function(positive) {
  class <- quoted(shorten(positive))
  list(
    cost_ratio = list(
      title = "By the costs of errors", start = 5, most = Inf, label = "Cost of a miss",
      hint = paste0("Missing one ", class, " is as bad as this many false alarms.")
    ),
    recall = list(
      title = "To find a share of them", start = 0.9, most = 1, label = "Share to find",
      hint = paste0("Of all ", class, " rows, from 0 to 1.")
    ),
    threshold = list(
      title = "From a probability", start = 0.5, most = 1, label = "Threshold",
      hint = paste0("The probability of ", class, ", from 0 to 1.")
    )
  )
}

# A list of one rule with its number, or `NULL` for the likelier class.
app_decision <- function(project) {
  if (!is.null(app_positive(project))) app_choices(project)$decision
}

# Without a `number`, the rule takes its start.
app_decide <- function(project, name, number = NULL) {
  rules <- app_decision_rules(app_positive(project))
  rule <- rules[[check_choice(name, names(rules))]]
  number <- check_number(number %||% rule$start, rule$label, 0, rule$most, open = TRUE)
  app_choose(project, "decision", rlang::set_names(list(number), name))
}

app_serve_decision <- function(app) {
  app_edit(app, "rule", function(project, key, name) {
    if (nzchar(name)) app_decide(project, name) else app_choose(project, "decision", NULL)
  })
  app_on(app, "amount", function(project, name, text) {
    decide <- function(project) app_decide(project, name, suppressWarnings(as.numeric(text)))
    # A number that is refused must not stay in its field, as if it were in force.
    tryCatch(app_change(app, decide, is_shown = TRUE), leakguard_bad_input = function(cause) {
      app_change(app, identity)
      stop(cause)
    })
  })
}

app_decision_form <- function(project) {
  rules <- app_decision_rules(app_positive(project))
  titles <- c("When it is the likelier", vapply(rules, `[[`, "", "title"))
  decision <- app_decision(project)
  name <- names(decision)
  app_fields(
    app_positive_field(project, from = "models"),
    app_menu_field(
      "rule", "now", "When to call a row so", rlang::set_names(c("", names(rules)), titles), name
    ),
    if (!is.null(decision)) {
      app_text_field(
        "amount", name, rules[[name]]$label, decision[[name]], rules[[name]]$hint,
        type = "number", step = "any", min = 0
      )
    }
  )
}
