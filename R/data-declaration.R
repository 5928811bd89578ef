# The declaration: which columns are the target, the group, the time and the place.

# Returns names and settings, never data. `notify = FALSE` leaves the message about look-alike
# groups to a caller that reads the groups anyway.
declare <- function(data, target, group_variable = NULL, time_index_variable = NULL,
                    predictors = NULL, coordinates = NULL, block_size = NULL, known_groups = NULL,
                    gap = 0, group_copies = TRUE, notify = TRUE, ..., outcome_time_variable = NULL,
                    buffer = NULL, row_order = FALSE, weights = NULL) {
  check_no_dots(...)
  check_data(if (!missing(data)) data, "data")
  if (missing(target)) bad_input("`target` is missing. Name the column to predict.")
  entities <- declared_entities(group_variable, data)
  declaration <- list(
    target = declared_column(target, data, "target", optional = FALSE),
    group_variable = entities$group_variable,
    crossed_variable = entities$crossed_variable,
    time_index_variable = declared_column(time_index_variable, data, "time_index_variable"),
    outcome_time_variable = declared_column(outcome_time_variable, data, "outcome_time_variable"),
    predictors = if (!is.null(predictors)) check_columns(predictors, data),
    coordinates = check_coordinates(coordinates, data),
    block_size = NULL,
    known_groups = check_flag(known_groups %||% FALSE, "known_groups"),
    gap = 0,
    group_copies = check_flag(group_copies)
  )
  if (check_flag(row_order)) declaration$row_order <- TRUE
  carried <- carried_declaration(data)
  declaration <- inherit_declaration(declaration, carried, data)
  declaration$weights <- declared_weights(weights, data, declaration, carried)
  if (!is.null(buffer)) declaration$buffer <- if (check_number(buffer, min = 0) > 0) buffer
  check_roles(declaration)
  is_panel <- function(of) !is.null(of$group_variable) && is_timed(of)
  if (is.null(known_groups) && is_panel(declaration) && !is_panel(carried)) {
    declaration$ask_known_groups <- TRUE
  }
  time <- declaration$time_index_variable
  if (!is.null(time)) {
    read_times(data, time)
    read_outcome_times(data, declaration)
    declaration$time_unit <- time_unit(data, time)
  }
  gap <- check_declared_span(gap, data, declaration, "gap")
  if (gap > 0) declaration$gap <- gap
  block_size <- block_size %||% declaration[["block_size"]]
  declaration["block_size"] <- list(resolve_block_size(block_size, data, declaration$coordinates))
  for (name in c(declaration$group_variable, declaration$crossed_variable)) {
    groups <- group_vector(data, name)
    if (notify && !is.numeric(groups)) read_groups(data, name, notify = TRUE)
  }
  declaration
}

tying_roles <- c(
  "group_variable", "crossed_variable", "time_index_variable", "outcome_time_variable",
  "coordinates"
)

is_timed <- function(declaration) {
  !is.null(declaration$time_index_variable) || isTRUE(declaration$row_order)
}

# Where the order of the rows is the time, a span is a number of rows.
check_declared_span <- function(x, data, declaration, arg) {
  if (isTRUE(declaration$row_order)) {
    return(check_number(x, arg, min = 0))
  }
  check_span(x, data, declaration$time_index_variable, arg)
}

carried_declaration <- function(data) attr(data, "leakguard_declaration", exact = TRUE)

# The group and time alone, for the audits, which judge those columns instead of relying on them.
declare_roles <- function(data, target, group_variable, time_index_variable,
                          outcome_time_variable = NULL, gap = 0) {
  roles <- c(declared_entities(group_variable, data), list(
    target = target, known_groups = FALSE, gap = 0,
    time_index_variable = check_column(time_index_variable, data, optional = TRUE),
    outcome_time_variable = check_column(outcome_time_variable, data, optional = TRUE)
  ))
  roles <- inherit_declaration(roles, carried_declaration(data), data)
  check_outcome_role(roles)
  if (!identical(gap, 0)) roles$gap <- check_declared_span(gap, data, roles, "gap")
  roles
}

# Fills in what the caller left out from the `known` declaration of a seal's rows or of an rset.
inherit_declaration <- function(declaration, known, data) {
  if (!is.list(known)) {
    return(declaration)
  }
  same <- function(role) !is.null(known[[role]]) && identical(known[[role]], declaration[[role]])
  for (role in tying_roles) {
    columns <- known[[role]]
    applies <- switch(role,
      crossed_variable = same("group_variable"),
      outcome_time_variable = same("time_index_variable"),
      TRUE
    )
    usable <- is.character(columns) && all(columns %in% setdiff(names(data), declaration$target))
    if (applies && usable && is.null(declaration[[role]])) declaration[[role]] <- as.vector(columns)
  }
  if (isTRUE(known$row_order) && !is_timed(declaration)) declaration$row_order <- TRUE
  same_time <- same("time_index_variable") || same("row_order")
  settings <- c(
    if (same_time) c("gap", "time_unit"),
    if (same_time && !declaration$known_groups) "known_groups",
    if (same("coordinates")) c("block_size", "buffer")
  )
  settings <- intersect(settings, names(known))
  declaration[settings] <- known[settings]
  declaration
}

