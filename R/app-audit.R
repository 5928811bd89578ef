# Step 2: the audit of the chosen predictors, and the remedies for its findings.

app_modes <- c("Strict: a leak blocks" = "strict", "Warn: a leak only warns" = "warn")

app_finding_roles <- c(undeclared_group = "group_variable", undeclared_time = "time_index_variable")

# The `audit` of the tab's choices, and the models that suit them as `candidates`.
app_review <- function(app, project = app$tab$project) {
  app_result(
    app, "Auditing", app_review_choices,
    project$folder, app_setting(project), app_predictors(project), app_answers(project)
  )
}

# Runs in a worker.
app_review_choices <- function(folder, setting, predictors, answers) {
  declaration <- setting$declaration
  development <- app_development(app_load(folder, setting$table), setting)
  given <- app_answer_arguments(development, declaration, predictors, answers)
  list(
    audit = app_audit(
      development, declaration, predictors,
      availability = given$availability, ruleset = given$ruleset
    ),
    candidates = tryCatch(
      guided_candidates(development, declaration$target, predictors, declaration$goal),
      leakguard_error = identity
    )
  )
}

app_serve_audit <- function(app) {
  app$output$audit <- app_render(function() {
    app_missing_step(app, "audit") %||% app_audit_view(app$tab$project, app_review(app)$audit)
  })
  app_on(app, "tie", find = app_finding_at, function(project, found, ...) {
    role <- app_finding_roles[[found$code]]
    app_declare(app$owner, project, replace(app_declaration(project), role, found$predictors[1L]))
  })
  app_on(app, "huber", find = app_finding_at, function(...) {
    app_change(app, function(project) app_tick_model(app, project, "huber", TRUE))
    app_go(app, "models")
  })
  edit <- function(action, change) app_edit(app, action, change, find = app_finding_at)
  edit("remove", \(project, found, ...) app_tick(project, found$predictors, FALSE))
  edit("known", \(project, found, ...) app_mark(project, found$predictors, "available"))
  edit("waive", function(project, found, reason) {
    if (!rlang::is_string(reason) || !nzchar(trimws(reason))) {
      bad_input("Type the reason for the waiver first.")
    }
    app_waive(project, found, trimws(reason))
  })
  edit("accept", function(project, found, ...) {
    is_tie <- found$code %in% names(app_finding_roles)
    reason <- if (is_tie) "It does not apply" else "Read and accepted"
    if (found$severity == "warn") app_waive(project, found, reason) else project
  })
  edit("unwaive", \(project, found, ...) app_waive(project, found, NULL))
  app_edit(app, "mode", function(project, key, mode) {
    replace(project, "mode", check_choice(mode, app_modes))
  })
}

app_findings_shown <- function(app) all_findings(app$latest$Auditing$audit)

app_finding_at <- function(app, key) {
  Find(function(found) identical(app_finding_key(found), key), app_findings_shown(app))
}

# A key names the finding's content, so a second click cannot land on the one that took its place.
app_finding_key <- function(found) {
  substr(rlang::hash(paste(c(found$code, found$predictors), collapse = "\n")), 1L, 10L)
}

app_audit_view <- function(project, audit, most = 50L) {
  findings <- all_findings(audit)
  cards <- lapply(utils::head(findings, most), function(found) {
    app_finding(found, app_toolbar(app_remedies(found, project)), app_waiver_field(found))
  })
  is_block <- seq_along(cards) <= length(audit$blocks)
  predictors <- app_predictors(project)
  setting <- app_setting(project)
  n_sealed <- length(setting$split$test_idx)
  tagList(
    app_hint(
      "Checks ", counted(length(predictors), "predictor"), " of ", setting$declaration$target,
      " on ", counted(setting$n_development, "development row"), ": ",
      listed(predictors, most = 8L), ".",
      if (app_is_sealed(project)) paste0(" Sealed: ", counted(n_sealed, "row"), "."),
      paste(c("", app_unused_rows(setting)), collapse = " ")
    ),
    app_undo_note(project, "audit"),
    app_fields(app_menu_field("mode", "now", "Mode", app_modes, project$mode)),
    if (length(findings) == 0L) {
      app_notice("info", "The audit found nothing. Step 3 asks about what no audit can see.")
    },
    cards[is_block], app_handbook_table(project), cards[!is_block],
    if (length(findings) > most) app_hint(shown_note(most, length(findings), "finding")),
    if (length(audit$blocks)) app_notice("danger", app_blocked_text),
    if (length(audit$blocks) == 0L) app_onward("go", "models", "Next: models")
  )
}

app_handbook_table <- function(project) {
  leaks <- intersect(c("Min.Price", "Max.Price"), app_predictors(project))
  is_example <- identical(project$example, "cars93_guardrails")
  if (is_example && app_declaration(project)$target == "Price" && length(leaks)) {
    table <- target_adjacent_leakage_predictors(MASS::Cars93, "Price", leaks)
    table$Association <- sprintf("%.3f", table$Association)
    table$Action <- NULL
    html_table(table, "The audit sees only the development rows. On all 93 cars, the rule gives:")
  }
}

app_blocked_text <-
  "No model can be fitted until each block of the audit is removed, or waived with a reason."

app_finding <- function(found, ...) {
  title <- list(span(class = "tag", severity_label(found)), found$title)
  app_card(found$severity, title, found$message, ...)
}

app_waiver_field <- function(found) {
  key <- app_finding_key(found)
  id <- paste0("reason-", key)
  if (found$severity == "block") {
    app_toolbar(
      tags$input(
        id = id, class = "form-control form-control-sm reason",
        placeholder = "Or give a reason to overrule this", `aria-label` = "Reason for the waiver",
        `data-submit` = paste0("waive-", key)
      ),
      app_button("waive", key, "Waive", "outline-secondary btn-sm", `data-from` = id)
    )
  }
}

app_remedies <- function(found, project, most_buttons = 20L) {
  style <- if (found$severity == "block") "primary btn-sm" else "outline-primary btn-sm"
  button <- function(action, ...) app_button(action, app_finding_key(found), paste(...), style)
  used <- intersect(found$predictors, app_predictors(project))
  answered <- all(used %in% names(which(app_choices(project)$availability == "available")))
  answerable <- found$topic == "leakage" && found$severity == "warn" && !answered
  if (found$waived) {
    button("unwaive", "Withdraw the waiver")
  } else if (found$code %in% names(app_finding_roles) && length(found$predictors)) {
    role <- sub("undeclared_", "", found$code, fixed = TRUE)
    list(
      button("tie", "Declare", shorten(found$predictors[1L]), "as the", role),
      if (found$severity == "warn") button("accept", "It does not apply"),
      if (app_is_sealed(project)) app_hint("Declaring it may shrink the test, and can be undone.")
    )
  } else if (found$code %in% c("target_outliers", "target_skew")) {
    button("huber", "Compare Huber regression")
  } else if (found$code == "redundant") {
    # One of each set has to stay, and which is for the user to say.
    lapply(utils::head(used, most_buttons), function(name) {
      app_button("drop", app_position_of(project, name), paste("Remove", shorten(name)), style)
    })
  } else if (length(used)) {
    list(
      button("remove", "Remove", listed(shorten(used), most = 3L)),
      if (answerable) button("known", "It is known at prediction time")
    )
  } else if (found$severity == "warn") {
    button("accept", "Accept, and say so in the report")
  }
}
