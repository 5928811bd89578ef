#' The Guided Model Building app
#'
#' The workflow of [guided_model()] in a browser, for someone who writes no R: choose the data,
#' answer the audit, compare models, study their errors, open the test once, and predict new rows.
#' It needs the shiny, bslib, callr, readr, readxl, zip and MASS packages.
#'
#' Uploads are CSV or Excel files of up to 50 MB, read by [read_data()]. Long work runs in another R
#' process, and can be stopped.
#'
#' @section Projects:
#' The work on each table is a project, saved in `folder` as it changes: a copy of the table, your
#' choices and answers, every revision, and the opening of the test. Neither reloading the page nor
#' restarting R loses work or gives a second look at the test. Step 1 lists the projects, and
#' deletes them.
#'
#' In a `served` app each browser has projects of its own, which are deleted after a day without a
#' visit. The app has no login, so keep the default `host` unless a server in front of it provides
#' one.
#'
#' @param data A data frame to open, beside the built-in tables.
#' @param example `"cars93_guardrails"` opens the audit of a model of `Price` that tries to use
#'   `Min.Price` and `Max.Price`. `"cars93_robust_regression"` opens a fitted explanatory model. A
#'   link can do the same with `?example=cars93_guardrails`.
#' @param host,port,launch.browser As in [shiny::runApp()].
#' @param launch `FALSE` returns the app without running it, for a server's `app.R`.
#' @param served Whether several people use the app. By default they do with `launch = FALSE`, or
#'   with a `host` that other computers can reach. Visitors that a proxy forwards are always apart.
#' @param folder Where projects are kept. `tempfile()` keeps them only until R ends.
#' @return Nothing once the app stops; with `launch = FALSE`, a shiny app.
#' @examples
#' if (interactive()) run_app(example = "cars93_guardrails")
#' @export
run_app <- function(data = NULL, example = NULL, host = "127.0.0.1", port = getOption("shiny.port"),
                    launch.browser = interactive(), # nolint: object_name_linter.
                    launch = TRUE, served = NULL, folder = tools::R_user_dir("leakguard")) {
  for (package in app_packages) need_package(package, "to run the app")
  example <- app_example_name(example)
  host <- check_string(host)
  launch <- check_flag(launch)
  served <- check_flag(served %||% app_is_served(launch, host), "served")
  if (!is.null(port)) port <- check_count(port, max = 65535)
  tables <- app_tables()
  if (!is.null(data)) tables[[app_given_table]] <- as.data.frame(check_data(data))
  site <- app_new_site(check_string(folder))
  app <- shiny::shinyApp(
    app_page(names(tables)),
    function(input, output, session) {
      is_visitor <- served || app_is_forwarded(session$request)
      owner <- app_owner(site, is_visitor, shiny::isolate(input$visitor))
      app_server(input, output, session, owner, tables, example)
    },
    onStart = function() {
      previous <- options(shiny.maxRequestSize = app_upload_megabytes * 2^20)
      app_keep_sweeping(site)
      shiny::onStop(function() {
        options(previous)
        site$end_sweeps()
        app_close_workers()
      })
    }
  )
  if (!launch) {
    return(app)
  }
  shiny::runApp(app, host = host, port = port, launch.browser = launch.browser)
}

app_packages <- c("shiny", "bslib", "callr", "later", "readr", "readxl", "zip", "MASS")

app_given_table <- "Your data"

app_upload_megabytes <- 50L

app_tables <- function() {
  list(
    Cars93 = MASS::Cars93, ChickWeight = data.frame(as.list(datasets::ChickWeight)),
    iris = datasets::iris, airquality = datasets::airquality, mtcars = datasets::mtcars,
    biopsy = MASS::biopsy
  )
}

app_examples <- list(
  cars93_guardrails = list(
    goal = "prediction", predictors = c("Horsepower", "Min.Price", "Max.Price"), step = "audit"
  ),
  cars93_robust_regression = list(
    goal = "explanation_confirmation", step = "models",
    predictors = c("Horsepower", "Fuel.tank.capacity", "EngineSize", "AirBags")
  )
)

# "Cars93 guardrails", "cars93-guardrails" and "guardrails" all name the same example.
app_example_name <- function(text) {
  letters_of <- function(x) sub("^cars93", "", gsub("[^a-z0-9]", "", tolower(x)))
  known <- names(app_examples)
  if (rlang::is_string(text) && validUTF8(text)) {
    text <- c(known[pmatch(letters_of(text), letters_of(known), 0L)], text)[1L]
  }
  if (!is.null(text)) check_choice(text, known, "example")
}

app_server <- function(input, output, session, owner, tables, example) {
  app <- app_new_tab(input, output, session, owner)
  app_serve_jobs(app)
  app_serve_projects(app, tables)
  app_serve_data(app)
  app_serve_declaration(app)
  app_serve_guide(app)
  app_serve_audit(app)
  app_serve_models(app)
  app_serve_decision(app)
  app_serve_questions(app)
  app_serve_diagnostics(app)
  app_serve_final(app)
  app_serve_predict(app)
  app_on(app, "go", function(project, step, ...) app_go(app, step))
  shiny::isolate(app_try(app, app_follow_link(app, tables, example)))
  app_warm_worker()
  invisible(app)
}

# The address names the project and the step, so a reload returns to them.
app_follow_link <- function(app, tables, example) {
  link <- shiny::parseQueryString(app$session$clientData$url_search %||% "")
  example <- app_example_name(link[["example"]]) %||% example
  if (!is.null(link[["project"]])) {
    app_open(app, app_project_folder(app$owner$home, link[["project"]]))
    if (isTRUE(link[["step"]] %in% app_steps)) app_go(app, link[["step"]])
  } else if (!is.null(example)) {
    app_open_table(app, tables$Cars93, "Cars93")
    app_go(app, app_examples[[example]]$step)
    if (identical(app$tab$project$example, example)) {
      app$tab$resumed <- example
    } else {
      app_start_example(app, example)
    }
  } else if (app_given_table %in% names(tables)) {
    app_open_table(app, tables[[app_given_table]], app_given_table)
  }
}

# An example is a set of choices in the project of Cars93, whose revisions and test it shares.
app_start_example <- function(app, name) {
  example <- app_examples[[name]]
  owner <- app$owner
  declaration <- list(target = "Price", goal = example$goal)
  app_declare(owner, app$tab$project, declaration, function(project) {
    project <- app_update(owner, project$folder, function(project) {
      project$example <- name
      project$previous <- NULL
      project$mode <- "strict"
      project$choices$Price <- list()
      app_tick_only(project, example$predictors)
    })
    if (example$step == "models") app_fit(owner, project)
  })
}
