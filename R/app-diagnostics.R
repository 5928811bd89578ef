# Step 4: revisions, and where the promoted one goes wrong on out-of-fold rows.

app_serve_diagnostics <- function(app) {
  tab <- app$tab
  diagnosed <- function() {
    app_result(app, "Studying the errors", app_diagnose, tab$folder, shiny::req(tab$study_file))
  }
  app$output$revisions <- app_render(function() {
    app_missing_step(app, "diagnostics", needs_model = TRUE) %||%
      tagList(app_outdated_note(app, "diagnostics"), app_revisions_view(tab$project))
  })
  app$output$diagnostics <- app_render(function() {
    if (!is.null(tab$study_file)) {
      app_diagnostics_view(shiny::isolate(tab$project), diagnosed(), shiny::isolate(tab$by))
    }
  })
  types <- c("predictions", "residuals", "confusion", "roc", "calibration")
  lapply(types, app_render_plot, app = app, function() diagnosed()$diagnostics)
  app_render_plot(app, "importance", function() diagnosed()$importance)
  app_render_plot(app, "weights", function() shiny::req(diagnosed()$huber))
  app_render_plot(app, "subgroups", function() {
    if (!isTRUE(tab$by %in% setdiff(diagnosed()$columns, diagnosed()$by))) {
      return(diagnosed()$diagnostics)
    }
    app_result(app, "Scoring the subgroups", app_diagnose_by, tab$folder, tab$study_file, tab$by)
  })
  app_on(app, "by", function(project, key, value) tab$by <- app_column_at(app, value))
  number_of <- function(app, key) check_count(as.numeric(key), "revision")
  app_edit(app, "promote", function(project, number, ...) app_promote(project, number), number_of)
}

# Runs in a worker. The errors are first broken down by the predictor with the fewest values.
app_diagnose <- function(folder, file) {
  study <- app_load_result(folder, file)
  n_values <- vapply(study$development[study$predictors], function(x) NROW(unique(x)), 0L)
  by <- names(which.min(n_values))
  list(
    diagnostics = diagnose(study, by = by), by = by, huber = study$coefficients$huber,
    columns = setdiff(names(study$development), study$target),
    importance = permutation_importance(study, repeats = 5, max_rows = 5000)
  )
}

app_diagnose_by <- function(folder, file, by) diagnose(app_load_result(folder, file), by = by)

app_optimism_note <- paste(
  "Each score is corrected for the choice among its own models, but not for your choice among",
  "revisions, which flatters the best of them. Only a sealed test is free of that."
)

app_revisions_view <- function(project) {
  revisions <- app_revisions(project)
  tagList(
    if (length(revisions) > 1L) {
      app_hint("All revisions are scored on the same resamples. ", app_optimism_note)
    },
    lapply(revisions, app_revision_row, project),
    app_hint(
      "The promoted revision goes on to step 5. To make another, change the predictors in step 1 ",
      "or the models in step 3, and fit again."
    )
  )
}

app_revision_row <- function(revision, project) {
  is_chosen <- revision$number == app_promoted(project)$number
  is_outdated <- app_is_outdated(app_promote(project, revision$number), revision) ||
    (is_chosen && app_is_outdated(project, revision))
  is_promoted <- is_chosen && !is_outdated
  is_tested <- revision$number %in% project$opening$revision$number
  tone <- if (is_outdated) "" else app_verdict_tone(revision$verdict)
  div(
    class = paste("revision", if (is_promoted) "promoted"),
    div(
      strong(paste0("Revision ", revision$number, ": ", score_text(revision$scores))),
      if (is_outdated) span(class = "tag caution", "Outdated"),
      app_verdict_tag(revision$verdict, tone),
      if (is_tested) span(class = "tag", "Tested"),
      app_hint(
        capitalised(model_title(revision$scores$model)), " with ",
        listed(revision$request$model$predictors, most = 30L)
      )
    ),
    app_button(
      "promote", revision$number, if (is_promoted) "Promoted" else "Promote",
      if (is_promoted) "primary btn-sm" else "outline-primary btn-sm",
      `aria-pressed` = tolower(is_promoted)
    )
  )
}

app_diagnostics_view <- function(project, found, by) {
  diagnostics <- found$diagnostics
  columns <- intersect(found$columns, project$reading$columns$column)
  plots <- setdiff(names(diagnostics_menu(diagnostics)), "subgroups")
  plots <- c(plots, if (!is.null(found$huber)) "weights", "importance")
  positions <- rlang::set_names(app_position_of(project, columns), columns)
  by <- c(intersect(by, columns), found$by)[1L]
  menu <- app_menu_field("by", "now", "Break the errors down by", positions, positions[by])
  tagList(
    h2(paste("Out-of-fold errors of revision", app_promoted(project)$number)),
    app_hint("Each row is predicted by a model that was fitted without it."),
    div(
      class = "pair", lapply(plots, app_plot, 380),
      div(menu, app_plot("subgroups", 315)),
      div(html_misses(diagnostics), app_threshold_table(diagnostics))
    ),
    app_onward("go", "final", "Next: final test")
  )
}

app_threshold_table <- function(diagnostics) {
  threshold <- diagnostics$threshold
  if (isTRUE(threshold$in_use[1L])) {
    from <- format_number(threshold$threshold[1L])
    rates <- readable_names(threshold[c("sensitivity", "specificity", "precision")])
    html_table(rates, paste("Calling a row", diagnostics$positive, "from a probability of", from))
  }
}
