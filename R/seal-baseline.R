# The baseline of a test, and how any baseline is described.

# Its `method`. Under time a number is forecast from the outcomes known by then, in the development
# rows or the sealed ones, and `values` has those forecasts.
test_baseline <- function(model, seal, sealed, weights, threads) {
  declaration <- seal$declaration
  if (model$task != "regression" || !is_timed(declaration)) {
    return(list(method = list(name = "mean")))
  }
  places <- rank(c(seal$development_idx, sealed$idx))
  declared <- function(rows) take_columns(rows, declared_columns(declaration))
  whole <- take_rows(rbind(declared(seal$development), declared(sealed$rows)), order(places))
  test <- list(
    rows = as.integer(places[nrow(seal$development) + seq_len(seal$n_test)]) - 1L,
    mean = model$baseline, metric = model$metric
  )
  if (!is.null(weights)) test$weights <- replace(rep(1, nrow(whole)), test$rows + 1L, weights)
  core(
    rs_naive_forecast, as.double(read_outcomes(model, whole)$values),
    read_structure(whole, declaration), test,
    threads = threads
  )
}

# Completes "The baseline predicts ...", for a comparison or a test.
baseline_words <- function(x) {
  method <- x$baseline_method
  declared <- x$declaration %||% x$splits$declaration
  forecast <- switch(method$name %||% "mean",
    last_value = "the last known value",
    seasonal_naive = paste0("the value one season (", season_words(method, declared), ") earlier")
  )
  if (identical(method$name, "seasonal_naive") && has_delay(declared)) {
    forecast <- paste0(forecast, ", or as many as it takes to be known")
  }
  if (!is.null(forecast)) {
    paste0(if (isTRUE(declared$known_groups)) "for each group ", forecast)
  } else if (x$task == "regression") {
    "the mean of the training rows"
  } else {
    "each class's share of the training rows"
  }
}

season_words <- function(method, declaration) {
  days <- switch(declaration$time_unit %||% "none",
    days = method$length,
    seconds = method$length / day_seconds
  )
  if (is.null(days)) {
    counted(method$steps, if (isTRUE(declaration$row_order)) "row" else "step")
  } else if (days >= 1) {
    counted(round(days), "day")
  } else {
    paste(format_number(24 * days), "hours")
  }
}

# The mean needs no explaining.
baseline_note <- function(x) {
  if ((x$baseline_method$name %||% "mean") != "mean") {
    paste0("The baseline predicts ", baseline_words(x), ".")
  }
}
