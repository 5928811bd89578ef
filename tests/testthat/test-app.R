test_that("the app calls exported functions, and of the internals only those that present", {
  presenting <- c(
    # Checks of arguments, and errors.
    "%||%", "bad_input", "check_choice", "check_count", "check_data", "check_flag", "check_number",
    "check_string", "need_package", "raise", "raise_message",
    # Text and HTML.
    "capitalised", "counted", "format_count", "format_detail", "format_number", "html_misses",
    "html_table", "listed", "new_table", "pluck_all", "prose", "quoted", "readable_names",
    "shorten", "shown_note",
    # Figures.
    "diagnostics_menu", "report_figures", "with_titles",
    # Storing results, knowing rows again, and reading them as a study does.
    "read_target", "same_rows", "upgrade", "was_opened", "with_unlabelled", "write_object",
    "write_table",
    # Labels, sentences and rows of results that exported functions have returned.
    "all_findings", "availability_statuses", "html_coefficients", "html_scores", "score_text",
    "direction_note", "estimate_sentence", "failure_sentences", "suspects_of", "metric_meaning",
    "metric_name", "model_ranking", "model_title", "score_kind", "skipped_sentences",
    "severity_label", "unused_rows", "verdict_text", "decision_sentences", "coverage_sentence"
  )
  namespace <- asNamespace("leakguard")
  own <- c("run_app", ls(namespace, pattern = "^app_"))
  calls <- lapply(Filter(is.function, mget(own, namespace)), codetools::findGlobals)
  used <- unique(unlist(calls))
  internal <- setdiff(intersect(used, ls(namespace)), c(own, getNamespaceExports(namespace)))
  expect_true("guided_model" %in% used)
  expect_identical(setdiff(internal, presenting), character())
  expect_identical(intersect(used, c("eval", "parse", "str2lang", "load")), character())
  expect_named(Filter(function(names) "readRDS" %in% names, calls), "app_load")
})

test_that("run_app() checks its arguments and listens on loopback", {
  skip_without_app()
  expect_identical(formals(run_app)$host, "127.0.0.1")
  expect_s3_class(run_app(iris, "Cars93 robust regression", launch = FALSE), "shiny.appobj")
  bad <- list(data = 1, example = "other", example = 1, port = 0, folder = 1)
  for (at in seq_along(bad)) {
    arguments <- c(bad[at], launch = FALSE)
    expect_error(do.call(run_app, arguments), names(bad)[at], class = "leakguard_bad_input")
  }
})

test_that("a link names an example, or is told which there are", {
  expect_identical(app_example_name("Cars93 guardrails"), "cars93_guardrails")
  expect_null(app_example_name(NULL))
  expect_error(app_example_name("iris"), "cars93_robust_regression")
})

test_that("an example that was worked on stays as it was left, until it is set again", {
  site <- local_site()
  first <- local_tab(example = "cars93_guardrails", site = site)
  first$act("remove", first$finding("target_adjacent_leakage"))
  again <- local_tab(example = "cars93_guardrails", site = site)
  expect_identical(again$predictors(), "Horsepower")
  expect_match(again$shown("heading"), "as you left it")
  again$act("restart", "cars93_guardrails")
  expect_setequal(again$predictors(), app_examples$cars93_guardrails$predictors)
})

test_that("the guide hides suspects, and availability reaches the audit", {
  tab <- local_tab(MASS::Cars93)
  tab$declare(target = "Price")
  expect_false(any(c("Min.Price", "Max.Price", "Make") %in% tab$predictors()))
  expect_match(tab$shown("guide"), "Hidden as suspect: .*Max.Price")
  tab$act("availability", tab$at("Weight"), "post_outcome")
  tab$act("remove", tab$finding("declared_post_outcome"))
  expect_false("Weight" %in% tab$predictors())
  expect_match(tab$shown("models"), "Suggested: the target has outliers")
  tab$act("use_all", "none")
  expect_match(tab$shown("audit"), "at least one predictor")
  expect_null(tab$errors())
})

test_that("predictors that repeat one another are removed one at a time", {
  tab <- local_tab(transform(trees, Metres = Height * 0.3048))
  tab$declare(target = "Volume")
  audit <- tab$shown("audit")
  expect_match(audit, ">Remove Height<.*>Remove Metres<")
  tab$act("drop", tab$at("Metres"))
  expect_identical(tab$predictors(), c("Girth", "Height"))
})

test_that("an error loses no choice", {
  tab <- local_tab(transform(mtcars, same = 1))
  tab$declare(target = "mpg")
  tab$act("use", tab$at("wt"), FALSE)
  fields <- c("settings", "current", "choices", "seen")
  before <- tab$project()[fields]
  tab$declare(group = "same")
  expect_match(tab$errors(), "group")
  expect_identical(tab$project()[fields], before)
  expect_match(tab$shown("sealed"), "Apply changes")
})

test_that("another table clears every step, and the first comes back as it was left", {
  tab <- fitted_tab()
  steps <- c("heading", "sealed", "guide", "audit", "results", "revisions", "final", "export")
  before <- vapply(steps, tab$shown, "")
  tab$act("table", value = "iris")
  expect_false(any(grepl("Volume|Revision|Sealed|Export", vapply(steps, tab$shown, ""))))
  tab$act("table", value = app_given_table)
  expect_identical(vapply(steps, tab$shown, ""), before)
})

test_that("a column that cannot be modelled does not stop the others", {
  data <- transform(mtcars, ratio = 1 / am)
  data$nested <- as.list(1:32)
  tab <- local_tab(data)
  tab$declare(target = "mpg")
  tab$fit("ridge")
  tab$open()
  expect_null(tab$errors())
  expect_match(tab$shown("guide"), "ratio")
  expect_match(tab$shown("final"), "was tested")
})

test_that("a step that lacks a choice says which", {
  tab <- local_tab()
  tab$act("use", 1L)
  tab$act("table", value = "mtcars")
  tab$act("declare")
  tab$declare(target = "mpg")
  tab$fit(character())
  tab$act("use_all", "none")
  tab$fit("ols")
  lacking <- c("choose a table", "Choose the target", "at least one model", "one predictor")
  for (at in seq_along(lacking)) expect_match(tab$errors()[at], lacking[at])
  expect_null(tab$project()$revisions)
})

test_that("the candidates say which models suit the goal and the size", {
  classifying <- guided_candidates(iris, "Species")
  expect_identical(
    classifying$model,
    c("logistic", "elastic_net", "forest", "boost", "smooth_boost", "svm", "stack")
  )
  explaining <- guided_candidates(mtcars, "mpg", goal = "explanation_confirmation")
  expect_identical(explaining$model[explaining$default], c("ols", "huber"))
  predicting <- guided_candidates(mtcars, "mpg")
  expect_identical(predicting$model[!predicting$default], "stack")
  expect_match(predicting$reason[!predicting$default], "too few rows")
})
