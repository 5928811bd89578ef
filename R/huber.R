#' Huber robust regression
#'
#' Fits a linear model whose loss is squared for small residuals and linear for large ones, so that
#' a few extreme values of the response cannot drag the fit. The steps, defaults and standard errors
#' are those of `MASS::rlm()`.
#'
#' From the least-squares fit, each step takes the scale `s = median(abs(r)) / 0.6745` of the
#' residuals, gives each row the weight `min(1, k * s / abs(r))`, and refits. If more than half of
#' the rows are fitted exactly, the scale is zero and the steps end there.
#'
#' Unused factor levels are dropped. A column that is a linear combination of earlier ones gets the
#' coefficient `NA` and a warning. The model may have at most 5,000 columns. Huber's loss does not
#' protect against rows that are extreme in the predictors.
#'
#' What a term learns from the rows, such as the mean in `I(x - mean(x))`, is kept for new rows. A
#' term that cannot be fixed in that way, such as `rank(x)`, is fitted but predicts no new rows.
#'
#' @param formula A model formula, as for [stats::lm()].
#' @param data A data frame with the formula's variables.
#' @param weights Optional prior weights, in proportion to the inverse of each row's variance.
#'   hardhat's case weights are taken as such, and are never part of `.` in the formula.
#' @param subset Optional rows to use. It and `weights` are evaluated in `data`.
#' @param na.action What to do with rows that have missing values, as for [stats::lm()].
#' @param k The residual, in units of the scale, beyond which a row is downweighted. The default
#'   keeps 95% of the efficiency of least squares when the errors are normal.
#' @param max_iterations,tolerance The steps end after this many, or once the residuals change by no
#'   more than this share of their norm.
#' @param threads The number of threads; by default `getOption("leakguard.threads", 2)`.
#' @return A `leakguard_huber` fit, with [methods][huber_methods] like those of an `lm` fit. Its
#'   fields include `coefficients`, `residuals`, `fitted.values`, `converged`, the robustness
#'   weights `w` and the scale `s`.
#' @seealso [huber_weight_summary()]; [learner_huber()] to compare it with other models.
#' @examples
#' robust <- huber_regression(stack.loss ~ ., stackloss)
#' summary(robust)
#' cbind(ols = coef(lm(stack.loss ~ ., stackloss)), huber = coef(robust))
#' @export
huber_regression <- function(formula, data = NULL, weights = NULL, subset = NULL,
                             na.action = getOption("na.action"), # nolint: object_name_linter.
                             k = 1.345, max_iterations = 20, tolerance = 1e-4, threads = NULL) {
  settings <- list(
    k = check_number(k, "k", min = 0, open = TRUE),
    max_iterations = check_count(max_iterations, "max_iterations"),
    tolerance = check_number(tolerance, "tolerance", min = 0)
  )
  threads <- check_threads(threads)
  if (missing(formula)) formula <- NULL
  if (rlang::is_string(formula)) {
    caller <- parent.frame()
    formula <- with_formula_errors(stats::as.formula(formula, caller), "`formula`")
  }
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    bad_argument("formula", "a formula with a response, such as `y ~ x`", formula)
  }
  if (is.data.frame(data) || !(is.null(data) || is.list(data) || is.environment(data))) {
    check_data(data, "data")
  }
  action <- check_na_action(na.action)
  call <- match.call()
  data <- formula_data(data)
  frame <- with_formula_errors(
    fitting_frame(formula, data, call, action, threads),
    "`formula`, `weights` and `subset` in `data`"
  )
  if (nrow(frame) == 0L) bad_input("No rows are left after `subset` and `na.action`.")
  check_response(frame)
  check_design(attr(frame, "terms"), frame)
  design <- with_formula_errors(design_columns(attr(frame, "terms"), frame), "`formula`")
  design$weights <- prior_weights(frame)
  fit_huber(frame, design, call, data, settings, threads)
}

check_na_action <- function(action) {
  found <- action %||% stats::na.pass
  if (rlang::is_string(found) && nzchar(found)) found <- get0(found, mode = "function")
  if (!is.function(found)) bad_argument("na.action", "a function such as `na.omit`", action)
  found
}

