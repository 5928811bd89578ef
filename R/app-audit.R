# Step 2: the audit of the chosen predictors, and the remedies for its findings.

app_audit_panel <- function() shiny::tagList(shiny::h2("Audit"), shiny::uiOutput("audit"))

app_current_audit <- function(state) {
  app_audit(
    state$development, state$declaration, state$predictors %||% character(),
    availability = state$availability, ruleset = app_ruleset(state)
  )
}

app_serve_audit <- function(app) {
  state <- app$state
  audit <- shiny::reactive(app_current_audit(state))
  app$output$audit <- app_render(function() app_missing_step(state, "-a") %||% app_audit_view(state, audit()))
  # A key names the finding's content, so a second click cannot land on the one that took its place.
  on_finding <- function(action, handle) {
    app_on(app, action, function(key, value) {
      for (found in all_findings(audit())) if (identical(app_finding_key(found), key)) handle(found, value)
    })
  }
  on_finding("remove", function(found, value) state$predictors <- setdiff(state$predictors, found$predictors))
  on_finding("known", function(found, value) app_set_availability(state, found$predictors, "available"))
  on_finding("huber", function(found, value) {
    state$models <- if (!is.null(state$models)) union(state$models, "huber")
    app_go(app, "models")
  })
  for (role in c("group", "time")) on_finding(role, app_declarer(app, role))
  on_finding("waive", function(found, value) {
    if (!rlang::is_string(value) || !nzchar(trimws(value))) bad_input("Type the reason for the waiver first.")
    names <- app_waiver_names(found)
    state$waivers <- c(state$waivers, rlang::set_names(rep(trimws(value), length(names)), names))
  })
  on_finding("unwaive", function(found, value) {
    state$waivers <- state$waivers[!names(state$waivers) %in% app_waiver_names(found)]
  })
  app_on(app, "mode", function(key, value) state$mode <- check_choice(value, c("strict", "warn")))
}

app_declarer <- function(app, role) {
  force(role)
  function(found, value) app_declare(app, `[[<-`(app$state$declaration, role, found$predictors[1L]))
}

app_finding_key <- function(found) substr(rlang::hash(found[c("code", "predictors")]), 1L, 10L)

app_waiver_names <- function(found) if (length(found$predictors)) found$predictors else found$code

app_audit_view <- function(state, audit, most = 50L) {
  findings <- all_findings(audit)
  modes <- c(strict = "Strict: a leak blocks the model", warn = "Warn: a leak only warns")
  mode_option <- function(mode) shiny::tags$option(value = mode, selected = if (mode == state$mode) NA, modes[[mode]])
  shiny::tagList(
    app_hint(
      "Checks ", counted(length(state$predictors), "predictor"), " of ", state$declaration$target, " on ",
      counted(nrow(state$development), "development row"), ": ", listed(state$predictors, most = 8L), "."
    ),
    app_fields(shiny::div(
      shiny::tags$label(`for` = "mode-now", class = "control-label", "Mode"),
      app_control(shiny::tags$select, "mode", "now", class = "form-select", lapply(names(modes), mode_option))
    )),
    if (length(findings) == 0L) app_notice("success", "The audit found nothing."),
    lapply(utils::head(findings, most), app_finding, state),
    if (length(findings) > most) app_hint(shown_note(most, length(findings), "finding")),
    if (NROW(state$handbook) > 0L) {
      app_table(
        `$<-`(state$handbook, "Association", sprintf("%.3f", state$handbook$Association)),
        paste("For comparison, the handbook's figures on all", nrow(state$table), "cars")
      )
    },
    app_blocked_note(audit) %||% app_next("models", "Next: models")
  )
}

app_blocked_note <- function(audit) {
  if (length(audit$blocks)) {
    app_notice("danger", "No model can be fitted until each block of the audit is removed, or waived with a reason.")
  }
}

app_finding <- function(found, state) {
  key <- app_finding_key(found)
  used <- intersect(found$predictors, state$predictors)
  button <- function(action, label, style = "outline-primary") app_button(action, key, label, paste(style, "btn-sm"))
  declares <- c(undeclared_group = "group", undeclared_time = "time")[found$code]
  remedies <- if (found$waived) {
    button("unwaive", "Withdraw the waiver")
  } else if (!is.na(declares) && length(found$predictors)) {
    button(declares, paste("Declare", shorten(found$predictors[1L]), "as the", declares))
  } else if (found$code == "target_outliers") {
    button("huber", "Compare Huber regression")
  } else if (length(used)) {
    list(
      button("remove", paste("Remove", listed(shorten(used), most = 3L)), if (found$severity == "block") "primary" else "outline-primary"),
      if (found$topic == "leakage" && found$severity == "warn") button("known", "It is known at prediction time")
    )
  }
  reason_id <- paste0("reason-", key)
  shiny::div(
    class = paste("finding", found$severity),
    shiny::h3(shiny::span(class = "verdict", severity_label(found)), found$title),
    shiny::p(app_prose(found$message)),
    shiny::div(class = "toolbar", remedies),
    if (found$severity == "block") {
      shiny::div(
        class = "toolbar",
        shiny::tags$input(
          id = reason_id, class = "form-control form-control-sm reason", placeholder = "Or say why this is no leak",
          `aria-label` = "Reason for the waiver", `data-submit` = paste0("waive-", key)
        ),
        app_button("waive", key, "Waive", "outline-secondary btn-sm", `data-from` = reason_id)
      )
    }
  )
}
