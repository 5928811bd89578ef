# Step 1, continued: the ranked guide to the predictors.

app_serve_guide <- function(app) {
  tab <- app$tab
  app$output$guide <- app_render(function() if (!is.null(tab$steady$current)) app_guide(tab$steady))
  app$output$n_chosen <- shiny::renderText({
    paste(counted(length(app_predictors(tab$project)), "predictor"), "chosen")
  })
  on_column <- function(action, change, is_shown = FALSE) {
    app_on(app, action, function(key, value) {
      app_change(app, \(project) change(project, app_column_at(project, key), value), is_shown)
    })
  }
  on_column("use", \(project, column, value) app_tick(project, column, isTRUE(value)), TRUE)
  on_column("try", \(project, column, value) app_tick(project, column, TRUE))
  on_column("drop", \(project, column, value) app_tick(project, column, FALSE))
  on_column("availability", is_shown = TRUE, function(project, column, value) {
    app_mark(project, column, if (nzchar(value)) check_choice(value, availability_statuses))
  })
  app_on(app, "use_all", function(key, value) {
    app_change(app, function(project) {
      all <- c(app_predictors(project), app_unsuspected(app_setting(project)))
      app_tick_only(project, if (identical(key, "all")) all)
    })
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
    is_suspect <- name %in% setting$suspects$predictor
    div(
      class = "guide-row",
      tags$label(
        app_checkbox("use", key, name %in% predictors),
        span(name, if (is_suspect) span(class = "tag caution", "Suspect"))
      ),
      app_strength(abs(strength)),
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
    if (nrow(hidden) > 0L) {
      app_hidden_suspects(utils::head(hidden, most), project$reading$columns$column)
    },
    app_toolbar(
      shiny::textOutput("n_chosen", inline = TRUE),
      app_button("use_all", "all", "Tick all", "outline-secondary btn-sm"),
      app_button("use_all", "none", "Tick none", "outline-secondary btn-sm")
    ),
    div(class = "guide", Map(row, shown$predictor, shown$association)),
    app_next("audit", "Next: audit")
  )
}

app_hidden_suspects <- function(suspects, columns) {
  reason <- function(name, message) {
    label <- paste("Try", shorten(name), "anyway")
    tags$li(
      strong(name), p(app_prose(message)),
      app_button("try", match(name, columns), label, "outline-secondary btn-sm")
    )
  }
  names <- listed(shorten(suspects$predictor))
  tags$details(
    id = "suspects", class = "suspects",
    tags$summary(paste0("Hidden as suspect: ", names, ". See why")),
    tags$ul(Map(reason, suspects$predictor, suspects$message))
  )
}

app_strength <- function(strength) {
  div(
    class = "strength",
    tags$meter(value = if (is.na(strength)) 0 else strength, `aria-hidden` = "true"),
    span(if (is.na(strength)) "none" else sprintf("%.2f", strength))
  )
}
