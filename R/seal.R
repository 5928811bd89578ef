#' Seal the test rows
#'
#' Puts the test rows of a holdout out of sight until [open_test()] scores one model on them. Build
#' any features first: a model can only be scored on the columns that were sealed.
#'
#' The seal guards against accidents, not against intent. The rows are hidden from `print()`,
#' `str()` and `$`, but they are not encrypted, and `data` still has them.
#'
#' @section The record of openings:
#' The record belongs to the test rows, not to the R object. Copying the seal, adding columns or
#' splitting the same table with another seed does not reset it. By default it lasts as long as the
#' R process. With `ledger`, it is kept in that file *instead*, and holds in every process that
#' names the file. A server can therefore give each visitor a record of their own with `ledger =
#' tempfile()`. The file holds hashes of the rows, never their values. A target that has been
#' renamed or transformed counts as another target, with a record of its own.
#'
#' @param data The data that `split` was made on. Columns other than the declared ones may have
#'   changed since.
#' @param split The result of [split_holdout()].
#' @param ledger The path of a file to record openings in. The first opening creates it.
#' @return A `leakguard_seal`. `$development` holds the rows that may be used, training and
#'   validation alike, in their original order, and `$development_idx` their row numbers in `data`.
#' @seealso [open_test()]
#' @examples
#' split <- split_holdout(trees, "Volume", seed = 1)
#' seal <- seal_test(trees, split)
#' seal
#' model <- fit(learner_ols(), seal$development, target = "Volume")
#' open_test(seal, model)
#' @export
seal_test <- function(data, split, ledger = NULL) {
  check_class(if (!missing(split)) split, "leakguard_holdout", "`split_holdout()`", "split")
  check_split_data(split, data)
  declaration <- split_declaration(split)
  development <- sort(c(split$train_idx, split$validation_idx))
  withheld <- c(split$test_idx, seq_len(nrow(data))[-c(development, split$test_idx)])
  row_names <- stored_row_names(data) %||% seq_len(nrow(data))
  identifying <- identifying_frame(data, declaration$target)
  sealed <- list(
    rows = data[withheld, , drop = FALSE], idx = withheld,
    names = row_names[withheld], development_names = row_names[development],
    fingerprint = core(rs_table_fingerprint, identifying, threads = NULL)
  )
  seal <- list(
    development = data[development, , drop = FALSE], development_idx = development,
    n_test = length(split$test_idx), declaration = declaration, ledger = check_ledger(ledger),
    split = split, sealed = serialize(sealed, NULL, xdr = FALSE)
  )
  structure(seal, class = "leakguard_seal")
}

# The test rows, followed by those that the split put on neither side.
unseal <- function(seal) {
  sealed <- tryCatch(unserialize(seal$sealed), error = function(error) NULL)
  if (!is.list(sealed) || !is.data.frame(sealed$rows) || !is.data.frame(seal$development)) {
    raise("bad_payload", "The seal is damaged. Make it again with `seal_test()`.")
  }
  sealed
}

# The target and the first other columns that can be read, by which a ledger knows a table again.
identifying_frame <- function(data, target, columns = names(data), most = 48L) {
  read <- function(name) {
    column <- tryCatch(
      read_column(.subset2(data, name), name),
      leakguard_bad_input = function(error) NULL
    )
    if (!any(is.infinite(column$values))) column
  }
  columns <- lapply(utils::head(union(target, columns), most), read)
  list(n_rows = nrow(data), columns = Filter(Negate(is.null), columns))
}

check_model_is_blind <- function(seal, sealed, training, threads) {
  declaration <- seal$declaration
  group <- if (!declaration$known_groups) declaration$group_variable
  time <- declaration$time_index_variable
  breach <- core(
    rs_seal_breach,
    list(
      record = training$record, hashes = recall_hashes(training$record),
      same_group = identical(training$group, group), same_time = identical(training$time, time)
    ),
    read_rows(seal$development, training$columns, sealed$development_names),
    read_rows(sealed$rows, training$columns, sealed$names, group, time),
    seal$n_test,
    threads = threads
  )
  if (is.null(breach) || breach == "undeclared_rows") {
    breach <- breach_by_outline(seal, sealed, training, breach)
  }
  if (!is.null(breach)) {
    raise("seal_broken", breach_message(breach, group, time), facts = list(breach = breach))
  }
}

# Rows that the hashes take for strangers may be the table's own, with a column rescaled or cleaned.
breach_by_outline <- function(seal, sealed, training, breach) {
  sketch <- training$sketch
  if (is.null(sketch)) {
    return(breach)
  }
  development <- sketch_table(seal$development, training$columns)
  if (is_same_table(sketch, development)) {
    return(NULL)
  }
  if (has_other_units(sketch, development)) {
    bad_input(
      "`model` was fitted on ", quoted(seal$declaration$target), " in other units than the sealed ",
      "rows have, so its errors would mean nothing. Transform the target before splitting."
    )
  }
  if (sketch$n_rows <= development$n_rows) {
    return(breach)
  }
  in_order <- order(c(seal$development_idx, sealed$idx))
  columns <- c(training$columns[1L], names(sketch$predictors))
  rejoin <- function(before, after) c(before, after)[in_order]
  table <- Map(rejoin, .subset(seal$development, columns), .subset(sealed$rows, columns))
  whole <- sketch_table(table, columns)
  if (is_same_table(sketch, whole) || has_other_units(sketch, whole)) "sealed_rows" else breach
}

breach_message <- function(breach, group, time) {
  seen <- switch(breach,
    sealed_rows = "rows that are sealed",
    left_out_rows = "rows that the split left out for sharing a group or a time with the test rows",
    sealed_entities = paste0("rows whose ", quoted(group), " also occurs among the sealed rows"),
    later_rows = paste0("rows whose ", quoted(time), " is not earlier than the sealed rows'"),
    undeclared_rows = paste0(
      "rows from outside the seal without declaring ", listed(quoted(c(group, time)))
    )
  )
  paste0(
    "The model was fitted or chosen on ", seen, ", so its test score could not be trusted. ",
    "Choose and fit it on `seal$development`",
    if (breach == "undeclared_rows") ", or give `fit()` the group and time of the split", "."
  )
}

#' @export
print.leakguard_seal <- function(x, ...) {
  say(
    "Sealed test for ", x$declaration$target, ": ", counted(x$n_test, "row"), " out of sight, and ",
    format_count(nrow(x$development)), " to work with in `$development`."
  )
  if (is.null(x$ledger)) {
    say("Openings are recorded for as long as this R process lasts.")
  } else {
    writeLines(paste0("Openings are recorded in ", x$ledger))
  }
  invisible(x)
}

#' @export
as.data.frame.leakguard_seal <- function(x, ...) x$development
