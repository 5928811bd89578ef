#' Convert splits for tidymodels
#'
#' Makes an rsample `rset`, which `tune::fit_resamples()` and `tune::tune_grid()` accept. In the
#' other direction, [cross_validate()] takes any `rset` and first checks it against the declaration.
#'
#' @param splits The result of [split_folds()] or [split_repeated_holdout()], or a [split_holdout()]
#'   with validation rows, which are then the assessment set. Test rows are never offered for
#'   tuning.
#' @param data The data that was split. Columns other than the declared ones may have changed.
#' @return An `rset` with one row per split.
#' @family splits
#' @examplesIf requireNamespace("rsample", quietly = TRUE)
#' folds <- split_folds(ChickWeight, "weight", group_variable = "Chick", seed = 1)
#' as_rset(folds, ChickWeight)
#' @export
as_rset <- function(splits, data) {
  check_split(splits)
  if (missing(data)) bad_input("`data` is missing. Splits hold only row numbers, so pass it too.")
  check_split_data(splits, data)
  need_package("rsample", "to make an rset")
  is_holdout <- inherits(splits, "leakguard_holdout")
  sides <- if (is_holdout) list(validation_sides(splits)) else as.list(splits)
  convert <- function(rows) {
    rsample::make_splits(list(analysis = rows$train_idx, assessment = rows$test_idx), data)
  }
  rset <- rsample::manual_rset(unname(lapply(sides, convert)), split_labels(splits))
  attr(rset, "leakguard_declaration") <- split_declaration(splits)
  rset
}

splits_from_rset <- function(rset, data, declaration) {
  need_package("rsample", "to read an rset")
  resamples <- rset[["splits"]]
  if (length(resamples) == 0L || !all(vapply(resamples, inherits, NA, "rsplit"))) {
    bad_argument("splits", "an rset with at least one split", rset)
  }
  declaration <- complete_declaration(declaration, rset, data)
  target <- read_target(data, declaration$target)
  record <- rsample_record(resamples[[1L]]$data, data, declaration, target)
  ids <- unname(.subset(rset, grep("^id\\d*$", names(rset))))
  labels <- if (length(ids)) do.call(paste, c(ids, sep = "/")) else numbered("Split", nrow(rset))
  sides <- lapply(resamples, rsplit_sides, known = !is.na(target$values))
  names(sides) <- make.unique(labels)
  structure <- check_rsample_sides(sides, data, declaration, target, "rset", "split_folds")
  if (any(vapply(sides, function(rows) anyDuplicated(rows$train_idx) > 0L, NA))) {
    raise_message(
      "repeated_rows",
      "The rset repeats training rows, as a bootstrap does. Each is used once, since its copies ",
      "would fall on both sides of the inner folds."
    )
  }
  made <- core(rs_listed_splits, nrow(data), sides, structure)
  splits <- new_splits(c(made, record, scheme = "rset"), names(sides))
  if (any(made$n_unfinished + made$n_buffered > 0L)) {
    raise_message(
      "rset_purged", "Some training rows of the rset break the declaration, and are dropped. ",
      paste(unused_rows(splits), collapse = " ")
    )
  }
  splits
}

rsplit_sides <- function(rsplit, known) {
  rows <- function(side) as.integer(side)[known[side] %in% TRUE]
  list(train_idx = rows(rsplit$in_id), test_idx = rows(rsample::complement(rsplit)))
}

# Row numbers mean nothing for other rows, or for the same rows in another order.
rsample_record <- function(made_on, data, declaration, target) {
  record <- split_record(data, declaration, target)
  columns <- if (is.data.frame(made_on)) intersect(names(record$fingerprint), names(made_on))
  same <- NROW(made_on) == record$n_rows &&
    all(fingerprint_columns(made_on, columns) == record$fingerprint[columns])
  if (!same) {
    raise(
      c("other_data", "bad_input"),
      "The rset was made on other rows than `data`, or on the same rows in another order. ",
      "Pass the data that it was made on."
    )
  }
  record
}

# Inner folds and intervals follow the declaration, so it takes over what only the rset knows.
complete_declaration <- function(declaration, rset, data) {
  known <- attr(rset, "leakguard_declaration") %||% list(
    group_variable = if (inherits(rset, "group_rset")) attr(rset, "group", exact = TRUE),
    time_index_variable = declaration$time_index_variable %||% rset_index(rset, declaration$target)
  )
  completed <- inherit_declaration(declaration, known, data)
  for (role in inherited_roles(declaration, completed)) {
    raise_message(
      "rset_declaration", "The rset was split by ", listed(quoted(completed[[role]])),
      ", so that is taken as `", sub("crossed", "group", role), "`."
    )
  }
  if (is.null(completed$time_index_variable) && runs_forward(rset)) completed$row_order <- TRUE
  completed
}

