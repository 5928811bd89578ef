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
#' @param interval `"confidence"` adds bounds for the fitted values.
#' @param level,conf.level The coverage of the intervals.
#' @param parm Names or positions of coefficients; by default all.
#' @param type The `"prior"` weights that were given, or the `"robustness"` weights of the fit.
#' @param conf.int Whether to add the columns `conf.low` and `conf.high`.
#' @param data The data that the model was fitted to, to keep columns that the formula lacks.
#' @param ... Not used.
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
  coefficients <- as.matrix(tidy(object)[-1L])
  dimnames(coefficients) <- list(
    names(object$coefficients), c("Estimate", "Std. Error", "t value", "Pr(>|t|)")
  )
  structure(
    list(
      formula = stats::formula(object), coefficients = coefficients, sigma = object$s,
      residual_quartiles = stats::quantile(object$residuals, names = FALSE),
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
vcov.leakguard_huber <- function(object, ...) tcrossprod(object$covariance_root)

#' @export
nobs.leakguard_huber <- function(object, ...) length(object$w) - sum(object$weights == 0)

#' @export
sigma.leakguard_huber <- function(object, ...) object$s

#' @export
formula.leakguard_huber <- function(x, ...) stats::formula(x$terms)

#' @export
model.frame.leakguard_huber <- function(formula, ...) formula$model

#' @export
model.matrix.leakguard_huber <- function(object, ...) {
  stats::model.matrix(object$terms, object$model, object$contrasts)
}

#' @rdname huber_methods
#' @export
weights.leakguard_huber <- function(object, type = "prior", ...) {
  prior <- check_choice(type, c("prior", "robustness")) == "prior"
  weights <- if (prior) object$weights %||% rep(1, length(object$w)) else object$w
  stats::napredict(object$na.action, weights)
}

standard_errors <- function(covariance_root) sqrt(rowSums(covariance_root^2))

# The distance from an estimate to either end of its interval.
margin_of_error <- function(std_error, degrees_of_freedom, level) {
  if (degrees_of_freedom < 1) NA * std_error else
    stats::qt((1 + level) / 2, degrees_of_freedom) * std_error
}

check_level <- function(level, arg = deparse1(substitute(level))) {
  check_number(level, arg, min = 0, max = 1, open = TRUE)
}

#' @rdname huber_methods
#' @export
confint.leakguard_huber <- function(object, parm = NULL, level = 0.95, ...) {
  level <- check_level(level)
  margin <- margin_of_error(standard_errors(object$covariance_root), object$df.residual, level)
  bounds <- cbind(object$coefficients - margin, object$coefficients + margin)
  colnames(bounds) <- paste(format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3L), "%")
  chosen <- on_failure(bounds[parm %||% TRUE, , drop = FALSE])
  chosen %||% bad_argument("parm", "names or positions of coefficients", parm)
}

# The names with dots are those of the generics' other methods.
# nolint start: object_name_linter.

#' @rdname huber_methods
#' @export
predict.leakguard_huber <- function(object, newdata = new_data, se.fit = FALSE, interval = "none",
                                    level = 0.95, ..., new_data = NULL) {
  se.fit <- check_flag(se.fit)
  bounded <- check_choice(interval, c("none", "confidence")) == "confidence"
  if (is.null(newdata) && !se.fit && !bounded) {
    return(stats::fitted(object))
  }
  frame <- if (is.null(newdata)) object$model else prediction_frame(object, newdata)
  terms <- attr(frame, "terms")
  known <- !is.na(object$coefficients)
  x <- design_matrix(design_columns(terms, frame, object$contrasts), nrow(frame))
  x <- x[, known, drop = FALSE]
  fit <- as.vector(x %*% object$coefficients[known]) + (stats::model.offset(frame) %||% 0)
  padded <- function(values) {
    values[is.nan(values)] <- NA
    stats::napredict(na_rows(frame), stats::setNames(values, row.names(frame)))
  }
  fit <- padded(fit)
  if (se.fit || bounded) {
    std_error <- padded(standard_errors(x %*% object$covariance_root[known, , drop = FALSE]))
    margin <- margin_of_error(std_error, object$df.residual, check_level(level))
  }
  if (bounded) fit <- cbind(fit = fit, lwr = fit - margin, upr = fit + margin)
  if (se.fit) list(fit = fit, se.fit = std_error, df = object$df.residual) else fit
}

#' @rdname huber_methods
#' @export
tidy.leakguard_huber <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  estimate <- unname(x$coefficients)
  std_error <- unname(standard_errors(x$covariance_root))
  statistic <- ifelse(std_error > 0, estimate / std_error, NA_real_)
  bounds <- if (check_flag(conf.int)) unname(stats::confint(x, level = check_level(conf.level)))
  new_table(
    term = names(x$coefficients), estimate = estimate, std.error = std_error,
    statistic = statistic, p.value = 2 * stats::pt(-abs(statistic), max(x$df.residual, 1)),
    conf.low = bounds[, 1L], conf.high = bounds[, 2L]
  )
}

