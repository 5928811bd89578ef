#' The Guided Model Building app
#'
#' The workflow of [guided_model()] in a browser, for someone who writes no R: choose the data,
#' answer the audit, compare models, study their errors, and open the test once. It needs the shiny,
#' bslib, readr, readxl, zip and MASS packages.
#'
#' Uploads are CSV or Excel files of up to 50 MB.
#'
#' On your own computer, the work on each table and the record of the rows that you have seen last
#' as long as the R process, so neither reloading the page nor starting the app again gives a second
#' look at the test. In a `served` app each visitor's are their own, and end with their visit. The
#' app has no login, so keep the default `host` unless a server in front of it provides one.
#'
#' @param data A data frame to offer beside the built-in tables.
#' @param example `"cars93_guardrails"` opens the audit of a model of `Price` that tries to use
#'   `Min.Price` and `Max.Price`. `"cars93_robust_regression"` opens a fitted explanatory model. A
#'   link can do the same with `?example=cars93_guardrails`.
#' @param host,port,launch.browser As in [shiny::runApp()].
#' @param launch `FALSE` returns the app without running it, for a server's `app.R`.
#' @param served Whether several people use the app. By default they do with `launch = FALSE`, or
#'   with a `host` that other computers can reach. Visitors that a proxy forwards are always apart.
#' @return Nothing once the app stops; with `launch = FALSE`, a shiny app.
#' @examples
#' if (interactive()) run_app(example = "cars93_guardrails")
#' @export
run_app <- function(data = NULL, example = NULL, host = "127.0.0.1", port = getOption("shiny.port"),
                    launch.browser = interactive(), # nolint: object_name_linter.
                    launch = TRUE, served = NULL) {
  for (package in c("shiny", "bslib", "readr", "readxl", "zip", "MASS")) {
    need_package(package, "to run the app")
  }
  if (!is.null(example)) {
    example <- check_choice(app_example_name(example) %||% example, names(app_examples), "example")
  }
  host <- check_string(host)
  launch <- check_flag(launch)
  served <- check_flag(served %||% app_is_served(launch, host), "served")
  if (!is.null(port)) port <- check_count(port, max = 65535)
  tables <- app_tables()
  if (!is.null(data)) tables <- c(list("Your data" = as.data.frame(check_data(data))), tables)
  app <- shiny::shinyApp(
    app_page(names(tables)),
    function(input, output, session) {
      is_visitor <- served || app_is_forwarded(session$request)
      app_server(input, output, session, tables, example, is_visitor)
    },
    onStart = function() {
      previous <- options(shiny.maxRequestSize = app_upload_megabytes * 2^20)
      shiny::onStop(function() options(previous))
    }
  )
  if (!launch) {
    return(app)
  }
  shiny::runApp(app, host = host, port = port, launch.browser = launch.browser)
}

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
    goal = "explanation_confirmation", step = "models", models = c("ols", "huber"),
    predictors = c("Horsepower", "Fuel.tank.capacity", "EngineSize", "AirBags")
  )
)

# "Cars93 guardrails", "cars93-guardrails" and "guardrails" all name the same example.
app_example_name <- function(text) {
  if (!rlang::is_string(text) || !validUTF8(text)) {
    return(NULL)
  }
  letters_of <- function(x) sub("^cars93", "", gsub("[^a-z0-9]", "", tolower(x)))
  found <- pmatch(letters_of(text), letters_of(names(app_examples)))
  if (!is.na(found)) names(app_examples)[found]
}

app_server <- function(input, output, session, tables, example, served) {
  app <- app_state(input, output, session)
  shiny::isolate({
    example <- app_try(app, app_linked_example(session$clientData$url_search)) %||% example
    app$state$memory_of <- app_memories(served, app$folder, example, tables$Cars93)
    if (!is.null(example)) app_try(app, app_open_example(app, app_examples[[example]], tables))
  })
  app_serve_data(app, tables, preset = !is.null(example))
  app_serve_guide(app)
  app_serve_audit(app)
  app_serve_models(app)
  app_serve_diagnostics(app)
  app_serve_final(app)
  app_on(app, "go", function(step, value) app_go(app, step))
  invisible(app)
}

app_linked_example <- function(query) {
  linked <- shiny::parseQueryString(query %||% "")[["example"]]
  if (!is.null(linked)) {
    app_example_name(linked) %||% bad_input(
      "The link names an example that does not exist. There are ",
      listed(quoted(names(app_examples))), "."
    )
  }
}

app_open_example <- function(app, example, tables) {
  state <- app$state
  shiny::updateSelectInput(app$session, "source", selected = "Cars93")
  app_use_table(state, tables$Cars93)
  app_declare(state, list(target = "Price", goal = example$goal))
  state$predictors <- example$predictors
  state$handbook <- target_adjacent_leakage_predictors(state$table, "Price", example$predictors)
  if (!is.null(example$models)) {
    state$models <- example$models
    app_fit(app)
  }
  app_go(app, example$step)
}
