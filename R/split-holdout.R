#' Split rows into training, validation and test sets
#'
#' Declares the target, the group and the time once, and makes a split that obeys them. The result
#' holds row numbers: your rows are never dropped or reordered.
#'
#' @section Rules:
#' * **Strata.** Each part gets its share of every class, or of every quantile of a numeric target.
#' * **Groups.** No group is on two sides; strata are then as level as whole groups allow. Labels
#'   that differ only in case, spacing or accents count as one group, with a message.
#' * **Time.** Training rows are earlier than test rows, by the value of the time column. Rows of
#'   one time are never divided, and there are no strata.
#' * **Groups and time.** Test rows are later *and* from unseen groups. A group with rows on both
#'   sides of the cut gives up one side, and `print()` counts the rows that this costs.
#' * **Outcome times.** A row trains only if its outcome is known by the first test time.
#' * **Crossed entities.** Test rows share neither with training rows. Rows that would join the
#'   sides are in no part.
#' * **Buffer.** Training rows within `buffer` of a test row are in no part.
#' * **Copies.** Real copies of a row stay on one side, also with noise added. They are matched on
#'   the predictors, identifiers aside. Rows that coincide because the columns are few, discrete or
#'   correlated are not copies. Rows interpolated between others, as by SMOTE, are in no part.
#' * **Missing targets.** Those rows are in no part, and fractions are shares of the other rows.
#'
#' A split remembers the row count and a fingerprint of the declared columns, and functions that
#' take it refuse other data. The other columns may change, so features can be built afterwards.
#'
#' @section Lengths of time:
#' Give a number in the units of the time column (days for dates, seconds for date-times), text such
#' as `"3 days"` or `"1 month"`, a [difftime], or a duration or period of lubridate, hms or clock.
#' Days, weeks, months and years follow the calendar of the column's time zone, so a day that
#' spans a clock change has 23 or 25 hours. Hours, minutes and seconds are elapsed time. A lubridate
#' `Duration` does not record its unit, and counts as days if it is a whole number of them.
#'
#' @param data A data frame.
#' @param target The name of the column to predict.
#' @param train_fraction,validation_fraction Shares of the rows. The rest are the test rows.
#' @param group_variable The name of a column that identifies an entity, such as a patient. With
#'   several names, each combination of values is one group. A list, as in
#'   `list("subject", "item")`, declares two crossed entities, both of which will be new.
#' @param time_index_variable The name of a column of numbers, dates, date-times or ordered levels.
#' @param outcome_time_variable The name of the column that says when each row's target became
#'   known, of the same type as the time column. It is never a predictor.
#' @param row_order `TRUE` if the order of the rows is the time. `gap` and `window` then count rows.
#' @param buffer Training rows are further than this from every test row, in a straight line and in
#'   the units of `coordinates`.
#' @param seed A whole number. `NULL` draws one from R's generator, so [set.seed()] governs.
#' @param gap Test rows are later than training rows by more than this length of time.
#' @param known_groups With a time column, `TRUE` lets a group be on both sides, for forecasting
#'   entities that have been seen before. `FALSE` tests only unseen groups. So does `NULL`, with a
#'   message that asks which you mean if that costs rows.
#' @param coordinates The names of two numeric columns. Square blocks of space serve as groups.
#' @param block_size The side of a block, in the units of `coordinates`. By default about 50 blocks
#'   cover the data. Make it at least the distance over which rows resemble each other.
#' @param predictors The columns that copies are matched on. By default, all but the target, the
#'   group and the time.
#' @param group_copies `FALSE` lets real copies of a row fall on different sides.
#' @param stratify `FALSE` splits without looking at the target's values.
#' @param test_within Row numbers that the test rows must come from: those that you have not seen,
#'   such as the test rows of an earlier split. The test set may then be smaller than asked.
#' @param threads The number of threads; by default `getOption("leakguard.threads", 2)`. It does not
#'   affect the result.
#' @return A `leakguard_holdout`, whose `train_idx`, `validation_idx` and `test_idx` are ascending
#'   row numbers. `as.data.frame()` gives the `set` of every `row`, and `tidy()` the size of each
#'   set, with the `n_unused` rows that are in none and the `reason`.
#' @family splits
#' @examples
#' split <- split_holdout(ChickWeight, "weight", group_variable = "Chick", seed = 1)
#' split
#' head(ChickWeight[split$test_idx, ])
#' @export
split_holdout <- function(data, target, train_fraction = 0.8, validation_fraction = 0,
                          group_variable = NULL, time_index_variable = NULL, seed = NULL, gap = 0,
                          known_groups = NULL, coordinates = NULL, block_size = NULL,
                          predictors = NULL, group_copies = TRUE, stratify = TRUE,
                          test_within = NULL, threads = NULL, outcome_time_variable = NULL,
                          buffer = NULL, row_order = FALSE) {
  declaration <- declare_for_split(environment())
  make_holdout(
    data, declaration, train_fraction, seed, validation_fraction, stratify, threads,
    notify = TRUE, test_within = test_within
  )
}

