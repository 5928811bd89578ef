# Step 3: candidates against the baseline.

app_model_labels <- c(
  ols = "Least squares", ridge = "Ridge regression", huber = "Huber robust regression",
  logistic = "Logistic regression", forest = "Random forest", svm = "Support vector machine",
  gp = "Gaussian process", stack = "Stack of several models"
)

app_serve_models <- function(app) {
  state <- app$state
  offered <- shiny::reactive({
    guided_candidates(state$development, state$declaration$target, state$predictors, state$declaration$goal)
  })
  ticked <- function() intersect(offered()$model, state$models %||% offered()$model[offered()$default])
  app$output$models <- app_render(function() {
    shiny::tagList(
      shiny::h2("Models"),
      app_missing_step(state, "-m") %||% app_models_form(state, offered(), ticked()),
      shiny::uiOutput("results")
    )
  })
  app$output$results <- app_render(function() app_results(app_promoted(state)))
  app_render_plot(app, "comparison_plot", "Each model's scores on the same resamples", function() {
    ggplot2::autoplot(shiny::req(app_promoted(state))$study)
  })
  app_on(app, "model", function(key, value) {
    change <- if (isTRUE(value)) union else setdiff
    state$models <- intersect(offered()$model, change(ticked(), key))
  })
  app_on(app, "fit", function(key, value) app_fit(app))
}

app_models_form <- function(state, offered, ticked) {
  audit <- app_current_audit(state)
  if (length(audit$blocks)) {
    return(shiny::tagList(app_blocked_note(audit), app_next("audit", "Go to Audit", "-m")))
  }
  outliers <- "target_outliers" %in% as.data.frame(audit)$code
  choice <- function(model, reason) {
    shiny::tags$label(
      class = "choice",
      app_control(
        shiny::tags$input, "model", model,
        type = "checkbox", class = "form-check-input", checked = if (model %in% ticked) NA
      ),
      shiny::span(
        app_model_labels[[model]],
        if (model == "huber" && outliers) shiny::span(class = "suggested", "Suggested: the target has outliers"),
        if (!is.na(reason)) shiny::span(class = "hint", paste0("(", reason, ")"))
      )
    )
  }
  shiny::tagList(
    app_hint(
      "Each model meets the same resamples as a baseline that ignores the predictors. ",
      "Fitting again with other predictors or models makes a new revision."
    ),
    shiny::div(role = "group", `aria-label` = "Models to compare", unname(Map(choice, offered$model, offered$reason))),
    shiny::div(class = "onward", app_button("fit", "now", "Fit and compare", "primary"))
  )
}

app_results <- function(revision) {
  if (is.null(revision)) {
    return(NULL)
  }
  study <- revision$study
  ranking <- model_ranking(study$comparison)
  table <- new_table(Model = ranking$model, Score = ranking$mean, Settings = sub("^default$", "", ranking$candidate))
  shiny::tagList(
    shiny::h2(paste("Revision", revision$number)),
    app_notice(if (study$comparison$beats_baseline) "info" else "warning", estimate_sentence(study$comparison)),
    if (!is.null(study$provisional)) app_notice("warning", app_prose(provisional_sentence(study$provisional))),
    lapply(failure_lines(study$comparison$failures), function(line) app_notice("warning", app_prose("Failed: ", line))),
    app_coefficients(study$coefficients),
    shiny::div(
      class = "pair",
      app_table(table, paste0("Mean ", metric_name(study$comparison$metric), " over the resamples. ", direction_note(study$comparison$metric))),
      shiny::plotOutput("comparison_plot", height = "320px")
    ),
    app_next("diagnostics", "Next: diagnostics")
  )
}

app_coefficients <- function(coefficients) {
  if (is.null(coefficients)) {
    return(NULL)
  }
  shiny::tagList(
    app_table(coefficient_columns(coefficients$table), "Coefficients, with 95% intervals"),
    lapply(coefficient_notes(coefficients, Inf), app_hint)
  )
}
