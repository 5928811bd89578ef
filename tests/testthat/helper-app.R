# Drives the app without a browser.

skip_without_app <- function() {
  for (package in c(app_packages, "withr")) testthat::skip_if_not_installed(package)
}

# A run of the app, with a folder of its own unless it is given an earlier one.
local_site <- function(folder = withr::local_tempdir(.local_envir = envir),
                       envir = parent.frame()) {
  skip_without_app()
  app_new_site(folder)
}

# The analyst's openings end with the test.
local_looks <- function(envir = parent.frame()) {
  openings <- process_ledger$openings
  process_ledger$openings <- NULL
  withr::local_options(leakguard.looks = tempfile(), .local_envir = envir)
  withr::defer(process_ledger$openings <- openings, envir)
}

finish_jobs <- function() {
  wait_until(what = "the jobs", function() {
    for (job in app_pool$jobs) app_advance_job(job, 0.1)
    length(app_pool$jobs) == 0L
  })
}

# One tab, of a visitor or else of the analyst. `act()` does what a control would do and waits for
# the work, and `shown()` reads an output.
local_tab <- function(data = NULL, example = NULL, site = local_site(envir = envir),
                      visitor = strrep("a", 32L), envir = parent.frame()) {
  owner <- app_owner(site, !is.null(visitor), visitor)
  session <- shiny::MockShinySession$new()
  withr::defer(if (!session$isClosed()) session$close(), envir)
  log <- new.env()
  session$sendNotification <- function(type, message) {
    log$errors <- c(log$errors, as.character(message$html))
  }
  session$registerDataObj <- function(name, data, filter) log$download <- data
  inside <- function(code) shiny::withReactiveDomain(session, shiny::isolate(code))
  settle <- function() {
    inside(session$flushReact())
    finish_jobs()
    inside(session$flushReact())
    log$errors <- c(log$errors, inside(owner$news$failure))
    app_announce(owner, failure = NULL)
  }
  tables <- c(app_tables(), if (!is.null(data)) rlang::set_names(list(data), app_given_table))
  outputs <- new.env()
  app <- inside(app_server(session$input, outputs, session, owner, tables, example))
  settle()
  set <- function(...) {
    inside(session$setInputs(...))
    settle()
  }
  project <- function() inside(app_read_project(app$tab$folder))
  act <- function(action, key = "now", value = TRUE) {
    log$n <- sum(log$n, 1L)
    event <- list(list(key = as.character(key), value = value, n = log$n))
    do.call(set, rlang::set_names(event, paste0("do_", action)))
  }
  at <- function(column) if (nzchar(column)) paste(app_position_of(project(), column)) else ""
  shown <- function(id) {
    draw <- function() paste(inside(outputs[[id]](session, id))$html, collapse = "")
    settle()
    draw()
    settle()
    draw()
  }
  list(
    app = app, session = session, set = set, project = project, act = act, at = at, shown = shown,
    inside = inside, errors = function() log$errors,
    split = function() app_setting(project())$split,
    predictors = function() app_predictors(project()),
    upload = function(path, id = "file") {
      file <- list(datapath = path, name = basename(path), n = stats::runif(1L))
      do.call(set, rlang::set_names(list(file), id))
    },
    declare = function(...) {
      choices <- list(...)
      for (name in names(choices)) {
        role <- app_roles[pmatch(name, app_roles)]
        is_column <- !role %in% c("goal", "known_groups")
        act("draft", role, if (is_column) at(choices[[name]]) else choices[[name]])
      }
      act("declare")
    },
    fit = function(models) {
      inside(app_change(app, function(project) app_choose_models(project, models)))
      act("fit")
    },
    open = function() act("open", app_promoted(project())$number),
    finding = function(code) {
      shown("audit")
      app_finding_key(Find(function(each) each$code == code, inside(app_findings_shown(app))))
    },
    download = function(kind, action = "download") {
      act(action, kind)
      log$download
    }
  )
}

fitted_tab <- function(..., envir = parent.frame()) {
  tab <- local_tab(datasets::trees, ..., envir = envir)
  tab$declare(target = "Volume")
  tab$fit("ols")
  tab
}

# Patients with a level of their own, which a forest learns from their age and height.
patient_table <- function(n_patients = 80L, n_visits = 5L) {
  with_seed(2, {
    patients <- data.frame(
      patient = sprintf("P%03d", seq_len(n_patients)),
      age = round(stats::runif(n_patients, 20, 80)),
      height = round(stats::rnorm(n_patients, 170, 10)), level = stats::rnorm(n_patients, sd = 3)
    )
    visits <- patients[rep(seq_len(n_patients), n_visits), ]
    visits$dose <- round(stats::runif(nrow(visits)), 2)
    visits$pressure <- round(visits$level + 3 * visits$dose + stats::rnorm(nrow(visits)), 2)
    plain_table(visits[names(visits) != "level"])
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
