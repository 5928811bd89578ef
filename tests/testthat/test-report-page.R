test_that("models have their names, and numbers no exponents", {
  for (scale in c(1e5, 1e-5)) {
    models <- list(svm = learner_svm(), ridge = learner_ridge(c(1e-4, 2e5)))
    houses <- transform(house_prices(scale), tax = price / 2)
    text <- report_text(quick_study(houses, "price", models[if (scale > 1) 1:2 else 2L]))
    expect_match(text, if (scale > 1) "support vector machine" else "penalty = 0.0001")
    expect_false(grepl("\\de[-+]\\d|gamma=", text))
  }
})

test_that("a page that is sent alone refers to no other file", {
  dir <- withr::local_tempdir()
  study <- quick_study(house_prices(), "price", "ols")
  page <- write_report(study, dir, script = FALSE, data_name = "Sales of <2024>")
  text <- plain_text(HTML(readLines(page)))
  expect_match(text, "Data: Sales of &lt;2024&gt;")
  expect_false(grepl("\\.(R|csv|rds)\\b", text))
  expect_length(list.files(dir, "\\.(R|rds)$"), 0L)
})

test_that("a phone cuts no number off and can read the charts, and print strands no heading", {
  skip_on_cran()
  skip_if_not_installed("chromote")
  skip_if(length(find_chromium()) == 0L, "Chromium is not installed")
  study <- quick_study(house_prices(1e8), "price", NULL, goal = "explanation_confirmation")
  path <- write_report(study, withr::local_tempdir())
  page <- local_chromium()$new_session(width = 390, height = 800)
  page$Page$navigate(paste0("file://", normalizePath(path)))
  value <- function(code) page$Runtime$evaluate(code)$result$value
  of_all <- function(selector, code) {
    value(sprintf("[...document.querySelectorAll('%s')].map(e => %s).join(' ')", selector, code)) |>
      strsplit(" ") |>
      unlist()
  }
  is_loaded <- "document.images.length > 0 && document.readyState == 'complete'"
  wait_until(function() value(is_loaded), "the page")
  expect_lte(max(as.double(of_all("td, strong", "e.getBoundingClientRect().right"))), 390)
  expect_setequal(of_all("td, .scroll, html", "e.scrollWidth > e.clientWidth"), "false")
  pixels_per_point <- as.double(of_all("img", "e.clientWidth")) / (72 * figure_width)
  expect_gte(min(pixels_per_point) * figure_text_size, 10)
  page$Emulation$setEmulatedMedia(media = "print")
  expect_setequal(of_all("h2, h3, caption", "getComputedStyle(e).breakAfter"), "avoid")
})
