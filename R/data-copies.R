# Finds the rows that are copies of others, or were made from them.

# Adds `n_copies`, the rows that are real copies of an earlier one and are kept with it.
join_copies <- function(structure, data, declaration, target, threads = NULL,
                        frame = copy_frame(data, declaration, threads)) {
  wanted <- declaration$group_copies && length(frame$columns) > 0L
  found <- if (wanted) core(rs_join_copies, frame, target, structure, threads = threads)
  replace(structure, names(found), found)
}

# What a split matches copies on. A split has no other use for predictors, so it passes over what a
# model could not read, and reads nothing more once the core has ruled copies out.
copy_frame <- function(data, declaration, threads) {
  wanted <- copied_columns(data, declaration)
  first <- .subset(data, utils::head(wanted, screened_columns))
  is_labelled <- vapply(first, function(x) is.factor(x) || is.character(x), NA)
  if (core(rs_may_have_copies, first_numbers(data, wanted), is_labelled, threads = threads)) {
    readable_frame(data, wanted)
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

# Converting every column of a wide table would take longer than splitting it.
screened_columns <- 200L

# The core borrows these without a copy, and a few of them nearly always settle it.
first_numbers <- function(data, columns) {
  first <- .subset(data, utils::head(columns, screened_columns))
  read_frame(data, names(Filter(function(x) is.double(x) && is.null(attributes(x)), first)))
}
