# Decides which of the user's columns a workflow or a recipe is given.

# The columns that a raw part names: its `inputs`, which can shape a prediction, and `others`, such
# as ids and case weights. A `.` or an `everything()` ranges over `predictors`.
named_columns <- function(part, data, target, predictors) {
  actions <- part[["workflow"]]$pre$actions
  recipe <- recipe_of(part)
  select <- function(code, columns = names(data)) {
    names(tidyselect::eval_select(code, take_columns(data, columns, integer())))
  }
  refuse <- function(cause) {
    bad_input("The workflow's variables do not suit `data`. ", conditionMessage(cause))
  }
  others <- if (!is.null(actions$case_weights)) on_failure(select(actions$case_weights$col), refuse)
  if (!is.null(recipe)) {
    outcome <- with_role(recipe, "outcome")
    all <- check_columns(unique(recipe$var_info$variable), data, "recipe")
    others <- setdiff(all, c(with_role(recipe, "predictor"), mentioned_names(recipe$steps)))
    others <- union(others, intersect(all, weight_columns(data)))
    inputs <- setdiff(all, others)
  } else if (!is.null(actions$formula)) {
    formula <- actions$formula$formula
    outcome <- rlang::f_lhs(formula)
    outcome <- if (is.symbol(outcome)) as.character(outcome) else deparse1(outcome)
    check_columns(setdiff(all.vars(formula), "."), data, "formula")
    inputs <- all.vars(as.expression(formula_terms(formula, predictors)))
  } else {
    variables <- actions$variables$variables
    outcome <- on_failure(select(variables$outcomes), refuse)
    inputs <- on_failure(select(variables$predictors), refuse)
    is_named <- function(name) {
      is.null(on_failure(select(variables$predictors, setdiff(names(data), name))))
    }
    inputs <- Filter(function(name) name %in% predictors || is_named(name), inputs)
  }
  check_outcome(outcome, target)
  list(inputs = setdiff(inputs, target), others = setdiff(others, target))
}

check_outcome <- function(outcome, target) {
  if (!identical(outcome, target)) {
    bad_input(
      "The outcome of the workflow or recipe must be the target, ", quoted(target), ", but is ",
      if (length(outcome)) listed(quoted(outcome)) else "not stated",
      ". To model a transformed target, make it a column first."
    )
  }
}

# Settles what `predictors = NULL` means. Returns the `pipelines`, each spared the columns that it
# names, and the `predictors`: if every model names its own, those that the core can read.
claim_columns <- function(pipelines, data, declaration, predictors) {
  rivals <- Filter(function(pipeline) pipeline$learner$kind != "baseline", unname(pipelines))
  parts <- do.call(c, lapply(rivals, raw_parts))
  if (!is.null(predictors) || all(lengths(parts) == 0L)) {
    return(list(pipelines = pipelines, predictors = predictors))
  }
  named <- function(part) {
    named_columns(part, data, declaration$target, default_predictors(data, declaration))
  }
  spare <- function(part) `[[<-`(part, "spared", unlist(named(part), use.names = FALSE))
  if (all(lengths(parts) > 0L)) {
    inputs <- intersect(names(data), unlist(lapply(parts, function(part) named(part)$inputs)))
    predictors <- core_readable(data, setdiff(inputs, known_later(declaration)))
  }
  list(pipelines = lapply(pipelines, map_raw_parts, spare), predictors = predictors)
}

# A recipe of `y ~ .` names the time of the outcome too, which no model may read.
known_later <- function(declaration) {
  setdiff(declaration[["outcome_time_variable"]], declaration$time_index_variable)
}

core_readable <- function(data, columns) {
  vapply(Filter(Negate(is_numeric_text), readable_columns(data, columns)), `[[`, "", "name")
}

# Lets the pipeline's workflows and recipes keep `columns`, though they are no predictors.
spare_columns <- function(pipeline, columns) {
  map_raw_parts(pipeline, function(part) `[[<-`(part, "spared", union(part$spared, columns)))
}

# The part as it is fitted to `problem`: with its `given` columns, and no mention of any other.
bind_columns <- function(part, data, problem) {
  target <- problem$declaration$target
  declared <- declared_columns(problem$declaration)
  named <- named_columns(part, data, target, problem$predictors)
  allowed <- c(problem$predictors, declared, weight_columns(data), part$spared)
  given <- intersect(unlist(named), setdiff(allowed, known_later(problem$declaration)))
  absent <- setdiff(names(data), c(given, target))
  recipe <- recipe_of(part)
  if (!is.null(recipe)) {
    place <- c(if (part$kind == "workflow") c("workflow", "pre", "actions", "recipe"), "recipe")
    part[[place]] <- recipe_without(recipe, intersect(recipe$var_info$variable, absent))
  } else if (preprocessor_kind(part$workflow) == "formula") {
    formula <- part$workflow$pre$actions$formula$formula
    dot <- c(target, intersect(named$inputs, given))
    part$workflow$pre$actions$formula$formula <- formula_without(formula, absent, dot)
  } else {
    inputs <- rlang::new_quosure(intersect(named$inputs, given), emptyenv())
    part$workflow$pre$actions$variables$variables$predictors <- inputs
  }
  model_formula <- part[["workflow"]]$fit$actions$model$formula
  if (!is.null(model_formula)) {
    taken_out <- setdiff(unlist(named), given)
    part$workflow$fit$actions$model$formula <- formula_without(model_formula, taken_out)
  }
  part$given <- names(data)[names(data) %in% given]
  part$target <- target
  part
}

# A plain data frame, whatever kind `data` is. `rows` may hold `NA`.
take_columns <- function(data, columns, rows = seq_len(nrow(data))) {
  taken <- lapply(.subset(data, columns), take_values, rows)
  structure(taken, class = "data.frame", row.names = .set_row_names(length(rows)))
}
