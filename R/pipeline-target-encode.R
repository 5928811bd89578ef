#' Target encoding that does not leak
#'
#' Replaces each level of `columns` by the mean target within it, for use with any modelling tool.
#' The rows of `data` are cross-fitted: each is encoded from the other inner folds, prior and
#' smoothing included, so that none sees its own target or its group's. The rows of `new_data` get
#' the means of all of `data`, and an unseen level gets the overall mean.
#'
#' The folds are drawn without looking at the target. Under a time column each row is encoded from
#' earlier rows only, and the earliest rows are `NA`. A missing value is a level of its own. A row
#' of `data` with a missing target is encoded like new data, or under a time column is `NA`.
#'
#' Two classes give the share of the positive one. More give a column `<column>_<class>` for each.
#'
#' @param columns Names of the columns to encode. Numbers are taken as codes.
#' @param new_data A data frame with the same `columns`, or `NULL`.
#' @param smoothing How many rows' worth of the overall mean to blend into each level's mean.
#'   `"auto"` estimates it by empirical Bayes, as the variance within levels over the variance
#'   between them; `0` gives plain means.
#' @param folds The number of inner folds, or a fold label for each row of `data`; 100 folds at
#'   most.
#' @inheritParams fit.leakguard_pipeline
#' @return A list with `$data` and `$new_data`, the columns replaced.
#' @examples
#' encoded <- target_encode(
#'   chickwts[-(1:3), ], target = "weight", columns = "feed", new_data = chickwts[1:3, ], seed = 1
#' )
#' head(encoded$data)
#' encoded$new_data
#' @export
target_encode <- function(data, target, columns, new_data = NULL, smoothing = "auto",
                          group_variable = NULL, time_index_variable = NULL, folds = 5, seed = NULL,
                          positive = NULL, threads = NULL, ...) {
  declaration <- declare(data, target, group_variable, time_index_variable, ...)
  columns <- if (!missing(columns)) check_columns(columns, data)
  if (length(columns) == 0L || target %in% columns) {
    bad_input("`columns` must name at least one column, and not the target.")
  }
  frame <- read_frame(data, columns)
  frame$columns <- lapply(frame$columns, function(column) {
    if (!is.null(column$labels)) {
      return(check_not_numeric_text(column))
    }
    ids <- exact_labels(.subset2(data, column$name))
    if (is.character(ids)) read_column(ids, column$name) else as_categories(column)
  })
  # Folds that the user gives are taken as they are, so copies need no finding.
  if (length(folds) > 1L) declaration$group_copies <- FALSE
  structure <- read_structure(data, declaration)
  target <- read_target(data, target, positive)
  structure <- join_copies(structure, data, declaration, target, threads)
  dataset <- list(predictors = frame, target = target, structure = structure)
  check_task(target)
  settings <- list(
    smoothing = check_smoothing(smoothing), folds = read_inner_folds(folds, nrow(data)),
    seed = if (length(folds) == 1L) resolve_seed(seed) else 0L
  )
  new_frame <- if (!is.null(new_data)) {
    schema_frame(Map(column_schema, .subset(data, columns), frame$columns), new_data)
  }
  encoded <- core(rs_target_encode, dataset, new_frame, settings, threads = threads)
  n_missing <- target$n_missing
  if (n_missing > 0L) {
    raise_message(
      "missing_target", "Left out of the means: ", counted(n_missing, "row"), " with no target."
    )
  }
  structure(
    list(
      data = replace_columns(data, columns, encoded, "data"),
      new_data = if (!is.null(new_data)) replace_columns(new_data, columns, encoded, "new_data")
    ),
    columns = columns, class = "leakguard_encoding"
  )
}

read_inner_folds <- function(folds, n_rows) {
  if (length(folds) == 1L) {
    return(list(count = check_count(folds, min = 2, max = 100)))
  }
  labels <- if (is.atomic(folds) && length(folds) == n_rows && !anyNA(folds)) sort(unique(folds))
  if (length(labels) < 2L || length(labels) > 100L) {
    bad_argument("folds", "a count, or one of 2 to 100 labels for each row", folds)
  }
  list(labels = match(folds, labels) - 1L)
}

# Puts each raw column's encodings where it stood. With several classes there is one for each.
replace_columns <- function(data, columns, encoded, side) {
  if (length(encoded) > length(columns)) {
    sources <- columns[vapply(encoded, `[[`, 0L, "source") + 1L]
    kept <- setdiff(names(data), columns)
    all_names <- make.unique(c(kept, vapply(encoded, `[[`, "", "name")), sep = "_")
    places <- match(c(kept, sources), names(data))
    data <- stats::setNames(data[sort(places)], all_names[order(places)])
    columns <- utils::tail(all_names, length(encoded))
  }
  set_columns(data, stats::setNames(pluck_all(encoded, side), columns))
}

#' @export
print.leakguard_encoding <- function(x, ...) {
  say(
    "Target encoding of ", listed(attr(x, "columns")), ": `$data` has ",
    counted(nrow(x$data), "cross-fitted row"),
    if (!is.null(x$new_data)) paste(" and `$new_data` has", counted(nrow(x$new_data), "row")), "."
  )
  invisible(x)
}

#' @export
as.data.frame.leakguard_encoding <- function(x, ...) as.data.frame(x$data)
