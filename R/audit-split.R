#' Audit a split that was made elsewhere
#'
#' Checks a training set and a test set for what would let a model score from memory or hindsight.
#'
#' | Code | Severity | Found when |
#' |---|---|---|
#' | `shared_rows` | block | A test row is a training row, or a copy of one under a new id |
#' | `shared_groups` | block | A value of `group_variable` is on both sides |
#' | `time_overlap` | block | A test row is no later than the last training row |
#' | `unfinished_outcomes` | block | A training outcome was not known by the first test time |
#' | `near_duplicates` | warn | Test rows are far closer to training rows than chance allows |
#' | `undeclared_group`, `undeclared_time` | warn | The same, in a column that was not named |
#' | `unseen_class` | warn | A class is in the test set only |
#' | `equal_rows` | info | Rows are equal, but chance explains it |
#'
#' @param train,test Data frames. They are compared on the columns that both have, and by
#'   meaning, so either may have been written to a CSV file and read back. Or `train` alone, as
#'   `rsample::initial_split()` or a variant; validation rows then count as training rows.
#' @param target The name of the column to predict, or `NULL`. `test` need not have it.
#' @param outcome_time_variable The name of the column of `train` that says when each target became
#'   known.
#' @inheritParams compute_audit
#' @return A `leakguard_audit` as from [compute_audit()], without a ranking.
#' @family audit
#' @examples
#' rows <- seq(1, nrow(ChickWeight), by = 4)
#' audit_split(ChickWeight[-rows, ], ChickWeight[rows, ], "weight", group_variable = "Chick")
#' @export
audit_split <- function(train, test, target = NULL, group_variable = NULL,
                        time_index_variable = NULL, ruleset = gmb_ruleset, threads = NULL,
                        outcome_time_variable = NULL) {
  if (!missing(train) && is_initial_split(train)) {
    if (!missing(test)) target <- test
    test <- initial_table(train, "test_idx")
    train <- initial_table(train, c("train_idx", "validation_idx"))
  }
  check_data(train)
  check_data(test)
  target <- check_column(target, train, optional = TRUE)
  roles <- declare_roles(train, target, group_variable, time_index_variable, outcome_time_variable)
  entities <- if (roles$known_groups) declared_entities(group_variable, train) else roles
  group <- c(entities$group_variable, entities$crossed_variable)
  time <- roles$time_index_variable
  for (name in group) check_on_both_sides(name, train, test, "group_variable")
  if (!is.null(time)) check_on_both_sides(time, train, test, "time_index_variable")
  shared <- intersect(names(train), names(test))
  if (length(shared) == 0L) bad_input("`train` and `test` have no column in common to compare.")
  stacked <- lapply(stats::setNames(nm = union(shared, target)), function(name) {
    stack_sides(.subset2(train, name), .subset2(test, name) %||% rep(NA, nrow(test)), name)
  })
  data <- new_table(!!!stacked)
  for (name in group) {
    # Look-alike labels are one group here, as in every split.
    codes <- read_groups(data, name, notify = TRUE)
    data[[name]] <- data[[name]][match(codes, codes)]
  }
  if (!is.null(time)) {
    data[[time]] <- stack_times(train, test, time)
    times <- read_times(data, time)
    if (inherits(data[[time]], "Date")) data[[time]] <- .Date(times)
  }
  outcome <- target %||% make.unique(c(names(data), "no target"))[ncol(data) + 1L]
  if (is.null(target)) data[[outcome]] <- 2
  input <- audit_input(
    data, outcome, setdiff(names(data), outcome),
    time_index_variable = time, group_variable = entities$group_variable
  )
  known <- read_outcome_times(train, roles)
  if (!is.null(known)) {
    input$delay <- list(times = times, outcome_times = c(known, rep(Inf, nrow(test))))
  }
  crossed <- read_group_column(data, entities$crossed_variable)
  boundary <- list(
    n_train = nrow(train), namesakes = namesakes(train, test), crossed = crossed,
    declared = as.list(if (!is.null(crossed)) group)
  )
  findings <- run_audit(rs_audit_split, input, ruleset, threads, boundary)
  new_audit(findings, target, n_rows = nrow(data))
}

check_on_both_sides <- function(name, train, test, arg) {
  check_columns(name, test, arg, "`test`")
  sides <- list(train = train, test = test)
  for (side in names(sides)) {
    absent <- is.na(.subset2(sides[[side]], name))
    role <- if (arg == "group_variable") "group" else "time"
    if (any(absent)) refuse_rows(name, role, paste0("missing in ", quoted(side), ","), absent)
  }
}

# Ordered factors that were made apart, as by `droplevels()`, may not say which side comes first.
stack_times <- function(train, test, name) {
  sides <- lapply(list(train, test), function(side) plain_vector(.subset2(side, name), name))
  times <- stack_sides(sides[[1L]], sides[[2L]], name)
  if (!is.ordered(times) && any(vapply(sides, is.ordered, NA))) {
    refuse_column(
      name, "has different levels in `train` and `test`, which do not give one order of time. ",
      "Give both sides the same levels, with `factor(x, levels, ordered = TRUE)`."
    )
  }
  times
}

# Subsetting a data frame keeps its row names, which then say for certain where a row came from.
namesakes <- function(train, test) {
  automatic <- .row_names_info(train) < 0L && .row_names_info(test) < 0L
  if (automatic) integer() else match(attr(test, "row.names"), attr(train, "row.names")) - 1L
}
