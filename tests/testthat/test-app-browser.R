skip_on_cran()
skip_without_app()
skip_if_not_installed("chromote")
skip_if_not_installed("data.table")
skip_if(length(find_chromium()) == 0L, "Chromium is not on the PATH or in CHROMOTE_CHROME")

# The tests share one app and one page, and each has a table of its own.
folder <- withr::local_tempdir()
url <- local_app_process(folder)
browser <- local_chromium()
page <- local_page(browser, url)
guardrails <- "?example=cars93_guardrails"

start_with <- function(page, path, target, ...) {
  click(page, step("data"))
  upload(page, path)
  confirm(page, target, ...)
}

shop_csv <- function(seed, envir = parent.frame()) {
  shop <- with_seed(seed, data.frame(
    date = .Date(19000 + 1:80), temp = round(stats::runif(80, 5, 30), 1), wind = stats::rpois(80, 9)
  ))
  shop$sales <- with_seed(-seed, round(50 + 2 * shop$temp + stats::rnorm(80, sd = 9), 1))
  local_csv(shop, envir = envir)
}

test_that("the guardrails example opens on the block, and the keyboard alone reaches the test", {
  expect_match(url, "^http://127\\.0\\.0\\.1:")
  visit(page, paste0(url, guardrails))
  audit <- wait_for_text(page, ".tab-pane.active", "93 cars")
  expect_match(audit, "Likely target-derived leakage detected")
  expect_match(audit, "Max.Price\\s+Spearman\\s+0.984\\s+Min.Price\\s+Spearman\\s+0.974")
  expect_false(grepl("Next: models", audit))

  use <- function(selector, key = "Enter") {
    tab_to(page, selector)
    press(page, key)
    settle(page)
  }
  tab_to(page, ".reason")
  page$Input$insertText("<b>Known</b> d\u00e9j\u00e0")
  use(".reason")
  expect_match(page_text(page, "#audit"), "Waived.*<b>Known</b> d\u00e9j\u00e0")
  for (selector in c("[data-action=unwaive]", ".block [data-action=remove]", "#go-models")) {
    use(selector)
  }
  use("#model-stack", " ")
  use("#fit-now")
  results <- wait_for_text(page, "#results", "Price from Horsepower,")
  expect_false(grepl("Blend", results))
  use("[data-action=available]")
  for (each in c("#go-diagnostics", "#go-final", "#ask-now", "[data-action=open]")) use(each)
  expect_match(page_text(page, "#final"), "Confirmed.*Price in Cars93, was tested")
  expect_no_page_errors(page)
})

test_that("Cars93 and its examples share one record", {
  result <- page_text(page, "#final")
  visit(page, url)
  choose_option(page, "#table-now", "Cars93")
  click(page, step("final"))
  expect_identical(page_text(page, "#final"), result)
  click(visit(page, paste0(url, guardrails)), step("final"))
  expect_identical(page_text(page, "#final"), result)
})

test_that("the robust example opens fitted, and its promoted revision outlasts a reload", {
  robust <- paste0(url, "?example=cars93_robust_regression")
  models <- wait_for_text(visit(page, robust), ".tab-pane.active", "downweighted")
  expect_match(models, "22 of 93 rows downweighted")
  expect_match(models, "AirBagsNone\\s+-6.9470.*-4.5975")
  expect_match(models, "Suggested: the target has outliers")

  fit_models(page, "ols")
  click(page, "#go-diagnostics")
  wait_for_element(page, "#weights_plot img")
  expect_false(grepl("NULL|optimistic\\)", page_text(page)))
  for (number in 2:3) {
    click(page, paste0("#promote-", number))
    if (number == 2L) visit(page) else click(visit(page, robust), step("diagnostics"))
    expect_match(page_text(page, ".revision.promoted"), paste("Revision", number))
  }
})

test_that("after a test, an explanation downloads its own report", {
  click(page, step("final"))
  path <- download(browser, page, "#download-html")
  expect_identical(basename(path), "Cars93-Price-revision-3-ols.html")
  report <- paste(readLines(path, encoding = "UTF-8"), collapse = "")
  expect_match(report, "Explaining Price")
  expect_false(grepl("reproduce.R", report, fixed = TRUE))
})