# `made` is a split, a seal or a study.
check_same_declaration <- function(made, given) {
  declaration <- made$declaration
  if (is.list(given$group_variable)) {
    given[c("group_variable", "crossed_variable")] <- given$group_variable[1:2]
  }
  for (arg in names(given)) {
    same <- if (arg == "group_variable" && is.character(given[[arg]])) setequal else identical
    if (!is.null(given[[arg]]) && !same(given[[arg]], declaration[[arg]])) {
      bad_input(
        "`", arg, "` differs from what the rows were split with. Leave it out, or split again."
      )
    }
  }
}

# Picking columns drops what a seal's rows carry, and splits made that way would ignore it.
check_keeps_carried <- function(splits, data) {
  made <- splits$declaration
  dropped <- inherited_roles(made, inherit_declaration(made, carried_declaration(data), data))
  if (length(dropped)) {
    bad_input(
      "`data` carries the ", listed(quoted(dropped)), " of its seal, which the splits ignore. ",
      "Make them on these rows as they are, with all their columns."
    )
  }
}

inherited_roles <- function(before, after) {
  tying_roles[lengths(after[tying_roles]) > lengths(before[tying_roles])]
}

# A name without quotes fails as R looks for an object of that name.
force_names <- function(x, arg) {
  withCallingHandlers(x, error = function(error) {
    if (is_time_limit(error)) stop(error)
    bad_input(
      "`", arg, "` must be a column name in quotes, but reading it failed: ",
      conditionMessage(error), ".",
      facts = list(arg = arg)
    )
  })
}

declared_column <- function(x, data, arg, optional = TRUE) {
  check_column(force_names(x, arg), data, arg, optional)
}

# The columns of one entity, or of the two crossed entities in a list.
declared_entities <- function(x, data, arg = "group_variable") {
  entities <- if (rlang::is_bare_list(force_names(x, arg))) x else if (!is.null(x)) list(x)
  if (!is.null(x) && (!length(entities) %in% 1:2 || any(lengths(entities) == 0L))) {
    bad_argument(arg, "column names, as strings, or a list of two crossed entities", x)
  }
  entities <- unname(lapply(entities, check_columns, data, arg))
  if (length(entities) == 2L && setequal(entities[[1L]], entities[[2L]])) {
    bad_input("`", arg, "` lists the same entity twice.", facts = list(arg = arg))
  }
  stats::setNames(c(entities, list(NULL, NULL))[1:2], c("group_variable", "crossed_variable"))
}

check_outcome_role <- function(declaration) {
  outcome <- declaration$outcome_time_variable
  if (!is.null(outcome) && is.null(declaration$time_index_variable)) {
    bad_input(
      "`outcome_time_variable` needs `time_index_variable`, which says when each row is predicted."
    )
  }
  check_outcome_is_no_predictor(declaration, declaration$predictors)
}

# An outcome time that is the time column itself says that outcomes are known at once.
check_outcome_is_no_predictor <- function(declaration, predictors) {
  outcome <- setdiff(declaration$outcome_time_variable, declaration$time_index_variable)
  if (any(outcome %in% predictors)) {
    bad_input(
      "`predictors` includes ", quoted(outcome), ", the time at which the outcome became known. ",
      "That is not known when predicting, so leave it out.",
      facts = list(arg = "predictors")
    )
  }
}

check_roles <- function(declaration) {
  for (role in c(tying_roles, "predictors")) {
    if (declaration$target %in% declaration[[role]]) {
      bad_input(
        "`", sub("crossed", "group", role), "` names the target, ", quoted(declaration$target),
        ". Leave it out.",
        facts = list(arg = role)
      )
    }
  }
  check_outcome_role(declaration)
  if (isTRUE(declaration$row_order) && !is.null(declaration$time_index_variable)) {
    bad_input("`row_order = TRUE` stands in for `time_index_variable`. Give one of them.")
  }
  new_places <- !is.null(declaration$coordinates) && !declaration$known_groups
  if (!is.null(declaration$buffer) && !new_places) {
    bad_input("`buffer` needs `coordinates`, and new places rather than `known_groups = TRUE`.")
  }
  if (declaration$known_groups && !is_timed(declaration)) {
    bad_input(
      "`known_groups = TRUE` is for forecasting groups already seen, so it needs ",
      "`time_index_variable`."
    )
  }
}

# Every column but the target, the groups, the times and case weights.
default_predictors <- function(data, declaration) {
  roles <- unlist(declaration[c("target", "weights", setdiff(tying_roles, "coordinates"))])
  names(data)[!names(data) %in% c(roles, weight_columns(data))]
}

declared_columns <- function(declaration) {
  unique(unlist(declaration[c("target", tying_roles)], use.names = FALSE))
}

check_coordinates <- function(coordinates, data) {
  if (is.null(coordinates)) {
    return(NULL)
  }
  columns <- check_columns(coordinates, data)
  if (length(columns) != 2L) bad_argument("coordinates", "the names of two columns", coordinates)
  columns
}

resolve_block_size <- function(block_size, data, coordinates) {
  if (is.null(coordinates)) {
    if (!is.null(block_size)) bad_input("`block_size` needs `coordinates`.")
    return(NULL)
  }
  place <- lapply(coordinates, read_coordinate, data = data)
  if (is.null(block_size)) {
    return(core(rs_block_size, place[[1L]], place[[2L]]))
  }
  check_positive(block_size, "block_size")
}
