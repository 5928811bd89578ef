test_that("a report shows the audit of a script, and the script's text stays text", {
  skip_on_os("windows")
  script <- file.path(withr::local_tempdir(), "<img src=x>.R")
  writeLines(c(
    "`<script>` <- read.csv('d.csv')", "`<script>`$x <- scale(`<script>`$x)",
    "rows <- sample(nrow(`<script>`), 50)", "m <- lm(y ~ x, `<script>`[rows, ])",
    "mean((`<script>`$y[-rows] - predict(m, `<script>`[-rows, ]))^2)"
  ), script)
  study <- guided_model(cars, "dist", models = "ols", seed = 1, ledger = tempfile())
  dir <- withr::local_tempdir()
  page <- paste(readLines(write_report(study, dir, code = script)), collapse = "\n")
  expect_match(page, "&lt;img src=x&gt;.R, line 2", fixed = TRUE)
  expect_match(page, "The audit of the code has 1 block or warning", fixed = TRUE)
  expect_false(grepl("<script|<img src=x", page))
  written <- read.csv(file.path(dir, "code-findings.csv"))
  expect_identical(written$code, audit_code(script)$findings$code)
  expect_refusals(write_report(study, tempfile(), code = 1) ~ "`code`")
})

test_that("a script that could not be checked is not called clean", {
  script <- withr::local_tempfile(lines = "x <- 1", fileext = ".R")
  section <- plain_text(page_code(audit_code(script)))
  expect_match(section, "Not checked")
  expect_false(grepl("found nothing", section))
})
