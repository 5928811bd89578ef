skip_on_cran()
skip_without_app()
skip_if_not_installed("callr")
skip_if_not_installed("chromote")
skip_if(length(find_chromium()) == 0L, "Chromium is not on the PATH or in CHROMOTE_CHROME")

url <- local_app_process()
browser <- local_chromium()
guardrails <- paste0(url, "?example=cars93_guardrails")

test_that("the guardrails example opens on the block, and the keyboard alone reaches the test", {
  expect_match(url, "^http://127\\.0\\.0\\.1:")
  page <- local_page(browser, guardrails)
  audit <- wait_for_text(page, ".tab-pane.active", "93 cars")
  expect_match(audit, "Likely target-derived leakage detected")
  expect_match(audit, "Max.Price\\s+Spearman\\s+0.984\\s+Min.Price\\s+Spearman\\s+0.974")
  expect_false(grepl("Next: models", audit))

  use <- function(selector, key = "Enter") {
    tab_to(page, selector)
    press(page, key)
  }
  tab_to(page, ".reason")
  page$Input$insertText("<b>Known</b> d\u00e9j\u00e0")
  press(page, "Enter")
  expect_match(wait_for_text(page, "#audit", "Waived"), "<b>Known</b> d\u00e9j\u00e0")
  use("[data-action=unwaive]")
  use(".block [data-action=remove]")
  use("#go-models")
  use("#model-stack", " ")
  wait_for(page, js_element("#model-stack:not([checked]):focus"))
  run_js(
    page, "new MutationObserver(() => window.progress += $('.progress-message').text())",
    ".observe(document.body, {childList: true, subtree: true})"
  )
  use("#fit-now")
  results <- wait_for_text(page, "#results", "Price from Horsepower.")
  expect_false(grepl("Stack", results))
  expect_match(run_js(page, "window.progress"), "Fitting models")
  use("#go-diagnostics")
  wait_for_element(page, "#residuals_plot img")
  use("#go-final")
  use("#ask-now")
  use("#open-now")
  result <- wait_for_text(page, "#final", "was tested")
  expect_match(result, "RMSE")

  reloaded <- local_page(browser, guardrails)
  click(reloaded, "a[data-value=final]")
  expect_identical(wait_for_text(reloaded, "#final", "was tested"), result)
})

test_that("the robust example opens fitted, with the figures of all 93 cars", {
  page <- local_page(browser, paste0(url, "?example=cars93_robust_regression"))
  models <- wait_for_text(page, ".tab-pane.active", "downweighted")
  expect_match(models, "22 of 93 rows downweighted")
  expect_match(models, "AirBagsNone\\s+-6.9470.*-4.5975")
  expect_match(models, "Suggested: the target has outliers")
})

test_that("an upload goes through to a report whose script gives the app's numbers", {
  table <- awkward_table()
  folder <- withr::local_tempdir()
  page <- local_page(browser, url)

  large <- file.path(folder, "large.csv")
  writeBin(raw(app_upload_megabytes * 2^20 + 1), large)
  upload(page, large)
  expect_match(wait_for_text(page, "#upload-refusal", "MB"), "has 51 MB, and the limit is 50 MB")

  upload(page, local_csv(table, sep = ";", dec = ",", bom = TRUE))
  wait_for_text(page, "#preview", as.character(table[1L, 1L]))
  choose_option(page, "#draft-target", names(table)[4L])
  click(page, "#declare-now")
  guide <- wait_for_text(page, "#guide", "3 predictors chosen")
  for (name in names(table)[1:3]) expect_match(guide, name, fixed = TRUE)
  for (id in c("go-audit", "go-models", "fit-now", "go-diagnostics")) click(page, paste0("#", id))
  wait_for_element(page, "#subgroups_plot img")
  estimate <- wait_for_text(page, ".revision", "optimistic")
  for (id in c("go-final", "ask-now", "open-now")) click(page, paste0("#", id))
  scores <- wait_for_text(page, "#final table", "RMSE")
  expect_null(run_js(page, "window.hacked"))
  expect_identical(run_js(page, "$('.shiny-output-error, .shiny-notification-error').length"), 0L)

  fetch <- function(selector, name) download(browser, page, selector, folder, name)
  zip::unzip(fetch("#bundle", "report.zip"), exdir = folder)
  rerun <- new.env()
  utils::capture.output(source(file.path(folder, "report", "reproduce.R"), rerun))
  expect_equal(rerun$data, table)
  expect_match(estimate, paste("RMSE", format_number(glance(rerun$study)$value)), fixed = TRUE)
  rerun_scores <- lapply(scores_table(rerun$final$metrics)[-1L], format_number)
  for (row in do.call(paste, c(rerun_scores, sep = "\t"))) expect_match(scores, row, fixed = TRUE)

  report <- paste(readLines(fetch("#report", "report.html"), encoding = "UTF-8"), collapse = "")
  expect_match(report, rerun_scores$Score[1L], fixed = TRUE)
  expect_false(grepl("<script>", report, fixed = TRUE))
  model <- load_pipeline(fetch("#pipeline", "pipeline.leakguard"))
  expect_identical(predict(model, table), predict(rerun$study, table))
})

test_that("two visitors of a served app share neither choices nor the record of openings", {
  guardrails <- paste0(local_app_process(served = TRUE), "?example=cars93_guardrails")
  pages <- list(local_page(browser, guardrails), local_page(browser, guardrails))
  open_with <- function(page, ...) {
    page$Page$bringToFront()
    click(page, ".block [data-action=remove]")
    click(page, "#go-models")
    for (model in c(...)) {
      click(page, paste0("#model-", model))
      wait_for(page, js_element(paste0("#model-", model, ":not([checked])")))
    }
    click(page, "#fit-now")
    wait_for_text(page, "#results", "Revision 1")
    for (selector in c("a[data-value=final]", "#ask-now", "#open-now")) click(page, selector)
    wait_for_text(page, "#final", "was tested")
  }
  first <- open_with(pages[[1L]], "ols", "ridge", "huber", "svm", "gp", "stack")
  # The same rows with another model: a shared record would refuse this as a second look.
  second <- open_with(pages[[2L]], "forest", "stack")
  expect_false(identical(first, second))
  expect_identical(wait_for_text(pages[[1L]], "#final"), first)
})
