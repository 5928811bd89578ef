#' Write a report to hand over
#'
#' Writes one self-contained HTML page, the tables and figures behind it, and an R script that
#' reproduces the result. The page opens with the [verdict], with what the model does in the
#' target's terms, and with the development estimate beside the test's score. It then gives the
#' task, every column left out, diagnostics, the comparison, the audit's findings, and an
#' eight-point leakage checklist that passes only what the run checked. Writing a report never
#' opens the test.
#'
#' | File | Holds |
#' |---|---|
#' | `report.html` | The page. It needs no other file |
#' | `split-indices.csv`, `resample-indices.csv` | Each row's side in the holdout and the folds |
#' | `resampling-results.csv` | Every candidate's score on every resample |
#' | `test-metrics.csv` | The test's scores, once opened |
#' | `predictions.csv` | Held-out predictions and residuals, by row of the data |
#' | `importance.csv`, `subgroups.csv`, `findings.csv`, `coefficients.csv` | As they say |
#' | `code-findings.csv` | The audit of `code`, if given |
#' | `figures/` | The plots, as PNG |
#' | `reproduce.R` | The script, with `settings.rds` if it needs splits, learners or a model |
#' | `data.rds` | The whole table, only if `include_data = TRUE` |
#' | `new_data.rds` | A study's `new_data`, likewise |
#' | `report.md5` | The checksums by which a later report knows these files |
#'
#' In the CSV files, text that a spreadsheet would run as a formula starts with an apostrophe.
#'
#' @param x The result of [guided_model()] or [open_test()].
#' @param dir The folder to write into. It is created if need be.
#' @param overwrite Whether to replace the files of an earlier report. A file that no report
#'   wrote, or that was changed since, is never replaced or removed: if the report needs its name,
#'   that is an error.
#' @param by Columns to break the errors down by. `NULL` takes up to three of the most important
#'   predictors.
#' @param include_data Whether to store the data, sealed rows included, as `data.rds`. Otherwise
#'   the script says where to put it. Data from a package is never stored, since the script can name
#'   it. A table that is still as [read_data()] returned it is read from its file in the same way.
#' @param notes Paragraphs of your own, shown beneath the scores.
#' @param code The scripts that made the data, as paths for [audit_code()] or as its result. The
#'   page then shows their findings, and what could not be checked.
#' @param data_name What the page calls the data. By default it is the name of the file that
#'   [read_data()] read, or else of the table as it was given to [guided_model()].
#' @param script Whether to write the script, and the files that it reads. Without it, the page
#'   refers to no other file, and can be sent alone.
#' @inheritParams guided_model
#' @return The path of the page, invisibly.
#' @examples
#' \donttest{
#' study <- guided_model(trees, "Volume", models = "ols", seed = 1, unit = "One felled tree")
#' write_report(study, tempfile("report"))
#' }
#' @export
write_report <- function(x, dir, overwrite = FALSE, by = NULL, include_data = FALSE, unit = NULL,
                         prediction_time = NULL, use = NULL, notes = NULL, threads = NULL,
                         code = NULL, data_name = NULL, script = TRUE) {
  check_class(x, c("leakguard_study", "leakguard_test"), "`guided_model()` or `open_test()`")
  dir <- path.expand(check_string(if (!missing(dir)) dir, "dir"))
  check_flag(include_data)
  check_flag(script)
  if (!is.null(data_name)) data_name <- check_string(data_name)
  if (!is.null(notes)) notes <- vapply(notes, check_string, "", "notes")
  check_report_folder(dir, "report.html", check_flag(overwrite))
  if (!is.null(code) && !inherits(code, "leakguard_code_audit")) {
    if (!is.character(code)) bad_argument("code", "paths, or the result of `audit_code()`", code)
    code <- audit_code(code)
  }

  run <- read_run(x, by, threads)
  stated <- task_description(unit, prediction_time, use)
  run$description <- c(Filter(Negate(is.null), stated), run$description)
  run[c("notes", "code", "data_name", "has_folder")] <- list(notes, code, data_name, script)

  # All is made elsewhere first, so that a failure leaves an earlier report whole.
  stage <- tempfile("report")
  dir.create(file.path(stage, "figures"), recursive = TRUE)
  on.exit(unlink(stage, recursive = TRUE))
  tables <- report_tables(run)
  for (name in names(tables)) {
    write_table(tables[[name]], file.path(stage, paste0(name, ".csv")), threads)
  }
  if (script) run$data_note <- write_script(run, stage, include_data)
  figures <- write_figures(run, file.path(stage, "figures"))
  write_utf8(report_page(run, figures), file.path(stage, "report.html"))
  publish(stage, dir, overwrite)
  invisible(file.path(dir, "report.html"))
}

# Everything that a report tells, whether it comes from a study, its test, or a test made by hand.
read_run <- function(x, by, threads) {
  x <- upgrade(x)
  test <- if (inherits(x, "leakguard_test")) x
  study <- if (is.null(test)) x else test$study
  seal <- test$seal %||% study$seal
  model <- x$model
  development <- seal$development %||% study$development
  declaration <- seal$declaration %||% study$declaration
  importance <- permutation_importance(x, repeats = 5, max_rows = 5000, threads = threads)
  by <- by %||% default_subgroups(model$schema, importance$predictor)
  list(
    test = test, study = study, seal = seal, model = model, comparison = study$comparison,
    declaration = declaration, description = study$task_description,
    split = seal$split %||% study$comparison$splits,
    rows = seal$development_idx %||% seq_len(nrow(development)),
    verdict = x$verdict, columns = names(development), has_folder = TRUE,
    reading = study$reading %||% reading_of(development),
    audit = x$audit %||% study$audit %||% compute_audit(
      development, model$target, model$predictors,
      time_index_variable = declaration$time_index_variable,
      group_variable = declaration$group_variable, threads = threads
    ),
    importance = importance, diagnostics = diagnose(x, by, threads = threads),
    beats_baseline = (test %||% study$comparison)$beats_baseline
  )
}

default_subgroups <- function(schema, by_importance) {
  n_levels <- lengths(pluck_all(schema, "labels"))[by_importance]
  few_levels <- utils::head(by_importance[n_levels %in% 2:10], 2L)
  c(few_levels, utils::head(by_importance[n_levels == 0L], 1L))
}
