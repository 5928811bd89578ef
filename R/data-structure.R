# Reads what ties rows together: groups, times and blocks of space.

# What the core's `Dataset` is read from.
read_dataset <- function(data, declaration, predictors, positive = NULL, threads = NULL) {
  frame <- read_frame(data, predictors)
  target <- read_target(data, declaration$target, positive)
  structure <- read_structure(data, declaration)
  structure <- join_copies(structure, data, declaration, target, threads, frame)
  list(predictors = frame, target = target, structure = structure)
}

# The declared structure alone, before any copies join it. Group codes count from one.
read_structure <- function(data, declaration, notify = FALSE) {
  group <- declaration$group_variable
  crossed <- declaration$crossed_variable
  structure <- list(
    groups = if (!is.null(group)) read_groups(data, group, notify),
    crossed = if (!is.null(group) && !is.null(crossed)) read_groups(data, crossed, notify),
    known_groups = declaration$known_groups
  )
  structure <- c(structure, read_timing(data, declaration))
  if (!is.null(declaration$coordinates)) {
    place <- lapply(declaration$coordinates, read_coordinate, data = data)
    structure$groups <- core(
      rs_spatial_groups, place[[1L]], place[[2L]], declaration$block_size, structure
    )
    if (!is.null(declaration$buffer)) {
      structure$buffer <- list(x = place[[1L]], y = place[[2L]], radius = declaration$buffer)
    }
  }
  structure
}

# `bad` marks the rows, and is only evaluated for the message.
refuse_rows <- function(name, role, problem, bad, advice = NULL) {
  rows <- which(bad)
  these <- if (length(rows) == 1L) c("row ", "that row") else c("rows ", "those rows")
  bad_input(
    "The ", role, " column ", quoted(name), " is ", problem, " in ", these[1L], listed(rows), ". ",
    advice %||% paste0("Fill in or remove ", these[2L], "."),
    facts = list(columns = name, rows = rows)
  )
}

# Times as numbers: days for a date, seconds for a date-time or duration, ranks for an ordered
# factor.
read_times <- function(data, name) {
  column <- read_column(.subset2(data, name), name)
  if (column$meaning %in% c("text", "factor", "flag") && !all(is.na(column$values))) {
    bad_input(
      "The time column ", quoted(name), " must be numbers, dates, date-times or an ordered ",
      "factor, so that its order is certain. Convert it, for example with `as.Date()`.",
      facts = list(columns = name)
    )
  }
  times <- finite_values(column, "time")
  # A date may carry a hidden fraction, and a day is never divided.
  if (column$meaning == "date") floor(times) else times
}

read_coordinate <- function(data, name) {
  column <- read_column(.subset2(data, name), name)
  if (column$meaning != "number") {
    bad_input("The coordinate ", quoted(name), " must be numeric.", facts = list(columns = name))
  }
  finite_values(column, "coordinate")
}

finite_values <- function(column, role) {
  values <- as.double(unclass(column$values))
  if (anyNA(values)) refuse_rows(column$name, role, "missing", is.na(values))
  if (!is.finite(sum(values)) && any(is.infinite(values))) {
    refuse_rows(column$name, role, "infinite", is.infinite(values))
  }
  values
}
