# Step 1, continued: the ranked guide to the predictors.

app_statuses <- c("available", "available_with_delay", "retrospective_only", "post_outcome", "target_adjacent")

app_serve_guide <- function(app) {
  state <- app$state
  # The browser names a column by its position, so no name has to survive a round trip.
  column_at <- function(key) names(state$table)[check_count(as.numeric(key), "column", max = ncol(state$table))]
  app$output$guide <- app_render(function() if (!is.null(state$declaration)) app_guide(state))
  app_on(app, "use", function(key, value) {
    change <- if (isFALSE(value)) setdiff else union
    state$predictors <- change(state$predictors, column_at(key))
  })
  app_on(app, "use_all", function(key, value) {
    offered <- setdiff(state$guide$ranking$predictor, app_suspects(state$guide)$predictor)
    state$predictors <- if (identical(key, "all")) union(state$predictors, offered) else character()
  })
  app_on(app, "availability", function(key, value) {
    app_set_availability(state, column_at(key), if (nzchar(value)) check_choice(value, app_statuses))
  })
}

app_set_availability <- function(state, columns, status) {
  others <- state$availability[!names(state$availability) %in% columns]
  stated <- c(others, if (!is.null(status)) rlang::set_names(rep(status, length(columns)), columns))
  state$availability <- if (length(stated)) stated
}

app_guide <- function(state, most = 300L) {
  suspects <- app_suspects(state$guide)
  suspects <- suspects[!suspects$predictor %in% state$predictors, ]
  ranking <- state$guide$ranking
  ranking <- ranking[!ranking$predictor %in% suspects$predictor, ]
  shown <- utils::head(ranking, most)
  hidden <- function(name, message) {
    shiny::tags$li(
      shiny::strong(name), shiny::p(app_prose(message)),
      app_button("use", match(name, names(state$table)), paste("Try", shorten(name), "anyway"), "outline-secondary btn-sm")
    )
  }
  shiny::tagList(
    shiny::h2("Choose predictors"),
    app_hint(
      "Strength is each column's association with the target on the development rows, from 0 to 1. ",
      "Say when a value becomes known, and the audit will hold the model to it.",
      shown_note(nrow(shown), nrow(ranking), "predictor")
    ),
    if (nrow(suspects) > 0L) {
      shiny::tags$details(
        id = "suspects",
        shiny::tags$summary(paste0("Hidden as suspect: ", listed(shorten(suspects$predictor)), ". See why")),
        shiny::tags$ul(unname(Map(hidden, utils::head(suspects$predictor, most), utils::head(suspects$message, most))))
      )
    },
    shiny::div(
      class = "toolbar", shiny::span(paste(counted(length(state$predictors), "predictor"), "chosen")),
      app_button("use_all", "all", "All", "outline-secondary btn-sm"),
      app_button("use_all", "none", "None", "outline-secondary btn-sm")
    ),
    shiny::div(class = "guide", unname(Map(app_guide_row, shown$predictor, abs(shown$association), list(state)))),
    app_next("audit", "Next: audit")
  )
}

app_guide_row <- function(name, strength, state) {
  key <- match(name, names(state$table))
  stated <- if (name %in% names(state$availability)) state$availability[[name]] else ""
  option <- function(value, label) shiny::tags$option(value = value, selected = if (value == stated) NA, label)
  shiny::div(
    class = "guide-row",
    shiny::tags$label(
      app_control(
        shiny::tags$input, "use", key,
        type = "checkbox", class = "form-check-input", checked = if (name %in% state$predictors) NA
      ),
      shiny::span(name)
    ),
    shiny::div(
      class = "strength", shiny::tags$meter(value = if (is.na(strength)) 0 else strength, `aria-hidden` = "true"),
      shiny::span(if (is.na(strength)) "none" else sprintf("%.2f", strength))
    ),
    app_control(
      shiny::tags$select, "availability", key,
      class = "form-select form-select-sm", `aria-label` = paste("When", name, "is known"),
      option("", "Availability not stated"), unname(Map(option, app_statuses, availability_class_label(app_statuses)))
    )
  )
}
