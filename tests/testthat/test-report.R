page_text <- function(dir) {
  page <- paste(readLines(file.path(dir, "report.html"), encoding = "UTF-8"), collapse = " ")
  gsub("data:image/png;base64,[^\"]*", "", page)
}

checklist_of <- function(x) report_checklist(read_run(x, NULL, NULL))$status

small_study <- function(data = visits(), ...) {
  guided_model(
    data, "y", models = list(ridge = learner_ridge(1)), seed = 1, ledger = tempfile(), ...
  )
}

# A report's files, each holding `text`.
staged <- function(files, text = "report") {
  stage <- withr::local_tempdir(.local_envir = parent.frame())
  for (file in files) writeLines(text, file.path(stage, file))
  stage
}

rerun <- function(dir) {
  scope <- new.env(parent = globalenv())
  utils::capture.output(source(file.path(dir, "reproduce.R"), scope, encoding = "UTF-8"))
  scope
}

test_that("a test's report holds the page, tables, figures and a script that reproduces it", {
  skip_if_not(l10n_info()$`UTF-8`)
  dir <- file.path(withr::local_tempdir(), "100% caf\u00e9")
  hostile <- "<script>alert(1)</script>\"); stop(\"ran\n"
  table <- visits()
  names(table)[3] <- "=cmd|' <b>{x} %s"
  table$site[table$site %in% "a"] <- "@SUM(1)"
  study <- small_study(table, group_variable = "person", unit = hostile, use = "Caf\u00e9 planning")
  final <- open_test(study)
  write_report(final, dir, by = "site", include_data = TRUE)

  page <- page_text(dir)
  expect_false(grepl("<script|<b>|(src|href)=\"[^\"]", page))
  expect_match(page, "predicted values\"/><img")
  order <- c(
    "Verdict", "baseline", "95% interval", paste("RMSE", format_number(final$metrics$value[1])),
    "&lt;script&gt;", "Caf\u00e9 planning", "Findings", "Leakage checklist"
  )
  positions <- vapply(order, regexpr, 0L, page, fixed = TRUE)
  expect_true(all(positions > 0L) && !is.unsorted(positions))

  read <- function(name) utils::read.csv(file.path(dir, name))
  expect_identical(which(read("split-indices.csv")$set == "test"), study$split$test_idx)
  folds <- read("resample-indices.csv")
  tested <- study$split$train_idx[study$comparison$splits[[2]]$test_idx]
  expect_identical(folds$row[folds$Fold2 == "test"], tested)
  expect_equal(read("test-metrics.csv")$value, final$metrics$value)
  expect_equal(read("predictions.csv")$observed, table$y[study$split$test_idx])
  expect_equal(read("resampling-results.csv")$value, study$comparison$scores$value)
  expect_true("'=cmd|' <b>{x} %s" %in% read("importance.csv")$predictor)
  expect_true("'@SUM(1)" %in% read("subgroups.csv")$level)
  expect_setequal(list.files(dir, recursive = TRUE), earlier_report(dir))

  again <- rerun(dir)
  expect_identical(again$data, table)
  expect_identical(again$final$metrics, final$metrics)
  expect_identical(again$study$task_description$unit, hostile)
  expect_false(is.null(again$study$seal$ledger))
  table$y[study$split$test_idx[1L]] <- 100
  saveRDS(table, file.path(dir, "data.rds"))
  expect_error(rerun(dir), "reported")
})

test_that("a study's report shows no sealed row, and replaces an earlier one only if asked", {
  dir <- withr::local_tempdir()
  study <- guided_model(trees, "Volume", models = "ols", seed = 1, ledger = tempfile())
  publish(staged("test-metrics.csv"), dir, FALSE)
  file.create(file.path(dir, "mine.txt"))
  expect_error(write_report(study, dir), "test-metrics.csv", class = "leakguard_file_exists")
  expect_setequal(list.files(dir), c("test-metrics.csv", "mine.txt", "report.md5", "figures"))

  write_report(study, dir, overwrite = TRUE)
  expect_identical(file.exists(file.path(dir, c("test-metrics.csv", "mine.txt"))), c(FALSE, TRUE))
  expect_setequal(utils::read.csv(file.path(dir, "predictions.csv"))$row, study$split$train_idx)
  expect_match(page_text(dir), paste("RMSE", format_number(study$comparison$estimate$value[1])))
  expect_match(page_text(dir), "datasets::trees")
  expect_false(was_opened(study$seal))
  expect_identical(rerun(dir)$study$comparison$estimate, study$comparison$estimate)
})

test_that("a classifier tested by hand and an explanation both get a report", {
  table <- with_classes(visits())
  seal <- seal_test(
    table, split_holdout(table, "y", group_variable = "person", seed = 1), tempfile()
  )
  final <- open_test(seal, fit(learner_logistic(1), seal$development, "y", c("dose", "site")))
  dir <- withr::local_tempdir()
  write_report(final, dir, include_data = TRUE)
  expect_true(file.exists(file.path(dir, "figures", "roc.png")))
  expect_identical(rerun(dir)$final$metrics, final$metrics)

  explained <- guided_model(cars, "dist", goal = "explanation_confirmation", seed = 1)
  write_report(explained, dir, overwrite = TRUE)
  expect_match(page_text(dir), sprintf("%.4f", coef(lm(dist ~ speed, cars))[2]))
})