test_that("a column marked as late stays marked, and no earlier waiver covers it", {
  table <- transform(quakes[1:80, ], mag_final = mag + round(sin(1:80) / 50, 2))
  start_with(page, local_csv(table), "mag")
  click(page, "#suspects summary", "#try-6", "#go-audit")
  enter(page, ".reason", "It comes first")
  click(page, "[data-action=waive]")
  expect_match(page_text(page, "#audit"), "Next: models")

  click(page, step("data"))
  choose_option(page, "#availability-6", "Known only after the outcome")
  confirm(page, "depth")
  confirm(page, "mag")
  expect_identical(chosen_option(page, "#availability-6"), "Known only after the outcome")
  click(page, "#go-audit")
  expect_match(page_text(page, ".finding.block"), "mag_final")
  click(page, step("models"))
  expect_match(page_text(page, "#models"), "No model can be fitted")
})

test_that("two tabs keep each other's revisions, and an outdated one is not tested", {
  start_with(page, local_csv(transform(mtcars, wt = round(wt, 1))), "mpg")
  other <- local_page(browser, run_js(page, "location.href"))
  fit_models(page, "ols")
  fit_models(other, "ridge")
  click(page, step("data"), "#use-6", step("diagnostics"))
  expect_match(page_text(page, "#revisions"), "Revision 2 is outdated")
  expect_false(grepl("Promoted", page_text(page, "#revisions")))
  click(other, step("final"))
  expect_match(page_text(other, ".tab-pane.active"), "Revision 2 is outdated")
  expect_false(grepl("Open the test|Export", page_text(other, ".tab-pane.active")))

  click(other, "#promote-2-final")
  result <- open_the_test(other)
  expect_match(result, "Revision 2 \\(ridge regression\\)")
  revisions <- wait_for_text(visit(page), "#revisions", "Tested")
  expect_match(revisions, "Revision 1.*Linear regression.*Revision 2.*Tested.*Ridge")
})

test_that("another file starts afresh, and has a test though the first was explained", {
  lines <- c("town;x;y", paste0(c("Z\u00fcrich", "Bern"), ";", 1:30, ",5;", (1:30 * 7) %% 11))
  click(page, step("data"))
  latin <- iconv(paste0(lines, "\n", collapse = ""), "UTF-8", "latin1", toRaw = TRUE)
  upload(page, local_csv(latin[[1L]]))
  click(page, "#choose-1")
  expect_match(page_text(page, "#preview"), "Z\u00fcrich")
  upload(page, local_csv(lines[1:20]))
  expect_match(page_text(page, "#preview"), "19 rows.*Z\u00fcrich")

  start_with(page, shop_csv(1), "sales", "Explain")
  click(page, "#use-3")
  fit_models(page, "ols")
  click(page, step("final"))
  enter(page, "#describe-unit", "One day of shop A")
  click(page, step("data"))
  upload(page, shop_csv(2))
  expect_identical(chosen_option(page, "#draft-target"), "Choose a column")
  expect_identical(chosen_option(page, "#draft-goal"), "Predict new cases")
  confirm(page, "sales")
  expect_match(page_text(page, "#sealed"), "Sealed for the final test: 15 rows")
  expect_true(run_js(page, js_element("#use-3"), ".checked"))
  fit_models(page, "ols")
  click(page, step("final"))
  expect_identical(run_js(page, js_element("#describe-unit"), ".value"), "")
  expect_no_page_errors(page)
})

test_that("a group declared from its warning can be undone, or said not to apply", {
  start_with(page, local_csv(patient_table()), "pressure")
  sealed <- page_text(page, "#sealed")
  fit_models(page, "ols")
  click(page, step("audit"), "[data-action=tie]")
  fit_models(page, "ridge")
  click(page, "#undo-models")
  expect_match(page_text(page, "#results"), "Revision 1")
  expect_identical(page_text(page, "#outdated"), "")
  click(page, step("audit"), "[data-action=accept]")
  expect_match(page_text(page, "#audit"), "Waived.*It does not apply")
  click(page, step("data"))
  expect_identical(page_text(page, "#sealed"), sealed)
})

