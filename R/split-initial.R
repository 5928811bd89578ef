# Reads the result of rsample's `initial_split()` and its variants.

is_initial_split <- function(x) inherits(x, c("rsplit", "three_way_split"))

initial_sides <- function(split) {
  need_package("rsample", "to read an initial split")
  if (inherits(split, "rsplit")) {
    return(list(
      train_idx = split$in_id, validation_idx = integer(), test_idx = rsample::complement(split)
    ))
  }
  rest <- setdiff(seq_len(nrow(split$data)), c(split$train_id, split$val_id))
  test <- if (anyNA(split$test_id)) rest else split$test_id
  list(train_idx = split$train_id, validation_idx = split$val_id, test_idx = test)
}

initial_table <- function(split, parts) {
  take_rows(split$data, unlist(initial_sides(split)[parts], use.names = FALSE))
}

# `seal_test()` takes the split second, or first, since it holds its data.
seal_rsample <- function(data, split, target, declared, ...) {
  if (is_initial_split(data)) {
    target <- target %||% split
    split <- data
    data <- split$data
  }
  if (is.null(target)) bad_input("rsample's split does not know the target. Give `target` too.")
  declaration <- rlang::inject(declare(data, target, !!!declared))
  seal_test(data, holdout_from_rsample(split, data, declaration), ...)
}

# The same rows as a `leakguard_holdout`, once they are seen to obey the declaration.
holdout_from_rsample <- function(split, data, declaration) {
  if (length(declaration[["outcome_time_variable"]]) || length(declaration[["buffer"]])) {
    bad_input("rsample cannot split by an outcome's time or a buffer. Use `split_holdout()`.")
  }
  sides <- initial_sides(split)
  declaration <- complete_initial_declaration(declaration, split, sides, data)
  target <- read_target(data, declaration$target)
  record <- rsample_record(split$data, data, declaration, target)
  sides <- lapply(sides, function(rows) sort(unique(as.integer(rows[!is.na(target$values[rows])]))))
  pairs <- list(test = list(train_idx = development_of(sides), test_idx = sides$test_idx))
  if (length(sides$validation_idx)) pairs$validation <- validation_sides(sides)
  check_rsample_sides(pairs, data, declaration, target, "split", "split_holdout")
  structure(c(sides, n_cost = 0L, record), class = "leakguard_holdout")
}

# rsample records that it split by group or by time, but not by which column.
complete_initial_declaration <- function(declaration, split, sides, data) {
  by_time <- inherits(split, c("initial_time_split", "initial_validation_time_split"))
  if (by_time && is.null(declaration$time_index_variable)) declaration$row_order <- TRUE
  by_group <- inherits(split, c("group_initial_split", "group_initial_validation_split"))
  if (by_group && is.null(declaration$group_variable) && nrow(data) == nrow(split$data)) {
    declaration$group_variable <- undivided_column(data, declaration$target, sides$test_idx)
    raise_message(
      "rset_declaration", "The split keeps each value of ", quoted(declaration$group_variable),
      " on one side, so that is taken as `group_variable`."
    )
  }
  declaration
}

undivided_column <- function(data, target, test) {
  is_undivided <- function(x) anyDuplicated(x) > 0L && !any(x[test] %in% x[-test])
  columns <- Filter(is_undivided, plain_columns(.subset(data, setdiff(names(data), target))))
  if (length(columns) != 1L) {
    bad_input(
      "The split was made by group, but does not record the column",
      if (length(columns)) paste0(", which could be any of ", listed(quoted(names(columns)))),
      ". Name it in `group_variable`."
    )
  }
  names(columns)
}
