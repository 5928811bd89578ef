# Reads the many shapes in which R models give their predictions.

# A vector or a matrix with one row for each of `n_rows`.
read_answer <- function(answer, n_rows) {
  if (is.data.frame(answer)) answer <- as.matrix(answer)
  if (!is.atomic(answer) || is.null(answer)) {
    raise(
      "fit_failed", "`predict` must give a vector or a matrix, not an object of class ",
      quoted(class(answer)[1L]), ". Return the part that holds the predictions."
    )
  }
  # glmnet adds a dimension for its one penalty, and nnet drops that of a single row.
  if (length(dim(answer)) == 3L && dim(answer)[3L] == 1L) {
    answer <- array(answer, dim(answer)[1:2], dimnames(answer)[1:2])
  }
  if (n_rows == 1L && is.numeric(answer) && is.null(dim(answer)) && length(answer) > 1L) {
    answer <- t(answer)
  }
  if (NROW(answer) != n_rows || anyNA(answer)) {
    raise("fit_failed", "`predict` must give one prediction for each row, and none missing.")
  }
  answer
}

as_probabilities <- function(answer, trained, labels) {
  if (is.logical(answer) && !any(c("TRUE", "FALSE") %in% labels)) answer <- answer + 0
  if (is.matrix(answer) && !is.null(colnames(answer)) && !all(colnames(answer) %in% labels)) {
    colnames(answer) <- sub("^\\.pred_", "", colnames(answer))
  }
  if (!is.numeric(answer)) {
    answer <- outer(as.character(answer), rlang::set_names(labels), `==`)
  } else if (NCOL(answer) == 1L && length(trained) == 2L) {
    of_first <- identical(colnames(answer), trained[1L])
    answer <- cbind(1 - as.vector(answer), as.vector(answer))
    if (of_first) answer <- answer[, 2:1, drop = FALSE]
  }
  answer <- as.matrix(answer)
  given <- colnames(answer) %||% trained
  valid <- length(given) == ncol(answer) && all(given %in% labels) &&
    core(rs_are_probabilities, as.double(answer), nrow(answer))
  if (!valid) {
    raise(
      "fit_failed", "`predict` must give classes, or probabilities that sum to one with the ",
      "classes as column names: ", listed(quoted(labels)), "."
    )
  }
  probabilities <- matrix(0, nrow(answer), length(labels))
  probabilities[, match(given, labels)] <- pmax(answer, 0)
  probabilities
}
