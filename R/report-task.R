# The report's account of the task: the data, the target, and what became of every column.

data_sentence <- function(run) {
  names <- c(run$data_name, run$reading$file, setdiff(run$study$data_source, "data"))
  n_rows <- run$study$n_rows %||% run$seal$split$n_rows
  size <- paste(counted(n_rows, "row"), "and", counted(length(run$columns), "column"))
  paste0("Data: ", c(names, "an unnamed table")[1L], " (", size, ")")
}

page_task <- function(run) {
  stated <- function(name) run$description[[name]] %||% "Not stated."
  model <- run$model
  list(
    html_facts(list(
      "Reading the file" = lapply(run$reading$notes, paragraph),
      "Unit of observation" = stated("unit"), "Prediction time" = stated("prediction_time"),
      "Use" = stated("use"), "Target" = paste0(model$target, ", ", target_words(model), "."),
      "Predictors" = listed(union(model$predictors, names(model$schema)), most = 40L),
      "Rows" = prose(rows_sentence(run))
    )),
    h3("Columns left out"), page_left_out(run)
  )
}

target_words <- function(model) {
  if (model$task == "regression") {
    "a number"
  } else if (is.null(model$positive)) {
    paste("one of", listed(class_literal(model$labels), 10L))
  } else {
    paste("with the positive class", class_literal(model$positive))
  }
}

rows_sentence <- function(run) {
  if (!is.null(run$study)) {
    return(split_sentence(run$study))
  }
  paste0(
    format_count(run$model$n_rows), " to fit, and ", format_count(run$seal$n_test), " to test.",
    paste(c("", unused_rows(run$seal$split)), collapse = " ")
  )
}

# Each column that the model does not read, with the reason.
page_left_out <- function(run) {
  model <- run$model
  columns <- setdiff(run$columns, c(model$target, model$predictors, names(model$schema)))
  if (length(columns) == 0L) {
    return(paragraph("None: the model reads every column."))
  }
  reasons <- rep("Not among the predictors chosen.", length(columns))
  reasons[columns %in% declared_columns(run$declaration)] <- "Used only to split the rows."
  reasons[columns %in% run$declaration$weights] <- "Used only to weight the rows."
  at <- match(columns, run$study$left_out$predictor, 0L)
  reasons[at > 0L] <- run$study$left_out$reason[at]
  columns <- split(columns, factor(reasons, unique(reasons)))
  html_facts(rlang::set_names(lapply(names(columns), prose), vapply(columns, toString, "")))
}
