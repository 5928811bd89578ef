# The app's frame, and the pieces that its steps share.

app_steps <- c(
  "1 Data" = "data", "2 Audit" = "audit", "3 Models" = "models", "4 Diagnostics" = "diagnostics",
  "5 Final test" = "final"
)

app_page <- function(table_names) {
  panels <- list(
    app_data_panel(table_names), app_audit_panel(), shiny::uiOutput("models"),
    shiny::uiOutput("diagnostics"), app_final_panel()
  )
  tabs <- unname(Map(function(title, step, panel) {
    shiny::tabPanel(title, panel, value = step)
  }, names(app_steps), app_steps, panels))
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

app_prose <- function(...) shiny::HTML(unclass(prose(...)))

app_hint <- function(...) shiny::p(class = "hint", app_prose(...))

app_notice <- function(kind, ...) shiny::div(class = paste0("alert alert-", kind), ...)

app_table <- function(table, caption) shiny::HTML(unclass(html_table(table, caption)))

app_select <- function(id, label, choices, selected = NULL) {
  shiny::selectInput(id, label, choices, selected, selectize = FALSE, width = "100%")
}

app_fields <- function(...) shiny::div(class = "fields", ...)

# app.js sends `action`, `key` and the control's value. The id lets it keep the keyboard's focus.
app_control <- function(tag, action, key, ...) {
  tag(id = paste0(action, "-", key), `data-action` = action, `data-key` = key, ...)
}

app_button <- function(action, key, label, style = "outline-primary", ...) {
  app_control(shiny::tags$button, action, key, type = "button", class = paste0("btn btn-", style), ..., label)
}

app_next <- function(step, label, from = "") {
  button <- app_button("go", step, label, "primary")
  button$attribs$id <- paste0("go-", step, from)
  shiny::div(class = "onward", button)
}

# What a step shows until the steps before it are done, or `NULL`.
app_missing_step <- function(state, here, needs_model = FALSE) {
  if (is.null(state$declaration)) {
    shiny::tagList(app_hint("First say what to model."), app_next("data", "Go to Data", here))
  } else if (needs_model && is.null(app_promoted(state))) {
    shiny::tagList(app_hint("First fit some models."), app_next("models", "Go to Models", here))
  }
}

# An output shows the package's own message in place of a failure.
app_render <- function(content) {
  shiny::renderUI(tryCatch(content(), leakguard_error = function(cause) {
    app_notice("danger", role = "alert", app_prose(conditionMessage(cause)))
  }))
}

# A narrow screen gets smaller type, so that the labels leave room for the data.
app_render_plot <- function(app, id, alt, make) {
  narrow <- function() isTRUE(app$session$clientData[[paste0("output_", id, "_width")]] < 420)
  app$output[[id]] <- shiny::renderPlot(res = 90, alt = alt, {
    plot <- tryCatch(make(), leakguard_error = function(cause) shiny::validate(conditionMessage(cause)))
    if (!narrow()) {
      return(plot)
    }
    plot + ggplot2::theme(text = ggplot2::element_text(size = 7.5))
  })
}

app_scores_table <- function(scores, caption) app_table(scores_table(scores), caption)
