#' Seal the test rows
#'
#' Puts the test rows of a holdout out of sight until [open_test()] scores one model on them. Build
#' any features first: a model can only be scored on the columns that were sealed.
#'
#' The seal guards against accidents, not against intent. The rows are hidden from `print()`,
#' `str()` and `$`, but they are not encrypted, and `data` still has them.
#'
#' `$development` carries the split's group, time and coordinates in its attribute
#' `"leakguard_declaration"`. [split_folds()], [fit()][fit.leakguard_pipeline] and the other calls
#' that take a declaration obey them there without being told again, for as long as the columns
#' remain. Picking columns with `[` or joining with `merge()` drops the attribute, as it does any.
#'
#' @section The record of openings:
#' The record belongs to the test rows, not to the R object. It is not reset by copying the seal,
#' adding columns, reordering, a trip through CSV, renaming the target or taking its logarithm, or
#' splitting the same table with another seed. Another outcome of the same table has a record of its
#' own. Within an R process, a second model on opened rows is refused. In a new process it is scored
#' and marked as a second look, from the record that [list_looks()] describes. With `ledger`,
#' openings are kept in that file *instead* of both, and a second model is refused in every process
#' that names the file. A server can therefore give each visitor a record of their own with
#' `ledger = tempfile()`. The file holds hashes of the rows, never their values.
#'
#' @param data The data that `split` was made on. Columns other than the declared ones may have
#'   changed since.
#' @param split The result of [split_holdout()]. Or of `rsample::initial_split()` or its group, time
#'   or validation variant, which may also be given alone, in place of `data`.
#' @param target,... For rsample's split, the target and the rest of the declaration, as in
#'   [split_holdout()]. A split that breaks it is a `leakguard_blocked` error. A split by time with
#'   no `time_index_variable` takes the order of the rows as the time.
#' @param ledger The path of a file to record openings in. The first opening creates it.
#' @param availability,ruleset Answers to the checks behind the test's [verdict], as in
#'   [compute_audit()].
#' @inheritParams guided_model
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
seal_test <- function(data, split, ledger = NULL, availability = NULL, ruleset = NULL,
                      target = NULL, ..., predict_for_same = NULL) {
  if (missing(split)) split <- NULL
  if (is_initial_split(split) || (!missing(data) && is_initial_split(data))) {
    return(seal_rsample(
      data, split, target, list(...), ledger, availability, ruleset,
      predict_for_same = predict_for_same
    ))
  }
  check_class(split, "leakguard_holdout", "`split_holdout()`", "split")
  check_same_declaration(split, list(target = target, ...))
  check_split_data(split, data)
  declaration <- split_declaration(split)
  development <- development_of(split)
  withheld <- c(split$test_idx, seq_len(nrow(data))[-c(development, split$test_idx)])
  row_names <- stored_row_names(data) %||% seq_len(nrow(data))
  sealed <- list(
    rows = take_rows(data, withheld), idx = withheld,
    names = row_names[withheld], development_names = row_names[development]
  )
  seal <- list(
    development = with_declaration(take_rows(data, development), declaration),
    development_idx = development,
    n_test = length(split$test_idx), declaration = declaration, ledger = check_ledger(ledger),
    split = split, sealed = serialize(sealed, NULL, xdr = FALSE),
    answers = check_answers(mget(answer_names), data)
  )
  structure(seal, class = "leakguard_seal")
}

# Whatever is split or fitted from these rows later obeys the seal's group, time and place.
with_declaration <- function(data, declaration) {
  if (all(lengths(declaration[c(tying_roles, "row_order", "weights")]) == 0L)) {
    return(data)
  }
  attr(data, "leakguard_declaration") <- declaration
  unshared(data)
}

# The test rows, followed by those that the split put on neither side.
unseal <- function(seal) {
  sealed <- on_failure(unserialize(seal$sealed))
  if (!is.list(sealed) || !is.data.frame(sealed$rows) || !is.data.frame(seal$development)) {
    raise("bad_payload", "The seal is damaged. Make it again with `seal_test()`.")
  }
  sealed
}

# The seal's table in its order again: the target, and those of `columns` that can be read.
sealed_table <- function(seal, sealed = unseal(seal), columns = sealed_columns(seal, sealed),
                         group = NULL, time = NULL) {
  development <- seal$development
  kept <- seq_len(nrow(development))
  in_order <- order(c(seal$development_idx[kept], sealed$idx))
  stacked <- function(read, name) {
    take_values(stack_sides(read(development, name), read(sealed$rows, name), name), in_order)
  }
  read <- function(name) {
    tryCatch(read_column(stacked(.subset2, name), name), leakguard_bad_input = function(e) NULL)
  }
  read <- lapply(union(seal$declaration$target, columns), read)
  table <- declared_table(
    list(n_rows = length(in_order), columns = read[lengths(read) > 0L]),
    c(sealed$development_names[kept], sealed$names)[in_order],
    groups = if (!is.null(group)) stacked(entity_key, group),
    times = if (!is.null(time)) stacked(read_times, time)
  )
  withheld <- order(in_order)[-kept]
  c(table, list(test = withheld[seq_len(seal$n_test)], withheld = withheld))
}

sealed_columns <- function(seal, sealed) intersect(names(sealed$rows), names(seal$development))

check_model_is_blind <- function(seal, sealed, training, threads) {
  declaration <- seal$declaration
  group <- if (!declaration$known_groups) declaration$group_variable
  time <- declaration$time_index_variable
  training$same_group <- setequal(training$group, group)
  training$same_time <- identical(training$time, time)
  table <- sealed_table(seal, sealed, training$columns, group, time)
  breach <- core(rs_seal_breach, training, table, threads = threads)
  if (identical(breach, "other_units")) {
    bad_input(
      "`model` was fitted on ", quoted(declaration$target), " in other units than the sealed ",
      "rows have, so its errors would mean nothing. Transform the target before splitting."
    )
  }
  if (!is.null(breach)) {
    raise("seal_broken", breach_message(breach, group, time), facts = list(breach = breach))
  }
}

breach_message <- function(breach, group, time) {
  seen <- switch(breach,
    sealed_rows = "rows that are sealed",
    left_out_rows = "rows that the split left out for sharing a group or a time with the test rows",
    sealed_entities = paste0(
      "rows whose ", quoted(group_name(group)), " also occurs among the sealed rows"
    ),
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
  for (sentence in unused_rows(x$split)) say(sentence)
  ties <- unlist(x$declaration[tying_roles])
  if (length(ties)) say("Splits and fits of those rows obey ", listed(quoted(ties)), ".")
  path <- x$ledger %||% record_path()
  if (is.null(path)) {
    say("Openings are recorded for as long as this R process lasts.")
  } else if (is.null(x$ledger)) {
    say("Openings are recorded beyond this R process: see `list_looks()`.")
  } else {
    writeLines(paste0("Openings are recorded in ", path))
  }
  invisible(x)
}

#' @export
as.data.frame.leakguard_seal <- function(x, ...) x$development
