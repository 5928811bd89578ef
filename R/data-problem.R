# States a modelling problem in the core's terms.

# Everything that a comparison or a fit needs of the data. Columns and labels are put in byte order,
# and labels without a labelled row are dropped, so that neither can shape a result or be stored.
new_problem <- function(data, declaration, predictors, positive, metric, threads) {
  inputs <- if (is.null(predictors)) declared_inputs(declaration) else attr(predictors, "inputs")
  predictors <- as.vector(choose_predictors(data, declaration, predictors))
  ranked <- core(rs_rank_text, enc2utf8(predictors))
  ordered <- enc2utf8(predictors[ranked$first])
  dataset <- read_dataset(data, declaration, ordered, positive, threads = threads)
  target <- dataset$target
  known <- if (target$n_missing > 0L) !is.na(target$values)
  columns <- dataset$predictors$columns
  labelled <- lengths(lapply(columns, `[[`, "labels")) > 0L
  columns[labelled] <- lapply(columns[labelled], function(column) {
    canonical_labels(check_not_numeric_text(column), known)
  })
  inputs <- read_inputs(data, declaration, setdiff(inputs, predictors), known)
  dataset$predictors$columns <- c(columns, inputs)
  # The position in the core of each of `predictors`, and then of each input.
  dataset$places <- c(ranked$codes, length(columns) + seq_along(inputs))
  schema <- lapply(dataset$predictors$columns, schema_entry)
  names(schema) <- c(ordered, vapply(inputs, `[[`, "", "name"))
  task <- check_task(target)
  problem <- list(
    dataset = dataset, declaration = declaration, predictors = predictors, task = task,
    schema = schema, inputs = utils::tail(names(schema), length(inputs)),
    metric = check_metric(metric, task, target$labels),
    classes = target$classes, positive = if (length(target$labels) == 2L) target$labels[2L],
    n_rows = nrow(data) - target$n_missing, n_missing = target$n_missing
  )
  with_weights(problem, data)
}

schema_entry <- function(column) {
  entry <- column[c("name", "meaning", "labels")]
  if (!is.null(column$role)) entry$role <- column$role
  if (column$meaning == "date_time") entry$zone <- attr(column$values, "tzone")[1L] %||% ""
  entry
}

choose_predictors <- function(data, declaration, predictors) {
  if (is.null(predictors)) {
    return(default_predictors(data, declaration))
  }
  predictors <- check_columns(predictors, data)
  if (declaration$target %in% predictors) {
    bad_input("`predictors` includes the target, ", quoted(declaration$target), ". Leave it out.")
  }
  check_outcome_is_no_predictor(declaration, predictors)
  predictors
}

canonical_labels <- function(column, known) {
  if (is.null(column$labels)) {
    return(column)
  }
  used <- used_labels(column, if (is.null(known)) column$values else column$values[known])
  # Text is sorted as it is read, and the order of an ordered factor is part of its meaning.
  recode_column(column, if (column$meaning == "factor") in_byte_order(used) else used)
}

# Puts features in the user's order of the predictors. `sources` gives the core's column for each,
# from zero and ascending.
feature_order <- function(sources, dataset) {
  counts <- tabulate(sources + 1L, length(dataset$places))
  sequence(counts[dataset$places], (cumsum(counts) - counts + 1L)[dataset$places])
}

check_task <- function(target) core(rs_task, target$name, target$labels, length(target$values))