# nolint end

#' @export
as.data.frame.leakguard_huber <- function(x, ...) tidy(x, conf.int = TRUE)

#' @rdname huber_methods
#' @export
glance.leakguard_huber <- function(x, ...) {
  new_table(
    sigma = x$s, converged = x$converged, iterations = x$iterations, downweighted = sum(x$w < 1),
    share_downweighted = mean(x$w < 1), df.residual = x$df.residual, nobs = stats::nobs(x)
  )
}

#' @rdname huber_methods
#' @export
augment.leakguard_huber <- function(x, data = NULL, newdata = new_data, ..., new_data = NULL) {
  if (!is.null(newdata)) {
    newdata[[".fitted"]] <- unname(stats::predict(x, newdata))
    response <- x$terms[[2L]]
    if (all(all.vars(response) %in% names(newdata))) {
      observed <- with_formula_errors(eval(response, newdata, environment(x$terms)), "`newdata`")
      newdata[[".resid"]] <- as.double(observed) - newdata[[".fitted"]]
    }
    return(newdata)
  }
  data <- check_data(data %||% structure(x$model, terms = NULL, na.action = NULL), "data")
  rows <- match(row.names(data), row.names(x$model))
  if (sum(!is.na(rows)) != nrow(x$model)) {
    bad_input("`data` lacks rows that the model was fitted to. For other rows, use `newdata`.")
  }
  added <- list(.fitted = x$fitted.values, .resid = x$residuals, .weight = x$w)
  for (name in names(added)) data[[name]] <- unname(added[[name]])[rows]
  data
}

prediction_frame <- function(object, newdata) {
  if (!is.list(newdata)) bad_argument("newdata", "a data frame", newdata)
  terms <- stats::delete.response(object$terms)
  # Without this, a variable of the same name in the workspace would stand in for the column.
  absent <- setdiff(object$predictors, names(newdata))
  if (length(absent)) {
    bad_input("`newdata` lacks ", listed(quoted(absent)), ".", facts = list(columns = absent))
  }
  evaluate <- function() {
    frame <- as_plain_numbers(stats::model.frame(terms, newdata, na.action = stats::na.pass))
    for (name in names(frame)) frame[[name]] <- like_fitted(frame[[name]], name, object)
    stats::.checkMFClasses(vapply(object$model, stats::.MFclass, ""), frame)
    frame
  }
  with_formula_errors(evaluate(), "the formula in `newdata`")
}

# Gives a column of new data the levels, or if it is wholly missing the type, of the fitted one.
like_fitted <- function(values, name, object) {
  fitted <- object$model[[name]]
  if (!is.factor(fitted)) {
    untyped <- is.logical(values) && all(is.na(values)) && !is.logical(fitted)
    return(if (untyped) as.double(values) else values)
  }
  coded <- factor(values, levels(fitted), ordered = is.ordered(fitted), exclude = NULL)
  unseen <- unique(as.character(values[is.na(coded) & !is.na(values)]))
  if (length(unseen)) {
    bad_input(
      quoted(name), " in `newdata` has levels that the fit did not have: ",
      listed(encodeString(unseen, quote = "\"")), ". Leave out those rows, or use ",
      "`learner_huber()`, which gives a new level the average effect."
    )
  }
  coded
}
