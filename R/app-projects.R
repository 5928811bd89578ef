# Step 1, first: choosing a table, and the list of saved projects.

app_chooser <- function(table_names) {
  link <- function(example, label) tags$a(href = paste0("?example=", example), label)
  ready <- rlang::set_names(c("", table_names), c("Choose a table", table_names))
  tagList(
    h2("Choose a table"),
    div(
      class = "fields wide", app_upload("file", "Upload a CSV or Excel file"),
      app_menu_field("table", "now", "Or take a ready table", ready, "")
    ),
    p(
      class = "hint", "Or open a prepared example:",
      link("cars93_guardrails", "leakage guardrails"), "or",
      link("cars93_robust_regression", "robust regression")
    )
  )
}

app_serve_projects <- function(app, tables) {
  owner <- app$owner
  tab <- app$tab
  app$output$heading <- app_draw(app, function(project) app_heading(project, tab$resumed))
  app$output$projects <- app_render(function() {
    list(owner$news$listed, tab$steady)
    app_project_list(owner, tab$folder)
  })
  shiny::observeEvent(tab$folder, ignoreNULL = FALSE, {
    app$session$sendCustomMessage("project", list(name = tab$project$name %||% ""))
  })
  shiny::observeEvent(app$input$file, {
    app_try(app, app_open_file(app, app$input$file$datapath, app$input$file$name))
  })
  app_on(app, "table", function(project, key, name) {
    if (nzchar(name)) app_open_table(app, tables[[check_choice(name, names(tables))]], name)
  })
  app_on(app, "project", \(project, key, ...) app_open(app, app_project_folder(owner$home, key)))
  app_on(app, "restart", function(project, key, ...) {
    tab$resumed <- NULL
    app_start_example(app, check_choice(key, names(app_examples)))
  })
  saved <- \(app, key) Find(function(each) basename(each$folder) == key, app_projects(owner$home))
  app_on(app, "ask_delete", find = saved, function(project, other, ...) {
    confirm <- app_button("delete", basename(other$folder), "Delete", "danger")
    app_dialog(app, "Delete this project?", "Keep it", confirm, paste0(
      "This deletes the app's copy of ", other$name, ", with your choices and every revision. ",
      "It cannot be undone.",
      if (!is.null(other$opening)) " The test's result goes too, but its rows stay opened."
    ))
  })
  app_on(app, "delete", function(project, key, ...) {
    shiny::removeModal(app$session)
    folder <- app_project_folder(owner$home, key)
    for (job in app_jobs_of(owner, folder = folder)) app_cancel_job(job)
    if (unlink(folder, recursive = TRUE, expand = FALSE) != 0L) {
      raise("write_failed", "Could not delete ", quoted(folder), ".")
    }
    app_announce(owner, saved = Sys.time(), listed = Sys.time())
  })
}

app_open_table <- function(app, table, name) {
  holds_it <- function(project) {
    !is.null(project$source) && is.null(project$source$md5) &&
      identical(project$reading$columns$column, names(table)) &&
      identical(app_load(project$folder, project$source$file), table)
  }
  project <- Find(holds_it, app_projects(app$owner$home))
  if (is.null(project)) {
    folder <- app_new_folder(app$owner$home)
    file <- app_store(folder, "table", table)
    project <- app_new_project(folder, name, list(file = file))
    app_add_project(app, project, app_describe_table(table, list(), file))
  } else {
    app_open(app, project$folder)
  }
}

# A file is known again by its bytes, and each sheet of a workbook is a table of its own.
app_open_file <- function(app, path, name, sheet = NULL) {
  md5 <- unname(tools::md5sum(path))
  holds_it <- function(project) {
    identical(project$source$md5, md5) &&
      (is.null(sheet) || identical(app_sheet_of(project$reading), sheet))
  }
  project <- Find(holds_it, app_projects(app$owner$home))
  if (!is.null(project)) {
    return(app_open(app, project$folder))
  }
  app_open(app, NULL)
  app_read(app, "data", path, name, list(sheet = sheet), then = function(reading, table_path) {
    folder <- app_new_folder(app$owner$home)
    app_copy_into(folder, c(path, table_path), c("source", reading$file))
    title <- if (length(reading$sheets) > 1L) paste0(name, ", ", app_sheet_of(reading)) else name
    source <- list(file = "source", md5 = md5, name = name)
    app_add_project(app, app_new_project(folder, title, source), reading)
  })
}

app_add_project <- function(app, project, reading) {
  app_write_project(app_use_reading(project, reading))
  app_announce(app$owner, listed = Sys.time())
  app_open(app, project$folder)
}

app_heading <- function(project, resumed) {
  tagList(
    p(class = "subject", app_prose(app_subject(project))),
    if (!is.null(resumed)) {
      app_notice(
        "info", "You have worked on this example before, and it is as you left it.",
        buttons = app_button("restart", resumed, "Set its choices again")
      )
    }
  )
}

app_subject <- function(project) {
  declaration <- app_declaration(project)
  paste0(project$name, if (!is.null(declaration)) {
    verb <- if (declaration$goal == "prediction") "predicting" else "explaining"
    paste(":", verb, quoted(declaration$target))
  })
}

app_project_list <- function(owner, open) {
  projects <- app_projects(owner$home)
  if (length(projects) == 0L) {
    return(app_hint(app_keeping(owner)))
  }
  tags$details(
    id = if (is.null(open)) "all-projects" else "other-projects", open = if (is.null(open)) NA,
    tags$summary(counted(length(projects), "saved project")), app_hint(app_keeping(owner)),
    lapply(projects, app_project_row, open)
  )
}

app_keeping <- function(owner) {
  start <- "Your work is saved as you go, with a copy of the table, "
  if (owner$is_visitor) {
    paste0(
      start, "on the server. Only this browser can open it, and it is deleted after ",
      app_visitor_hours, " hours without a visit."
    )
  } else {
    paste0(
      start, "in ", quoted(owner$home), ".",
      if (!owner$is_lasting) " That lasts only until R ends, as the usual folder cannot be written."
    )
  }
}

app_project_row <- function(project, open) {
  id <- basename(project$folder)
  is_open <- identical(project$folder, open)
  facts <- project$problem %||% paste0(
    counted(project$reading$n_rows, "row"), ", ", counted(length(project$revisions), "revision"),
    if (!is.null(project$opening)) ", test opened", ". Changed ",
    format(project$changed, "%Y-%m-%d %H:%M"), "."
  )
  button <- function(action, label, ...) {
    app_button(action, id, label, ..., `aria-label` = paste(label, project$name))
  }
  div(
    class = "project",
    div(strong(app_prose(app_subject(project))), app_hint(facts)),
    if (is_open) span(class = "tag", "In use"),
    if (!is_open && is.null(project$problem)) button("project", "Open"),
    button("ask_delete", "Delete", "outline-secondary btn-sm")
  )
}
