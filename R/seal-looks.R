#' The record of looks at test rows
#'
#' A script that is run ten times without a seed tests on ten sets of rows, and the best of those
#' scores flatters. So [open_test()] keeps a record of its looks that outlasts the R process.
#' Running the same analysis again is the same look. A different look at the same table in a new
#' process is scored, but `second_look` is `TRUE` and the [verdict] counts the looks.
#'
#' The record is one file in `tools::R_user_dir("leakguard")`, shared by all of your R processes.
#' It holds times, counts and hashes: no value, name or score. It keeps the last 250 looks for a
#' year, in under 3 MB. If it cannot be written, the test is still scored, and its verdict says
#' that looks were not recorded. A seal with a `ledger` uses that file instead.
#'
#' @section Turning it off, or moving it:
#' `options(leakguard.looks = FALSE)` turns the record off, and the path of a folder moves it. The
#' environment variable `LEAKGUARD_LOOKS` does the same, with `"false"` or a path, where the option
#' is not set; workers inherit it, and it can stand in `.Renviron`. Unless one of them is set, the
#' record is off during `R CMD check`.
#'
#' @param x A seal, study or test, for the looks at its table only; or `NULL` for all.
#' @return `list_looks()` returns a data frame with a row for each look, oldest first: its `time`, a
#'   hash of the `table`, the table's `n_rows` and `n_test`, and a hash of the `look`. Its attribute
#'   `path` names the file. `clear_looks()` forgets those looks, and this process's own, and returns
#'   how many the record lost, invisibly.
#' @examples
#' before <- options(leakguard.looks = tempfile())
#' seal <- seal_test(rock, split_holdout(rock, "perm", seed = 1))
#' test <- open_test(seal, fit(learner_ols(), seal$development, "perm"))
#' list_looks()
#' clear_looks(test)
#' options(before)
#' @export
list_looks <- function(x = NULL) {
  seal <- seal_in(x)
  path <- kept_record_path()
  looks <- read_record(path)
  if (!is.null(seal)) looks <- looks[is_at_table(seal, looks, sampled = TRUE)]
  table <- records_table(looks, time = "", table = "", n_rows = 0L, n_test = 0L, look = "")
  table$time <- as.POSIXct(table$time, "UTC", format = opening_time_format)
  structure(table, path = path)
}

#' @rdname list_looks
#' @export
clear_looks <- function(x = NULL) {
  seal <- seal_in(x)
  others <- function(openings, sampled) {
    if (is.null(seal)) list() else openings[!is_at_table(seal, openings, sampled)]
  }
  n_cleared <- 0L
  path <- kept_record_path()
  if (isTRUE(file.exists(path))) {
    lock <- on_failure(lock_ledger(path)) %||%
      raise("write_failed", "Could not clear ", quoted(path), ". It is read-only, or in use.")
    on.exit(filelock::unlock(lock))
    looks <- if (is.null(seal)) on_failure(read_record(path)) else read_record(path)
    kept <- others(looks, TRUE)
    if (length(kept) || unlink(path, expand = FALSE) != 0L) write_ledger(path, kept)
    n_cleared <- length(looks) - length(kept)
  }
  for (own in list(NULL, Find(file.exists, forks_ledger()))) {
    write_ledger(own, others(read_ledger(own), FALSE))
  }
  invisible(n_cleared)
}

seal_in <- function(x) {
  if (is.null(x) || inherits(x, "leakguard_seal")) {
    return(x)
  }
  check_class(x, c("leakguard_study", "leakguard_test"), "`seal_test()`, `open_test()` or a study")
  x$seal %||% bad_input("`x` sealed no rows, so it has no looks.")
}

is_checking <- function() nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))

default_record_path <- function() file.path(tools::R_user_dir("leakguard", "data"), "looks.rds")

# `NULL` while the record is off.
record_path <- function() {
  variable <- Sys.getenv("LEAKGUARD_LOOKS")
  setting <- getOption("leakguard.looks") %||% if (nzchar(variable)) variable else !is_checking()
  if (!rlang::is_bool(setting) && !(rlang::is_string(setting) && nzchar(setting))) {
    bad_argument("leakguard.looks", "`TRUE`, `FALSE` or the path of a folder", setting)
  }
  switch(tolower(setting),
    false = , off = , no = , "0" = NULL,
    true = , on = , yes = , "1" = default_record_path(),
    file.path(path.expand(setting), "looks.rds")
  )
}

# What was recorded before the record was turned off can still be listed and cleared.
kept_record_path <- function() record_path() %||% if (!is_checking()) default_record_path()

read_record <- function(path) {
  if (isTRUE(file.exists(as.character(path)))) kept_looks(read_ledger(path)) else list()
}

kept_looks <- function(looks) {
  days <- as.Date(vapply(looks, `[[`, "", "time"), "%Y-%m-%d")
  looks[core(rs_kept_looks, as.double(Sys.Date() - days))]
}

was_opened <- function(seal) {
  is_recorded <- is.null(seal$ledger) && !is.null(record_path())
  !is.null(ledger_history(seal, sealed_table(seal))$overlapped) ||
    is_recorded && NROW(on_failure(list_looks(seal))) > 0L
}

# Enters a look in the ledger, which may refuse it, and then in the record. Returns what the verdict
# needs to know.
take_look <- function(seal, sealed, model, keys, reason, threads) {
  path <- if (is.null(seal$ledger)) record_path()
  table <- sealed_table(seal, sealed)
  opening <- record_opening(seal, table, model, keys, reason, threads)
  look <- if (is.null(seal$ledger)) {
    record_look(path, seal, table, keys[1L], !is.null(opening$reason), threads)
  }
  is_second <- max(opening$number, look$number) > 1L
  list(
    second_look = is_second, count = max(opening$count, look$count), recorded = look$recorded,
    reason = if (is_second && !is.null(opening$reason)) enc2utf8(opening$reason)
  )
}

# Adds a look to the record at `path`. Returns its `number` and `count`, and how it was `recorded`.
# No fault of the record stops the analysis, and one that can only be read still counts.
record_look <- function(path, seal, table, key, is_explained, threads) {
  if (is.null(path)) {
    return(list(recorded = "in_process"))
  }
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE, mode = "0700")
  lock <- on_failure(lock_ledger(path))
  on.exit(if (!is.null(lock)) filelock::unlock(lock))
  looks <- on_failure(read_record(path))
  history <- on_failure(core(rs_look_history, table, looks, key, sampled = TRUE, threads = threads))
  if (is.null(looks) || is.null(history)) {
    failure <- "The record is damaged, or from a newer leakguard; `clear_looks()` starts a new one."
    return(list(recorded = list(failed = failure)))
  }
  entry <- list(
    time = opening_time(), look = key, table = history$table, n_rows = length(table$names),
    n_test = seal$n_test, explained = is_explained, rows = history$rows
  )
  write <- function() is.null(write_ledger(path, kept_looks(c(looks, list(entry)))))
  is_recorded <- !is.null(history$repeated) || (!is.null(lock) && isTRUE(on_failure(write())))
  failure <- "The record could not be written; the option `leakguard.looks` names another folder."
  recorded <- if (is_recorded) "lastingly" else list(failed = failure)
  c(history[c("number", "count")], list(recorded = recorded))
}
