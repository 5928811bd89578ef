# Reading a file with `read_data()`, whose questions are answered with a click.

app_types <- c(
  Number = "number", Category = "category", Text = "text", Date = "date",
  `Date and time` = "datetime", `True or false` = "logical"
)

app_reading_label <- "Reading the file"

# Calls `then(reading, path of the table)` once the file is read. A question shows on `step`.
app_read <- function(app, step, path, name, arguments, then, like = NULL, task = app_read_file) {
  app$tab$question <- NULL
  arguments <- Filter(Negate(is.null), arguments)
  done <- function(reading) {
    table_path <- file.path(app$scratch, reading$file)
    on.exit(unlink(table_path))
    then(reading, table_path)
  }
  again <- function(choice) {
    app_read(app, step, path, name, replace(arguments, names(choice), choice), then, like)
  }
  ask <- function(cause) {
    app$tab$question <- list(
      step = step, name = name, text = cause[["question"]] %||% conditionMessage(cause),
      choices = cause[["choices"]], again = again
    )
  }
  # An empty question shows nothing, but puts the controls back to what is in force.
  forget <- function(cause) app$tab$question <- list()
  given <- list(path = path, arguments = arguments, app$scratch, name, like)
  app_tab_job(app, app_reading_label, task, given, done, failed = ask, stopped = forget)
}

# Runs in a worker.
app_read_file <- function(path, arguments, folder, name, like) {
  table <- suppressMessages(rlang::inject(read_data(path, !!!arguments, like = like)))
  attr(table, "reading")$file <- name
  facts <- attr(table, "reading")[c("columns", "arguments", "sheets", "notes")]
  reading <- app_describe_table(table, arguments, app_store(folder, "table", table))
  replace(reading, c("columns", "resolved", "sheets", "notes"), facts)
}

# Runs in a worker. In a table from R, a column can only become a category.
app_retype_table <- function(path, arguments, folder, ...) {
  table <- app_load(dirname(path), basename(path))
  categories <- names(arguments$types)[arguments$types == "category"]
  table[categories] <- lapply(table[categories], factor)
  app_describe_table(table, arguments, app_store(folder, "table", table))
}

app_describe_table <- function(table, arguments, file, most_columns = 40L) {
  start <- utils::head(as.list(utils::head(table, app_preview_rows)), most_columns)
  shown <- lapply(start, function(column) {
    shorten(if (app_is_plain(column)) column else rep("...", NROW(column)))
  })
  types <- vapply(table, app_type_of, "")
  list(
    given = arguments, resolved = list(types = types[types %in% app_types]), n_rows = nrow(table),
    file = file, preview = new_table(!!!shown),
    columns = new_table(
      column = names(table), type = unname(types),
      missing = vapply(table, function(x) sum(is.na(x)), 0L, USE.NAMES = FALSE)
    )
  )
}

app_type_of <- function(column) {
  classes <- c(
    factor = "category", Date = "date", POSIXct = "datetime", logical = "logical",
    character = "text", numeric = "number", integer = "number"
  )
  c(classes[intersect(class(column), names(classes))], "other")[[1L]]
}

app_sheet_of <- function(reading) {
  sheet <- reading$resolved$sheet
  if (is.numeric(sheet)) reading$sheets[sheet] else sheet
}

app_copy_into <- function(folder, paths, names) {
  if (!all(file.copy(paths, file.path(folder, names)))) {
    raise("write_failed", "Could not save the table. Check that the disk has room.")
  }
}

# Another table needs another split. Its previewed rows have been seen.
app_use_reading <- function(project, reading) {
  if (!identical(reading$file, project$reading$file)) project$current <- NULL
  project$seen <- as.list(project$seen)
  project$seen[[reading$file]] <- project$seen[[reading$file]] %||%
    setdiff(seq_len(reading$n_rows), seq_len(app_preview_rows))
  project$reading <- reading
  project$readings <- unique(c(project$readings, list(reading)))
  project
}

# Reads the project's source in another way, and confirms the declaration again if it still can.
app_reread <- function(app, project, arguments) {
  folder <- project$folder
  adopt <- function(reading, table_path) {
    # A table that was had before brings its split and its revisions back.
    in_order <- function(each) each$resolved[sort(names(each$resolved))]
    earlier <- Find(function(each) identical(in_order(each), in_order(reading)), project$readings)
    if (is.null(earlier)) app_copy_into(folder, table_path, reading$file)
    reading$file <- earlier$file %||% reading$file
    declaration <- app_declaration(app_read_project(folder)) %||%
      app_under_way(app$owner, label = app_declaring_label, folder = folder)$declaration
    saved <- app_update(app$owner, folder, function(project) app_use_reading(project, reading))
    if (!is.null(declaration) && identical(app_complete(saved, declaration), declaration)) {
      app_declare(app$owner, saved, declaration)
    }
  }
  source <- project$source
  app_read(
    app, "data", file.path(folder, source$file), source$name %||% project$name,
    Filter(length, arguments), adopt,
    task = if (is.null(source$md5)) app_retype_table else app_read_file
  )
}

app_file_question <- function(question, step) {
  choices <- question$choices
  if (!identical(question$step, step)) {
    NULL
  } else if (is.null(choices)) {
    app_notice("danger", question$name, " could not be read. ", question$text)
  } else {
    buttons <- app_toolbar(Map(app_button, "choose", seq_along(choices), names(choices)))
    title <- paste("A question about", question$name)
    app_card("warn", title, question$text, buttons, role = "alert")
  }
}
