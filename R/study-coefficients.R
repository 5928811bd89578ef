# The coefficients of an explanatory model, in the data's own units, with 95% intervals: least
# squares beside Huber regression for a numeric target, and logistic regression for classes.
coefficient_table <- function(data, declaration, predictors, threads = NULL, positive = NULL) {
  threads <- check_threads(threads)
  target <- read_target(data, declaration$target, positive)
  frame <- explanatory_frame(data, target, predictors)
  rows <- setdiff(seq_len(nrow(data)), na_rows(frame))
  check_design(attr(frame, "terms"), frame)
  design <- design_columns(attr(frame, "terms"), frame, treatment_contrasts(frame))
  target$values <- target$values[rows]
  if (is_classification(target)) {
    target <- recode_column(target, target$labels[sort(unique(target$values))])
  }
  weights <- weights_column(data, declaration)
  clusterings <- read_clusterings(data, declaration, rows, !is.null(weights))
  if (!is.null(weights)) {
    design$weights <- read_weights(data, weights, seq_len(nrow(data)) %in% rows)[rows]
  }
  estimate <- function(clusters) {
    estimate_coefficients(frame, c(design, list(clusters = clusters)), target, threads)
  }
  found <- estimate(if (length(clusterings)) clusterings[[1L]])
  again <- suppressWarnings(lapply(clusterings[-1L], estimate), "leakguard_warning")
  of_model <- function(model) interval_table(model, pluck_all(c(list(found), again), model))
  structure(
    list(
      table = do.call(rbind, lapply(intersect(names(model_titles), names(found)), of_model)),
      n_clusters = vapply(clusterings[names(clusterings) != "row"], max, 0L) + 1L,
      n_rows = length(rows), n_incomplete = nrow(data) - length(rows),
      weight_summary = if (!is.null(found$fit)) huber_weight_summary(found$fit),
      huber = found$fit, target = declaration$target, classes = target$labels,
      group_variable = declaration$group_variable, crossed_variable = declaration$crossed_variable,
      time_index_variable = declaration$time_index_variable
    ),
    class = "leakguard_coefficients"
  )
}

# Returns the estimates of each model, and for a numeric target without weights the Huber `fit`.
estimate_coefficients <- function(frame, design, target, threads) {
  terms <- design_names(design)
  others <- target$labels[-1L]
  if (length(others) > 1L) terms <- paste0(rep(others, each = length(terms)), ":", terms)
  classical <- core(rs_classical_regression, design, target, threads = threads)
  classical <- name_estimates(classical, terms)
  if (is_classification(target)) {
    return(list(logistic = classical))
  }
  if (!is.null(design$weights)) {
    return(list(ols = classical))
  }
  # Least squares has already named the same aliased columns.
  huber <- suppressWarnings(explanatory_huber(frame, design, threads), "leakguard_aliased")
  robust <- c(huber[c("coefficients", "covariance_root")], degrees_of_freedom = huber$df.residual)
  list(ols = classical, huber = robust, fit = huber)
}

# The complete rows as a model frame, with each column read as the rest of the package reads it.
explanatory_frame <- function(data, target, predictors) {
  as_variable <- function(column) {
    if (is.null(column$labels)) {
      as.vector(unclass(column$values))
    } else {
      structure(as.integer(column$values), levels = column$labels, class = "factor")
    }
  }
  columns <- lapply(read_frame(data, predictors)$columns, check_not_numeric_text)
  variables <- lapply(c(list(target), columns), as_variable)
  names(variables) <- c(target$name, predictors)
  variables <- structure(variables, class = "data.frame", row.names = .row_names_info(data, 0L))
  formula <- rlang::new_formula(as.name(target$name), quote(.), baseenv())
  frame <- with_formula_errors(
    stats::model.frame(formula, variables, na.action = stats::na.omit, drop.unused.levels = TRUE),
    "the predictors"
  )
  if (nrow(frame) < 2L) {
    gaps <- sort(vapply(variables, function(x) sum(is.na(x)), 0L), decreasing = TRUE)
    bad_input(
      "Coefficients need complete rows, and the data has ", nrow(frame), ". The most values are ",
      "missing from ", quoted(names(gaps)[1L]), ". Leave out or fill in such columns."
    )
  }
  # A factor of one level has no contrasts. As a constant, it is reported as aliased.
  for (j in setdiff(which(vapply(frame, nlevels, 0L) == 1L), 1L)) frame[[j]] <- 0
  check_finite_columns(frame)
}