# rsample keeps the index as it was typed: a name, a string, a position or a tidyselect call. A
# variable in it may since have gone, and then the index is the column that is in ascending order.
rset_index <- function(rset, target) {
  index <- attr(rset, "index", exact = TRUE)
  if (is.null(index)) {
    return(NULL)
  }
  data <- rset[["splits"]][[1L]]$data
  if (rlang::is_quosure(index)) index <- rlang::quo_get_expr(index)
  ascends <- function(name) {
    times <- on_failure(read_times(data, name))
    length(unique(times)) > 1L && !is.unsorted(times)
  }
  named <- names(on_failure(suppressWarnings(tidyselect::eval_select(index, data, globalenv()))))
  if (length(named) == 1L && ascends(named)) {
    return(named)
  }
  found <- Filter(ascends, setdiff(names(data), target))
  if (inherits(rset, "sliding_period")) found <- Filter(\(x) !is.null(time_unit(data, x)), found)
  if (length(found) > 1L) {
    bad_input(
      "The rset's index, ", quoted(deparse1(index)), ", could be any of ", listed(quoted(found)),
      ". Name it in `time_index_variable`."
    )
  }
  if (length(found)) found
}

# Whether the rset takes the order of the rows for time, as `rolling_origin()` does.
runs_forward <- function(rset) {
  resamples <- Filter(function(rsplit) inherits(rsplit, "rsplit"), rset[["splits"]])
  forward <- function(rsplit) max(0L, rsplit$in_id) < min(Inf, rsample::complement(rsplit))
  by_time <- c("rof_split", "sliding_window_split", "sliding_index_split", "sliding_period_split")
  lone <- length(resamples) == 1L && inherits(resamples[[1L]], c(by_time, "time_val_split"))
  (lone || length(resamples) > 1L) && is.na(Position(Negate(forward), resamples))
}

# Holds named `sides` to the declaration, and returns the structure that it makes of `data`.
check_rsample_sides <- function(sides, data, declaration, target, what, remedy) {
  empty <- vapply(sides, function(rows) any(lengths(rows) == 0L), NA)
  if (any(empty)) {
    bad_input(
      "The ", what, " has a side with no known target in ", listed(quoted(names(sides)[empty])),
      ". Remove the rows with a missing target before splitting."
    )
  }
  structure <- read_structure(data, declaration)
  block_overlaps(core(rs_overlaps, sides, structure), names(sides), declaration, what, remedy)
  # Whether rows are copies is a judgement, so it warns where a broken declaration blocks.
  joined <- join_copies(structure, data, declaration, target)
  overlaps <- if (!is.null(joined$n_copies)) core(rs_overlaps, sides, joined)
  if (any(vapply(overlaps, `[[`, 0L, "seen_groups") > 0L)) {
    raise_warning(
      "duplicates",
      "The ", what, " puts real copies of rows on both sides, so its scores may be optimistic. ",
      "`", remedy, "()` keeps copies together."
    )
  }
  structure
}

block_overlaps <- function(overlaps, labels, declaration, what, remedy) {
  describe <- function(kind, problem) {
    counts <- vapply(overlaps, `[[`, 0L, kind)
    if (any(counts > 0L)) {
      where <- listed(quoted(labels[counts > 0L]), 3L)
      stats::setNames(paste0(problem, ": ", counted(sum(counts), "row"), ", in ", where, "."), kind)
    }
  }
  entity <- c(entity_names(declaration), if (!is.null(declaration$coordinates)) "block of space")
  time <- declaration$time_index_variable
  entity <- paste(entity, collapse = " or ")
  problems <- c(
    describe("shared_rows", "Test rows that are training rows too"),
    describe("seen_groups", paste("Test rows whose", entity, "also trains")),
    describe("too_early", paste0(
      "Test rows that are not later in ", if (is.null(time)) "the table" else quoted(time),
      " than all training rows", if (declaration$gap > 0) " and the gap"
    ))
  )
  if (length(problems)) {
    raise(
      "blocked", "The ", what, " breaks the declaration, so its scores would be optimistic.",
      paste0("\n- ", problems, collapse = ""), "\nSplit with `", remedy, "()` instead.",
      facts = list(problems = names(problems))
    )
  }
}
