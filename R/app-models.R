# Step 3: candidates against the baseline.

app_ticked_models <- function(project, candidates) {
  intersect(candidates$model, app_models(project) %||% candidates$model[candidates$default])
}

# Ticks that come to the default models are no choice at all.
app_tick_model <- function(app, project, model, ticked) {
  candidates <- app$latest$Auditing$candidates
  change <- if (isTRUE(ticked)) union else setdiff
  models <- intersect(candidates$model, change(app_ticked_models(project, candidates), model))
  app_choose_models(project, if (!setequal(models, candidates$model[candidates$default])) models)
}

app_results <- function(app) {
  revision <- list(folder = app$tab$folder, file = shiny::req(app$tab$study_file))
  app_result(app, "Loading the revision", app_shown_parts, revision)
}

app_serve_models <- function(app) {
  tab <- app$tab
  app$output$models <- app_render(function() {
    app_missing_step(app, "models", project = tab$steady) %||%
      app_models_form(shiny::isolate(tab$project), app_review(app, tab$steady))
  })
  app$output$outdated <- app_render(function() app_outdated_note(app, "models"))
  app$output$results <- app_render(function() {
    if (!is.null(tab$study_file)) app_results_view(tab$steady, app_results(app))
  })
  app_render_plot(app, "comparison", function() app_results(app)$comparison)
  app_edit(app, "model", function(...) app_tick_model(app, ...), is_shown = TRUE)
  app_on(app, "fit", function(project, ...) app_fit(app$owner, project))
}

app_models_form <- function(project, review) {
  if (length(review$audit$blocks)) {
    return(app_detour(app_notice("danger", app_blocked_text), "audit", "models"))
  }
  candidates <- review$candidates
  if (inherits(candidates, "error")) stop(candidates)
  ticked <- app_ticked_models(project, candidates)
  outliers <- "target_outliers" %in% as.data.frame(review$audit)$code
  choice <- function(model, reason) {
    label <- span(
      capitalised(model_title(model)),
      if (model == "huber" && outliers) span(class = "tag", "Suggested: the target has outliers"),
      if (!is.na(reason)) span(class = "hint", paste0("(", reason, ")"))
    )
    tags$label(class = "choice", app_checkbox("model", model, model %in% ticked), label)
  }
  choices <- Map(choice, candidates$model, candidates$reason)
  tagList(
    app_hint(
      "Each model meets the same resamples as a baseline that ignores the predictors. ",
      "Fitting again with other predictors or models makes a new revision."
    ),
    div(class = "choices", role = "group", `aria-label` = "Models to compare", choices),
    if (!is.null(app_positive(project))) app_decision_form(project),
    app_onward("fit", "now", "Fit and compare", `data-show` = "results"),
    app_undo_note(project, "models")
  )
}

# `NULL` unless the choices have changed since the promoted revision was fitted.
app_outdated_note <- function(app, here) {
  project <- app$tab$project
  revision <- app_promoted(project)
  if (is.null(revision) || !app_is_outdated(project, revision)) {
    return(NULL)
  }
  number <- revision$number
  start <- paste("Revision", number, "is outdated: your choices or answers have changed.")
  if (app_is_working(app, "Fitting models")) {
    return(app_notice("warning outdated", start, " A new fit is under way."))
  }
  can_return <- !app_is_outdated(app_promote(project, number), revision)
  buttons <- list(
    app_button("fit", here, "Fit again", "primary btn-sm"),
    if (can_return) app_button("promote", number, "Go back to its choices", from = here)
  )
  limits <- " It cannot be tested, exported or used as it is."
  app_notice("warning outdated", start, limits, buttons = buttons)
}

app_results_view <- function(project, results) {
  revision <- app_promoted(project)
  comparison <- results$comparison
  ranking <- model_ranking(comparison)
  table <- new_table(Model = capitalised(model_title(ranking$model)), Score = ranking$score)
  comparison$best$model <- paste("the", model_title(comparison$best$model))
  caption <- paste0(
    capitalised(score_kind(ranking)), " ", metric_name(comparison$metric), " over the resamples. ",
    direction_note(comparison$metric)
  )
  left_out <- results$left_out
  tagList(
    h2(paste("Revision", revision$number)),
    app_hint(
      "Models of ", comparison$target, " from ", listed(comparison$predictors, most = 8L), ", on ",
      counted(comparison$n_rows, "row"), ". ", metric_meaning(comparison$metric)
    ),
    app_score(revision$scores, revision$verdict, estimate_sentence(comparison)),
    lapply(results$sentences, app_hint),
    if (length(app_revisions(project)) > 1L) app_hint(app_optimism_note),
    app_questions(project, revision$verdict, results$dependence, "models"),
    lapply(revision$notes, app_notice, kind = "warning"),
    if (NROW(left_out) > 0L) app_notice("warning", "Left out: ", listed(unique(left_out$reason))),
    lapply(failure_sentences(comparison$failures), app_notice, kind = "warning"),
    if (!is.null(results$coefficients)) app_coefficients(project, results$coefficients),
    div(class = "pair", html_table(table, caption), app_plot("comparison", 320)),
    lapply(skipped_sentences(results$skipped), app_hint),
    app_onward("go", "diagnostics", "Next: diagnostics")
  )
}

app_coefficients <- function(project, coefficients) {
  columns <- project$reading$columns
  used <- c(coefficients$target, app_promoted(project)$request$model$predictors)
  gaps <- columns[columns$column %in% used & columns$missing > 0L, ]
  gaps <- gaps[order(-gaps$missing), ]
  list(
    if (coefficients$n_incomplete > 0L) {
      app_notice(
        "warning", "The coefficients come from only ", counted(coefficients$n_rows, "row"), " of ",
        format_count(coefficients$n_rows + coefficients$n_incomplete),
        ", since a row with any missing value is left out. Missing: ",
        listed(paste(format_count(gaps$missing), "in", quoted(gaps$column))),
        ". Untick such predictors in step 1 to use more rows."
      )
    },
    html_coefficients(coefficients)
  )
}