fit_huber <- function(frame, design, call, data, settings, threads) {
  terms <- attr(frame, "terms")
  described <- describe_variables(terms, row_variables(terms, data), threads)
  terms <- described$terms
  environment(terms) <- lean_environment(terms, names(data), nrow(frame) + length(na_rows(frame)))
  attr(frame, "terms") <- terms
  # `do.call()` puts the formula itself, with its environment, into the call.
  if (inherits(call$formula, "formula")) attributes(call$formula) <- NULL
  call[[1L]] <- quote(huber_regression)
  observed <- as.double(.subset2(frame, 1L))
  offset <- with_formula_errors(stats::model.offset(frame), "the offset in `formula`")
  response <- if (is.null(offset)) observed else observed - offset
  found <- core(rs_huber_regression, design, response, settings, threads = threads)
  estimates <- name_estimates(found$fit$estimates, design_names(design))
  names(found$residuals) <- row.names(frame)
  levels <- lapply(unclass(frame), levels)
  structure(
    list(
      coefficients = estimates$coefficients, covariance_root = estimates$covariance_root,
      df.residual = estimates$degrees_of_freedom, rank = sum(!is.na(estimates$coefficients)),
      residuals = found$residuals, fitted.values = observed - found$residuals,
      w = found$weights, s = found$fit$scale, k = settings$k, weights = design$weights,
      converged = found$fit$converged, iterations = found$fit$iterations,
      call = call, terms = terms, model = frame, na.action = na_rows(frame),
      contrasts = design$contrasts, xlevels = levels[lengths(levels) > 0L],
      predictors = intersect(all.vars(terms[[3L]]), names(data)), schema = described$schema,
      profile = described$profile, dependent_terms = described$dependent_terms
    ),
    class = "leakguard_huber"
  )
}

na_rows <- function(frame) attr(frame, "na.action", exact = TRUE)

check_response <- function(frame) {
  response <- .subset2(frame, 1L)
  if (!(is.numeric(response) || is.logical(response) || inherits(response, "difftime")) ||
        NCOL(response) != 1L) {
    bad_input(
      "The response ", quoted(names(frame)[1L]), " must be one numeric column. ",
      "For classes, use `learner_logistic()`."
    )
  }
}

prior_weights <- function(frame) {
  weights <- stats::model.weights(frame)
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(weights) || NCOL(weights) != 1L || min(weights) < 0 || max(weights) == 0) {
    bad_input("`weights` must be numbers of at least 0, one per row, and not all 0.")
  }
  if (min(weights) == 0) {
    raise_warning(
      "zero_weights",
      "Rows whose `weights` are 0 count as exactly fitted and so lower the scale, as in ",
      "`MASS::rlm()`. To leave rows out, use `subset`."
    )
  }
  as.double(weights)
}

name_estimates <- function(estimates, names) {
  names(estimates$coefficients) <- names
  root <- matrix(estimates$covariance_root, nrow = length(names), dimnames = list(names, NULL))
  root[is.na(estimates$coefficients), ] <- NA
  estimates$covariance_root <- root
  estimates
}

#' How strongly a Huber fit downweights its rows
#'
#' @param fit A fit from [huber_regression()] or `MASS::rlm()`.
#' @return A data frame of one row: the number of rows `n`, the number `downweighted` (with a
#'   robustness weight below 1), their `share`, `min_weight` and `median_weight`.
#' @examples
#' huber_weight_summary(huber_regression(stack.loss ~ ., stackloss))
#' @export
huber_weight_summary <- function(fit) {
  check_class(fit, c("leakguard_huber", "rlm"), "`huber_regression()` or `MASS::rlm()`")
  weights <- fit[["w"]]
  # With case weights, `rlm()` stores the product of the prior and the robustness weights.
  if (identical(fit$call$wt.method, "case")) weights <- (weights / fit$weights)[fit$weights > 0]
  new_table(!!!core(rs_weight_summary, as.double(weights)))
}