test_that("an upload gives a script with the app's numbers and predictions, and outlasts R", {
  table <- awkward_table()
  large <- local_csv(raw(app_upload_megabytes * 2^20 + 1))
  upload(page, large, is_refused = TRUE)
  expect_match(wait_for_text(page, ".refusal", "MB"), "has 51 MB, and the limit is 50 MB")

  path <- local_csv(table, sep = ";", dec = ",", bom = TRUE)
  start_with(page, path, names(table)[4L])
  guide <- wait_for_text(page, "#guide", "3 predictors chosen")
  for (name in names(table)[1:3]) expect_match(guide, name, fixed = TRUE)
  fit_models(page, "ols", "huber")
  estimate <- page_text(page, "#results .score")
  result <- open_the_test(page)
  expect_null(run_js(page, "window.hacked"))

  unzipped <- withr::local_tempdir()
  zip::unzip(download(browser, page, "#download-zip"), exdir = unzipped)
  rerun <- new.env()
  utils::capture.output(source(file.path(unzipped, "report", "reproduce.R"), rerun))
  expect_equal(rerun$data, table, ignore_attr = TRUE)
  expect_match(estimate, paste("RMSE", format_number(glance(rerun$study)$value)), fixed = TRUE)
  rerun_scores <- lapply(scores_table(rerun$final$metrics)[-1L], format_number)
  for (row in do.call(paste, c(rerun_scores, sep = "\t"))) expect_match(result, row, fixed = TRUE)
  report <- readLines(file.path(unzipped, "report", "report.html"), encoding = "UTF-8")
  expect_false(any(grepl("<script>", report, fixed = TRUE)))
  model <- load_pipeline(download(browser, page, "#download-leakguard"))
  expect_identical(predict(model, table), predict(rerun$study, table))

  click(page, "#go-predict")
  batch <- awkward_table(25L)[1:3]
  upload(page, local_csv(batch, sep = ";", dec = ","), "batch")
  expect_match(page_text(page, "#predictions"), "25 rows.*Prediction\\s+Lower 95%.*Reason 1")
  predicted <- data.table::fread(download(browser, page, "#predictions-reasons"))
  expect_equal(predicted$prediction, predict(model, batch))
  expect_equal(predicted$upper_95, predict(model, batch, type = "interval")$upper)
  expect_match(predicted$reason_1, " = .* \\([-+]")
  expect_no_page_errors(page)

  end_app_process(attr(url, "process"))
  wait_for_element(page, "#disconnected")
  visit(page, local_app_process(folder))
  expect_match(page_text(page, "#projects"), file.path(basename(folder), "projects"), fixed = TRUE)
  upload(page, path)
  click(page, step("final"))
  expect_identical(page_text(page, "#final"), result)
})

test_that("a served visitor's long fit holds up no other, outlasts a reload, and can be stopped", {
  url <- local_app_process(withr::local_tempdir(), served = TRUE)
  large <- with_seed(1, as.data.frame(matrix(round(stats::rnorm(8000 * 4), 2), ncol = 4L)))
  start_with(visit(page, url), local_csv(large), "V1")
  address <- run_js(page, "location.search")
  # A Gaussian process of this many rows takes minutes.
  fit_models(page, "gp", jobs = FALSE)
  wait_for_text(page, ".job", "Fitting models")

  # Another name for the host is another origin, and so another visitor.
  other <- local_page(browser, paste0(sub("127.0.0.1", "localhost", url, fixed = TRUE), address))
  expect_match(page_text(other, ".shiny-notification-error"), "belongs to another browser")
  expect_false(grepl("saved project|Fitting", page_text(other)))
  start_with(other, local_csv(trees), "Volume")
  fit_models(other, "ols")
  result <- open_the_test(other)
  expect_identical(page_text(visit(other), "#final"), result)

  visit(page, jobs = FALSE)
  wait_for_text(page, ".job", "Fitting models")
  click(page, ".job:has([aria-label='Fitting models']) [data-action=stop]")
  expect_identical(page_text(page, "#results"), "")
  fit_models(page, "ols")
  expect_match(page_text(page, "#results"), "Revision 1")
  click(page, step("data"), "#other-projects summary", "[data-action=ask_delete]")
  click(page, "[data-action=delete]")
  expect_false(grepl("saved project|Say what to model", page_text(page)))
  expect_no_page_errors(page)
})