test_that("the checklist follows the record of the run", {
  stated <- c(dose = "available", site = "available")
  careful <- small_study(
    predictors = names(stated), availability = stated, group_variable = "person"
  )
  # What was done to the table before it arrived cannot be checked.
  checked <- replace(rep("passed", 8), 4:5, "confirm")
  expect_identical(checklist_of(careful), checked)
  expect_identical(checklist_of(open_test(careful)), checked)
  expect_identical(checklist_of(careful)[7], "confirm")
  other <- fit(learner_ols(), careful$development, "y", "dose")
  expect_identical(checklist_of(open_test(careful$seal, other, reason = "curious"))[7], "failed")

  chicks <- guided_model(ChickWeight, "weight", models = "ols", seed = 1, ledger = tempfile())
  expect_identical(checklist_of(chicks)[1:2], c("confirm", "failed"))
  expect_identical(checklist_of(small_study(predictors = "age"))[8], "failed")
  close <- withr::with_seed(1, transform(visits(), probe = y + rnorm(120, sd = 0.15)))
  expect_identical(checklist_of(small_study(close, predictors = c("probe", "age")))[8], "confirm")
  twice <- small_study(rbind(visits(), visits())[c("dose", "age", "y")], group_copies = FALSE)
  expect_identical(checklist_of(twice)[3], "failed")
})

test_that("a new report replaces and removes only what a report wrote", {
  dir <- withr::local_tempdir()
  read <- function(files) vapply(file.path(dir, files), readLines, "", USE.NAMES = FALSE)
  publish(staged(c("report.html", "data.rds", "settings.rds")), dir, FALSE)
  mine <- c("settings.rds", "coefficients.csv")
  for (file in mine) writeLines("mine", file.path(dir, file))
  for (file in mine) {
    wanting <- staged(c("report.html", file), "new")
    expect_error(publish(wanting, dir, TRUE), file, class = "leakguard_file_exists")
    expect_identical(read("report.html"), "report")
  }
  publish(staged("report.html", "new"), dir, TRUE)
  expect_identical(read(c("report.html", mine)), c("new", "mine", "mine"))
  expect_false(file.exists(file.path(dir, "data.rds")))
})

test_that("a manifest cannot name a file outside its folder", {
  dir <- file.path(staged("mine.txt"), "report")
  dir.create(dir)
  writeLines(manifest_lines(dir, "../mine.txt"), file.path(dir, "report.md5"))
  expect_error(publish(staged("report.html"), dir, TRUE), class = "leakguard_file_exists")
  expect_true(file.exists(file.path(dir, "../mine.txt")))
})

test_that("by default no file holds the table, and the script works once it is given", {
  skip_if_not_installed("rsample")
  table <- visits()
  split <- split_holdout(table, "y", seed = 1)
  folds <- withr::with_seed(1, rsample::vfold_cv(table[split$train_idx, ], 3))
  study <- small_study(table, split = split, splits = folds)
  dir <- withr::local_tempdir()
  write_report(study, dir)
  expect_false(file.exists(file.path(dir, "data.rds")))
  settings <- serialize(readRDS(file.path(dir, "settings.rds")), NULL, xdr = FALSE)
  holds <- function(value) length(grepRaw(writeBin(value, raw()), settings, fixed = TRUE)) > 0L
  expect_false(any(vapply(table$dose, holds, NA)))
  expect_match(readLines(file.path(dir, "reproduce.R"))[2L], "as data.rds")
  saveRDS(table, file.path(dir, "data.rds"))
  expect_identical(rerun(dir)$study$comparison$estimate, study$comparison$estimate)
})

test_that("a report that fails leaves the earlier one whole", {
  dir <- withr::local_tempdir()
  page <- file.path(dir, "report.html")
  publish(staged("report.html", "earlier"), dir, FALSE)
  expect_error(
    write_report(small_study(), dir, TRUE, by = "absent"), "absent", class = "leakguard_bad_input"
  )
  expect_identical(readLines(page), "earlier")
  expect_error(write_utf8("text", file.path(page, "below")), class = "leakguard_write_failed")
})

test_that("the headline and the checklist warn of whatever may flatter the score", {
  headline <- function(x) report_text(x, page_headline)
  weak <- small_study(predictors = "age")
  expect_match(headline(weak), "does not clearly beat")
  open_test(weak)
  other <- fit(learner_ols(), weak$development, "y", "dose")
  expect_match(headline(open_test(weak$seal, other, reason = "curious")), "second look.*curious")
  chicks <- guided_model(ChickWeight, "weight", models = "ols", seed = 1, ledger = tempfile())
  expect_match(headline(chicks), "provisional")

  table <- transform(linear_table(701), copy = 2 * y)
  seal <- seal_of(table)
  leaky <- open_test(seal, fit(learner_ridge(1), seal$development, "y"))
  expect_identical(checklist_of(leaky)[1L], "failed")
})

test_that("a script names a package's data only while it is unchanged", {
  expect_identical(packaged_source("trees", trees), "datasets::trees")
  expect_null(packaged_source("trees", transform(trees, Height = Height / 3)))
  expect_null(packaged_source("trees; stop()", trees))
})

test_that("a folder's name is no pattern for the files to remove", {
  skip_on_os("windows")
  dirs <- file.path(withr::local_tempdir(), c("run?", "run2"))
  stale <- file.path(dirs, "findings.csv")
  for (dir in dirs) publish(staged("findings.csv"), dir, FALSE)
  publish(staged("report.html"), dirs[1L], TRUE)
  expect_identical(file.exists(stale), c(FALSE, TRUE))
})

test_that("the script of a study on a seal's rows obeys what those rows carry", {
  outer <- seal_test(visits(), split_holdout(visits(), "y", group_variable = "person", seed = 1))
  study <- small_study(outer$development)
  dir <- withr::local_tempdir()
  write_report(study, dir, include_data = TRUE)
  expect_identical(rerun(dir)$study$split$test_idx, study$split$test_idx)
})
