#' Where a model's predictions go wrong
#'
#' Reads the winner's out-of-fold predictions in a comparison or a study, which leaves the test
#' sealed, or the predictions of the one opening in a test result, or a model's predictions of
#' new rows whose outcomes have arrived. With repeated splits, a row's predictions are never counted
#' as separate rows. Under case weights, the tables count weight instead of rows.
#'
#' @param x The result of [cross_validate()], [guided_model()] or [open_test()]; or a model from
#'   [fit()][fit.leakguard_pipeline] or [load_pipeline()].
#' @param by Names of columns to break the scores down by, each on its own. Numbers and dates with
#'   more than ten values are cut at their quartiles. Past the 50 commonest, levels are pooled.
#' @param data For a comparison, the data that it was made on. It is needed for `by` and, with a
#'   group or time, for the intervals of `$calibration`. Its columns are added to `$worst`. For a
#'   model, rows with outcomes that it was not fitted on.
#' @param worst How many of the worst rows to list.
#' @param cost_ratio How many false positives one false negative is worth, to see the threshold that
#'   would follow. `NULL` shows the model's own, or if it has none, that of the best balanced
#'   accuracy. To give a model a threshold, see [decisions].
#' @param comparison For a test result without a study, a [cross_validate()] of the same model on
#'   the development rows, to choose the threshold from.
#' @inheritParams split_holdout
#' @return A `leakguard_diagnostics`. What does not apply is `NULL`. `row` is the row's number
#'   in the data that the study, the seal or the comparison was given.
#'   * `$residuals`: the predictions, with `residual`: observed less predicted, or for classes one
#'     less the probability given to the observed class.
#'   * `$subgroups`: `by`, `level`, `n`, `metric`, `value`, `lower`, `upper` and `note`, with 95%
#'     intervals as in [open_test()]. A numeric target also has `bias`, the mean residual.
#'   * `$worst`: the rows with the largest residuals, worst first, followed by their columns.
#'   * `$confusion`: a table of `observed` against `predicted` classes, at the model's threshold.
#'   * `$roc`: `class`, `threshold`, `false_positive_rate` and `true_positive_rate`. The curves of
#'     several folds are averaged, and then have no `threshold`.
#'   * `$calibration`: for each `class` and bin of probabilities, `n`, the mean `predicted`, and the
#'     share `observed` with its interval.
#'   * `$threshold`: for two classes, the `threshold` chosen on development rows, with the
#'     `sensitivity`, `specificity`, `precision`, `accuracy` and `balanced_accuracy` of calling a
#'     row positive from there up. Its `rows` are `"development"`, which chose it and so flatter it,
#'     and `"test"` or `"new_data"`. `in_use` says whether it is the model's own.
#' @examples
#' splits <- split_folds(iris, "Sepal.Length", seed = 1)
#' comparison <- cross_validate(learner_ols(), iris, splits, seed = 1)
#' diagnose(comparison, by = "Species", data = iris)
#' @export
diagnose <- function(x, by = NULL, data = NULL, worst = 10, cost_ratio = NULL, comparison = NULL,
                     threads = NULL) {
  worst <- check_count(worst, min = 0)
  if (!is.null(cost_ratio)) cost_ratio <- check_number(cost_ratio, min = 0, open = TRUE)
  source <- diagnostic_source(x, data, comparison, threads)
  result <- source$result
  scored <- read_scored(result, source$structure)
  misses <- core(rs_misses, scored, worst)
  residuals <- result$predictions
  residuals$residual <- misses$residuals
  if (inherits(x, "leakguard_study")) residuals$row <- development_rows(x)[residuals$row]
  diagnostics <- list(
    residuals = residuals,
    subgroups = if (length(by)) subgroup_table(scored, source$data, by, result, threads),
    worst = worst_table(residuals, misses$worst + 1L, scored, source$data),
    confusion = NULL, roc = NULL, calibration = NULL, threshold = NULL,
    source = source$kind,
    n_rows = sum(tabulate(residuals$row) > 0L)
  )
  if (result$task == "classification") {
    tables <- class_diagnostics(scored, result$classes, threads)
    if (is.null(source$structure)) tables$calibration[c("lower", "upper")] <- NA_real_
    diagnostics[names(tables)] <- tables
  }
  if (length(result$classes) == 2L) {
    diagnostics["threshold"] <- list(threshold_table(source, scored, cost_ratio))
  }
  facts <- unclass(result)[c("target", "task", "classes", "positive", "metric")]
  structure(c(diagnostics, facts), class = "leakguard_diagnostics")
}

