#' Audit a table for leakage and other hazards
#'
#' Looks for predictors that were derived from the target, under any name, and for whatever else
#' would make a score untrustworthy: duplicates, repeated entities, time order and identifiers.
#' Each finding states its evidence. A predictor is never blocked for being strong.
#'
#' @param data A data frame.
#' @param target The name of the column to predict.
#' @param predictors Names of the columns to audit. By default, all but the target, the group and
#'   the time column.
#' @param row_order_meaningful Whether the rows are in an order that matters, such as time.
#' @param time_index_variable The name of the column that says when each row happened, if any.
#' @param seasonal_period The number of time steps in a season, such as 12 for months; 1 for none.
#' @param ruleset Thresholds, mode and waivers, from [audit_ruleset()].
#' @param goal `"prediction"` or `"explanation_confirmation"`.
#' @param availability When predictors become known, as a named vector such as
#'   `c(duration = "post_outcome", .default = "available")`, where `.default` stands for all other
#'   columns, or as a data dictionary. See [predictor_availability_action()].
#' @param new_data Rows that wait to be scored, as they will be at prediction time. A predictor that
#'   is absent, empty or stuck at a default there is reported. Rows of `data` whose target is
#'   missing are examined in the same way.
#' @param group_variable The names of the columns that identify repeated entities, if any.
#' @param gap,outcome_time_variable How long a target takes to become known, as in
#'   [split_holdout()]. A predictor made from a target that is not yet known is then blocked.
#' @param threads The number of threads; by default the option `leakguard.threads`, or 2.
#' @return A `leakguard_audit`:
#'   * `blocks`, `warnings` and `info` are lists of findings, each with `code`, `title`, `message`,
#'     `predictors`, `topic`, `severity` and `waived`.
#'   * `ranking` lists each `predictor` with its `association` with the target, the `method` that
#'     measured it and the audit's `verdict`, strongest first.
#'
#'   `as.data.frame()` and `tidy()` give one row per finding and predictor.
#' @family audit
#' @examples
#' audit <- compute_audit(MASS::Cars93, "Price", c("Horsepower", "Min.Price", "Max.Price"))
#' audit
#' audit$ranking
#' @export
compute_audit <- function(data, target, predictors = NULL, row_order_meaningful = FALSE,
                          time_index_variable = NULL, seasonal_period = 1, ruleset = gmb_ruleset,
                          goal = "prediction", availability = NULL, group_variable = NULL,
                          threads = NULL, new_data = NULL, gap = 0, outcome_time_variable = NULL) {
  input <- audit_input(
    data, target, predictors, row_order_meaningful, time_index_variable, seasonal_period, goal,
    availability, group_variable, gap, outcome_time_variable
  )
  input <- with_unscored_rows(input, data, new_data)
  result <- run_audit(rs_audit, input, ruleset, threads)
  types <- c("character", "double", "character", "character")
  ranking <- new_table(!!!Map(as.vector, result$ranking, types))
  new_audit(result$findings, target, input$goal, ranking, nrow(data))
}

#' Predictors named after the target that all but determine it
#'
#' The audit's first rule, on its own. A predictor is caught when its name is built on the whole of
#' the target's (`Min.Price`, `price_usd`, `logPrice` or `lprice` for `Price`) and their association
#' is at least the ruleset's `name_association`. Sharing a word is not enough, and a name that marks
#' a past value (`price_lag1`, `prev_price`) is left alone.
#'
#' Association runs from 0 to 1, over the rows where both are present:
#'
#' | | Numeric target | Classes |
#' |---|---|---|
#' | Numeric or ordered predictor | Absolute Spearman | Somers' D |
#' | Categorical predictor | Correlation ratio of the ranks | Cramer's V |
#'
#' The last two are adjusted for the number of levels, so that a unique label scores 0.
#'
#' @inheritParams compute_audit
#' @return A data frame of the predictors caught, strongest first: `Predictor`, `Method`,
#'   `Association` and `Action` (`"block"`, `"warn"` in warn mode, or `"waived"`).
#' @family audit
#' @examples
#' target_adjacent_leakage_predictors(MASS::Cars93, "Price")
#' @export
target_adjacent_leakage_predictors <- function(data, target, predictors = NULL,
                                               ruleset = gmb_ruleset, threads = NULL) {
  audit <- compute_audit(data, target, predictors, ruleset = ruleset, threads = threads)
  found <- as.data.frame(audit)
  found <- found[found$code == "target_adjacent_leakage", ]
  caught <- audit$ranking[audit$ranking$predictor %in% found$predictor, ]
  actions <- replace(found$severity, found$waived, "waived")
  new_table(
    Predictor = caught$predictor, Method = caught$method, Association = caught$association,
    Action = actions[match(caught$predictor, found$predictor)]
  )
}

run_audit <- function(entry_point, input, ruleset, threads, ...) {
  core(entry_point, input, ..., check_ruleset(ruleset), threads = threads, progress = "Auditing")
}

audit_input <- function(data, target, predictors, row_order_meaningful = FALSE,
                        time_index_variable = NULL, seasonal_period = 1, goal = "prediction",
                        availability = NULL, group_variable = NULL, gap = 0,
                        outcome_time_variable = NULL) {
  check_data(data)
  target <- check_column(target, data)
  roles <- declare_roles(
    data, target, group_variable, time_index_variable, outcome_time_variable, gap
  )
  group <- roles$group_variable
  time <- roles$time_index_variable
  predictors <- choose_predictors(data, roles, predictors)
  others <- setdiff(default_predictors(data, roles), predictors)
  list(
    predictors = read_frame(data, predictors),
    target = read_target(data, target),
    group = read_group_column(data, group),
    time = if (!is.null(time)) read_column(.subset2(data, time), time),
    delay = if (has_delay(roles)) read_timing(data, roles),
    others = readable_columns(data, others),
    row_order_meaningful = check_flag(row_order_meaningful),
    seasonal_period = check_count(seasonal_period),
    goal = check_goal(goal),
    availability = unname(check_availability(availability, data)[predictors])
  )
}

# As doubles, 64-bit identifiers above 2^53 would merge.
read_group_column <- function(data, name) {
  if (!is.null(name)) {
    x <- group_key(data, name)
    read_column(if (inherits(x, "integer64")) core(rs_intern, x)$codes else x, group_name(name))
  }
}