treatment_contrasts <- function(frame) {
  coded <- Filter(function(x) is.factor(x) || is.logical(x), as.list(frame)[-1L])
  if (length(coded)) lapply(coded, function(x) "contr.treatment")
}

read_clusterings <- function(data, declaration, rows, is_weighted = FALSE) {
  found <- core(rs_clusterings, read_structure(data, declaration), rows, is_weighted)
  stats::setNames(pluck_all(found, "codes"), pluck_all(found, "unit"))
}

explanatory_huber <- function(frame, design, threads) {
  settings <- lapply(formals(huber_regression)[c("k", "max_iterations", "tolerance")], eval)
  call <- call("huber_regression", formula = stats::formula(attr(frame, "terms")))
  fit_huber(frame, design, call, frame, settings, threads)
}

# `estimates` has one element for each clustering of the rows.
interval_table <- function(model, estimates) {
  estimate <- estimates[[1L]]$coefficients
  new_table(
    model = rep(model, length(estimate)), term = names(estimate), estimate = unname(estimate),
    !!!core(rs_widest_intervals, estimates)[c("std_error", "lower", "upper")]
  )
}

#' @export
print.leakguard_coefficients <- function(x, ..., most = 30L) {
  classes <- encodeString(x$classes %||% character(), quote = "\"")
  say(
    "Coefficients for ", quoted(x$target), " with 95% intervals, from ", counted(x$n_rows, "row"),
    if (x$n_incomplete > 0L) paste0(" (", format_count(x$n_incomplete), " more were incomplete)"),
    ".", if (length(classes)) {
      paste0(" They are log odds of ", listed(classes[-1L]), " against ", classes[1L], ".")
    }
  )
  shown <- utils::head(side_by_side(x$table, format_number(x$table$estimate, 4L)), most)
  shown$Term <- encodeString(shown$Term)
  do.call(say_table, shown)
  say_bullets(coefficient_notes(x, most))
  invisible(x)
}

model_titles <- c(ols = "OLS", huber = "Huber", logistic = "Logistic")

# One row per term, with each model's estimate and interval beside the others'. `estimates` is text.
side_by_side <- function(table, estimates) {
  estimates[is.na(table$estimate)] <- "aliased"
  intervals <- format_interval(table$lower, table$upper)
  columns <- list(Term = table$term[table$model == table$model[1L]])
  for (model in unique(table$model)) {
    at <- table$model == model
    columns[paste0(model_titles[[model]], c("", " interval"))] <- list(estimates[at], intervals[at])
  }
  new_table(!!!columns)
}

coefficient_notes <- function(x, most) {
  n_terms <- sum(x$table$model == x$table$model[1L])
  weights <- x$weight_summary
  c(
    if (n_terms > most) paste0("`as.data.frame()` has all ", counted(n_terms, "term"), "."),
    if (!is.null(weights)) paste("Huber:", describe_downweighting(weights$downweighted, weights$n)),
    if (length(x$n_clusters)) cluster_note(x),
    if (all(is.na(x$table$lower))) {
      "There are no intervals, because the predictors fit the rows or separate the classes exactly."
    }
  )
}

cluster_note <- function(x) {
  of <- function(column) if (!is.null(column)) paste(" of", quoted(group_name(column)))
  counts <- x$n_clusters[c("group", "crossed group", "time")]
  units <- c(
    paste0(counted(counts[1L], "group"), of(x$group_variable)),
    paste0(counted(counts[2L], "group"), of(x$crossed_variable)),
    paste0(counted(counts[3L], "stretch", "stretches"), of(x$time_index_variable))
  )[!is.na(counts)]
  paste0(
    "The intervals are cluster-robust, over ", paste(units, collapse = " or "),
    if (length(units) > 1L) ", whichever is wider", "."
  )
}

#' @export
as.data.frame.leakguard_coefficients <- function(x, ...) x$table
