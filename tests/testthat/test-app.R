test_that("the app calls exported functions, and of the internals only those that present", {
  presenting <- c(
    # Checks of arguments, and errors.
    "%||%", "bad_input", "check_choice", "check_count", "check_data", "check_flag", "check_string",
    "need_package",
    # Text and HTML.
    "counted", "format_detail", "format_number", "html_misses", "html_table", "html_threshold",
    "listed", "new_table", "prose", "quoted", "shorten", "shown_note",
    "capitalised",
    # Knowing a file's rows again.
    "same_rows",
    # Labels, sentences and rows of results that exported functions have returned.
    "all_findings", "availability_statuses", "coefficient_columns", "coefficient_notes",
    "direction_note", "estimate_sentence", "failure_lines", "suspects_of", "metric_meaning",
    "metric_name", "model_ranking", "score_kind", "scores_table", "severity_label", "verdict_text"
  )
  skip_if_not_installed("codetools")
  namespace <- asNamespace("leakguard")
  own <- c("run_app", ls(namespace, pattern = "^app_"))
  used <- unique(unlist(lapply(Filter(is.function, mget(own, namespace)), codetools::findGlobals)))
  internal <- setdiff(intersect(used, ls(namespace)), c(own, getNamespaceExports(namespace)))
  expect_true("guided_model" %in% used)
  expect_identical(setdiff(internal, presenting), character())
  expect_identical(intersect(used, c("eval", "parse", "str2lang", "readRDS", "load")), character())
})

test_that("run_app() checks its arguments and listens on loopback", {
  skip_without_app()
  expect_identical(formals(run_app)$host, "127.0.0.1")
  expect_s3_class(run_app(iris, "Cars93 robust regression", launch = FALSE), "shiny.appobj")
  for (bad in list(list(data = 1), list(example = "other"), list(example = 1), list(port = 0))) {
    arguments <- c(bad, launch = FALSE)
    expect_error(do.call(run_app, arguments), names(bad), class = "leakguard_bad_input")
  }
})

test_that("a link names an example, or is told which there are", {
  skip_without_app()
  expect_identical(app_linked_example("?a=1&example=Cars93%20guardrails"), "cars93_guardrails")
  expect_null(app_linked_example(""))
  expect_error(app_linked_example("?example=iris"), "cars93_robust_regression")
})

test_that("a block stops the way forward until it is waived with a reason", {
  visit <- local_visit(example = "cars93_guardrails")
  key <- visit$finding("target_adjacent_leakage")
  visit$fit("ols")
  visit$act("waive", key, "  ")
  visit$act("accept", key)
  expect_null(visit$get("waivers"))
  expect_length(visit$errors(), 2L)
  expect_length(visit$get("revisions"), 0L)
  expect_false(grepl("fit-now", visit$shown("models")))

  visit$act("waive", key, "<i>Known</i> 50%s {x}")
  expect_match(visit$shown("audit"), "&lt;i&gt;Known&lt;/i&gt; 50%s {x}", fixed = TRUE)
  visit$fit("ols")
  expect_match(visit$shown("final"), "Open the test")

  visit$act("unwaive", key)
  visit$act("open")
  expect_match(visit$shown("final"), "now blocks")
  expect_null(visit$get("final"))
  visit$act("mode", value = "warn")
  expect_match(visit$shown("final"), "Open the test")
})

test_that("the guide hides suspects, and availability reaches the audit", {
  visit <- local_visit()
  visit$declare(target = "Price")
  expect_false(any(c("Min.Price", "Max.Price", "Make") %in% visit$get("predictors")))
  expect_match(visit$shown("guide"), "Hidden as suspect: .*Max.Price")
  visit$act("availability", visit$at("Weight"), "post_outcome")
  visit$act("remove", visit$finding("declared_post_outcome"))
  expect_false("Weight" %in% visit$get("predictors"))
  expect_match(visit$shown("models"), "Suggested: the target has outliers")
  visit$act("use_all", "none")
  expect_match(visit$shown("audit"), "at least one predictor")
  expect_null(visit$errors())
})

test_that("a warning that no choice can mend is accepted in one click", {
  data <- data.frame(x = sin(1:200), y = rep(c("rare", "a", "b"), c(6, 97, 97)))
  visit <- local_visit(data)
  visit$declare(target = "y")
  visit$act("accept", visit$finding("rare_class"))
  expect_match(visit$shown("audit"), "Read and accepted")
})

test_that("revisions share their resamples, and only the promoted one is tested, once", {
  visit <- local_visit(mtcars)
  visit$declare(target = "mpg")
  visit$fit("ridge")
  visit$act("use", visit$at("wt"), FALSE)
  expect_match(visit$shown("outdated"), "have changed")
  visit$fit("ridge")
  visit$fit("ridge")
  studies <- pluck_all(visit$get("revisions"), "study")
  expect_length(studies, 2L)
  expect_identical(studies[[1L]]$comparison$splits, studies[[2L]]$comparison$splits)
  expect_match(visit$shown("diagnostics"), "Revision 2: RMSE [0-9.]+ \\(optimistic\\)")

  visit$act("promote", 1L)
  visit$act("open")
  final <- visit$get("final")
  expect_identical(final$test$model, studies[[1L]]$model)
  visit$act("promote", 2L)
  visit$act("open")
  expect_identical(visit$get("final"), final)
  visit$declare(target = "hp")
  expect_false(visit$get("testable"))
  expect_null(visit$errors())
})

