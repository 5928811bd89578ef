# Reading a file with `read_data()`, whose questions are answered with a click.

app_types <- c(
  Number = "number", Category = "category", Text = "text", Date = "date",
  `Date and time` = "datetime", `True or false` = "logical"
)

# Calls `then(reading, path of the table)` once the file is read. A question shows on `step`.
app_read <- function(app, step, path, name, arguments, then, like = NULL) {
  app$tab$question <- NULL
  arguments <- Filter(Negate(is.null), arguments)
  again <- function(choice) {
    app_read(app, step, path, name, replace(arguments, names(choice), choice), then, like)
  }
  app_tab_job(
    app, "Reading the file", app_read_file, list(path, name, arguments, like, app$scratch),
    done = function(reading) {
      table_path <- file.path(app$scratch, reading$file)
      on.exit(unlink(table_path))
      then(reading, table_path)
    },
    failed = function(cause) {
      if (!inherits(cause, "leakguard_stopped")) {
        app$tab$question <- list(
          step = step, name = name, text = cause[["question"]] %||% conditionMessage(cause),
          choices = cause[["choices"]], again = again
        )
      }
    }
  )
}

# Runs in a worker.
app_read_file <- function(path, name, arguments, like, folder) {
  table <- suppressMessages(rlang::inject(read_data(path, !!!arguments, like = like)))
  attr(table, "reading")$file <- name
  facts <- attr(table, "reading")
  reading <- app_describe_table(table, arguments)
  reading[c("columns", "resolved", "sheets", "notes")] <-
    facts[c("columns", "arguments", "sheets", "notes")]
  c(reading, file = app_store(folder, "table", table))
}

# Runs in a worker. In a table from R, a column can only become a category.
app_retype_table <- function(folder, file, arguments, scratch) {
  table <- app_load(folder, file)
  categories <- names(arguments$types)[arguments$types == "category"]
  table[categories] <- lapply(table[categories], factor)
  c(app_describe_table(table, arguments), file = app_store(scratch, "table", table))
}

app_describe_table <- function(table, arguments, most_columns = 40L) {
  start <- utils::head(as.list(utils::head(table, app_preview_rows)), most_columns)
  shown <- lapply(start, function(column) {
    shorten(if (app_is_plain(column)) column else rep("...", NROW(column)))
  })
  types <- vapply(table, app_type_of, "")
  list(
    given = arguments, resolved = list(types = types[types %in% app_types]), n_rows = nrow(table),
    preview = new_table(!!!shown),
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
app_reread <- function(app, arguments) {
  project <- app$tab$project
  folder <- project$folder
  arguments <- Filter(length, arguments)
  adopt <- function(reading, table_path) {
    # A table that was had before brings its split and its revisions back.
    in_order <- function(each) each$resolved[sort(names(each$resolved))]
    is_same <- function(each) identical(in_order(each), in_order(reading))
    reading$file <- Find(is_same, project$readings)$file %||% {
      app_copy_into(folder, table_path, reading$file)
      reading$file
    }
    declaration <- NULL
    saved <- app_update(app$owner, folder, function(project) {
      declaration <<- app_declaration(project) %||% app_declaring(app$owner, folder)
      app_use_reading(project, reading)
    })
    if (!is.null(declaration) && identical(app_complete(saved, declaration), declaration)) {
      app_declare(app$owner, saved, declaration)
    }
  }
  source <- project$source
  if (is.null(source$md5)) {
    app_tab_job(
      app, "Reading the table", app_retype_table, list(folder, source$file, arguments, app$scratch),
      done = function(reading) adopt(reading, file.path(app$scratch, reading$file))
    )
  } else {
    app_read(app, "data", file.path(folder, source$file), source$name, arguments, adopt)
  }
}

app_file_question <- function(question, step) {
  if (!identical(question$step, step)) {
    return(NULL)
  }
  if (is.null(question$choices)) {
    return(app_notice("danger", question$name, " could not be read. ", question$text))
  }
  button <- function(at, label) app_button("choose", at, label, "outline-primary btn-sm")
  div(
    class = "finding warn", h3(paste("A question about", question$name)),
    p(role = "alert", app_prose(question$text)),
    app_toolbar(Map(button, seq_along(question$choices), names(question$choices)))
  )
}
