#' Find the columns that your feature code builds from what it should not see
#'
#' Runs `fn(data)`, changes the part of the data that a feature must not depend on, runs it again
#' and names the output columns that moved. It needs no knowledge of the code, so it works for base
#' R, dplyr, data.table or a recipe alike.
#'
#' | `kind` | What is changed | What must stay the same |
#' |---|---|---|
#' | `own_target` | The target of one row | That row |
#' | `held_out_target` | The targets of held-out rows | Training rows, other held-out rows |
#' | `held_out_rows` | The predictors of held-out rows | Training rows, other held-out groups |
#' | `future_rows` | Rows after a time, and other targets at that time | Rows up to that time |
#' | `target_in_gap` | The targets not yet known at a time | Held-out rows of that time |
#'
#' Code that learns from data (a mean, an imputation, an encoding, even an out-of-fold one) is safe
#' only if it learns from training rows, so give `fn` and the probe the same `split`. If `fn` has an
#' argument named `split`, it receives `$train_idx` and `$test_idx`. Under time, a row may use
#' earlier rows and their targets, held out or not, but no target from within the gap.
#'
#' A training row whose target enters a mean fitted on training rows does not flatter the held-out
#' score, so that gets a note and is no leak. Columns that are random get a note too; they count as
#' leaky only if they move the same way under many seeds.
#'
#' The probe can vouch only for what it changes. Whatever `fn` reads from outside, such as a prepped
#' recipe, a look-up or a file, is reported as untested. Build it inside `fn`, pass it in `tables`,
#' or vouch for it yourself in `trusted`.
#'
#' `fn` runs about 40 times, and more if it is random. Its warnings and output show once.
#'
#' @param fn A function from a data frame to features: a data frame, matrix, vector or list of
#'   columns. It may reorder, drop or repeat rows if it keeps the other columns, the row names or a
#'   unique id.
#' @param data A data frame.
#' @param target The name of the target column.
#' @param split A result of [split_holdout()], one fold such as `splits[[1]]`, a list of `train_idx`
#'   and `test_idx`, or an rsample split. Validation rows count as held out. With `NULL`, any row
#'   may be held out: a holdout is drawn, or under time every row is held to its own past.
#' @param time_index_variable,group_variable Names of the time and group columns; by default, those
#'   that `split` was made with.
#' @param gap The length of time that a target takes to become known, as in [split_holdout()]. By
#'   default that of `split`, or the time that it leaves out between its sides.
#' @param outcome_time_variable The name of the column that says when each target became known; by
#'   default that of `split`.
#' @param tables A named list of further data frames that `fn` reads, as arguments or as variables
#'   of those names. The probe changes their later rows, by a column named as the time column, and
#'   their copies of the target.
#' @param trusted The names of outside objects, tables or output columns that you know to hold
#'   nothing from the held-out rows, such as a list of postcodes.
#' @param seed A whole number, or `NULL` to draw one from R's generator.
#' @return A data frame of class `leakguard_probe`, with one row per leaky `column` and `kind` and
#'   the `reason` in words; it has no rows if nothing leaks. The column `"(rows kept)"` stands for
#'   which rows `fn` returns. The attribute `untested` says, by name, what could not be tested, and
#'   `notes` holds remarks that are not leaks.
#' @family audit
#' @examples
#' split <- split_holdout(mtcars, "mpg", seed = 1)
#' features <- function(data, split) {
#'   data.frame(
#'     leaky = data$wt - mean(data$wt),
#'     safe = data$wt - mean(data$wt[split$train_idx]),
#'     by_gear = ave(data$mpg, data$gear)
#'   )
#' }
#' probe_leakage(features, mtcars, "mpg", split, seed = 1)
#' @export
probe_leakage <- function(fn, data, target, split = NULL, time_index_variable = NULL,
                          group_variable = NULL, seed = NULL, gap = NULL,
                          outcome_time_variable = NULL, tables = NULL, trusted = NULL) {
  if (!is.function(fn)) bad_argument("fn", "a function that takes a data frame", fn)
  check_data(data, min_rows = 4L)
  target <- check_column(target, data)
  seed <- resolve_seed(seed)
  wants_split <- "split" %in% names(formals(fn))[-1L]
  design <- probe_design(
    data, target, split, time_index_variable, group_variable, gap, wants_split, seed,
    outcome_time_variable
  )
  design$tables <- link_tables(tables, data, design)
  if (!is.null(trusted) && !is.character(trusted)) bad_argument("trusted", "names", trusted)
  with_seed(seed, {
    probe <- new_probe(data, c(design, list(fn = fn, trusted = trusted)))
    watch_outside(probe)
    probe$may_split <- probe$may_split && !wants_split && is.null(probe$structure$times)
    probe_own_target(probe)
    for (trial in plan_trials(probe)) record_leaks(probe, trial$kind, run_trial(probe, trial))
    if (length(probe$leaks)) check_not_sorted(probe)
    try_reversed_columns(probe)
    probe_result(probe)
  })
}

