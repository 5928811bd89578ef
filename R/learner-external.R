# Fits and predicts R learners, between the core's prepare and score steps.

run_external_job <- function(work, job) {
  prepared <- core_on_work(rs_prepare_job, work, job)
  input <- prepared$input
  if (is.null(input)) {
    return(prepared)
  }
  labels <- work$dataset$target$labels
  x <- prepared_table(input$x, length(input$y))
  x <- x[feature_order(input$sources, work$dataset)]
  y <- if (is.null(labels)) input$y else droplevels(factor(labels[input$y + 1], labels))
  folds <- fold_labels(input$folds, length(y))
  outputs <- lapply(work$learners[input$learners], function(learner) {
    attempt_learner(with_seed(input$seed, {
      is_raw <- !is.null(learner$given)
      fitted <- if (is_raw) {
        fit_raw(learner, work, input, y)
      } else {
        fit_external(learner, x, y, folds, input$weights)
      }
      validation <- validate_external(learner, work, input, x, y)
      if (is.null(input$held_out)) {
        slim_frames(fitted$object, learner[c("fit", "parameters")])
        list(fitted = fitted, validation = validation)
      } else {
        rows <- input$held_out_rows + 1L
        predictions <- predict_external(fitted, input$held_out, work$raw, rows, labels)
        list(predictions = predictions, validation = validation)
      }
    }))
  })
  fitted <- rlang::set_names(pluck_all(outputs, "fitted"), input$learners)
  list(
    results = core_on_work(rs_finish_job, work, job, outputs),
    fitted = fitted[lengths(fitted) > 0L]
  )
}

# Collects a learner's error and warnings.
attempt_learner <- function(work) {
  state <- new.env(parent = emptyenv())
  text_of <- function(condition) {
    iconv(enc2utf8(paste(conditionMessage(condition), collapse = " ")), "UTF-8", "UTF-8", sub = "?")
  }
  note <- function(warning) {
    state$warnings <- c(state$warnings, text_of(warning))
    tryInvokeRestart("muffleWarning")
  }
  fail <- function(error) list(error = text_of(error))
  output <- on_failure(withCallingHandlers(work, warning = note), fail)
  c(output, list(warnings = unique(state$warnings)))
}

fit_external <- function(learner, x, y, folds, weights) {
  extras <- learner$parameters
  if (!is.null(weights)) extras$weights <- weights
  if (takes_folds(learner$fit)) extras["folds"] <- list(folds)
  # A call of symbols keeps the data out of any call that the model records.
  scope <- list2env(c(list(x = x, y = y, .fit = learner$fit), extras), parent = baseenv())
  extra_symbols <- rlang::syms(rlang::set_names(as.character(names(extras))))
  commonest <- function(column) if (is.factor(column)) which.max(tabulate(column)) else NA_integer_
  object <- eval(rlang::call2(".fit", quote(x), quote(y), !!!extra_symbols), scope)
  # An argument that `fit` never read would keep this scope, and the function's own, in the model.
  rm(".fit", envir = scope)
  list(
    object = object, predict = learner$predict, classes = levels(y), columns = names(x),
    commonest = vapply(x, commonest, 0L), packages = method_packages(object)
  )
}

# Dots that are passed on to a modelling function must not hold `folds`, which most would refuse.
takes_folds <- function(fit, depth = 3L) {
  arguments <- names(formals(fit))
  if (!"..." %in% arguments || "folds" %in% arguments) {
    return("folds" %in% arguments)
  }
  reads <- function(call) {
    helper <- get0(deparse1(call[[1L]]), environment(fit), mode = "function")
    collects <- rlang::is_call(call, c("list", "list2", "c")) && length(call) == 2L
    (collects && !"do.call" %in% all.names(body(fit))) ||
      (depth > 0L && is_users_function(helper) && takes_folds(helper, depth - 1L))
  }
  named <- any(grepl("[$\"]folds\\b", deparse(body(fit))))
  named || all(vapply(calls_with_dots(body(fit)), reads, NA))
}

# The packages whose `predict()` methods a model, or a list of models, needs in another process.
method_packages <- function(object) {
  parts <- c(list(object), if (is.list(object)) unclass(object))
  classes <- unique(unlist(lapply(parts, oldClass)))
  methods <- lapply(classes, utils::getS3method, f = "predict", optional = TRUE)
  homes <- Filter(isNamespace, lapply(Filter(Negate(is.null), methods), environment))
  unique(vapply(homes, environmentName, ""))
}

fold_labels <- function(folds, n_rows) {
  if (length(folds) == 0L) {
    return(NULL)
  }
  labels <- rep(NA_integer_, n_rows)
  for (fold in seq_along(folds)) labels[folds[[fold]]$test + 1L] <- fold
  is_partial <- function(fold) length(fold$train) + length(fold$test) < n_rows
  if (anyNA(labels) || any(vapply(folds, is_partial, NA))) {
    attr(labels, "train") <- lapply(folds, function(fold) fold$train + 1L)
  }
  labels
}

# `unseen` gives each column's code for a level that training did not have; `NULL` adds a level.
prepared_table <- function(columns, n_rows, unseen = NULL) {
  as_column <- function(column, at) {
    labels <- column$labels
    if (is.null(labels)) {
      return(as.double(column$values))
    }
    codes <- as.integer(column$values) + 1L
    if (has_unseen_level(column) && is.null(unseen)) labels <- make.unique(c(labels, "(unseen)"))
    codes[which(codes == 0L)] <- unseen[at] %||% length(labels)
    structure(codes, levels = labels, class = "factor")
  }
  table <- Map(as_column, columns, seq_along(columns))
  names(table) <- vapply(columns, `[[`, "", "name")
  structure(table, class = "data.frame", row.names = .set_row_names(as.integer(n_rows)))
}

has_unseen_level <- function(column) !is.null(column$labels) && any(column$values < 0, na.rm = TRUE)

# Predictions in the core's form, with a column for each of the target's `labels`. A model reads
# either the prepared `columns`, or the same `rows` of the user's own `data`.
predict_external <- function(fitted, columns, data, rows, labels) {
  n_rows <- length(rows)
  for (package in fitted$packages) need_package(package, "to predict from this model")
  if (length(fitted$columns)) {
    columns <- columns[match(fitted$columns, vapply(columns, `[[`, "", "name"))]
  }
  ask <- function(unseen) {
    read_answer(fitted$predict(fitted$object, prepared_table(columns, n_rows, unseen)), n_rows)
  }
  answer <- if (n_rows == 0L) {
    matrix(0, 0L, max(length(fitted$classes), 1L))
  } else if (!is.null(fitted$given)) {
    read_answer(predict_raw(fitted, data, rows), n_rows)
  } else if (any(vapply(columns, has_unseen_level, NA))) {
    on_failure(ask(NULL), function(cause) ask(fitted$commonest))
  } else {
    ask(NULL)
  }
  if (!is.null(labels)) {
    answer <- as_probabilities(answer, fitted$classes, labels)
  } else if (!is.numeric(answer) || NCOL(answer) != 1L) {
    raise("fit_failed", "`predict` must give one number for each row of a numeric target.")
  }
  list(n_rows = n_rows, width = NCOL(answer), values = as.double(answer))
}