# The `result` that holds the predictions, their `kind`, their `data` and its `structure`, and the
# comparison of `development` rows. `structure` is `NULL` when rows are tied together in a way that
# is unknown.
diagnostic_source <- function(x, data, comparison, threads) {
  made_by <- "`cross_validate()`, `guided_model()`, `open_test()` or `fit()`"
  check_class(x, paste0("leakguard_", c("comparison", "study", "test", "model")), made_by)
  if (!is.null(data) && inherits(x, c("leakguard_study", "leakguard_test"))) {
    bad_input("`x` holds its own rows, so leave `data` out. For new rows, give `x$model`.")
  }
  if (inherits(x, "leakguard_test")) {
    return(list(
      result = x, kind = "test", data = x$data, development = development_comparison(x, comparison),
      structure = scored_structure(x$data, x$declaration, x$model$predictors, threads)
    ))
  }
  if (!is.null(comparison)) bad_input("`comparison` is only for the result of `open_test()`.")
  if (inherits(x, "leakguard_model")) {
    if (is.null(data)) bad_input("A model holds no rows. Give `data`, new rows with outcomes.")
    return(c(labelled_source(x, data, threads), kind = "new_data"))
  }
  if (inherits(x, "leakguard_study")) {
    data <- x$development
    x <- study_comparison(x)
  }
  declaration <- split_declaration(x$splits)
  structure <- if (!is.null(data)) {
    scored_structure(check_split_data(x$splits, data), declaration, x$predictors, threads)
  } else if (length(declared_columns(declaration)) == 1L && !isTRUE(x$splits$n_copies > 0L)) {
    list()
  }
  list(result = x, kind = "out_of_fold", data = data, development = x, structure = structure)
}

development_rows <- function(study) study$seal$development_idx %||% seq_len(nrow(study$development))

study_comparison <- function(study) {
  study$comparison %||% bad_input("This study has no comparison, and so no held-out rows.")
}

development_comparison <- function(test, comparison) {
  if (is.null(comparison)) {
    return(test$study$comparison)
  }
  check_class(comparison, "leakguard_comparison", "`cross_validate()`")
  if (!identical(comparison[c("target", "positive")], test[c("target", "positive")])) {
    bad_input("`comparison` has another target or positive class than the model that was tested.")
  }
  if (length(unique(comparison$predictions$row)) > test$n_development) {
    bad_input("`comparison` was made on more than the development rows, so it has seen the test.")
  }
  comparison
}

worst_table <- function(residuals, entries, scored, data) {
  shown <- residuals[entries, c("row", "observed", "predicted", "residual")]
  if (!is.null(data)) {
    others <- names(data) != scored$truth$name
    columns <- as.data.frame(data)[scored$rows[entries] + 1L, others, drop = FALSE]
    shown <- new_table(!!!shown, !!!columns)
    names(shown) <- make.unique(names(shown))
  }
  `row.names<-`(shown, NULL)
}

class_diagnostics <- function(scored, classes, threads) {
  labels <- scored$truth$labels
  shown <- if (length(labels) == 2L) labels[2L] else classes
  found <- core(rs_class_diagnostics, scored, as.list(match(shown, labels) - 1L), threads = threads)
  by_class <- function(tables) {
    class <- rep(shown, lengths(pluck_all(tables, 1L)))
    new_table(class = class, !!!lapply(join_fields(tables), `+`, 0L))
  }
  counts <- matrix(found$confusion, length(labels))
  dimnames(counts) <- list(observed = labels, predicted = labels)
  at <- match(classes, labels)
  list(
    confusion = as.table(counts[at, at]), roc = by_class(found$roc),
    calibration = by_class(found$calibration)
  )
}

threshold_table <- function(source, scored, cost_ratio) {
  sides <- list()
  if (length(source$development$classes) == 2L) sides$development <- read_scored(source$development)
  if (source$kind != "out_of_fold") sides[[source$kind]] <- scored
  found <- core(rs_decisions, sides, names(sides)[1L] == "test", cost_ratio)
  if (length(found)) new_table(rows = names(sides), !!!join_fields(found))
}

#' @export
print.leakguard_diagnostics <- function(x, ...) {
  rows <- row_noun(x)
  say("Diagnostics for ", x$target, " on ", counted(x$n_rows, rows), ".")
  if (!is.null(x$positive)) say(positive_sentence(x$positive))
  if (is.null(x$confusion)) {
    spread <- format_number(core(rs_quantiles, x$residuals$residual, c(0.05, 0.5, 0.95)))
    say("Residuals: median ", spread[2L], "; 90% lie from ", spread[1L], " to ", spread[3L], ".")
  } else if (nrow(x$confusion) <= 10L) {
    say_heading("Confusion")
    print(round(x$confusion, 1L))
  }
  say_threshold(x$threshold, x$positive)
  say_subgroups(x$subgroups, x$metric)
  if (nrow(x$worst) > 0L) {
    say_heading("Worst misses")
    shown <- utils::head(x$worst[1:4], 5L)
    as_text <- function(each) if (is.double(each)) format_number(each) else as.character(each)
    do.call(say_table, lapply(shown, as_text))
  }
  invisible(x)
}

say_threshold <- function(threshold, positive) {
  if (!is.null(threshold)) {
    say_heading("Threshold")
    from <- format_number(threshold$threshold[1L])
    call <- paste0(" a row ", quoted(positive), " from a probability of ", from)
    if (isTRUE(threshold$in_use[1L])) {
      say("The model calls", call, ".")
    } else {
      say(
        "The ", if (threshold$rows[1L] == "development") "development" else "given",
        " rows suggest calling", call, ". The model does not use this, nor does the ",
        "table above. To set it, fit with `cost_ratio`, `recall` or `threshold`."
      )
    }
    rates <- lapply(threshold[c("sensitivity", "specificity", "precision")], format_number)
    do.call(say_table, c(threshold["rows"], rates))
  }
}

#' @export
as.data.frame.leakguard_diagnostics <- function(x, ...) x$residuals
