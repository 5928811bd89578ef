#' Plot a result
#'
#' `plot()` draws, and ggplot2's `autoplot()` returns the plot for further changes. Long lists show
#' their leading entries and say how many there are; scatter plots show at most 5,000 rows.
#'
#' | Result | `type`, the default first |
#' |---|---|
#' | [compute_audit()] | `"audit"`: predictors by strength, with their verdicts |
#' | [split_holdout()], [split_folds()] | `"split"`: the side of each row |
#' | [cross_validate()] | `"comparison"`, `"tuning"`, and those of [diagnose()] |
#' | [diagnose()], [open_test()], numeric target | `"predictions"`, `"residuals"`, `"subgroups"` |
#' | [diagnose()], [open_test()], classes | `"confusion"`, `"roc"`, `"calibration"`, `"subgroups"` |
#' | `fit()` | Those that apply of `"weights"` (of a stack), `"tuning"` and `"coefficients"` |
#' | [guided_model()] | Those of [cross_validate()] and of `fit()`, and `"audit"` and `"split"` |
#' | [permutation_importance()] | `"importance"` |
#' | [huber_regression()] | `"weights"`, `"residuals"` |
#' | [leakage_cost()] | `"cost"` |
#' | [contributions] | `"summary"`, `"row"` |
#'
#' @param x,object A result from the table below.
#' @param type Which plot to draw.
#' @param ... For `"subgroups"`, arguments of [diagnose()], such as `by`. For contributions, the
#'   `row`.
#' @return A ggplot; `plot()` returns it invisibly.
#' @examples
#' splits <- split_folds(mtcars, "mpg", seed = 1)
#' comparison <- cross_validate(learner_ridge(), mtcars, splits, seed = 1)
#' plot(comparison, "tuning")
#' @name plots
NULL

# Each class of result lists its plots by `type`, as functions that make them.
plot_menu <- function(x, ...) {
  # The font and graphics libraries crash or hang when an allocation fails.
  core(rs_afford, 2e8, "Drawing")
  switch(class(x)[1L],
    leakguard_audit = list(audit = function() plot_audit(x)),
    leakguard_holdout = ,
    leakguard_splits = list(split = function() plot_split(x)),
    leakguard_importance = list(importance = function() plot_importance(x)),
    leakguard_cost = list(cost = function() plot_cost(x)),
    leakguard_contributions = contributions_menu(x, ...),
    leakguard_huber = huber_menu(x),
    leakguard_model = model_menu(x),
    leakguard_diagnostics = diagnostics_menu(x, function() x),
    leakguard_test = diagnostics_menu(x, function() diagnose(x, ...)),
    leakguard_comparison = comparison_menu(x, function() diagnose(x, ...)),
    leakguard_study = study_menu(x, function() diagnose(x, ...))
  )
}

study_menu <- function(study, diagnosed) {
  menu <- c(
    comparison_menu(study$comparison, diagnosed),
    plot_menu(study$audit),
    plot_menu(study$split %||% study$comparison$splits),
    if (!is.null(study$coefficients$huber)) huber_menu(study$coefficients$huber)["weights"],
    if (!is.null(study$coefficients)) {
      list(coefficients = function() plot_coefficients(study$coefficients$table, study$target))
    },
    model_menu(study$model)
  )
  menu[!duplicated(names(menu))]
}

make_plot <- function(object, type = NULL, ...) {
  menu <- plot_menu(object, ...)
  if (length(menu) == 0L) {
    bad_input("This model has no weights, tuning or coefficients to plot. Plot its `diagnose()`.")
  }
  plot <- menu[[check_choice(type %||% names(menu)[1L], names(menu), "type")]]()
  plot + positive_caption(positive_class_of(object))
}

positive_class_of <- function(x) {
  if (is.list(x)) {
    attr(x, "positive") %||% .subset2(x, "positive") %||% .subset2(x, "comparison")$positive
  }
}

draw_plot <- function(x, type = NULL, ...) invisible(print(make_plot(x, type, ...)))
