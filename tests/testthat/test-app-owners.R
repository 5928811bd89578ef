test_that("only an app that runs on this computer alone has one owner", {
  expect_false(app_is_served(TRUE, "127.0.0.1"))
  expect_true(app_is_served(FALSE, "127.0.0.1"))
  expect_true(app_is_served(TRUE, "0.0.0.0"))
  skip_without_app()
  is_visitor <- function(served, ...) {
    session <- shiny::MockShinySession$new()
    withr::defer(session$close())
    asking <- list(
      onSessionEnded = session$onSessionEnded, request = list2env(list(...)), clientData = list()
    )
    serve <- run_app(launch = FALSE, served = served, folder = tempfile())$serverFuncSource()
    shiny::withReactiveDomain(session, serve(session$input, new.env(), asking))$owner$is_visitor
  }
  expect_true(is_visitor(NULL))
  expect_true(is_visitor(FALSE, HTTP_X_FORWARDED_FOR = "elsewhere"))
  expect_false(is_visitor(FALSE))
})

test_that("a visitor's projects and openings are their own", {
  site <- local_site()
  openings <- process_ledger$openings
  first <- fitted_tab(site = site)
  first$open()
  expect_identical(process_ledger$openings, openings)
  other <- fitted_tab(site = site, visitor = strrep("b", 32L))
  expect_true(app_is_sealed(other$project()))
  for (action in c("project", "delete")) other$act(action, basename(first$project()$folder))
  expect_match(other$errors(), "not here")
  expect_match(first$shown("final"), "was tested")

  homes <- vapply(list(NULL, "", "", "../projects"), \(x) app_owner(site, TRUE, x)$home, "")
  expect_identical(anyDuplicated(homes), 0L)
  expect_identical(unique(basename(dirname(homes))), "visitors")
})

test_that("a visitor's files go after a day's absence, and the analyst's stay", {
  site <- local_site()
  tabs <- list(
    gone = local_tab(trees, site = site), analyst = local_tab(trees, site = site, visitor = NULL),
    present = local_tab(trees, site = site, visitor = strrep("b", 32L)),
    recent = local_tab(trees, site = site, visitor = strrep("c", 32L))
  )
  homes <- vapply(tabs, function(tab) tab$app$owner$home, "")
  for (tab in tabs[-3L]) tab$session$close()
  expect_false(dir.exists(tabs$gone$app$scratch))
  Sys.setFileTime(homes, Sys.time() - 3600 * (app_visitor_hours + c(1, 1, 1, -1)))
  app_sweep(site)
  expect_identical(dir.exists(homes), c(FALSE, TRUE, TRUE, TRUE))
})

test_that("a folder that cannot be made is no obstacle, and the page says so", {
  tab <- local_tab(trees, site = local_site(local_csv("a file")), visitor = NULL)
  expect_match(tab$shown("projects"), "only until R ends")
})
