# A metric that is the user's own function, or one of yardstick's.

custom_metrics <- c(minimize = "custom_loss", maximize = "custom_score")

# The name of the core's record for its direction, with the function as the attribute `measure`.
custom_metric <- function(measure, labels) {
  if (inherits(measure, "metric_set")) measure <- attr(measure, "metrics")[[1L]]
  if (!rlang::is_closure(measure) || length(formals(measure)) < 2L) {
    bad_argument("metric", "a function of the outcomes and the predictions", measure)
  }
  direction <- attr(measure, "direction") %||% find_direction(measure, labels)
  if (!isTRUE(direction %in% names(custom_metrics))) {
    bad_input("The `direction` of `metric` must be \"minimize\" or \"maximize\", to select by it.")
  }
  if (is_users_function(measure) && !is_yardstick(measure)) measure <- portable_function(measure)
  structure(custom_metrics[[direction]], measure = measure)
}

is_yardstick <- function(measure) {
  inherits(measure, c("numeric_metric", "class_metric", "prob_metric"))
}

find_direction <- function(measure, labels) {
  on_trial <- function(rows) measure_rows(measure, metric_columns(rows, labels))
  is_loss <- core(rs_is_loss, length(labels), custom = on_trial)
  if (is.null(is_loss)) {
    bad_input(
      "`metric` does not tell good predictions from bad ones in a trial. Say which way is better ",
      "with `attr(metric, \"direction\") <- \"minimize\"` or `\"maximize\"`."
    )
  }
  if (is_loss) "minimize" else "maximize"
}

# The function that the core calls for `metric`, or `NULL` for one of its own.
metric_callback <- function(metric, labels) {
  measure <- attr(metric, "measure", exact = TRUE)
  if (!is.null(measure)) {
    function(rows) {
      columns <- metric_columns(rows, labels)
      without <- function(block) {
        measure_rows(measure, lapply(columns, take_values, which(rows$blocks != block)))
      }
      c(measure_rows(measure, columns), vapply(rows$left_out, without, 0))
    }
  }
}

# `truth`, `estimate`, and any `prob` and `weights`, from the core's form.
metric_columns <- function(rows, labels) {
  values <- as.double(rows$predictions$values)
  columns <- if (is.null(labels)) {
    list(truth = as.double(rows$truth), estimate = values)
  } else {
    classes <- function(codes) structure(as.integer(codes) + 1L, levels = labels, class = "factor")
    prob <- matrix(values, ncol = length(labels), dimnames = list(NULL, labels))
    if (length(labels) == 2L) prob <- unname(prob[, 2L])
    list(truth = classes(rows$truth), estimate = classes(rows$called), prob = prob)
  }
  columns$weights <- rows$weights
  columns
}

measure_rows <- function(measure, columns) {
  call_it <- if (is_yardstick(measure)) call_yardstick else call_measure
  value <- on_failure(suppressWarnings(call_it(measure, columns)), function(cause) {
    if (inherits(cause, "leakguard_error")) stop(cause)
    bad_input("`metric` failed: ", conditionMessage(cause), facts = list(arg = "metric"))
  })
  if (length(value) != 1L || !(is.numeric(value) || is.na(value))) {
    bad_input("`metric` must return one number, not ", describe_value(value), ".")
  }
  as.double(value)
}

call_measure <- function(measure, columns) {
  arguments <- names(formals(measure))
  weighted <- intersect(c("weights", "case_weights"), arguments)[1L]
  if (is.na(weighted) && !is.null(columns$weights)) {
    raise(
      c("no_weights", "bad_input"),
      "`metric` cannot use case weights. Give the function an argument `weights`."
    )
  }
  given <- list(columns$truth, if (arguments[2L] == "prob") columns$prob else columns$estimate)
  if ("prob" %in% arguments[-(1:2)]) given$prob <- columns$prob
  if (!is.na(weighted)) given[[weighted]] <- columns$weights %||% rep(1, length(columns$truth))
  if ("event_level" %in% arguments) given$event_level <- "second"
  do.call(measure, given)
}

call_yardstick <- function(measure, columns) {
  need_package("yardstick", "for this metric")
  if (inherits(measure, "numeric_metric") == is.factor(columns$truth)) {
    bad_input("`metric` is for another kind of target.", facts = list(arg = "metric"))
  }
  estimates <- if (inherits(measure, "prob_metric")) {
    unname(as.list(as.data.frame(columns$prob)))
  } else {
    list(columns$estimate)
  }
  names(estimates) <- paste0("estimate", seq_along(estimates))
  table <- new_table(truth = columns$truth, !!!estimates, weights = columns$weights)
  given <- rlang::syms(c("truth", names(estimates)))
  if (!is.null(columns$weights)) given$case_weights <- as.name("weights")
  if (nlevels(columns$truth) == 2L) given$event_level <- "second"
  rlang::inject(measure(table, !!!given))$.estimate
}
