#' Methods for a Huber regression
#'
#' A fit from [huber_regression()] answers to `print()`, `summary()`, `coef()`, `residuals()`,
#' `fitted()`, `predict()`, `vcov()`, `confint()`, `nobs()`, `sigma()`, `weights()`, `formula()`,
#' `model.frame()`, `model.matrix()`, `update()`, `tidy()`, `glance()` and `augment()`.
#'
#' Standard errors are those of `MASS::rlm()`. Intervals and p-values use the t distribution with
#' the residual degrees of freedom, which is an approximation in small samples.
#'
#' @param object,x A fit from [huber_regression()].
#' @param newdata Rows to predict; by default those of the fit. A row with a missing predictor is
#'   predicted as `NA`. `new_data` is accepted too.
#' @param new_data The same as `newdata`.
#' @param se.fit Whether to return the standard errors of the fitted values too.
#' @param interval `"confidence"` adds bounds for the fitted values, and `"prediction"` for new
#'   outcomes; in `augment()`, as `.lower` and `.upper`. Prediction intervals are conformal, from
#'   leave-one-out errors (see [decisions]), and take the rows to be independent.
#' @param level,conf.level The coverage of the intervals.
#' @param parm Names or positions of coefficients; by default all.
#' @param type The `"prior"` weights that were given, or the `"robustness"` weights of the fit.
#'   For `predict()`, `"response"`, or `"interval"` for a data frame of the `lower` and `upper` ends
#'   of prediction intervals.
#' @param conf.int Whether to add the columns `conf.low` and `conf.high`.
#' @param data The data that the model was fitted to, in any order, to keep columns that the
#'   formula lacks.
#' @param se_fit Whether to add the column `.se.fit`.
#' @param ... Must be empty.
#' @return As for an `lm` fit. `tidy()` gives a data frame with a row per coefficient, and
#'   `glance()` one with a single row. `augment()` adds `.fitted` to the data, `.resid` where the
#'   response is known, and the robustness weight `.weight` for the rows of the fit.
#' @examples
#' robust <- huber_regression(mpg ~ log(hp) + factor(cyl), mtcars)
#' tidy(robust, conf.int = TRUE)
#' glance(robust)
#' predict(robust, data.frame(hp = 150, cyl = 6), interval = "confidence")
#' head(augment(robust))
#' @name huber_methods
NULL

#' @export
print.leakguard_huber <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  say("Huber regression: ", deparse1(stats::formula(x)), exdent = 2L)
  writeLines("")
  print(x$coefficients, digits = digits)
  writeLines("")
  say_huber_state(glance(x), length(x$na.action))
  invisible(x)
}

say_huber_state <- function(state, n_incomplete) {
  say(
    "Scale ", format_number(state$sigma, 4L), " on ", format_count(state$df.residual),
    " degrees of freedom. ", describe_downweighting(state$downweighted, state$nobs), " ",
    if (state$converged) "Converged in " else "Not converged after ",
    counted(state$iterations, "step"), ".",
    if (n_incomplete > 0L) paste0(" Left out as incomplete: ", counted(n_incomplete, "row"), ".")
  )
}

describe_downweighting <- function(downweighted, n) {
  paste0(
    format_count(downweighted), " of ", counted(n, "row"), " downweighted (",
    sprintf("%.1f%%", 100 * downweighted / n), ")."
  )
}

#' @export
summary.leakguard_huber <- function(object, ...) {
  check_no_dots(...)
  coefficients <- as.matrix(tidy(object)[-1L])
  dimnames(coefficients) <- list(
    names(object$coefficients), c("Estimate", "Std. Error", "t value", "Pr(>|t|)")
  )
  structure(
    list(
      formula = stats::formula(object), coefficients = coefficients, sigma = object$s,
      residual_quartiles = core(rs_quantiles, object$residuals, 0:4 / 4),
      state = glance(object), n_incomplete = length(object$na.action)
    ),
    class = "leakguard_huber_summary"
  )
}

#' @export
print.leakguard_huber_summary <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  say("Huber regression: ", deparse1(x$formula), exdent = 2L)
  say_heading("Residuals")
  quartiles <- stats::setNames(x$residual_quartiles, c("Min", "1Q", "Median", "3Q", "Max"))
  print(quartiles, digits = digits)
  say_heading("Coefficients")
  stats::printCoefmat(x$coefficients, digits = digits, signif.stars = FALSE)
  writeLines("")
  say_huber_state(x$state, x$n_incomplete)
  invisible(x)
}

