test_that("a reload finds the work as it was left, and gives no second look", {
  local_analyst()
  first <- fitted_tab()
  first$act("open")
  final <- first$get("final")
  first$session$close()

  reloaded <- local_tab()
  expect_match(reloaded$shown("final"), "Revision 1 was tested")
  reloaded$fit("ridge")
  reloaded$act("open")
  expect_identical(reloaded$get("final"), final)
  reloaded$upload(local_csv(trees[31:1, ]))
  reloaded$declare(target = "Height")
  expect_false(reloaded$get("testable"))
  expect_null(reloaded$errors())

  visitor <- local_visit(trees)
  visitor$declare(target = "Volume")
  expect_true(visitor$get("testable"))
})

test_that("rows that one tab has shown give no test in another", {
  local_analyst()
  sealed <- fitted_tab()
  local_tab()$declare(goal = "explanation_confirmation")
  sealed$act("open")
  expect_null(sealed$get("final"))
  expect_match(sealed$shown("final"), "no final test")
})

test_that("a tab that is left behind does not lose another's result", {
  local_analyst()
  first <- fitted_tab()
  second <- local_tab()
  first$act("open")
  second$fit("ridge")
  expect_identical(local_tab()$get("final"), first$get("final"))
})

test_that("rows that R has opened give no second result in the app", {
  local_analyst()
  tab <- fitted_tab()
  seal <- seal_test(trees, tab$get("split"))
  open_test(seal, fit(learner_ridge(5), seal$development, "Volume"))
  tab$act("open")
  expect_match(tab$shown("final"), "no final test")
  expect_null(tab$errors())
})

test_that("one prepared example does not spend the test of the other", {
  local_analyst()
  local_tab(NULL, example = "cars93_robust_regression")
  expect_true(local_tab(NULL, example = "cars93_guardrails")$get("testable"))
})

test_that("only an app that runs on this computer alone remembers its visitors", {
  skip_without_app()
  expect_false(app_is_served(TRUE, "127.0.0.1"))
  expect_true(app_is_served(FALSE, "127.0.0.1"))
  expect_true(app_is_served(TRUE, "0.0.0.0"))
  n_memories <- function(served, ...) {
    local_analyst()
    mock <- shiny::MockShinySession$new()
    withr::defer(mock$close())
    session <- list(onSessionEnded = mock$onSessionEnded, request = list2env(list(...)))
    serve <- run_app(launch = FALSE, served = served)$serverFuncSource()
    shiny::withReactiveDomain(mock, shiny::isolate({
      serve(mock$input, new.env(), session)$state$memory_of(trees)
    }))
    length(app_analyst)
  }
  expect_identical(n_memories(NULL), 0L)
  expect_identical(n_memories(FALSE, HTTP_X_FORWARDED_FOR = "elsewhere"), 0L)
  expect_identical(n_memories(FALSE), 1L)
})
