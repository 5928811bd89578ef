#' Make resamples that obey the declaration
#'
#' `split_folds()` makes `k` folds, each tested once. `split_repeated_holdout()` draws the same
#' shares again and again. Both follow the rules of [split_holdout()].
#'
#' With a time column, `split_folds()` cuts time into `k + 1` stretches of about equal rows and
#' tests each but the first on what came before it. `split_repeated_holdout()` then holds out the
#' end of ever longer histories, from just over half of the rows to all of them.
#'
#' With two crossed entities and no time, each is dealt into `ceiling(sqrt(k))` folds, and every
#' cell of that grid is tested once, on the rows that share neither entity with it. So `k = 5` gives
#' nine splits.
#'
#' Splits are stored as one label per row and repeat, whatever `k` is, and expanded on demand. Use
#' `splits[[i]]`, [lapply()] or `for (split in as.list(splits))`.
#'
#' @inheritParams split_holdout
#' @inheritSection split_holdout Rules
#' @inheritSection split_holdout Lengths of time
#' @param k The number of folds.
#' @param repeats How many times to draw the folds or the holdout, up to 10,000.
#' @param train_fraction The share of the rows to train on.
#' @param window With a time column, train only on this length of time before each test and its gap.
#'   `NULL` trains on all of the past.
#' @return A `leakguard_splits`. `length()` counts the splits, and `[[i]]` gives the `train_idx` and
#'   `test_idx` of one. `as.data.frame()` gives the `set` of every `row` in every `split`, and
#'   `tidy()` the sizes of each split, with the `n_unused` rows on neither side and the `reason`.
#' @family splits
#' @examples
#' folds <- split_folds(ChickWeight, "weight", k = 5, group_variable = "Chick", seed = 1)
#' folds
#' str(folds[[1]])
#'
#' split_folds(airquality, "Temp", k = 3, time_index_variable = "Month", window = 2)
#' split_repeated_holdout(iris, "Species", repeats = 3, seed = 1)
#' @export
split_folds <- function(data, target, k = 5, repeats = 1, group_variable = NULL,
                        time_index_variable = NULL, seed = NULL, gap = 0, window = NULL,
                        known_groups = NULL, coordinates = NULL, block_size = NULL,
                        predictors = NULL, group_copies = TRUE, stratify = TRUE, threads = NULL,
                        outcome_time_variable = NULL, buffer = NULL, row_order = FALSE) {
  declaration <- declare_for_split(environment())
  make_folds(data, declaration, k, repeats, seed, window, stratify, threads, notify = TRUE)
}

# `at_most` makes fewer than `k` folds if the groups or times allow no more.
make_folds <- function(data, declaration, k = 5, repeats = 1, seed = NULL, window = NULL,
                       stratify = TRUE, threads = NULL, notify = FALSE, at_most = FALSE) {
  k <- check_count(k, min = 2)
  repeats <- check_repeats(repeats)
  time <- declaration$time_index_variable
  if (is_timed(declaration) && repeats > 1L) {
    bad_input("Folds in time order are the same every time, so `repeats` must be 1. Raise `k`.")
  }
  if (!is.null(window)) {
    window <- check_declared_span(window, data, declaration, "window")
    check_positive(window, "window")
  }
  reach <- if (!is.null(window)) split_span(data, time, declaration$gap, window)
  scheme <- list(list(k = k, repeats = repeats, reach = reach))
  names(scheme) <- if (at_most) "at_most_folds" else "folds"
  made <- make_splits(data, declaration, scheme, seed, stratify, threads, notify)
  # Crossed entities make a grid, of which the empty cells are left out.
  if (!is.null(declaration$crossed_variable)) repeats <- 1L
  k <- length(made$n_test) %/% repeats
  labels <- numbered("Fold", k)
  if (repeats > 1L) labels <- paste0(rep(numbered("Repeat", repeats), each = k), "/", labels)
  new_splits(c(made, list(scheme = "folds", k = k, repeats = repeats, window = window)), labels)
}

#' @rdname split_folds
#' @export
split_repeated_holdout <- function(data, target, repeats = 10, train_fraction = 0.8,
                                   group_variable = NULL, time_index_variable = NULL, seed = NULL,
                                   gap = 0, known_groups = NULL, coordinates = NULL,
                                   block_size = NULL, predictors = NULL, group_copies = TRUE,
                                   stratify = TRUE, threads = NULL, outcome_time_variable = NULL,
                                   buffer = NULL, row_order = FALSE) {
  declaration <- declare_for_split(environment())
  settings <- list(
    train_fraction = check_number(train_fraction, min = 0, max = 1, open = TRUE),
    repeats = check_repeats(repeats)
  )
  scheme <- list(repeated_holdout = settings)
  made <- make_splits(data, declaration, scheme, seed, stratify, threads, notify = TRUE)
  new_splits(c(made, scheme = "repeated_holdout", settings), numbered("Repeat", settings$repeats))
}

make_splits <- function(data, declaration, scheme, seed, stratify, threads, notify) {
  input <- read_for_split(data, declaration, seed, stratify, threads, notify)
  made <- core(rs_splits, input$target, input$structure, input$settings, scheme, threads = threads)
  if (notify) ask_known_groups(declaration, made$n_cost)
  c(made, input$record)
}

check_repeats <- function(repeats) check_count(repeats, max = 10000L)

# Padded, so that the labels sort in order.
numbered <- function(prefix, count) sprintf("%s%0*d", prefix, nchar(count), seq_len(count))
