# Step 1, continued: the table as it was read, and the controls that read it in another way.

app_serve_data <- function(app) {
  tab <- app$tab
  app$output$question <- app_render(function() app_file_question(tab$question, "data"))
  app$output$preview <- app_draw(app, function(project) {
    # A menu whose change was refused goes back to what is in force.
    tab$question
    app_preview(project)
  })
  choice_at <- \(app, key) tab$question$choices[[match(key, seq_along(tab$question$choices))]]
  app_on(app, "choose", function(project, choice, ...) tab$question$again(choice), choice_at)
  # A second change may come before the first has been read, and must not lose it.
  given <- function(project) {
    job <- app_under_way(app$owner, label = app_reading_label, slot = app$scratch)
    is_ours <- identical(job$path, file.path(project$folder, project$source$file))
    if (is_ours) job$arguments else project$reading$given
  }
  change <- function(project, name, value) {
    app_reread(app, project, replace(given(project), name, list(value)))
  }
  retype <- function(project, column, type) {
    types <- app_restate(given(project)$types, column, check_choice(type, app_types))
    change(project, "types", types)
  }
  app_on(app, "type", retype, app_column_at)
  app_on(app, "classes", function(project, ...) {
    retype(project, app_declaration(project)$target, "category")
  })
  app_on(app, "rows", function(project, key, text) {
    change(project, check_choice(key, app_row_options), app_row_numbers(text))
  })
  app_on(app, "afresh", \(project, ...) app_reread(app, project, given(project)["sheet"]))
  app_on(app, "sheet", function(project, key, value) {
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
  is_file <- !is.null(project$source$md5)
  first_types <- project$readings[[1L]]$columns$type
  field <- function(at) {
    types <- app_types[is_file | app_types %in% c(first_types[at], "category")]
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
    found <- if (name == "header_row") toString(reading$resolved$header_row)
    app_text_field("rows", name, label, toString(reading$given[[name]]), placeholder = found)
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
