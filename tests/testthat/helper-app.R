# Drives the app without a browser, and in headless Chromium.

skip_without_app <- function() {
  for (package in c("shiny", "bslib", "data.table", "readr", "readxl", "zip", "MASS", "withr")) {
    testthat::skip_if_not_installed(package)
  }
}

# One visit, with no browser. `act()` does what a control would do, and `shown()` reads an output.
local_visit <- function(data = NULL, example = NULL, served = TRUE, envir = parent.frame()) {
  skip_without_app()
  session <- shiny::MockShinySession$new()
  withr::defer(if (!session$isClosed()) session$close(), envir)
  log <- new.env()
  session$sendNotification <- function(type, message) {
    if (identical(message$type, "error")) log$errors <- c(log$errors, as.character(message$html))
  }
  inside <- function(code) shiny::withReactiveDomain(session, shiny::isolate(code))
  set <- function(...) inside(session$setInputs(...))
  tables <- c(if (!is.null(data)) list(Given = data), app_tables())
  set(source = names(tables)[1L])
  outputs <- new.env()
  app <- inside(app_server(session$input, outputs, session, tables, example, served))
  # A mock session draws every output at every change, so the slow ones are left to the browser.
  for (id in grep("_plot$|misses", names(outputs), value = TRUE, invert = TRUE)) {
    inside(session$defineOutput(id, outputs[[id]], id))
  }
  inside(session$flushReact())
  get <- function(field) inside(app$state[[field]])
  act <- function(action, key = "now", value = TRUE) {
    log$n <- sum(log$n, 1L)
    event <- list(list(key = as.character(key), value = value, n = log$n))
    do.call(set, rlang::set_names(event, paste0("do_", action)))
  }
  at <- function(column) paste(which(names(get("table")) == column), collapse = "")
  list(
    app = app, session = session, set = set, get = get, act = act, at = at, inside = inside,
    errors = function() log$errors,
    shown = function(id) paste(inside(session$getOutput(id))$html, collapse = ""),
    upload = function(path) {
      set(source = app_upload_source, file = list(datapath = path, name = basename(path)))
    },
    declare = function(...) {
      choices <- list(...)
      for (role in names(choices)) {
        act("draft", role, if (role == "goal") choices[[role]] else at(choices[[role]]))
      }
      act("declare")
    },
    fit = function(models) {
      inside(app$state$models <- models)
      act("fit")
    },
    finding = function(code) {
      app_finding_key(Find(function(each) each$code == code, all_findings(inside(app$audit()))))
    }
  )
}

# A tab of the app on the analyst's own computer.
local_tab <- function(data = datasets::trees, ..., envir = parent.frame()) {
  local_visit(data, ..., served = FALSE, envir = envir)
}

fitted_tab <- function(envir = parent.frame()) {
  tab <- local_tab(envir = envir)
  tab$declare(target = "Volume")
  tab$fit("ols")
  tab
}

# An analyst who has seen nothing yet, and whose openings end with the test.
local_analyst <- function(envir = parent.frame()) {
  openings <- process_ledger$openings
  process_ledger$openings <- NULL
  withr::local_options(leakguard.looks = tempfile(), .local_envir = envir)
  withr::defer(envir = envir, {
    process_ledger$openings <- openings
    rm(list = ls(app_analyst), envir = app_analyst)
  })
}

# A table whose names would break any template or page that took them for code.
awkward_table <- function(n = 60L) {
  with_seed(4, {
    size <- round(stats::runif(n, 1, 9), 2)
    town <- sample(c("Z\u00fcrich", "Oslo", "<b>Rome</b>"), n, replace = TRUE)
    price <- round(10 + 3 * size + 4 * (town == "Oslo") + stats::rnorm(n, sd = 4), 2)
    names <- c("dur\u00e9e", "<script>window.hacked=1</script>", "50%s {x}", "prix \u20ac")
    rlang::set_names(new_table(a = size, b = town, c = round(stats::rnorm(n), 2), d = price), names)
  })
}

local_csv <- function(content, ..., envir = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = envir)
  if (is.data.frame(content)) {
    data.table::fwrite(content, path, ...)
  } else if (is.raw(content)) {
    writeBin(content, path)
  } else {
    writeLines(enc2utf8(content), path, useBytes = TRUE)
  }
  path
}
