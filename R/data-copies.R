# Finds the rows that are copies of others, or were made from them.

# Adds `n_copies`, the rows that are real copies of an earlier one and are kept with it. `rows` has
# the `predictors` and the `target` as the core reads them.
join_copies <- function(structure, rows, declaration, threads = NULL) {
  wanted <- declaration$group_copies && length(rows$predictors$columns) > 0L
  found <- if (wanted) {
    core(rs_join_copies, rows$predictors, rows$target, structure, threads = threads)
  }
  replace(structure, names(found), found)
}

# What a split matches copies on. A split has no other use for predictors, so it passes over what a
# model could not read, and reads nothing more once the numbers rule copies out.
copy_frame <- function(data, declaration, threads = NULL) {
  wanted <- copied_columns(data, declaration)
  lone <- if (length(wanted) == 1L) .subset2(data, wanted)
  hopeless <- !declaration$group_copies || is.factor(lone) || is.character(lone) ||
    !core(rs_may_have_copies, first_numbers(data, wanted), threads = threads)
  if (!hopeless) {
    list(predictors = readable_frame(data, wanted), target = read_target(data, declaration$target))
  }
}

# The rows that were interpolated between two others, as by SMOTE. Such a row has no group of its
# own, so a table with groups is left to the study's test of dependence.
synthetic_rows <- function(data, declaration, target, threads) {
  if (declaration$group_copies && is.null(declaration$group_variable)) {
    numbers <- first_numbers(data, copied_columns(data, declaration))
    core(rs_synthetic_rows, numbers, target, threads = threads)
  }
}

copied_columns <- function(data, declaration) {
  declaration$predictors %||% default_predictors(data, declaration)
}

# The core borrows these without a copy, and a few of them nearly always settle it.
first_numbers <- function(data, columns) {
  first <- .subset(data, utils::head(columns, 200L))
  plain <- names(first)[vapply(first, function(x) is.double(x) && is.null(attributes(x)), NA)]
  read_frame(data, utils::head(plain, 24L))
}