test_that("an error loses no choice", {
  visit <- local_visit(transform(mtcars, same = 1))
  visit$declare(target = "mpg")
  visit$act("use", visit$at("wt"), FALSE)
  visit$fit("ridge")
  fields <- c("declaration", "split", "predictors", "models", "revisions")
  before <- lapply(fields, visit$get)
  unseen <- visit$inside(app_unseen_rows(visit$app$state))
  visit$declare(group = "same")
  expect_match(visit$errors(), "group")
  expect_identical(lapply(fields, visit$get), before)
  expect_identical(visit$inside(app_unseen_rows(visit$app$state)), unseen)
  expect_match(visit$shown("sealed"), "Apply changes")
})

test_that("another table clears every step, and the first comes back as it was left", {
  visit <- local_visit(mtcars)
  visit$declare(target = "mpg")
  visit$fit("ridge")
  steps <- c("sealed", "guide", "audit", "results", "diagnostics", "final")
  before <- vapply(steps, visit$shown, "")
  for (source in c("iris", app_upload_source)) {
    visit$set(source = source)
    expect_false(any(grepl("mpg|Revision|Sealed|Export", vapply(steps, visit$shown, ""))))
  }
  visit$set(source = "Given")
  expect_identical(vapply(steps, visit$shown, ""), before)
})

test_that("reading the file again keeps the choices and the test rows", {
  table <- transform(mtcars, mpg = round(mpg))
  visit <- local_visit()
  visit$upload(local_csv(table, sep = ";", dec = ","))
  visit$declare(target = "mpg")
  visit$act("use", visit$at("cyl"), FALSE)
  visit$act("availability", visit$at("hp"), "available")
  sealed <- visit$get("split")$test_idx
  visit$upload(local_csv(c("a;b", "1.012;2", "3;4")))
  expect_match(visit$shown("preview"), "Decimal comma")
  visit$act("read", 2L)
  expect_identical(visit$get("table")$a, c(1012, 3))
  visit$upload(local_csv(table))
  expect_match(visit$shown("declaration"), "selected>mpg<")
  visit$declare()
  expect_identical(c("wt", "cyl") %in% visit$get("predictors"), c(TRUE, FALSE))
  expect_identical(visit$get("availability"), c(hp = "available"))
  expect_identical(visit$get("split")$test_idx, sealed)
  expect_null(visit$errors())
})

test_that("a test that an undeclared group may flatter is no promise", {
  visit <- local_visit(data.frame(as.list(ChickWeight)))
  visit$declare(target = "weight")
  expect_match(visit$shown("audit"), "declare <code>Chick</code> as the group")
  visit$fit("ols")
  visit$act("open")
  expect_match(visit$shown("final"), "provisional")
  expect_match(visit$shown("final"), "declare <code>Chick</code> as the group")
  expect_false(grepl("may promise", visit$shown("final")))
})

test_that("a numeric target that may be classes is pointed out", {
  visit <- local_visit(mtcars)
  visit$declare(target = "gear")
  expect_match(visit$shown("sealed"), "holds only 3, 4 and 5")
  visit$declare(target = "am")
  expect_false(grepl("holds only", visit$shown("sealed")))
})

test_that("a column that cannot be modelled does not stop the others", {
  data <- transform(mtcars, ratio = 1 / am)
  data$nested <- as.list(1:32)
  visit <- local_visit(data)
  visit$declare(target = "mpg")
  visit$fit("ridge")
  visit$act("open")
  expect_null(visit$errors())
  expect_match(visit$shown("guide"), "ratio")
  expect_match(visit$shown("final"), "was tested")
})

test_that("a served visit leaves no file, option or record behind", {
  ledger <- process_ledger$openings
  visit <- local_visit(trees)
  visit$declare(target = "Volume")
  visit$fit("ols")
  visit$act("open")
  expect_length(list.files(visit$app$folder, "^ledger"), 1L)
  expect_identical(process_ledger$openings, ledger)
  expect_length(ls(app_analyst), 0L)
  expect_null(getOption("leakguard.progress"))
  visit$session$close()
  expect_false(dir.exists(visit$app$folder))
})

test_that("the candidates say which models suit the goal and the size", {
  classifying <- guided_candidates(iris, "Species")
  expect_identical(classifying$model, c("logistic", "forest", "svm", "stack"))
  explaining <- guided_candidates(mtcars, "mpg", goal = "explanation_confirmation")
  expect_identical(explaining$model[explaining$default], c("ols", "huber"))
  predicting <- guided_candidates(mtcars, "mpg")
  expect_identical(predicting$model[!predicting$default], "stack")
  expect_match(predicting$reason[!predicting$default], "too few rows")
})

test_that("a step that lacks a choice says which", {
  visit <- local_visit(trees)
  visit$act("declare")
  visit$declare(target = "Volume")
  visit$fit(character())
  visit$inside(visit$app$state$predictors <- character())
  visit$fit("ols")
  lacking <- c("Choose the target", "Tick at least one model", "at least one predictor")
  for (at in 1:3) expect_match(visit$errors()[at], lacking[at])
  expect_length(visit$get("revisions"), 0L)
})
