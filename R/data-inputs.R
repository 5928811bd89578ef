# The declared columns that a model may read though nobody named them as predictors: the time, for
# its trend and season, and the groups, if new rows will be of the same ones.

declared_inputs <- function(declaration) {
  groups <- c(declaration$group_variable, declaration$crossed_variable)
  unique(c(if (isTRUE(declaration$known_groups)) groups, declaration$time_index_variable))
}

# Predictors that were not the user's own choice come with the inputs.
with_inputs <- function(predictors, inputs) structure(predictors, inputs = inputs)

# The inputs as the core reads them, each with its `role`. A time that is an ordered factor is left
# out, since later times would all be unseen levels.
read_inputs <- function(data, declaration, inputs, known) {
  columns <- lapply(readable_columns(data, inputs), function(column) {
    if (identical(column$name, declaration$time_index_variable)) {
      return(if (is.null(column$labels)) c(column, role = "time"))
    }
    if (is.null(column$labels)) column <- as_categories(column)
    c(canonical_labels(column, known), role = "group")
  })
  columns[lengths(columns) > 0L]
}

# New data need not have an input that the model does not read.
with_unused_inputs <- function(model, new_data) {
  absent <- setdiff(model$inputs, names(new_data))
  if (length(absent) && is.data.frame(new_data)) {
    new_data <- take_columns(new_data, intersect(names(model$schema), names(new_data)))
    for (name in setdiff(absent, used_columns(model))) new_data[[name]] <- rep(NA, nrow(new_data))
  }
  new_data
}

# The `schema` and `profile` that new data is held against, which are the first of the model's.
# Every later time lies outside the training range, and an R learner is given no input.
watched_columns <- function(model) {
  time <- intersect(model$inputs, model$declaration$time_index_variable)
  unwatched <- if (is.null(model$external)) time else model$inputs
  n_watched <- length(model$schema) - length(unwatched)
  lapply(list(schema = model$schema, profile = model$profile), utils::head, n_watched)
}

say_inputs <- function(model) {
  if (length(model$inputs)) {
    used <- intersect(model$inputs, used_columns(model))
    if (length(used)) say("The model also reads the declared ", listed(used), ".")
  }
}

used_columns <- function(model) names(model$schema)[core(rs_used_columns, model$payload) + 1L]

# The inputs that the user has declared unknown at prediction time, as rows of a study's `left_out`.
unavailable_inputs <- function(inputs, availability) {
  status <- availability[intersect(names(availability), inputs)]
  status <- status[predictor_availability_action(status) == "block"]
  new_table(
    predictor = names(status), code = unname(status),
    reason = sprintf("It is declared \"%s\", so it only shapes the splits.", status)
  )
}