#' @export
vcov.leakguard_huber <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  shown <- check_flag(complete) | !is.na(object$coefficients)
  tcrossprod(object$covariance_root[shown, , drop = FALSE])
}

#' @export
residuals.leakguard_huber <- function(object, type = "response", ...) {
  check_no_dots(...)
  pearson <- check_choice(type, c("response", "working", "pearson")) == "pearson"
  scale <- if (pearson) sqrt(object$weights %||% 1) else 1
  stats::naresid(object$na.action, object$residuals * scale)
}

#' @export
fitted.leakguard_huber <- function(object, ...) {
  check_no_dots(...)
  NextMethod()
}

#' @export
nobs.leakguard_huber <- function(object, ...) length(object$w) - sum(object$weights == 0)

#' @export
sigma.leakguard_huber <- function(object, ...) object$s

#' @export
formula.leakguard_huber <- function(x, ...) stats::formula(x$terms)

#' @export
model.frame.leakguard_huber <- function(formula, ...) {
  check_no_dots(...)
  formula$model
}

#' @export
model.matrix.leakguard_huber <- function(object, ...) {
  check_no_dots(...)
  stats::model.matrix(object$terms, object$model, object$contrasts)
}

#' @rdname huber_methods
#' @export
weights.leakguard_huber <- function(object, type = "prior", ...) {
  check_no_dots(...)
  prior <- check_choice(type, c("prior", "robustness")) == "prior"
  weights <- if (prior) object$weights %||% rep(1, length(object$w)) else object$w
  stats::napredict(object$na.action, weights)
}

check_level <- function(level, arg = deparse1(substitute(level))) {
  check_number(level, arg, min = 0, max = 1, open = TRUE)
}

#' @rdname huber_methods
#' @export
confint.leakguard_huber <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  found <- tidy(object, conf.int = TRUE, conf.level = check_level(level))
  bounds <- cbind(rlang::set_names(found$conf.low, found$term), found$conf.high)
  colnames(bounds) <- paste(format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3L), "%")
  chosen <- on_failure(bounds[parm %||% TRUE, , drop = FALSE])
  chosen %||% bad_argument("parm", "names or positions of coefficients", parm)
}

# The names with dots are those of the generics' other methods.
# nolint start: object_name_linter.

#' @rdname huber_methods
#' @export
predict.leakguard_huber <- function(object, newdata = new_data, se.fit = FALSE, interval = "none",
                                    level = 0.95, ..., type = "response", new_data = NULL) {
  check_no_dots(...)
  only_bounds <- check_choice(type, c("response", "interval")) == "interval"
  level <- check_level(level)
  se.fit <- check_flag(se.fit)
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  if (only_bounds) interval <- "prediction"
  bounded <- interval != "none"
  if (is.null(newdata) && !se.fit && !bounded) {
    return(stats::fitted(object))
  }
  frame <- if (is.null(newdata)) object$model else prediction_frame(object, newdata)
  known <- !is.na(object$coefficients)
  x <- stats::model.matrix(attr(frame, "terms"), frame, object$contrasts)[, known, drop = FALSE]
  fit <- as.vector(x %*% object$coefficients[known]) + (stats::model.offset(frame) %||% 0)
  padded <- function(values) {
    values[is.nan(values)] <- NA
    stats::napredict(na_rows(frame), stats::setNames(values, row.names(frame)))
  }
  if (!se.fit && !bounded) {
    return(padded(fit))
  }
  root <- x %*% object$covariance_root[known, , drop = FALSE]
  found <- core(rs_wald, as.double(fit), root, object$df.residual, level)
  if (interval == "prediction") {
    found[c("lower", "upper")] <- huber_bounds(object, frame, fit, level)
  }
  found <- lapply(found, padded)
  if (only_bounds) {
    return(new_table(lower = unname(found$lower), upper = unname(found$upper)))
  }
  fit <- padded(fit)
  if (bounded) fit <- cbind(fit = fit, lwr = found$lower, upr = found$upper)
  if (se.fit) list(fit = fit, se.fit = found$std_error, df = object$df.residual) else fit
}

# The errors are found anew from the rows that the fit holds, so that fitting pays nothing for them.
huber_bounds <- function(object, frame, fit, level) {
  design_of <- function(frame) design_columns(attr(frame, "terms"), frame, object$contrasts)
  offset_of <- function(frame) stats::model.offset(frame) %||% 0
  design <- c(design_of(object$model), list(weights = object$weights))
  response <- as.double(.subset2(object$model, 1L)) - offset_of(object$model)
  settings <- list(k = object$k, max_iterations = max(object$iterations, 1L), tolerance = 0)
  new <- c(design_of(frame), list(predicted = as.double(fit - offset_of(frame)), level = level))
  found <- suppressWarnings(
    core(rs_huber_intervals, design, response, settings, new, threads = NULL),
    classes = c("leakguard_aliased", "leakguard_not_converged")
  )
  if (is.null(found)) refuse_intervals("Too many of its rows are fitted exactly. Use fewer terms.")
  lapply(found, function(bound) as.double(bound) + offset_of(frame))
}

