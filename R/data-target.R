# Reads the target, and with it decides between regression and classification.

# As `read_column()`, with `n_missing`. The labels are the classes that have rows, the positive one
# second of two; `classes` keeps the user's order for presenting results.
read_target <- function(data, target, positive = NULL) {
  column <- read_column(.subset2(data, target), target)
  column <- check_not_numeric_text(column, is_target = TRUE)
  if (column$meaning %in% c("date", "date_time")) {
    bad_input("The target ", quoted(target), " is a date. Predict a difference of dates instead.")
  }
  # On a factor, `anyNA()` would build all of `is.na()`.
  column$n_missing <- if (anyNA(unclass(column$values))) sum(is.na(column$values)) else 0L
  if (column$n_missing > 0L && column$n_missing == length(column$values)) {
    bad_input("The target ", quoted(target), " has only missing values.")
  }
  if (is.null(column$labels) && core(rs_has_two_classes, column$values, column$meaning)) {
    column$labels <- if (column$meaning == "flag") c("FALSE", "TRUE") else c("0", "1")
    column$values <- as.integer(column$values) + 1L
    column$meaning <- "factor"
  }
  if (is.null(column$labels)) {
    if (!is.null(positive)) {
      bad_input("`positive` names a class, but the target ", quoted(target), " is numeric.")
    }
    return(column)
  }
  column$classes <- used_labels(column)
  recode_column(column, order_classes(column$classes, positive, target))
}

order_classes <- function(classes, positive, target) {
  if (is.null(positive)) {
    return(classes)
  }
  if (length(classes) != 2L) {
    bad_input("`positive` needs two classes, but ", quoted(target), " has ", length(classes), ".")
  }
  if (is.atomic(positive)) positive <- as.character(positive)
  positive <- check_choice(positive, classes)
  c(setdiff(classes, positive), positive)
}

is_classification <- function(target_column) !is.null(target_column$labels)

# New values of a model's target. A duration may come as plain numbers, in the model's units.
conform_target <- function(model, x) {
  expected <- model$outcome %||% list(name = model$target, labels = model$labels)
  timed <- inherits(plain_vector(x, model$target), "difftime")
  expected$meaning <- if (timed && !identical(expected$meaning, "number")) "duration" else "number"
  if (timed) expected$class <- "difftime"
  conform_column(x, expected)
}
