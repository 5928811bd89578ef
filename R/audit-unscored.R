# Reads the rows that wait to be scored, for the audit to compare with the labelled ones.

# `input` is from `audit_input()` on `data`.
with_unscored_rows <- function(input, data, new_data) {
  columns <- input$predictors$columns
  if (!is.null(new_data)) {
    check_data(new_data, "new_data")
    shared <- Filter(function(column) column$name %in% names(new_data), columns)
    if (length(shared) == 0L && length(columns) > 0L) {
      bad_input("`new_data` has none of the predictors.", facts = list(arg = "new_data"))
    }
    input$new_data <- unscored_frame(shared, data, new_data)
  }
  unlabelled <- attr(data, "leakguard_unlabelled") %||% unlabelled_rows(data, input$target)
  if (!is.null(unlabelled)) input$unlabelled <- unscored_frame(columns, data, unlabelled)
  input
}

unlabelled_rows <- function(data, target) {
  if (target$n_missing > 0L) take_rows(data, which(is.na(target$values)))
}

# Rows without a target are in no part of a split, so the development rows carry them to the audit.
with_unlabelled <- function(development, data, target) {
  `attr<-`(development, "leakguard_unlabelled", unlabelled_rows(data, read_target(data, target)))
}

# Reads `rows` as `columns` were read from `data`. New labels follow those of `data`.
unscored_frame <- function(columns, data, rows) {
  schema <- function(column) {
    c(column_schema(.subset2(data, column$name), column), empty = all(is.na(column$values)))
  }
  batch_frame(lapply(columns, schema), rows)
}
