# Step 4: revisions, and where the promoted one goes wrong on out-of-fold rows.

app_plot_types <- list(
  regression = c(predictions = "Observed against predicted", residuals = "Residuals"),
  classification = c(confusion = "Confusion matrix", roc = "ROC curve", calibration = "Calibration")
)

app_serve_diagnostics <- function(app) {
  state <- app$state
  study <- shiny::reactive(shiny::req(app_promoted(state))$study)
  diagnostics <- shiny::reactive(diagnose(study(), by = intersect(app$input$by, names(study()$development))))
  importance <- shiny::reactive(permutation_importance(study(), repeats = 5, max_rows = 5000))
  app$output$diagnostics <- app_render(function() {
    shiny::tagList(
      shiny::h2("Revisions"),
      app_missing_step(state, "-d", needs_model = TRUE) %||% app_diagnostics_view(state, shiny::isolate(app$input$by))
    )
  })
  app$output$misses <- app_render(function() app_misses(diagnostics(), study()))
  types <- c(unlist(unname(app_plot_types)), subgroups = "Scores by subgroup")
  Map(function(type, alt) {
    app_render_plot(app, paste0(type, "_plot"), alt, function() ggplot2::autoplot(diagnostics(), type))
  }, names(types), types)
  app_render_plot(app, "importance_plot", "Importance of each predictor", function() ggplot2::autoplot(importance()))
  app_on(app, "promote", function(key, value) state$promoted <- check_count(as.numeric(key), "revision"))
}

app_optimism_note <- paste(
  "These scores are optimistic: you chose between revisions with them in view.",
  "Only a sealed test is free of that."
)

app_diagnostics_view <- function(state, by) {
  promoted <- app_promoted(state)
  study <- promoted$study
  columns <- setdiff(c(study$predictors, names(study$development)), study$target)
  n_levels <- vapply(study$development[study$predictors], function(x) NROW(unique(x)), 0L)
  plots <- paste0(c(names(app_plot_types[[study$model$task]]), "importance"), "_plot")
  shiny::tagList(
    app_hint("All revisions are scored on the same resamples. ", app_optimism_note),
    lapply(app_revisions(state), app_revision_row, promoted$number),
    app_hint("To make another, change the predictors in step 1 or the models in step 3, and fit again."),
    shiny::h2(paste("Out-of-fold errors of revision", promoted$number)),
    shiny::div(class = "pair", lapply(plots, shiny::plotOutput, height = "380px")),
    app_fields(app_select("by", "Break the errors down by", columns, c(intersect(by, columns), names(which.min(n_levels)))[1L])),
    shiny::div(class = "pair", shiny::plotOutput("subgroups_plot", height = "380px"), shiny::uiOutput("misses")),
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
        "Revision ", revision$number, ": ", metric_name(summary$metric), " ", format_number(summary$value), " (optimistic)"
      )),
      app_hint(candidate_name(summary$model, summary$candidate), " with ", listed(revision$study$predictors))
    ),
    app_button(
      "promote", revision$number, if (is_promoted) "Promoted" else "Promote",
      if (is_promoted) "success btn-sm" else "outline-primary btn-sm",
      `aria-pressed` = tolower(is_promoted)
    )
  )
}

app_misses <- function(diagnostics, study) {
  worst <- diagnostics$worst[c("row", "observed", "predicted", "residual")]
  if (!is.null(study$seal)) worst$row <- study$seal$development_idx[worst$row]
  shiny::tagList(
    app_table(readable_names(worst), "The worst misses"),
    if (!is.null(diagnostics$threshold)) {
      app_table(readable_names(diagnostics$threshold[-1L]), "The decision threshold, chosen on development rows")
    }
  )
}
