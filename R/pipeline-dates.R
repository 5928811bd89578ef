#' Calendar parts and cycles
#'
#' A [step][steps] that adds to each date or date-time its place in the day, the week and the year.
#' The column itself stays, as the trend. A date-time is read on the clock of its own time zone,
#' which is stored with the model.
#'
#' | Cycle | Made if training spans | With `cycles = TRUE` | With `cycles = FALSE` |
#' |---|---|---|---|
#' | Day | 2 days | 4 pairs of sine and cosine | `<column>_hour` |
#' | Week | 14 days | a 0/1 column for each weekday but one | `<column>_weekday`, 1 for Monday |
#' | Month | 60 days | none | `<column>_day_of_month` |
#' | Year | 365 days | 4 pairs of sine and cosine | `<column>_day_of_year` |
#'
#' A cycle with at most 12 places in use, such as the year of monthly rows, gets 0/1 columns in
#' place of waves. A declared time that is plain numbers gets a season of 4, 7, 12, 24 or 52 steps,
#' if the training rows show one.
#'
#' @section By default:
#' The package's own learners get this step unasked, but keep only the cycles that bear on the
#' target in the training rows, by an F test at the 1% level after allowing for the other columns.
#'
#' With `predictors = NULL` they may also read the declared time, whose trend has to pass the same
#' test, and with `known_groups = TRUE` the group. A fitted model lists these in `$inputs`, and new
#' data must have those that it uses. Name the `predictors` to keep them out. A learner written in R
#' gets the time only through this step, and the group only if it is among the `predictors`.
#'
#' @param columns Names of date or date-time columns. `NULL` takes all, and the declared time.
#' @param cycles `TRUE` for columns that suit linear and kernel models; `FALSE` for plain numbers,
#'   which suit trees.
#' @return A step, for [pipeline()].
#' @examples
#' sales <- data.frame(day = as.Date("2024-01-01") + 0:139)
#' sales$units <- 50 + (0:139) / 10 + 8 * (format(sales$day, "%u") > 5) + sin(1:140)
#' model <- fit(pipeline(prep_dates(), learner_ols()), sales, "units", time_index_variable = "day")
#' tidy(model)
#' @export
prep_dates <- function(columns = NULL, cycles = TRUE) {
  new_step("dates", columns, list(cycles = as_grid(cycles, check_flag)))
}
