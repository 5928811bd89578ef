# Case weights: which column holds them, and their values.

declared_weights <- function(weights, data, declaration, carried = NULL) {
  name <- declared_column(weights, data, "weights")
  if (identical(name, declaration$target)) {
    bad_input("`weights` names the target, ", quoted(name), ". Leave it out.")
  }
  inherited <- intersect(if (is.list(carried)) carried[["weights"]], names(data))
  name %||% if (length(inherited)) setdiff(inherited, declaration$target)
}

# The declared column, or else the one that hardhat has marked.
weights_column <- function(data, declaration) {
  name <- declaration[["weights"]] %||% setdiff(weight_columns(data), declaration$target)
  if (length(name) > 1L) {
    bad_input(listed(quoted(name)), " all hold case weights. Name the one to use in `weights`.")
  }
  if (length(name)) name
}

# One for a row whose target is not `known`, since it takes no part.
read_weights <- function(data, name, known = TRUE) {
  x <- .subset2(data, check_column(name, data, "weights"))
  column <- read_column(if (has_class(x, "hardhat_case_weights")) unclass(x) else x, name)
  if (column$meaning != "number") {
    refuse_column(name, "is named in `weights`, and so must hold numbers.")
  }
  weights <- replace(as.double(column$values), !known, 1)
  if (anyNA(weights)) refuse_rows(name, "weights", "missing", is.na(weights))
  if (any(is.infinite(weights))) refuse_rows(name, "weights", "infinite", is.infinite(weights))
  if (any(weights <= 0)) refuse_rows(name, "weights", "zero or negative", weights <= 0)
  most <- core(rs_limits)$weight_ratio
  if (max(weights) / min(weights) > most) {
    refuse_column(name, "holds weights that differ by more than ", log10(most), " powers of ten.")
  }
  weights
}

with_weights <- function(problem, data) {
  name <- weights_column(data, problem$declaration)
  if (!is.null(name)) {
    problem$declaration$weights <- name
    problem$dataset$weights <- read_weights(data, name, !is.na(problem$dataset$target$values))
  }
  problem
}

# The weights of new rows that a model is scored on.
scored_weights <- function(model, data) {
  name <- model[["weights"]]
  if (isTRUE(name %in% names(data))) {
    return(read_weights(data, name))
  }
  if (!is.null(name)) {
    raise_warning(
      "unused_weights", "The model was fitted with the weights in ", quoted(name), ", which these ",
      "rows lack. Every row counts the same, so the scores may differ for that reason alone."
    )
  }
  NULL
}

# Native learners answer for themselves, in the core.
check_takes_weights <- function(pipeline) {
  learner <- pipeline$learner
  if (is_stack(pipeline)) lapply(learner$members, check_takes_weights)
  spec <- learner[["workflow"]]$fit$actions$model$spec %||% learner$grid$spec[[1L]]
  advice <- if (inherits(spec, "model_spec")) {
    if (!engine_takes_weights(spec)) "Choose an engine that can."
  } else if (learner$kind == "custom" && !"weights" %in% names(formals(learner$fit))) {
    "Give its `fit` function an argument `weights`."
  }
  if (!is.null(advice) && is.null(learner[["fitted"]])) {
    raise(
      c("no_weights", "bad_input"), "The ", learner$label, " learner cannot use case weights. ",
      advice
    )
  }
}

# A model of unknown mode is asked again when it is fitted.
engine_takes_weights <- function(spec) {
  spec$mode == "unknown" || with_engine(spec, parsnip::case_weights_allowed(spec))
}

# The `workflow` and its `data`, both with the case weights of those rows.
with_workflow_weights <- function(workflow, data, weights) {
  if (is.null(weights) || !is.null(workflow$pre$actions$case_weights)) {
    return(list(workflow = workflow, data = data))
  }
  recipe <- workflow$pre$actions$recipe$recipe
  name <- intersect(weight_columns(data), as.character(recipe$var_info$variable))[1L]
  if (is.na(name)) {
    name <- unused_name("weights", names(data))
    data[[name]] <- hardhat::importance_weights(weights)
    if (!is.null(recipe)) {
      role <- recipes::recipe(data[0L, name, drop = FALSE])$var_info
      workflow$pre$actions$recipe$recipe$var_info <- vctrs::vec_rbind(recipe$var_info, role)
    }
  }
  list(workflow = workflows::add_case_weights(workflow, !!as.name(name)), data = data)
}

unused_name <- function(name, taken) utils::tail(make.unique(c(taken, name), sep = "_"), 1L)

weighted_rows_key <- function(training, weights) {
  paste(record_key(training$record), rlang::hash(weights))
}