# Who may see what: `train` and `held` rows, and the core's `structure` of all rows.
probe_design <- function(data, target, split, time, group, gap, wants_split, seed, outcome) {
  declared <- if (inherits(split, "leakguard_holdout")) split_declaration(split)
  if (!is.null(declared)) check_split_data(split, data)
  entities <- Filter(length, list(declared$group_variable, declared$crossed_variable))
  time <- time %||% declared$time_index_variable
  if (identical(time, declared$time_index_variable)) {
    outcome <- outcome %||% declared$outcome_time_variable
  }
  declaration <- declare(
    data, target, group %||% if (length(entities)) entities, time,
    gap = gap %||% 0, outcome_time_variable = outcome,
    row_order = is.null(time) && isTRUE(declared$row_order)
  )
  time <- declaration$time_index_variable
  group <- declaration$group_variable
  same_time <- !is.null(declared) && identical(time, declared$time_index_variable)
  if (is.null(gap) && same_time) declaration$gap <- declared$gap
  drawn <- is.null(split) && (is.null(time) || wants_split)
  if (drawn) split <- make_holdout(data, declaration, 0.75, seed)
  sides <- if (is.null(split)) list(held = seq_len(nrow(data))) else split_sides(split, nrow(data))
  list(
    target = target, time = time, group = c(group, declaration$crossed_variable),
    outcome = declaration$outcome_time_variable, train = sides$train, held = sides$held,
    split = if (inherits(split, "rsplit")) sides$indices else split,
    split_unknown = drawn && !wants_split,
    structure = c(list(groups = read_groups(data, group)), read_timing(data, declaration)),
    infers_gap = is.null(gap) && !is.null(time) && !same_time && !has_delay(declaration)
  )
}

split_sides <- function(split, n_rows) {
  if (inherits(split, "rsplit")) {
    need_package("rsample", "to read an rsample split")
    split <- list(train_idx = split$in_id, test_idx = rsample::complement(split))
  }
  if (inherits(split, "leakguard_splits") || !is.list(split) || is.null(split[["train_idx"]])) {
    bad_argument("split", "one split with `train_idx` and `test_idx`, such as `splits[[1]]`", split)
  }
  rows <- function(x) {
    if (!rlang::is_integerish(x, finite = TRUE) || !length(x) || min(x) < 1 || max(x) > n_rows) {
      bad_input("Each side of `split` needs row numbers from 1 to ", format_count(n_rows), ".")
    }
    tabulate(x, n_rows) > 0L
  }
  train <- rows(split[["train_idx"]])
  held <- rows(c(split[["validation_idx"]], split[["test_idx"]]))
  shared <- which(train & held)
  if (length(shared)) {
    bad_input("`split` has rows on both sides: ", listed(shared), ". Put each row on one side.")
  }
  list(train = which(train), held = which(held), indices = split)
}

#' Test feature code for leakage
#'
#' A testthat expectation that fails, naming the columns and the reasons, if [probe_leakage()] finds
#' a leak or has to leave something untested.
#'
#' @inheritParams probe_leakage
#' @param ... Passed to [probe_leakage()]: `split`, the declaration, `tables` and `trusted`.
#' @param seed A whole number. It is fixed by default, so that a test always gives one result.
#' @return The result of [probe_leakage()], invisibly.
#' @family audit
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' expect_no_leakage(function(data) data$hp / data$wt, mtcars, "mpg")
#' try(expect_no_leakage(function(data) data.frame(z = scale(data$hp)), mtcars, "mpg"))
#' @export
expect_no_leakage <- function(fn, data, target, ..., seed = 1L) {
  need_package("testthat", "for `expect_no_leakage()`")
  unknown <- setdiff(...names(), c("", names(formals(probe_leakage)), NA))
  if (length(unknown)) bad_input("Unknown argument: ", listed(quoted(unknown)), ".")
  leaks <- probe_leakage(fn, data, target, ..., seed = seed)
  problems <- c(probe_lines(leaks), untested_lines(leaks))
  lines <- c(probe_headline(leaks), paste("-", problems), attr(leaks, "notes"))
  testthat::expect(length(problems) == 0L, paste(lines, collapse = "\n"))
  invisible(leaks)
}
