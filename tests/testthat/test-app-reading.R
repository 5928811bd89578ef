test_that("a file's question is answered with a click, once", {
  tab <- local_tab()
  path <- local_csv(c("area;rent", paste0(50:69, ";", c(801:818, "1.012", "1.150"))))
  tab$upload(path)
  expect_match(tab$shown("question"), "1.012.*Decimal comma")
  expect_length(app_projects(tab$app$owner$home), 0L)
  tab$act("choose", 2L)
  project <- tab$project()
  expect_identical(max(app_load(project$folder, project$reading$file)$rent), 1150)
  tab$upload(path)
  expect_identical(tab$shown("question"), "")
  tab$act("afresh")
  expect_match(tab$shown("question"), "Decimal comma")
})

test_that("a file that cannot be read says why", {
  tab <- local_tab(trees)
  tab$upload(local_csv(raw()))
  expect_match(tab$shown("question"), "could not be read")
  expect_identical(tab$shown("preview"), "")
})

test_that("reading the file again keeps the choices and the test rows", {
  tab <- local_tab()
  tab$upload(local_csv(transform(mtcars, hp = replace(hp, 7:9, NA), wt = round(wt, 1))))
  expect_match(tab$shown("preview"), "3 missing")
  tab$declare(target = "mpg")
  tab$act("use", tab$at("qsec"), FALSE)
  tab$fit("ridge")
  before <- list(tab$split()$test_idx, tab$predictors())
  tab$act("type", tab$at("cyl"), "category")
  expect_identical(list(tab$split()$test_idx, tab$predictors()), before)
  expect_match(tab$shown("outdated"), "outdated")
  tab$act("type", tab$at("cyl"), "number")
  expect_identical(tab$shown("outdated"), "")

  tab$act("rows", "drop_rows", "32, 33")
  expect_identical(tab$project()$reading$n_rows, 30L)
  expect_null(tab$errors())
  tab$act("rows", "drop_rows", "last")
  expect_match(tab$errors(), "row numbers")
})

test_that("a change of reading joins one that is under way, but not one that was stopped", {
  tab <- local_tab()
  tab$upload(local_csv(mtcars))
  retype <- function(column) {
    tab$inside(tab$session$setInputs(do_type = list(key = tab$at(column), value = "category")))
  }
  # With every worker taken, a reading has to wait.
  idle <- \(at) app_start_job(tab$app$owner, "Idling", Sys.sleep, list(600), stop, slot = at)
  idling <- lapply(1:2, idle)
  withr::defer(lapply(idling, app_cancel_job))
  n_drawn <- 0L
  tab$inside(shiny::observe({
    tab$app$output$preview(tab$session, "preview")
    n_drawn <<- n_drawn + 1L
  }))
  retype("cyl")
  before <- n_drawn
  reading <- app_jobs_of(tab$app$owner, label = "Reading the file")[[1L]]
  tab$inside(tab$session$setInputs(do_stop = list(key = reading$id)))
  expect_gt(n_drawn, before)
  retype("gear")
  retype("carb")
  for (job in idling) app_cancel_job(job)
  finish_jobs()
  expect_identical(tab$project()$reading$given$types, c(carb = "category", gear = "category"))
})
