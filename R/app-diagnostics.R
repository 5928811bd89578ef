# Step 4: revisions, and where the promoted one goes wrong on out-of-fold rows.

app_plot_types <- list(
  regression = c(predictions = "Observed against predicted", residuals = "Residuals"),
  classification = c(confusion = "Confusion matrix", roc = "ROC curve", calibration = "Calibration")
)

app_serve_diagnostics <- function(app) {
  state <- app$state
  study <- shiny::reactive(shiny::req(app_promoted(state))$study)
  diagnostics <- shiny::reactive(diagnose(study()))
  subgroups <- shiny::reactive(diagnose(study(), by = app_breakdown(state$by, study())))
  app$output$diagnostics <- app_render(function() {
    app_missing_step(state, "diagnostics", needs_model = TRUE) %||% app_diagnostics_view(state)
  })
  app$output$misses <- app_render(function() {
    shiny::HTML(html_misses(diagnostics()), html_threshold(diagnostics()))
  })
  types <- unlist(unname(app_plot_types))
  lapply(names(types), function(type) {
    draw <- function() ggplot2::autoplot(diagnostics(), type)
    app_render_plot(app, paste0(type, "_plot"), types[[type]], draw)
  })
  app_render_plot(app, "subgroups_plot", "Scores by subgroup", function() {
    ggplot2::autoplot(subgroups(), "subgroups")
  })
  importance <- shiny::reactive(permutation_importance(study(), repeats = 5, max_rows = 5000))
  app_render_plot(app, "importance_plot", "Importance of each predictor", function() {
    ggplot2::autoplot(importance())
  })
  app_on(app, "by", function(key, value) state$by <- app_column_at(state, value))
  app_on(app, "promote", function(key, value) {
    state$promoted <- check_count(as.numeric(key), "revision")
  })
}

# The chosen column, or else the predictor with the fewest values.
app_breakdown <- function(by, study) {
  n_values <- vapply(study$development[study$predictors], function(x) NROW(unique(x)), 0L)
  columns <- setdiff(names(study$development), study$target)
  c(intersect(by, columns), names(which.min(n_values)))[1L]
}

app_optimism_note <- paste(
  "These scores are optimistic: you choose between revisions with them in view.",
  "Only a sealed test is free of that."
)

app_diagnostics_view <- function(state) {
  promoted <- app_promoted(state)
  study <- promoted$study
  columns <- rlang::set_names(seq_along(state$table), names(state$table))
  by <- columns[app_breakdown(shiny::isolate(state$by), study)]
  plots <- paste0(c(names(app_plot_types[[study$model$task]]), "importance"), "_plot")
  shiny::tagList(
    app_hint("All revisions are scored on the same resamples. ", app_optimism_note),
    lapply(app_revisions(state), app_revision_row, promoted$number),
    app_hint(
      "The promoted revision goes on to step 5. To make another, change the predictors in step 1 ",
      "or the models in step 3, and fit again."
    ),
    shiny::h2(paste("Out-of-fold errors of revision", promoted$number)),
    app_hint("Each row is predicted by a model that was fitted without it."),
    shiny::div(
      class = "pair", lapply(plots, shiny::plotOutput, height = "380px"),
      shiny::div(
        app_menu_field(
          "by", "now", "Break the errors down by", columns[names(columns) != study$target], by
        ),
        shiny::plotOutput("subgroups_plot", height = "315px")
      ),
      shiny::uiOutput("misses")
    ),
    app_next("final", "Next: final test")
  )
}

app_revision_row <- function(revision, promoted) {
  summary <- glance(revision$study)
  is_promoted <- revision$number == promoted
  shiny::div(
    class = paste("revision", if (is_promoted) "promoted"),
    shiny::div(
      shiny::strong(paste0(
        "Revision ", revision$number, ": ", metric_name(summary$metric), " ",
        format_number(summary$value), " (optimistic)"
      )),
      app_hint(
        app_model_labels[[summary$model]], " with ", listed(revision$study$predictors, most = 30L)
      )
    ),
    app_button(
      "promote", revision$number, if (is_promoted) "Promoted" else "Promote",
      if (is_promoted) "success btn-sm" else "outline-primary btn-sm",
      `aria-pressed` = tolower(is_promoted)
    )
  )
}
