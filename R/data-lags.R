#' Add lags and rolling summaries that see only the past
#'
#' Each new value comes from rows of the same group with a strictly earlier time. Rows of the same
#' time never see each other, and the order of the rows does not matter.
#'
#' A lag is counted in one of three ways:
#'
#' | Given | Value | Name |
#' |---|---|---|
#' | `lags = 1` | At the group's previous distinct time, however long ago | `x_lag1` |
#' | `lags = "7 days"` | Exactly that long before; `NA` if there is no such row | `x_lag7days` |
#' | `lags = 1, period = "month"` | In the previous calendar month, or `NA` | `x_lag1month` |
#'
#' Where several rows share that time or period, a numeric lag is their mean, and any other lag is
#' their common value, or `NA` if they disagree. Rolling summaries skip missing values and use as
#' much of the window as there is; with no value in it they are `NA`, and the count is 0.
#'
#' Lags of the target assume that each outcome is known by the next time. If outcomes arrive late,
#' or you forecast several steps ahead, say so with `gap` or `outcome_time_variable`.
#'
#' A seal's `$development` rows supply their time and group if you name none, and their outcome
#' time for the target.
#'
#' @inheritParams split_holdout
#' @param columns The names of the columns to look back at. `add_rolling()` needs numbers or flags.
#' @inheritSection split_holdout Lengths of time
#' @param lags How far to look back: counts of steps or periods, each at least 1, or lengths of
#'   time.
#' @param period Count `lags` in calendar periods: `"day"`, `"week"` (from Monday), `"month"`,
#'   `"quarter"` or `"year"`, or a number in the units of the time column, such as 1 for a column of
#'   years.
#' @param window How far back to summarise: counts of steps (`Inf` for all of the past), or lengths
#'   of time.
#' @param statistic Any of `"mean"`, `"sum"`, `"min"`, `"max"`, `"sd"` and `"count"`.
#' @param group_variable The names of the columns within whose groups to look back. The groups of
#'   `dplyr::group_by()` count too. Keys must match exactly, in case and spacing as well.
#' @param outcome_time_variable The name of the column that says when each row's values of `columns`
#'   became known. A row then sees only values known by its own time, and a step is an earlier time
#'   with such a value.
#' @param gap See only rows that are earlier by more than this length of time. Steps and windows
#'   start from there, and such a lag is named like `x_lag1_gap2days`. A lag in time or in periods
#'   counts from the row itself, and must reach past the gap.
#' @return `data`, in its own order, with new columns such as `weight_lag1` and `weight_past_mean3`.
#' @examples
#' chicks <- add_lags(ChickWeight, "weight", 1:2, "Time", group_variable = "Chick")
#' chicks <- add_rolling(chicks, "weight", 3, "Time", group_variable = "Chick")
#' head(chicks)
#' @export
add_lags <- function(data, columns, lags = 1, time_index_variable, group_variable = NULL, gap = 0,
                     threads = NULL, period = NULL, outcome_time_variable = NULL) {
  history <- read_history(
    data, columns, time_index_variable, group_variable, gap, outcome_time_variable
  )
  columns <- history$columns
  structure <- history$structure
  if (!is.null(period)) {
    structure$times <- period_numbers(data, history$time, period)
    lags <- period_lags(lags, period, structure$times, history)
    structure$gap <- NULL
    structure$outcome_times <- if (!is.null(structure$outcome_times)) {
      core(rs_outcome_periods, structure$outcome_times, history$structure$times, structure$times)
    }
  } else if (is.object(lags) || is.character(lags)) {
    lags <- timed_lags(lags, data, history)
  } else {
    lags <- step_lags(lags, gap)
  }
  added <- new_column_names(data, columns, paste0("_lag", names(lags)))
  sources <- .subset(data, columns)
  frame <- list(n_rows = nrow(data), columns = Map(read_lag_source, unname(sources), columns))
  request <- list(lookbacks = lags, awaited = history$awaited)
  lagged <- core(rs_look_back, frame, structure, request, threads = threads)
  take <- function(values, at) {
    first <- frame$columns[[at]]$first
    if (is.null(first)) values else unname(take_values(sources[[at]], first[values + 1]))
  }
  lagged <- Map(take, lagged, rep(seq_along(sources), each = length(lags)))
  set_columns(data, stats::setNames(lagged, added))
}

#' @rdname add_lags
#' @export
add_rolling <- function(data, columns, window = 3, time_index_variable, group_variable = NULL,
                        statistic = "mean", gap = 0, threads = NULL, outcome_time_variable = NULL) {
  history <- read_history(
    data, columns, time_index_variable, group_variable, gap, outcome_time_variable
  )
  windows <- rolling_windows(window, data, history)
  if (length(statistic) == 0L) bad_argument("statistic", "at least one statistic", statistic)
  choices <- c("mean", "sum", "min", "max", "sd", "count")
  statistic <- unique(vapply(statistic, check_choice, "", choices, "statistic"))
  suffixes <- paste0("_past_", statistic, rep(names(windows), each = length(statistic)))
  added <- new_column_names(data, history$columns, suffixes)
  frame <- read_frame(data, history$columns)
  request <- list(lookbacks = windows, statistics = statistic, awaited = history$awaited)
  rolled <- core(rs_look_back, frame, history$structure, request, threads = threads)
  set_columns(data, stats::setNames(rolled, added))
}

