# One browser tab: a view of one project, which it changes on disk and follows there.

# `tab$project` is the project as saved. `tab$steady` lags behind it by the changes that this tab's
# own controls already show, so that a long form is not redrawn under the user's hands.
app_new_tab <- function(input, output, session, owner) {
  app <- list(
    input = input, output = output, session = session, owner = owner, scratch = tempfile("tab"),
    tab = shiny::reactiveValues(), results = rlang::new_environment(),
    latest = rlang::new_environment()
  )
  dir.create(app$scratch, mode = "0700")
  app_count_tab(owner, 1L)
  session$onSessionEnded(function() {
    for (job in app_jobs_of(owner, slot = app$scratch)) app_cancel_job(job)
    unlink(app$scratch, recursive = TRUE)
    app_count_tab(owner, -1L)
  })
  shiny::observe(priority = 1, {
    owner$news$saved
    shiny::isolate(app_try(app, app_refresh(app)))
  })
  shiny::observeEvent(input$step, app_show(app, app$tab$project), priority = 1)
  shiny::observe({
    folder <- app$tab$folder
    query <- if (!is.null(folder)) paste0("project=", basename(folder), "&step=", input$step)
    shiny::updateQueryString(paste0("?", query), session = session)
  })
  app
}

app_show <- function(app, project, is_shown = FALSE) {
  tab <- app$tab
  tab$project <- project
  if (!is_shown) tab$steady <- project
  tab$folder <- project$folder
  tab$study_file <- app_promoted(project)$file
}

app_refresh <- function(app) {
  folder <- app$tab$folder
  project <- if (isTRUE(dir.exists(as.character(folder)))) app_read_project(folder)
  if (!identical(project, app$tab$project)) app_show(app, project)
}

# `folder = NULL` leaves the tab without a project.
app_open <- function(app, folder) {
  project <- if (!is.null(folder)) app_read_project(folder)
  for (name in c("question", "by", "resumed")) app$tab[[name]] <- NULL
  app_show(app, project)
}

app_change <- function(app, change, is_shown = FALSE) {
  folder <- app$tab$folder %||% bad_input("First choose a table.")
  app_refresh(app)
  project <- app_update(app$owner, folder, change)
  app_show(app, project, is_shown)
  invisible(project)
}

# A job that ends with the tab.
app_tab_job <- function(app, label, task, arguments, done, ...) {
  app_start_job(app$owner, label, task, arguments, done, slot = app$scratch, ...)
}

# The value of `task(...)`, worked out in the background. Until then an error of class
# `leakguard_pending`, and whatever asked is run again when the value is there. `app$latest` keeps
# the last value of each label, which is the one on the page.
app_result <- function(app, label, task, ...) {
  app$tab$retries
  arguments <- list(...)
  entry <- app$results[[label]]
  if (!identical(entry$arguments, arguments)) {
    entry <- app$results[[label]] <- list(arguments = arguments, outcome = shiny::reactiveVal())
    done <- function(value) {
      app$latest[[label]] <- value
      entry$outcome(list(value = value))
    }
    fail <- function(cause) entry$outcome(list(error = cause))
    shiny::isolate(app_tab_job(app, label, task, arguments, done, failed = fail, stopped = fail))
  }
  outcome <- entry$outcome() %||% raise("pending", label, "...")
  if (is.null(outcome$error)) outcome$value else stop(outcome$error)
}

# Runs an action. An error becomes a message, and the project stays as it was.
app_try <- function(app, action) {
  tryCatch(action, leakguard_pending = function(cause) NULL, error = function(cause) {
    text <- div(role = "alert", app_prose(trimws(conditionMessage(cause))))
    shiny::showNotification(text, type = "error", duration = NULL, session = app$session)
    NULL
  })
}

# Calls `handle(project, subject, value)` for the controls made by `app_control()`. A control's key
# and value come from the browser. `find(app, key)` gives the subject that the key names, if any.
app_on <- function(app, action, handle, find = function(app, key) key) {
  shiny::observeEvent(app$input[[paste0("do_", action)]], app_try(app, {
    event <- app$input[[paste0("do_", action)]]
    app_announce(app$owner, failure = NULL)
    app_refresh(app)
    subject <- find(app, event$key)
    if (!is.null(subject)) handle(app$tab$project, subject, event$value)
  }))
}

# As `app_on()`, for a control that only changes the project: `change()` returns the new one.
app_edit <- function(app, action, change, ..., is_shown = FALSE) {
  app_on(app, action, ..., handle = function(project, subject, value) {
    app_change(app, function(project) change(project, subject, value), is_shown)
  })
}

app_go <- function(app, step) {
  shiny::updateTabsetPanel(app$session, "step", selected = check_choice(step, app_steps))
}

# The browser names a column by its position, so no name has to survive a round trip.
app_column_at <- function(app, position) {
  columns <- app$tab$project$reading$columns$column %||% bad_input("First choose a table.")
  columns[check_count(as.numeric(position), "column", max = length(columns))]
}

app_position_of <- function(project, column) match(column, project$reading$columns$column)

app_is_working <- function(app, label) {
  is_it <- function(job) job$label %in% label && identical(job$folder, app$tab$folder)
  any(vapply(app$owner$news$jobs, is_it, NA))
}

app_serve_jobs <- function(app) {
  news <- app$owner$news
  app$output$jobs <- shiny::renderUI({
    tagList(lapply(news$jobs, app_job_row), lapply(news$failure, app_failure_row))
  })
  shiny::observe(app$session$sendCustomMessage("progress", as.list(news$progress)))
  app_on(app, "stop", \(project, key, ...) lapply(app_jobs_of(app$owner, id = key), app_stop_job))
  # Any action clears a failure.
  app_on(app, "dismiss", function(...) NULL)
  app_on(app, "retry", function(...) {
    failed <- Filter(function(entry) !is.null(entry$outcome()$error), as.list(app$results))
    rm(list = names(failed), envir = app$results)
    app$tab$retries <- Sys.time()
  })
}

app_job_row <- function(job) {
  div(
    class = "job", id = job$id,
    div(strong(role = "status", job$label), span(class = "hint")),
    tags$progress(max = 100, `aria-label` = job$label),
    app_button("stop", job$id, "Stop", "outline-danger btn-sm")
  )
}

app_failure_row <- function(failure) {
  button <- app_button("dismiss", "now", "Close", "outline-secondary btn-sm")
  div(class = "failure", div(role = "alert", app_prose(failure)), button)
}
