# Step 1, continued: the ranked guide to the predictors.

app_serve_guide <- function(app) {
  app$output$guide <- app_draw(app, \(project) if (!is.null(project$current)) app_guide(project))
  app$output$n_chosen <- shiny::renderText({
    paste(counted(length(app_predictors(app$tab$project)), "predictor"), "chosen")
  })
  edit <- function(action, change, ...) app_edit(app, action, change, find = app_column_at, ...)
  edit("use", \(project, column, value) app_tick(project, column, isTRUE(value)), is_shown = TRUE)
  edit("try", \(project, column, ...) app_tick(project, column, TRUE))
  edit("drop", \(project, column, ...) app_tick(project, column, FALSE))
  edit("availability", is_shown = TRUE, function(project, column, value) {
    app_mark(project, column, if (nzchar(value)) check_choice(value, availability_statuses))
  })
  app_edit(app, "use_all", function(project, key, ...) {
    all <- c(app_predictors(project), app_unsuspected(app_setting(project)))
    app_tick_only(project, if (identical(key, "all")) all)
  })
}

app_guide <- function(project, most = 300L) {
  setting <- app_setting(project)
  predictors <- app_predictors(project)
  marks <- app_choices(project)$availability
  hidden <- setting$suspects[!setting$suspects$predictor %in% predictors, ]
  ranking <- setting$ranking[!setting$ranking$predictor %in% hidden$predictor, ]
  shown <- utils::head(ranking, most)
  statuses <- rlang::set_names(
    c("", availability_statuses),
    c("Availability not stated", availability_class_label(availability_statuses))
  )
  row <- function(name, strength) {
    key <- app_position_of(project, name)
    tag <- if (name %in% setting$suspects$predictor) span(class = "tag caution", "Suspect")
    div(
      class = "guide-row",
      tags$label(app_checkbox("use", key, name %in% predictors), span(name, tag)),
      div(
        class = "strength",
        tags$meter(value = if (is.na(strength)) 0 else strength, `aria-hidden` = "true"),
        span(if (is.na(strength)) "none" else sprintf("%.2f", strength))
      ),
      app_menu(
        "availability", key, statuses, marks[name],
        class = "form-select-sm", `aria-label` = paste("When", name, "is known")
      )
    )
  }
  unusable <- setting$unusable
  tagList(
    h2("Choose predictors"),
    app_hint(
      "The bar is each column's strength of association with the target on the development rows, ",
      "from 0 to 1. Say when a value becomes known, and the audit will hold the model to it.",
      shown_note(nrow(shown), nrow(ranking), "predictor")
    ),
    if (length(unusable)) {
      app_hint("Left out for holding infinite values or lists: ", listed(quoted(unusable)), ".")
    },
    if (nrow(hidden) > 0L) app_hidden_suspects(project, utils::head(hidden, most)),
    app_toolbar(
      shiny::textOutput("n_chosen", inline = TRUE),
      app_button("use_all", "all", "Tick all", "outline-secondary btn-sm"),
      app_button("use_all", "none", "Tick none", "outline-secondary btn-sm")
    ),
    div(class = "guide", Map(row, shown$predictor, abs(shown$association))),
    app_onward("go", "audit", "Next: audit")
  )
}

app_hidden_suspects <- function(project, suspects) {
  reason <- function(name, message) {
    label <- paste("Try", shorten(name), "anyway")
    button <- app_button("try", app_position_of(project, name), label, "outline-secondary btn-sm")
    tags$li(strong(name), p(app_prose(message)), button)
  }
  tags$details(
    id = "suspects", class = "suspects",
    tags$summary(paste0("Hidden as suspect: ", listed(shorten(suspects$predictor)), ". See why")),
    tags$ul(Map(reason, suspects$predictor, suspects$message))
  )
}
