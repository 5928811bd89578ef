# Step 5, continued: the downloads. Each is written by a worker, and then fetched by the browser.

app_exports <- c(
  html = "Report (HTML)", zip = "Report, R script and data (ZIP)", leakguard = "Saved pipeline"
)

app_serve_export <- function(app) {
  app$output$export <- app_draw(app, function(project) {
    if (app_has_outcome(project)) app_export_form(project)
  })
  app_edit(app, "describe", is_shown = TRUE, function(project, key, text) {
    key <- check_choice(key, c("unit", "prediction_time", "use"))
    project$description[[key]] <- if (nzchar(trimws(text))) trimws(text)
    project
  })
  app_on(app, "download", function(project, key, ...) {
    outcome <- app_outcome(project)
    kind <- check_choice(key, names(app_exports))
    notes <- app_report_notes(project, outcome)
    arguments <- c(project$description, list(data_name = project$name, notes = notes))
    app_download(app, app_file_name(project, kind), app_write_export, outcome, kind, arguments)
  })
}

app_file_name <- function(project, extension, suffix = NULL) {
  revision <- app_outcome(project)$revision
  parts <- c(
    sub("\\.(csv|tsv|txt|xlsx?)\\b", "", project$name, ignore.case = TRUE),
    revision$scores$target, paste0("revision-", revision$number), revision$scores$model, suffix
  )
  parts <- substr(gsub("[^\\p{L}\\p{N}-]+", "_", enc2utf8(parts), perl = TRUE), 1L, 40L)
  paste0(paste(parts, collapse = "-"), ".", extension)
}

# A worker runs `write(path, ...)`. The address is the session's own, so no other visitor gets it.
app_download <- function(app, name, write, ...) {
  path <- tempfile("download", app$scratch)
  respond <- \(path, ...) shiny::httpResponse(200L, "application/octet-stream", list(file = path))
  app_tab_job(app, paste("Writing", name), write, list(path, ...), done = function(written) {
    url <- app$session$registerDataObj(basename(path), path, respond)
    app$session$sendCustomMessage("download", list(url = url, name = name))
  })
}

app_report_notes <- function(project, outcome) {
  is_estimate <- !outcome$is_tested
  c(
    paste0("This is ", outcome$name, "."),
    if (is_estimate && length(app_revisions(project)) > 1L) {
      "This estimate is optimistic: the model was chosen with other revisions' scores in view."
    },
    if (is_estimate && !is.null(outcome$setting$split) && !app_is_sealed(project)) {
      "The sealed rows had been seen earlier, so they can give no final test."
    }
  )
}

# Runs in a worker.
app_write_export <- function(path, outcome, kind, arguments) {
  result <- app_load_outcome(outcome)
  if (kind == "leakguard") {
    return(save_pipeline(result, path))
  }
  folder <- file.path(tempfile("report", dirname(path)), "report")
  on.exit(unlink(dirname(folder), recursive = TRUE))
  is_whole <- kind == "zip"
  page <- rlang::inject(
    write_report(result, folder, include_data = is_whole, script = is_whole, !!!arguments)
  )
  if (is_whole) zip::zipr(path, folder) else file.copy(page, path)
}

app_export_form <- function(project) {
  text <- function(key, label, example) {
    placeholder <- paste("E.g.", example)
    app_text_field("describe", key, label, project$description[[key]], placeholder = placeholder)
  }
  buttons <- Map(app_button, "download", names(app_exports), app_exports, "outline-primary")
  tagList(
    h2("Export"),
    app_hint(
      "These are of ", app_outcome(project)$name, ". The report opens with ",
      "the score, and then the task in your words, if you give them."
    ),
    app_fields(
      text("unit", "What one row is", "one car model"),
      text("prediction_time", "When the prediction is made", "before the price is set"),
      text("use", "What it is for", "a first valuation")
    ),
    div(class = "toolbar onward", buttons),
    app_onward("go", "predict", "Next: predict new rows")
  )
}
