# Step 2: the audit of the chosen predictors, and the remedies for its findings.

app_modes <- c("Strict: a leak blocks" = "strict", "Warn: a leak only warns" = "warn")

app_serve_audit <- function(app) {
  state <- app$state
  app$output$audit <- app_render(function() {
    app_missing_step(state, "audit") %||% app_audit_view(state, app$audit())
  })
  # A key names the finding's content, so a second click cannot land on the one that took its place.
  on_finding <- function(action, handle) {
    app_on(app, action, function(key, value) {
      found <- Find(function(each) identical(app_finding_key(each), key), all_findings(app$audit()))
      if (!is.null(found)) handle(found, value)
    })
  }
  declare_as <- function(role, found) {
    app_declare(state, replace(state$declaration, role, found$predictors[1L]))
  }
  on_finding("group", function(found, value) declare_as("group", found))
  on_finding("time", function(found, value) declare_as("time", found))
  on_finding("remove", function(found, value) {
    state$predictors <- setdiff(state$predictors, found$predictors)
  })
  on_finding("known", function(found, value) {
    app_set_availability(state, found$predictors, "available")
  })
  on_finding("huber", function(found, value) {
    state$models <- union(app_ticked_models(state, app_offered_models(state)), "huber")
    app_go(app, "models")
  })
  on_finding("waive", function(found, value) {
    if (!rlang::is_string(value) || !nzchar(trimws(value))) {
      bad_input("Type the reason for the waiver first.")
    }
    state$waivers <- app_restate(state$waivers, app_waiver_names(found), trimws(value))
  })
  on_finding("accept", function(found, value) {
    if (found$severity == "warn") {
      state$waivers <- app_restate(state$waivers, found$code, "Read and accepted.")
    }
  })
  on_finding("unwaive", function(found, value) {
    state$waivers <- app_restate(state$waivers, c(found$predictors, found$code), NULL)
  })
  app_on(app, "mode", function(key, value) state$mode <- check_choice(value, app_modes))
}

app_finding_key <- function(found) {
  substr(rlang::hash(paste(c(found$code, found$predictors), collapse = "\n")), 1L, 10L)
}

app_waiver_names <- function(found) if (length(found$predictors)) found$predictors else found$code

app_audit_view <- function(state, audit, most = 50L) {
  findings <- all_findings(audit)
  cards <- lapply(utils::head(findings, most), app_finding, state)
  is_block <- seq_along(cards) <= length(audit$blocks)
  shiny::tagList(
    app_hint(
      "Checks ", counted(length(state$predictors), "predictor"), " of ", state$declaration$target,
      " on ", counted(nrow(state$development), "development row"), ": ",
      listed(state$predictors, most = 8L), ".",
      if (state$testable) paste0(" Sealed: ", counted(length(state$split$test_idx), "row"), ".")
    ),
    app_fields(app_menu_field("mode", "now", "Mode", app_modes, state$mode)),
    if (length(findings) == 0L) app_notice("success", "The audit found nothing."),
    cards[is_block], app_handbook_table(state), cards[!is_block],
    if (length(findings) > most) app_hint(shown_note(most, length(findings), "finding")),
    if (length(audit$blocks)) app_blocked_note() else app_next("models", "Next: models")
  )
}

app_handbook_table <- function(state) {
  table <- state$handbook
  if (any(table$Predictor %in% state$predictors)) {
    table$Association <- sprintf("%.3f", table$Association)
    table$Action <- NULL
    app_table(table, "The audit sees only the development rows. On all 93 cars, the rule gives:")
  }
}

app_blocked_note <- function() {
  app_notice(
    "danger",
    "No model can be fitted until each block of the audit is removed, or waived with a reason."
  )
}

app_finding <- function(found, state) {
  key <- app_finding_key(found)
  reason_id <- paste0("reason-", key)
  shiny::div(
    class = paste("finding", found$severity),
    shiny::h3(shiny::span(class = "verdict", severity_label(found)), found$title),
    shiny::p(app_prose(found$message)),
    shiny::div(class = "toolbar", app_remedies(found, key, state)),
    if (found$severity == "block") {
      shiny::div(
        class = "toolbar",
        shiny::tags$input(
          id = reason_id, class = "form-control form-control-sm reason",
          placeholder = "Or give a reason to overrule this", `aria-label` = "Reason for the waiver",
          `data-submit` = paste0("waive-", key)
        ),
        app_button("waive", key, "Waive", "outline-secondary btn-sm", `data-from` = reason_id)
      )
    }
  )
}

app_remedies <- function(found, key, state) {
  style <- if (found$severity == "block") "primary btn-sm" else "outline-primary btn-sm"
  button <- function(action, ...) app_button(action, key, paste(...), style)
  used <- intersect(found$predictors, state$predictors)
  role <- c(undeclared_group = "group", undeclared_time = "time")[found$code]
  answered <- all(used %in% names(which(state$availability == "available")))
  answerable <- found$topic == "leakage" && found$severity == "warn" && !answered
  if (found$waived) {
    button("unwaive", "Withdraw the waiver")
  } else if (!is.na(role) && length(found$predictors)) {
    list(
      button(role, "Declare", shorten(found$predictors[1L]), "as the", role),
      if (state$testable) app_hint("This may shrink the test, since seen rows cannot join it.")
    )
  } else if (found$code %in% c("target_outliers", "target_skew")) {
    button("huber", "Compare Huber regression")
  } else if (length(used)) {
    list(
      button("remove", "Remove", listed(shorten(used), most = 3L)),
      if (answerable) button("known", "It is known at prediction time")
    )
  } else if (found$severity == "warn") {
    button("accept", "Accept, and say so in the report")
  }
}