read_history <- function(data, columns, time_index_variable, group_variable, gap, outcome) {
  check_data(data, "data", min_rows = 0L)
  if (missing(columns) || length(columns) == 0L) bad_input("`columns` must name a column.")
  carried <- inherit_declaration(list(known_groups = FALSE), carried_declaration(data), data)
  if (missing(time_index_variable)) {
    time_index_variable <- carried$time_index_variable %||%
      bad_input("`time_index_variable` is missing. Name the time column: row order is never used.")
  }
  time <- declared_column(time_index_variable, data, "time_index_variable", optional = FALSE)
  grouped_by <- if (inherits(data, "grouped_df")) names(attr(data, "groups"))
  group <- unlist(declared_entities(group_variable, data), use.names = FALSE)
  group <- union(group, setdiff(grouped_by, c(".rows", time)))
  if (length(group) == 0L) group <- c(carried$group_variable, carried$crossed_variable)
  columns <- check_columns(columns, data)
  outcome <- declared_column(outcome, data, "outcome_time_variable")
  awaited <- !is.null(outcome) | columns %in% carried_declaration(data)$target
  if (identical(time, carried$time_index_variable)) {
    outcome <- outcome %||% carried$outcome_time_variable
  }
  timing <- list(time_index_variable = time, outcome_time_variable = outcome)
  times <- read_times(data, time)
  gap <- check_span(gap, data, time)
  # Joining look-alike keys is safe for a split, but would mix two histories here.
  groups <- read_groups(data, group, exact = TRUE)
  structure <- list(groups = groups, times = times, gap = core_span(data, time, gap))
  structure$outcome_times <- read_outcome_times(data, timing, columns[awaited])
  list(
    structure = structure, time = time, gap = gap, zone = time_zone(data, time),
    columns = columns, awaited = awaited
  )
}

check_steps <- function(steps, arg = deparse1(substitute(steps))) {
  if (!is.numeric(steps) || length(steps) == 0L) bad_argument(arg, "whole numbers from 1", steps)
  unique(vapply(steps, check_count, 0L, arg))
}

# Lags and windows are lists of the core's `Lookback`, named by the ends of their columns' names.
step_lags <- function(lags, gap) {
  steps <- check_steps(lags)
  in_words <- names(duration_parts(gap)) %||% format(gap, scientific = FALSE)
  suffix <- if (grepl("[1-9]", in_words)) paste0("_gap", gsub(" ", "", in_words))
  stats::setNames(lapply(steps, \(n) list(steps = n)), paste0(steps, suffix))
}

timed_lags <- function(lags, data, history) {
  lapply(positive_spans(lags, data, history$time, "lags"), function(span) {
    check_past_gap(time_before(history$structure$times, span, history$zone), history)
    list(span = core_span(data, history$time, span))
  })
}

period_lags <- function(lags, period, numbers, history) {
  steps <- check_steps(lags)
  times <- history$structure$times
  latest_first <- order(times, decreasing = TRUE)
  for (n in steps) {
    check_past_gap(times[latest_first][match(numbers - n, numbers[latest_first])], history)
  }
  unit <- if (is.character(period)) period else "period"
  names(steps) <- paste0(steps, unit, ifelse(steps == 1L, "", "s"))
  lapply(steps, \(n) list(span = list(length = n)))
}

# `seen` is the latest time that each row's lag would use.
check_past_gap <- function(seen, history) {
  if (any(seen >= time_before(history$structure$times, history$gap, history$zone), na.rm = TRUE)) {
    bad_input("`lags` must reach back further than `gap`.", facts = list(arg = "lags"))
  }
}

positive_spans <- function(x, data, time, arg) {
  spans <- check_durations(x, data, time, arg)
  if (any(unlist(spans) == 0)) bad_argument(arg, "lengths of time above 0", x)
  stats::setNames(spans, gsub(" ", "", names(spans)))[!duplicated(names(spans))]
}

rolling_windows <- function(window, data, history) {
  if (is.object(window) || is.character(window)) {
    reach <- function(span) list(span = core_span(data, history$time, history$gap, span))
    return(lapply(positive_spans(window, data, history$time, "window"), reach))
  }
  everything <- .Machine$integer.max
  if (is.numeric(window)) window[window == Inf] <- everything
  steps <- check_steps(window, "window")
  stats::setNames(lapply(steps, \(n) list(steps = n)), ifelse(steps == everything, "", steps))
}

is_plain_number <- function(x) is.numeric(x) && !is.object(x)

# Plain numbers are averaged over tied times. Anything else is coded, with its `first` rows.
read_lag_source <- function(x, name) {
  if (is_plain_number(x)) {
    return(read_column(x, name))
  }
  if (!inherits(x, "integer64")) x <- read_column(x, name)$values
  interned <- core(rs_intern, x)
  first <- interned$first
  labels <- character(length(first))
  list(name = name, meaning = "factor", values = interned$codes, labels = labels, first = first)
}

new_column_names <- function(data, columns, suffixes) {
  added <- paste0(rep(columns, each = length(suffixes)), suffixes)
  taken <- intersect(added, names(data))
  if (length(taken)) {
    bad_input(
      "`data` already has ", listed(quoted(taken)), ". Rename or drop what would be overwritten.",
      facts = list(columns = taken)
    )
  }
  added
}
