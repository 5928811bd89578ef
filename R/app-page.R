# The app's frame, and the pieces that its steps share.

app_steps <- c(
  "1 Data" = "data", "2 Audit" = "audit", "3 Models" = "models", "4 Diagnostics" = "diagnostics",
  "5 Final test" = "final"
)

app_page <- function(table_names) {
  panel <- function(heading, ...) list(shiny::h2(heading), lapply(c(...), shiny::uiOutput))
  panels <- list(
    app_data_panel(table_names), panel("Audit", "audit"), panel("Models", "models", "results"),
    panel("Revisions", "diagnostics"), panel("Final test", "final")
  )
  tab <- function(title, step, panel) shiny::tabPanel(title, panel, value = step)
  tabs <- unname(Map(tab, names(app_steps), app_steps, panels))
  asset <- function(name) system.file("app", name, package = "leakguard", mustWork = TRUE)
  shiny::fluidPage(
    title = "Guided Model Building", lang = "en", theme = bslib::bs_theme(version = 5),
    shiny::tags$head(shiny::includeCSS(asset("app.css"))),
    shiny::tags$main(
      `data-upload-megabytes` = app_upload_megabytes,
      shiny::h1("Guided Model Building"),
      do.call(shiny::tabsetPanel, c(tabs, list(id = "step", type = "pills")))
    ),
    shiny::includeScript(asset("app.js"))
  )
}

app_prose <- function(...) shiny::HTML(unclass(prose(app_reword(paste0(...)))))

app_hint <- function(...) shiny::p(class = "hint", app_prose(...))

app_notice <- function(kind, ...) {
  role <- if (kind == "danger") "alert" else "status"
  shiny::div(class = paste0("alert alert-", kind), role = role, app_prose(...))
}

app_table <- function(table, caption) shiny::HTML(unclass(html_table(table, caption)))

app_select <- function(id, label, choices, selected = NULL) {
  select <- shiny::selectInput(id, label, choices, selected, selectize = FALSE, width = "100%")
  shiny::tagAppendAttributes(select, class = "form-select", .cssSelector = "select")
}

app_fields <- function(...) shiny::div(class = "fields", ...)

# app.js sends `action`, `key` and the control's value. The id lets it keep the keyboard's focus.
app_control <- function(tag, action, key, ...) {
  tag(id = paste0(action, "-", key), `data-action` = action, `data-key` = key, ...)
}

app_button <- function(action, key, label, style = "outline-primary", ...) {
  class <- paste0("btn btn-", style)
  app_control(shiny::tags$button, action, key, type = "button", class = class, ..., label)
}

app_checkbox <- function(action, key, checked) {
  app_control(
    shiny::tags$input, action, key,
    type = "checkbox", class = "form-check-input", checked = if (checked) NA
  )
}

# `choices` are values named by their labels.
app_menu <- function(action, key, choices, selected, ...) {
  option <- function(value, label) {
    shiny::tags$option(value = value, selected = if (value %in% selected) NA, label)
  }
  options <- unname(Map(option, choices, names(choices)))
  app_control(shiny::tags$select, action, key, class = "form-select", ..., options)
}

app_menu_field <- function(action, key, label, choices, selected, hint = NULL) {
  shiny::div(
    shiny::tags$label(`for` = paste0(action, "-", key), class = "control-label", label),
    app_menu(action, key, choices, selected), if (!is.null(hint)) app_hint(hint)
  )
}

# `from` keeps the ids apart when several steps lead to the same one.
app_next <- function(step, label, from = NULL) {
  button <- app_button("go", step, label, "primary")
  button$attribs$id <- paste(c("go", step, from), collapse = "-")
  shiny::div(class = "onward", button)
}

app_detour <- function(notice, step, here) {
  label <- paste("Go to step", names(app_steps)[app_steps == step])
  shiny::tagList(notice, app_next(step, label, here))
}

# What a step shows until the steps before it are done, or `NULL`.
app_missing_step <- function(state, here, needs_model = FALSE) {
  if (is.null(state$declaration)) {
    app_detour(app_hint("First choose a table and confirm what to model."), "data", here)
  } else if (needs_model) {
    if (is.null(app_promoted(state))) app_detour(app_hint("First fit some models."), "models", here)
  } else if (length(state$predictors) == 0L) {
    app_detour(app_hint("First choose at least one predictor."), "data", here)
  }
}

# An output shows the message in place of a failure.
app_render <- function(content) {
  shiny::renderUI(tryCatch(content(), leakguard_error = function(cause) {
    app_notice("danger", conditionMessage(cause))
  }))
}

# Titles are wrapped to the plot's width in pixels, since ggplot2 would cut them off.
app_render_plot <- function(app, id, alt, make) {
  explain <- function(cause) shiny::validate(app_reword(conditionMessage(cause)))
  app$output[[id]] <- shiny::renderPlot(res = 84, alt = alt, {
    plot <- tryCatch(make(), leakguard_error = explain)
    width <- app$session$clientData[[paste0("output_", id, "_width")]] %||% 500
    wrap <- function(text, per_letter) {
      if (length(text)) paste(strwrap(text, width / per_letter), collapse = "\n")
    }
    labels <- plot$labels
    plot + ggplot2::labs(title = wrap(labels$title, 10), subtitle = wrap(labels$subtitle, 7.5))
  })
}
