# Step 1: the table, and what to model in it.

app_upload_source <- "Upload a file"

app_data_panel <- function(table_names) {
  link <- function(example, label) {
    shiny::a(href = paste0("?example=", example), target = "_blank", label)
  }
  shiny::tagList(
    shiny::h2("Choose a table"),
    app_fields(app_select(
      "source", "Your file or a ready table", c(app_upload_source, table_names), table_names[1L]
    )),
    shiny::p(
      class = "hint", "Or open a prepared example in a new tab:",
      link("cars93_guardrails", "leakage guardrails"), "or",
      link("cars93_robust_regression", "robust regression")
    ),
    shiny::conditionalPanel(
      paste0("input.source == '", app_upload_source, "'"),
      shiny::fileInput(
        "file", paste0("A CSV or Excel file of up to ", app_upload_megabytes, " MB"),
        accept = c(".csv", ".tsv", ".txt", ".xlsx", ".xls"), width = "100%"
      ),
      shiny::div(id = "upload-refusal", class = "alert alert-danger", role = "alert", hidden = NA)
    ),
    lapply(c("preview", "declaration", "sealed", "guide"), shiny::uiOutput)
  )
}

# With `preset`, an example has chosen the table before the browser's menu could follow.
app_serve_data <- function(app, tables, preset) {
  state <- app$state
  answers <- shiny::reactiveVal(list())
  shiny::observeEvent(app$input$file, answers(list()), priority = 1)
  chosen <- shiny::reactive(app_chosen_table(app$input, tables, answers()))
  app_on(app, "read", function(key, value) {
    choices <- chosen()$choices
    choice <- choices[[as.integer(check_choice(key, as.character(seq_along(choices))))]]
    answers(replace(answers(), names(choice), choice))
  })
  shiny::observeEvent(chosen(), app_use_table(state, chosen()$table), ignoreInit = preset)
  app$output$preview <- app_render(function() app_preview(chosen(), state$table))
  app$output$declaration <- app_render(function() {
    if (!is.null(state$table)) {
      app_declaration_form(names(state$table), state$declaration, shiny::isolate(state$draft))
    }
  })
  app$output$sealed <- app_render(function() list(app_sealed_note(state), app_codes_note(state)))
  app_on(app, "draft", function(key, value) {
    state$draft[[check_choice(key, c("target", "goal", "group", "time"))]] <- if (key == "goal") {
      check_choice(value, app_goals)
    } else if (nzchar(value)) {
      app_column_at(state, value)
    }
  })
  app_on(app, "declare", function(key, value) {
    draft <- app_draft(state)
    if (is.null(draft$target)) bad_input("Choose the target: the column to predict or explain.")
    app_declare(state, draft)
  })
}

app_chosen_table <- function(input, tables, answers) {
  if (!identical(input$source, app_upload_source)) {
    return(list(table = tables[[input$source %||% 1L]]))
  }
  if (is.null(input$file)) {
    return(list())
  }
  tryCatch(
    {
      table <- suppressMessages(do.call(read_data, c(list(input$file$datapath), answers)))
      list(table = table, notices = attr(table, "reading")$notes)
    },
    leakguard_ambiguous_file = function(cause) {
      list(problem = cause$question, choices = cause$choices)
    },
    error = function(cause) list(problem = conditionMessage(cause))
  )
}

# The form's choices, less any column that this table lacks.
app_draft <- function(state) {
  draft <- state$draft
  draft[names(draft) == "goal" | unlist(draft) %in% names(state$table)]
}

app_preview <- function(chosen, table, most_columns = 40L, most_notices = 3L) {
  if (is.null(table)) {
    labels <- names(chosen$choices)
    buttons <- lapply(seq_along(labels), function(at) app_button("read", at, labels[at]))
    return(if (!is.null(chosen$problem)) list(app_notice("danger", chosen$problem), buttons))
  }
  start <- utils::head(as.list(utils::head(table, app_preview_rows)), most_columns)
  shown <- lapply(start, function(column) {
    shorten(if (app_is_plain(column)) column else rep("...", NROW(column)))
  })
  notices <- chosen$notices
  shiny::tagList(
    lapply(utils::head(notices, most_notices), app_notice, kind = "warning"),
    if (length(notices) > most_notices) {
      app_hint(shown_note(most_notices, length(notices), "notice"))
    },
    app_table(
      new_table(!!!shown),
      paste("The start of", counted(nrow(table), "row"), "and", counted(ncol(table), "column"))
    )
  )
}

app_goals <- c(
  "Predict new cases" = "prediction", "Explain or confirm" = "explanation_confirmation"
)

app_declaration_form <- function(columns, declaration, draft) {
  column <- function(name, label, none, hint) {
    choices <- rlang::set_names(c("", seq_along(columns)), c(none, columns))
    app_menu_field("draft", name, label, choices, match(draft[[name]], columns), hint)
  }
  first <- is.null(declaration)
  shiny::tagList(
    shiny::h2("Say what to model"),
    app_fields(
      column("target", "Target", "Choose a column", "The outcome to predict or explain."),
      app_menu_field(
        "draft", "goal", "Goal", app_goals, draft$goal,
        "Predicting seals a fifth of the rows for a final test. Explaining uses every row."
      ),
      column("group", "Group or entity", "None", "Such as a patient who has several rows."),
      column("time", "Time", "None", "If the model is to predict the future.")
    ),
    app_hint(
      "Settle these first. Rows that you have seen cannot join the test, so a later change may ",
      "shrink it."
    ),
    shiny::div(class = "onward", app_button(
      "declare", "now", if (first) "Confirm and rank the predictors" else "Apply changes",
      if (first) "primary" else "outline-primary"
    ))
  )
}

app_sealed_note <- function(state) {
  if (is.null(state$declaration)) {
    return(NULL)
  }
  draft <- app_draft(state)
  if (!identical(draft[sort(names(draft))], state$declaration[sort(names(state$declaration))])) {
    app_notice("warning", "These changes take effect when you press \"Apply changes\".")
  } else if (is.null(state$split)) {
    app_notice("info", "All ", counted(nrow(state$table), "row"), " are used, and none is sealed.")
  } else if (!is.null(app_final(state))) {
    app_notice("info", "The test has been opened, and its result stands whatever you change.")
  } else if (state$testable) {
    app_notice(
      "info", "Sealed for the final test: ", counted(length(state$split$test_idx), "row"),
      ". Everything until then uses the ", counted(nrow(state$development), "development row"), "."
    )
  } else {
    app_notice("warning", app_untestable)
  }
}

# Classes that are coded 1, 2, 3 look like any other numbers.
app_codes_note <- function(state) {
  target <- state$declaration$target
  values <- if (!is.null(target)) sort(unique(state$development[[target]]))
  if (is.numeric(values) && length(values) <= 10L && !all(values %in% 0:1)) {
    app_notice(
      "warning", quoted(target), " is modelled as a quantity, though it holds only ",
      listed(format_detail(values), 10L), ". If these stand for classes, spell them as words."
    )
  }
}

app_untestable <- paste(
  "You have already seen the rows that a test would need, so there can be no final test.",
  "You can still compare models and export the estimate."
)