#' @rdname huber_methods
#' @export
tidy.leakguard_huber <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_no_dots(...)
  found <- core(rs_wald, x$coefficients, x$covariance_root, x$df.residual, check_level(conf.level))
  new_table(
    term = names(x$coefficients), estimate = unname(x$coefficients), std.error = found$std_error,
    statistic = found$statistic, p.value = found$p_value,
    conf.low = if (check_flag(conf.int)) found$lower, conf.high = if (conf.int) found$upper
  )
}

#' @rdname huber_methods
#' @export
augment.leakguard_huber <- function(x, data = NULL, newdata = new_data, ..., se_fit = FALSE,
                                    interval = "none", conf.level = 0.95, new_data = NULL) {
  check_no_dots(...)
  if (!is.null(data) && !is.null(newdata)) bad_input("Give `data` or `newdata`, not both.")
  if (is.null(newdata)) x$na.action <- attr(x$model, "na.action") <- NULL
  found <- stats::predict(x, newdata, check_flag(se_fit), interval, check_level(conf.level))
  fit <- unname(as.matrix(if (se_fit) found$fit else found))
  added <- list(.fitted = fit[, 1L])
  if (ncol(fit) > 1L) added[c(".lower", ".upper")] <- list(fit[, 2L], fit[, 3L])
  if (se_fit) added$.se.fit <- unname(found$se.fit)
  if (!is.null(newdata)) {
    observed <- observed_response(x, newdata)
    if (!is.null(observed)) added$.resid <- observed - added$.fitted
    return(set_columns(newdata, added))
  }
  added[c(".resid", ".weight")] <- list(unname(x$residuals), x$w)
  if (is.null(data)) {
    return(set_columns(structure(x$model, terms = NULL), added))
  }
  set_columns(data, lapply(added, `[`, fitted_rows(x, check_data(data))))
}

# nolint end

#' @export
as.data.frame.leakguard_huber <- function(x, ...) tidy(x, conf.int = TRUE)

#' @rdname huber_methods
#' @export
glance.leakguard_huber <- function(x, ...) {
  check_no_dots(...)
  weights <- huber_weight_summary(x)
  new_table(
    sigma = x$s, converged = x$converged, iterations = x$iterations,
    downweighted = weights$downweighted, share_downweighted = weights$share,
    df.residual = x$df.residual, nobs = stats::nobs(x)
  )
}

# In the units of the fit; `NULL` if `data` lacks it.
observed_response <- function(x, data) {
  if (all(all.vars(x$terms[[2L]]) %in% names(data))) {
    response <- attr(x$terms, "predvars")[[2L]]
    value <- with_formula_errors(eval(response, formula_data(data), environment(x$terms)), "`data`")
    as.double(like_fitted(value, names(x$model)[1L], x))
  }
}

# The row of the fit that each row of `data` is. Row names are not enough: a tibble has none.
fitted_rows <- function(x, data) {
  own <- cbind(as.double(x$model[[1L]]), unname(x$fitted.values))
  describe <- function(rows) {
    part <- take_rows(data, rows)
    predicted <- on_failure(unname(suppressWarnings(stats::predict(x, part))))
    cbind(observed_response(x, part) %||% rep(NA, length(rows)), predicted %||% NA)
  }
  agree <- function(given, own) {
    known <- colSums(!is.na(given)) > 0L
    close <- function(j) core(rs_are_equal, as.double(given[, j]), own[, j])
    any(known) && all(vapply(which(known), close, NA))
  }
  rows <- match(row.names(x$model), row.names(data))
  if (anyNA(rows) || !agree(describe(rows), own)) {
    given <- describe(seq_len(nrow(data)))
    sorted <- order(given[, 1L], given[, 2L], na.last = NA)
    places <- order(own[, 1L], own[, 2L])
    if (!agree(given[sorted, , drop = FALSE], own[places, , drop = FALSE])) {
      bad_input("`data` lacks rows of the fit, or has changed. For other rows, use `newdata`.")
    }
    rows[places] <- sorted
  }
  match(seq_len(nrow(data)), rows)
}
