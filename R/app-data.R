# Step 1: the table, and what to model in it.

app_upload_source <- "Upload a file"

app_data_panel <- function(table_names) {
  choice <- function(id, label) app_select(id, label, app_file_choices[[id]])
  shiny::tagList(
    shiny::h2("Choose a table"),
    app_fields(app_select("source", "Table", c(table_names, app_upload_source))),
    shiny::conditionalPanel(
      paste0("input.source == '", app_upload_source, "'"),
      shiny::fileInput(
        "file", paste0("A CSV or Excel file of up to ", app_upload_megabytes, " MB"),
        accept = c(".csv", ".tsv", ".txt", ".xlsx", ".xls"), width = "100%"
      ),
      shiny::div(id = "upload-refusal", class = "alert alert-danger", role = "alert", hidden = NA),
      app_fields(
        choice("separator", "Separator"), choice("decimal", "Decimal mark"),
        choice("encoding", "Encoding"), choice("dates", "Dates"),
        shiny::numericInput("header_row", "Header row", 1, min = 1, width = "100%"),
        shiny::numericInput("sheet", "Sheet (Excel)", 1, min = 1, width = "100%")
      )
    ),
    shiny::uiOutput("preview"), shiny::uiOutput("declaration"), shiny::uiOutput("sealed"),
    shiny::uiOutput("guide")
  )
}

app_serve_data <- function(app, tables) {
  input <- app$input
  state <- app$state
  chosen <- shiny::reactive({
    if (!identical(input$source, app_upload_source)) {
      return(list(table = tables[[input$source]]))
    }
    if (is.null(input$file)) {
      return(list())
    }
    tryCatch(
      app_read_file(
        input$file$datapath, input$file$name, input$separator, input$decimal, input$encoding,
        input$dates, input$header_row, input$sheet
      ),
      error = function(cause) list(problem = conditionMessage(cause))
    )
  })
  shiny::observeEvent(chosen(), ignoreInit = TRUE, {
    if (!is.null(chosen()$table)) app_use_table(app, chosen()$table)
  })
  app$output$preview <- app_render(function() app_preview(chosen(), state$table))
  app$output$declaration <- app_render(function() {
    if (!is.null(chosen()$table)) app_declaration_form(names(state$table), state$declaration, input)
  })
  app$output$sealed <- app_render(function() app_sealed_note(state))
  app_on(app, "declare", function(key, value) {
    if (!nzchar(input$target)) bad_input("Choose the target: the column to predict or explain.")
    optional <- function(name) if (nzchar(name)) name
    app_declare(app, Filter(Negate(is.null), list(
      target = input$target, goal = input$goal, group = optional(input$group), time = optional(input$time)
    )))
  })
}

app_preview <- function(chosen, table, most_columns = 40L) {
  if (!is.null(chosen$problem)) {
    return(app_notice("danger", role = "alert", app_prose(chosen$problem)))
  }
  if (is.null(chosen$table)) {
    return(NULL)
  }
  shown <- lapply(utils::head(as.list(utils::head(table, 5L)), most_columns), function(column) {
    shorten(if (is.list(column) || is.array(column)) rep("...", NROW(column)) else as.character(column))
  })
  shiny::tagList(
    lapply(utils::head(chosen$notices, 5L), function(text) app_notice("warning", app_prose(text))),
    app_table(
      new_table(!!!shown),
      paste("The start of", counted(nrow(table), "row"), "and", counted(ncol(table), "column"))
    )
  )
}

# Choices that the visitor has made survive a rereading of the file.
app_declaration_form <- function(columns, declaration, input) {
  current <- function(name) {
    if (is.null(declaration)) shiny::isolate(input[[name]]) else declaration[[name]]
  }
  column <- function(name, label, none) {
    choices <- c(rlang::set_names("", none), rlang::set_names(columns))
    app_select(name, label, choices, intersect(current(name), columns))
  }
  field <- function(control, hint) shiny::div(control, app_hint(hint))
  goals <- c("Predict new cases" = "prediction", "Explain or confirm" = "explanation_confirmation")
  shiny::tagList(
    shiny::h2("Say what to model"),
    app_fields(
      field(column("target", "Target", "Choose a column"), "The outcome."),
      field(
        app_select("goal", "Goal", goals, current("goal")),
        "Predicting seals a fifth of the rows for a final test. Explaining uses every row."
      ),
      field(column("group", "Group or entity", "None"), "Such as a patient who has several rows."),
      field(column("time", "Time", "None"), "If the model is to predict the future.")
    ),
    app_hint("Settle these first. Rows that you have seen cannot join the test, so a later change may shrink it."),
    shiny::div(class = "onward", app_button(
      "declare", "now", if (is.null(declaration)) "Confirm and rank the predictors" else "Apply changes",
      if (is.null(declaration)) "primary" else "outline-primary"
    ))
  )
}

app_sealed_note <- function(state) {
  if (is.null(state$declaration)) {
    return(NULL)
  }
  rows <- counted(nrow(state$development), "row")
  if (is.null(state$split)) {
    app_notice("info", paste0("All ", rows, " are used, and none is sealed."))
  } else if (state$testable) {
    app_notice("info", paste0(
      counted(length(state$split$test_idx), "row"), " are sealed for the final test. Everything ",
      "until then uses the ", format_count(nrow(state$development)), " development rows."
    ))
  } else {
    app_notice("warning", app_untestable)
  }
}

app_untestable <- paste(
  "You have already seen the rows that a test would need, so there can be no final test.",
  "You can still compare models and export the estimate."
)
