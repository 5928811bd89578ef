#' Put the target in a vault while you build features
#'
#' `mask_target()` replaces the target with missing values and keeps the real ones in a vault, so
#' that no feature can use them by accident. `restore_target()` joins them back by id, so the rows
#' may be reordered or filtered in between. A duplicate, missing or unknown id is an error.
#'
#' Without `id`, a column `.row_id` is added, and removed again on restoring. Its numbers differ
#' from table to table, so that one table's vault does not open another.
#'
#' @inheritParams split_holdout
#' @param id The name of a column that is different in every row, or `NULL` to add one.
#' @param vault The `vault` from `mask_target()`.
#' @return `mask_target()` returns a list of `data`, whose target is missing, and `vault`, a data
#'   frame of the id and the target that does not print its values. `restore_target()` returns
#'   `data` with its target.
#' @examples
#' masked <- mask_target(mtcars, "mpg")
#' masked
#' light <- masked$data[masked$data$wt < 2, ]
#' restore_target(light, masked$vault)
#' @export
mask_target <- function(data, target, id = NULL) {
  check_data(data, "data")
  if (missing(target)) bad_input("`target` is missing. Name the column to mask.")
  target <- declared_column(target, data, "target", optional = FALSE)
  id <- declared_column(id, data, "id")
  if (identical(id, target)) bad_input("`id` names the target. Name another column, or use `NULL`.")
  values <- .subset2(data, target)
  fingerprint <- fingerprint_columns(data, target)
  if (inherits(values, "integer64")) need_package("bit64", "to mask an integer64 column")
  if (all(is.na(values))) {
    bad_input("The target ", quoted(target), " has only missing values. Is it masked already?")
  }
  generated <- is.null(id)
  if (generated) {
    id <- ".row_id"
    if (id %in% names(data)) bad_input("`data` already has `.row_id`. Pass `id = \".row_id\"`.")
    offset <- strtoi(substr(fingerprint, 1L, 7L), 16L)
    data <- set_columns(data, list(.row_id = offset + seq_len(nrow(data))))
  }
  check_ids(data, id)
  # Indexing copies, so that changing a data.table in place cannot reach the vault.
  rows <- seq_len(nrow(data))
  vault <- stats::setNames(new_table(.subset2(data, id)[rows], values[rows]), c(id, target))
  vault <- structure(vault, generated = generated, class = c("leakguard_vault", "data.frame"))
  blank <- like_column(values[rep(NA_integer_, nrow(data))], values)
  masked <- set_columns(data, stats::setNames(list(blank), target))
  structure(list(data = masked, vault = vault), class = "leakguard_masked")
}

#' @rdname mask_target
#' @export
restore_target <- function(data, vault) {
  check_data(data, "data", min_rows = 0L)
  if (missing(vault)) vault <- NULL
  if (!inherits(vault, "leakguard_vault") || length(vault) != 2L) {
    bad_argument("vault", "the `$vault` from `mask_target()`", vault)
  }
  id <- names(vault)[1L]
  target <- names(vault)[2L]
  if (!id %in% names(data)) {
    bad_input("`data` lacks the id column ", quoted(id), ". Keep it until the target is restored.")
  }
  ids <- check_ids(data, id)
  rows <- match_ids(ids, check_ids(vault, id))
  if (anyNA(rows)) refuse_ids(id, ids, is.na(rows), "that the vault does not know")
  values <- vault[[2L]][rows]
  current <- .subset2(data, target)
  filled <- which(!is.na(current))
  if (!identical(as.character(current[filled]), as.character(values[filled]))) {
    bad_input(
      "Column ", quoted(target), " holds values that are not the vault's, and they would be lost. ",
      "Move them to another column first."
    )
  }
  changes <- stats::setNames(list(like_column(values, current)), target)
  if (isTRUE(attr(vault, "generated"))) changes[id] <- list(NULL)
  set_columns(data, changes)
}

# Indexing drops a plain vector's attributes, such as its label.
like_column <- function(values, original) {
  kept <- setdiff(names(attributes(original)), c("names", "dim", "dimnames", "tsp"))
  if (!is.object(values) && !is.object(original)) attributes(values) <- attributes(original)[kept]
  values
}

check_ids <- function(data, id) {
  ids <- group_vector(data, id, role = "id")
  if (is.factor(ids)) ids <- as.character(ids)
  codes <- if (inherits(ids, "integer64")) core(rs_intern, ids)$codes else ids
  increasing <- is.numeric(codes) && !is.unsorted(codes, strictly = TRUE)
  if (!increasing && anyDuplicated(codes)) {
    refuse_ids(id, ids, duplicated(codes), "that occur more than once")
  }
  ids
}

# `match()` would compare an integer64's bits as if they were a double's.
match_ids <- function(ids, known) {
  if (inherits(ids, "integer64") || inherits(known, "integer64")) {
    need_package("bit64", "to match integer64 ids")
    return(match(as.character(bit64::as.integer64(ids)), as.character(bit64::as.integer64(known))))
  }
  match(ids, known)
}

refuse_ids <- function(id, ids, bad, problem) {
  bad_input(
    "Column ", quoted(id), " has ids ", problem, ": ", listed(as.character(unique(ids[bad]))),
    ". Each row needs an id of its own, unchanged since masking.",
    facts = list(columns = id, rows = which(bad))
  )
}

#' @export
print.leakguard_vault <- function(x, ...) {
  if (length(x) != 2L) {
    return(NextMethod())
  }
  columns <- quoted(names(x))
  say("A vault of ", columns[2L], " for ", counted(nrow(x), "row"), ", by ", columns[1L], ".")
  invisible(x)
}

#' @export
print.leakguard_masked <- function(x, ...) {
  print(x$vault)
  say("Build features on `$data`, then call `restore_target()` with `$vault`.")
  invisible(x)
}

#' @export
as.data.frame.leakguard_masked <- function(x, ...) as.data.frame(x$data)
