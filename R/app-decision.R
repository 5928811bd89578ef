# Step 3, continued: when a row is called positive. Each rule is an argument of `guided_model()`.

# The `start` of a rule is only what its field first shows.
app_decision_rules <- function(positive) {
  class <- quoted(shorten(positive))
  list(
    cost_ratio = list(
      title = "By the costs of errors", start = 5, most = Inf,
      label = "Cost of a miss",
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

app_serve_decision <- function(app) {
  decide <- function(name, value, is_shown) {
    app_change(app, is_shown = is_shown, function(project) {
      rules <- app_decision_rules(app_positive(project))
      decision <- if (nzchar(name)) {
        rule <- rules[[check_choice(name, names(rules))]]
        number <- if (is.null(value)) rule$start else suppressWarnings(as.numeric(value))
        if (!isTRUE(number > 0 && number < rule$most)) {
          bad_input(
            "\"", rule$label, "\" must be a number above 0",
            if (is.finite(rule$most)) paste(" and below", rule$most), "."
          )
        }
        rlang::set_names(list(number), name)
      }
      app_choose(project, "decision", decision)
    })
  }
  app_on(app, "rule", function(key, value) decide(value, NULL, FALSE))
  app_on(app, "amount", function(key, value) {
    # A number that is refused must not stay in its field, as if it were in force.
    tryCatch(decide(key, value, TRUE), leakguard_bad_input = function(cause) {
      app_change(app, identity)
      stop(cause)
    })
  })
}

app_decision_form <- function(project) {
  positive <- app_positive(project)
  if (is.null(positive)) {
    return(NULL)
  }
  rules <- app_decision_rules(positive)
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