# `order`, if given, is a function of the number of groups that returns the order to visit them in.
make_holdout <- function(data, declaration, train_fraction = 0.8, seed = NULL,
                         validation_fraction = 0, stratify = TRUE, threads = NULL, notify = FALSE,
                         order = NULL, test_within = NULL) {
  fractions <- list(
    train = check_number(train_fraction, min = 0, max = 1, open = TRUE),
    validation = check_number(validation_fraction, min = 0, max = 1)
  )
  if (fractions$train + fractions$validation > 1 - 1e-12) {
    bad_input(
      "`train_fraction` and `validation_fraction` add up to ",
      fractions$train + fractions$validation, ", which leaves no test rows. Lower one of them."
    )
  }
  input <- read_for_split(data, declaration, seed, stratify, threads, notify)
  if (!is.null(order)) {
    groups <- input$structure$groups[!is.na(input$target$values)]
    order <- order(length(unique(groups)), input$record$seed)
  }
  is_rows <- is_plain_number(test_within) && all(test_within %in% seq_len(nrow(data)))
  if (!is.null(test_within) && !is_rows) {
    bad_argument("test_within", "row numbers of `data`", test_within)
  }
  settings <- c(input$settings, list(order = order, test_within = test_within))
  parts <- core(rs_holdout, input$target, input$structure, settings, fractions, threads = threads)
  if (length(parts$test_idx) == 0L) {
    raise(
      c("no_unseen_rows", "bad_input"),
      "No row of `test_within` can be tested under this declaration, so no unseen test is left."
    )
  }
  if (notify) ask_known_groups(declaration, parts$n_cost)
  structure(c(parts, input$record), class = "leakguard_holdout")
}

#' Split whole groups into training and test rows
#'
#' A stratified holdout in which no group is on both sides. Groups fill the training side in the
#' order that [sample.int()] draws under `seed`, with R's default generators; R's own random state
#' is left as it was. [split_holdout()] does the same job with more options.
#'
#' @inheritParams split_holdout
#' @param train_fraction The share of the rows to train on, met as closely as whole groups allow.
#' @return A `leakguard_holdout` as from [split_holdout()], with the row numbers in `train_idx` and
#'   `test_idx`.
#' @family splits
#' @examples
#' visits <- data.frame(patient = rep(1:8, each = 2), outcome = rep(c("neg", "pos"), each = 8))
#' split <- split_grouped_classification_indices(visits, "outcome", "patient", 0.75, seed = 123)
#' visits[split$test_idx, ]
#' @export
split_grouped_classification_indices <- function(data, target, group_variable,
                                                 train_fraction = 0.8, seed = NULL) {
  if (missing(group_variable) || is.null(group_variable)) {
    bad_input("`group_variable` is missing. Name the group column, or use `split_holdout()`.")
  }
  declaration <- declare_for_split(environment())
  make_holdout(data, declaration, train_fraction, seed, notify = TRUE, order = seeded_order)
}

seeded_order <- function(n, seed) with_seed(seed, sample.int(n))
