# The app's frame, and the pieces that its steps share.

app_steps <- c(
  "1 Data" = "data", "2 Audit" = "audit", "3 Models" = "models", "4 Diagnostics" = "diagnostics",
  "5 Final test" = "final", "6 Predict" = "predict"
)

app_page <- function(table_names) {
  outputs <- function(...) lapply(c(...), shiny::uiOutput)
  panels <- list(
    list(
      app_chooser(table_names),
      outputs("projects", "question", "preview", "declaration", "sealed", "guide")
    ),
    list(h2("Audit"), outputs("audit")),
    list(h2("Models"), outputs("models", "outdated", "results")),
    list(h2("Revisions"), outputs("revisions", "diagnostics")),
    list(h2("Final test"), outputs("final", "export")),
    list(
      h2("Predict new rows"), outputs("predicting"),
      div(
        id = "batch-upload", app_upload("batch", "New rows, with the same columns"),
        app_hint("The target may be absent. Where it is filled in, the predictions are scored.")
      ),
      outputs("batch_question", "predictions")
    )
  )
  tab <- function(title, step, panel) shiny::tabPanel(title, panel, value = step)
  tabs <- unname(Map(tab, names(app_steps), app_steps, panels))
  asset <- function(name) system.file("app", name, package = "leakguard", mustWork = TRUE)
  shiny::fluidPage(
    title = "Guided Model Building", lang = "en", theme = bslib::bs_theme(version = 5),
    tags$head(shiny::includeCSS(asset("app.css"))),
    tags$main(
      `data-upload-megabytes` = app_upload_megabytes,
      tags$h1("Guided Model Building"), shiny::uiOutput("heading"),
      do.call(shiny::tabsetPanel, c(tabs, list(id = "step", type = "pills"))),
      shiny::uiOutput("jobs"),
      tags$input(id = "visitor", type = "text", hidden = NA, autocomplete = "off")
    ),
    div(
      id = "disconnected", role = "alert", hidden = NA,
      span("The connection to the app was lost. Your work is saved."),
      tags$button(id = "reconnect", class = "btn btn-light btn-sm", "Connect again")
    ),
    shiny::includeScript(asset("app.js"))
  )
}

app_prose <- function(...) prose(app_reword(paste0(...)))

app_hint <- function(...) p(class = "hint", app_prose(...))

app_notice <- function(kind, ..., buttons = NULL) {
  div(
    class = paste0("alert alert-", kind),
    div(class = "text", role = if (kind == "danger") "alert" else "status", app_prose(...)),
    app_toolbar(buttons)
  )
}

# A finding or a question.
app_card <- function(kind, title, text, ...) {
  div(class = paste("finding", kind), h3(title), p(app_prose(text)), ...)
}

app_dialog <- function(app, title, cancel, confirm, ...) {
  footer <- list(shiny::modalButton(cancel), confirm)
  dialog <- shiny::modalDialog(..., title = title, footer = footer, easyClose = TRUE, fade = FALSE)
  shiny::showModal(dialog, app$session)
}

app_toolbar <- function(...) if (length(unlist(list(...)))) div(class = "toolbar", ...)

app_upload <- function(id, label) {
  div(
    class = "upload",
    shiny::fileInput(
      id, paste0(label, ", of up to ", app_upload_megabytes, " MB"),
      accept = c(".csv", ".tsv", ".txt", ".xlsx", ".xls"), width = "100%"
    ),
    div(class = "refusal alert alert-danger", role = "alert", hidden = NA)
  )
}

app_fields <- function(...) div(class = "fields", ...)

# app.js sends `action`, `key` and the control's value. The id lets it keep the keyboard's focus.
# `from` keeps the ids apart when several steps have the same control.
app_control <- function(tag, action, key, ..., from = NULL) {
  id <- paste(c(action, key, from), collapse = "-")
  tag(id = id, `data-action` = action, `data-key` = key, ...)
}

app_button <- function(action, key, label, style = "outline-primary btn-sm", ...) {
  class <- paste0("btn btn-", style)
  app_control(tags$button, action, key, type = "button", class = class, ..., label)
}

app_checkbox <- function(action, key, checked) {
  app_control(
    tags$input, action, key,
    type = "checkbox", class = "form-check-input", checked = if (checked) NA
  )
}

# `choices` are values named by their labels.
app_menu <- function(action, key, choices, selected, ...) {
  option <- function(value, label) {
    tags$option(value = value, selected = if (value %in% selected) NA, label)
  }
  options <- Map(option, choices, names(choices))
  app_control(tags$select, action, key, class = "form-select", ..., options)
}

app_field <- function(control, label, hint) {
  label <- tags$label(`for` = control$attribs$id, class = "control-label", label)
  div(label, control, if (!is.null(hint)) app_hint(hint))
}

app_menu_field <- function(action, key, label, choices, selected, hint = NULL, ...) {
  app_field(app_menu(action, key, choices, selected, ...), label, hint)
}

app_text_field <- function(action, key, label, value, hint = NULL, ...) {
  input <- app_control(tags$input, action, key, class = "form-control", value = value, ...)
  app_field(input, label, hint)
}

# The button that ends a step.
app_onward <- function(action, key, label, style = "primary", ...) {
  div(class = "onward", app_button(action, key, label, style, ...))
}

app_detour <- function(notice, step, here) {
  label <- paste("Go to step", names(app_steps)[app_steps == step])
  tagList(notice, app_onward("go", step, label, from = here))
}

# What a step shows until the steps before it are done, or `NULL`.
app_missing_step <- function(app, here, needs_model = FALSE, project = app$tab$project) {
  first <- function(text, step, job = NULL) {
    detour <- app_detour(app_hint(text), step, here)
    if (app_is_working(app, job)) app_waiting(paste0(job, "...")) else detour
  }
  if (is.null(project$current)) {
    first("First choose a table and confirm what to model.", "data", app_declaring_label)
  } else if (needs_model) {
    if (is.null(app_promoted(project))) first("First fit some models.", "models", "Fitting models")
  } else if (length(app_predictors(project)) == 0L) {
    first("First choose at least one predictor.", "data")
  }
}

app_waiting <- function(text) p(class = "hint waiting", text)

# An output says what it is waiting for, or what went wrong.
app_render <- function(content) {
  retry <- function(kind, cause) {
    button <- app_button("retry", shiny::getCurrentOutputInfo()$name, "Try again")
    app_notice(kind, conditionMessage(cause), buttons = button)
  }
  shiny::renderUI(tryCatch(
    content(),
    leakguard_pending = function(cause) app_waiting(conditionMessage(cause)),
    leakguard_stopped = function(cause) retry("secondary", cause),
    leakguard_error = function(cause) retry("danger", cause)
  ))
}

# An output that is `view()` of the tab's steady project, and empty without one.
app_draw <- function(app, view) app_render(\() if (!is.null(app$tab$steady)) view(app$tab$steady))

app_plot <- function(type, height) shiny::plotOutput(paste0(type, "_plot"), height = height)

# A plot of the result of `find()`. `type` is as in `autoplot()`, and names the output too.
app_render_plot <- function(app, type, find) {
  force(find)
  id <- paste0(type, "_plot")
  explain <- function(cause) shiny::validate(app_reword(conditionMessage(cause)))
  app$output[[id]] <- shiny::renderPlot(res = 84, alt = report_figures[[type]], {
    plot <- tryCatch(ggplot2::autoplot(find(), type), leakguard_error = explain)
    pixels <- app$session$clientData[[paste0("output_", id, "_width")]] %||% 500
    with_titles(plot, pixels / c(10, 7.5))
  })
}
