# Step 5, continued: the downloads. Each is written by a worker, and then fetched by the browser.

app_exports <- c(
  html = "Report (HTML)", zip = "Report, R script and data (ZIP)", leakguard = "Saved pipeline"
)

app_serve_export <- function(app) {
  tab <- app$tab
  app$output$export <- app_render(function() {
    if (app_has_outcome(tab$steady)) app_export_form(tab$steady)
  })
  app_on(app, "describe", function(key, value) {
    app_change(app, is_shown = TRUE, function(project) {
      text <- trimws(value)
      key <- check_choice(key, c("unit", "prediction_time", "use"))
      project$description[[key]] <- if (nzchar(text)) text
      project
    })
  })
  app_on(app, "download", function(key, value) {
    project <- tab$project
    outcome <- app_check_outcome(project)
    kind <- check_choice(key, names(app_exports))
    name <- app_file_name(project, outcome, kind)
    arguments <- c(
      project$description,
      list(data_name = project$name, notes = app_report_notes(project, outcome))
    )
    app_tab_job(
      app, paste("Writing", name), app_write_export, list(outcome, kind, arguments, app$scratch),
      done = function(path) app_send_file(app, path, name)
    )
  })
}

app_file_name <- function(project, outcome, extension, suffix = NULL) {
  revision <- outcome$revision
  parts <- c(
    sub("\\.(csv|tsv|txt|xlsx?)\\b", "", project$name, ignore.case = TRUE),
    outcome$setting$declaration$target, paste0("revision-", revision$number),
    revision$scores$model, suffix
  )
  parts <- substr(gsub("[^\\p{L}\\p{N}-]+", "_", enc2utf8(parts), perl = TRUE), 1L, 40L)
  paste0(paste(parts, collapse = "-"), ".", extension)
}

# The address is the session's own, so no other visitor can fetch it.
app_send_file <- function(app, path, name) {
  url <- app$session$registerDataObj(basename(path), path, function(path, request) {
    shiny::httpResponse(200L, "application/octet-stream", list(file = path))
  })
  app$session$sendCustomMessage("download", list(url = url, name = name))
}

app_report_notes <- function(project, outcome) {
  c(
    paste0("This is ", app_outcome_name(project, outcome), "."),
    if (is.null(app_opening(project))) {
      c(
        if (length(app_revisions(project)) > 1L) {
          "This estimate is optimistic: the model was chosen with other revisions' scores in view."
        },
        if (!is.null(outcome$setting$split) && !app_is_sealed(project)) {
          "The sealed rows had been seen earlier, so they can give no final test."
        }
      )
    }
  )
}

# Runs in a worker, and returns the path of the file.
app_write_export <- function(outcome, kind, arguments, scratch) {
  result <- app_load_outcome(outcome)
  path <- tempfile("export", scratch)
  if (kind == "leakguard") {
    return(save_pipeline(result, path))
  }
  folder <- file.path(tempfile("report", scratch), "report")
  on.exit(unlink(dirname(folder), recursive = TRUE))
  is_whole <- kind == "zip"
  page <- rlang::inject(
    write_report(result, folder, include_data = is_whole, script = is_whole, !!!arguments)
  )
  if (is_whole) zip::zipr(path, folder) else file.copy(page, path)
  path
}

app_export_form <- function(project) {
  text <- function(key, label, example) {
    placeholder <- paste("E.g.", example)
    app_text_field("describe", key, label, project$description[[key]], placeholder = placeholder)
  }
  tagList(
    h2("Export"),
    app_hint(
      "These are of ", app_outcome_name(project, app_outcome(project)), ". The report opens with ",
      "the score, and then the task in your words, if you give them."
    ),
    app_fields(
      text("unit", "What one row is", "one car model"),
      text("prediction_time", "When the prediction is made", "before the price is set"),
      text("use", "What it is for", "a first valuation")
    ),
    div(
      class = "toolbar onward", Map(app_button, "download", names(app_exports), app_exports)
    ),
    app_next("predict", "Next: predict new rows")
  )
}
