# Step 1, continued: the table as it was read, and the controls that read it in another way.

app_serve_data <- function(app) {
  tab <- app$tab
  app$output$question <- app_render(function() app_file_question(tab$question, "data"))
  app$output$preview <- app_render(function() {
    # A menu whose change was refused goes back to what is in force.
    tab$question
    if (!is.null(tab$steady)) app_preview(tab$steady)
  })
  app_on(app, "choose", function(key, value) {
    choices <- tab$question$choices
    at <- match(key, seq_along(choices))
    if (!is.na(at)) tab$question$again(choices[[at]])
  })
  # A second change may come before the first has been read, and must not lose it.
  wanted <- NULL
  reread <- function(change) {
    project <- tab$project
    is_current <- identical(wanted$after, project$reading) && is.null(tab$question)
    arguments <- change(if (is_current) wanted$arguments else project$reading$given)
    wanted <<- list(after = project$reading, arguments = arguments)
    app_reread(app, arguments)
  }
  app_on(app, "type", function(key, value) {
    column <- app_column_at(tab$project, key)
    reread(function(arguments) {
      arguments$types <- app_restate(arguments$types, column, check_choice(value, app_types))
      arguments
    })
  })
  app_on(app, "classes", function(key, value) {
    target <- app_declaration(tab$project)$target
    reread(function(arguments) {
      arguments$types <- app_restate(arguments$types, target, "category")
      arguments
    })
  })
  app_on(app, "rows", function(key, value) {
    rows <- app_row_numbers(value)
    reread(function(arguments) replace(arguments, check_choice(key, app_row_options), list(rows)))
  })
  app_on(app, "afresh", function(key, value) {
    reread(function(arguments) arguments[names(arguments) == "sheet"])
  })
  app_on(app, "sheet", function(key, value) {
    project <- tab$project
    sheet <- project$reading$sheets[check_count(as.numeric(value), "sheet")]
    app_open_file(app, file.path(project$folder, project$source$file), project$source$name, sheet)
  })
}

app_row_options <- c(
  "Row of the column names" = "header_row", "Rows to leave out" = "drop_rows",
  "Rows to keep all the same" = "keep_rows"
)

app_row_numbers <- function(text) {
  if (!grepl("^[ ,;]*([0-9]{1,9}([ ,;]+|$))*$", text)) {
    bad_input("Give row numbers as the spreadsheet shows them, such as 7, 202.")
  }
  as.integer(unlist(regmatches(text, gregexpr("[0-9]+", text))))
}

app_preview <- function(project, most_notes = 5L) {
  reading <- project$reading
  sheets <- reading$sheets
  notes <- reading[["notes"]]
  tagList(
    h2(project$name),
    if (length(sheets) > 1L) {
      app_fields(app_menu_field(
        "sheet", "now", "Sheet", rlang::set_names(seq_along(sheets), sheets),
        match(app_sheet_of(reading), sheets), "Each sheet is a project of its own."
      ))
    },
    lapply(utils::head(notes, most_notes), app_notice, kind = "warning"),
    if (length(notes) > most_notes) app_hint(shown_note(most_notes, length(notes), "note")),
    html_table(reading$preview, paste(
      "The start of", counted(reading$n_rows, "row"), "and",
      counted(nrow(reading$columns), "column")
    )),
    app_columns(project),
    if (!is.null(project$source$md5)) app_reading_options(reading)
  )
}

app_columns <- function(project, most = 300L, most_open = 12L) {
  columns <- project$reading$columns
  first_types <- project$readings[[1L]]$columns$type
  field <- function(at) {
    types <- if (is.null(project$source$md5)) {
      app_types[app_types %in% c(first_types[at], "category")]
    } else {
      app_types
    }
    if (columns$type[at] == "other") types <- c(Other = "other")
    missing <- columns$missing[at]
    app_menu_field(
      "type", at, shorten(columns$column[at]), types, columns$type[at],
      if (missing > 0L) paste(format_count(missing), "missing") else "None missing",
      class = "form-select-sm"
    )
  }
  n_gaps <- sum(columns$missing > 0L)
  tags$details(
    id = "columns", open = if (nrow(columns) <= most_open) NA,
    tags$summary(paste0(
      "Column types",
      if (n_gaps > 0L) paste0(", and the missing values in ", counted(n_gaps, "column"))
    )),
    div(class = "fields narrow", lapply(seq_len(min(nrow(columns), most)), field)),
    if (nrow(columns) > most) app_hint(shown_note(most, nrow(columns), "column"))
  )
}

app_reading_options <- function(reading) {
  field <- function(name, label) {
    app_text_field(
      "rows", name, label, toString(reading$given[[name]]),
      placeholder = if (name == "header_row") toString(reading$resolved$header_row)
    )
  }
  tags$details(
    id = "reading", tags$summary("Leave out rows, or read the file in another way"),
    app_hint("Rows are numbered as a spreadsheet shows the file. Put commas between several."),
    app_fields(Map(field, app_row_options, names(app_row_options))),
    app_toolbar(
      app_button("afresh", "now", "Forget my answers and read it again", "outline-secondary btn-sm")
    )
  )
}
