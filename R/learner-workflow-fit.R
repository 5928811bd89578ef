# Fits and predicts the pipelines that read the user's own columns.

# What a job needs of one candidate. The rest of a pipeline after its recipe loses its classes, so
# that its functions are slimmed for workers like any others.
raw_learner <- function(pipeline) {
  part <- raw_part(pipeline)
  learner <- part[intersect(c("recipe", "workflow", "fitted", "given", "target"), names(part))]
  tunable <- intersect(c("recipe", "workflow"), names(part))
  learner[tunable] <- with_tuned_values(learner[tunable], part$grid$tuned[[1L]])
  if (part$kind == "recipe") {
    learner$rest <- list(steps = pipeline$steps[-1L], learner = unclass(pipeline$learner))
  }
  learner
}

# The columns that some learner is given, blank outside the rows that are `shown`.
raw_table <- function(learners, data, shown) {
  columns <- unique(unlist(lapply(learners, `[`, c("given", "target"))))
  rows <- seq_len(nrow(data))
  if (!is.null(shown)) rows[-shown] <- NA
  if (length(columns)) take_columns(data, columns, rows)
}

# `y` is the target of the job's training rows.
fit_raw <- function(learner, work, input, y) {
  rows <- input$rows + 1L
  data <- take_columns(work$raw, intersect(names(work$raw), c(learner$given, learner$target)), rows)
  own <- data[[learner$target]]
  data[[learner$target]] <- if (is.factor(own)) droplevels(own) else y
  fitted <- if (!is.null(learner$fitted)) {
    list(object = learner$fitted)
  } else if (is.null(learner$rest)) {
    weighted <- with_workflow_weights(learner$workflow, data, input$weights)
    list(object = fit_workflow(weighted$workflow, weighted$data, learner$target))
  } else {
    fit_after_recipe(learner, data, rows, work, input)
  }
  recipe <- recipe_of(learner)
  packages <- c(if (is.null(learner$rest)) "workflows", attr(recipe, "leakguard_packages"))
  given <- setdiff(learner$given, weight_columns(data))
  c(fitted, list(given = given, classes = levels(y), packages = packages))
}

fit_workflow <- function(workflow, data, target) {
  need_package("workflows", "to fit a workflow")
  spec <- workflow$fit$actions$model$spec
  mode <- if (is.factor(data[[target]])) "classification" else "regression"
  recipe <- workflow$pre$actions$recipe$recipe
  if (!is.null(recipe)) workflow$pre$actions$recipe$recipe <- recipe_for(recipe, data)
  fitted <- with_engine(spec, {
    if (spec$mode == "unknown") workflow$fit$actions$model$spec <- parsnip::set_mode(spec, mode)
    generics::fit(workflow, data)
  })
  check_target_kept(fitted$pre$mold$outcomes[[target]], data[[target]], target)
  without_training_rows(fitted)
}

without_training_rows <- function(workflow) {
  workflow$pre$mold[c("predictors", "outcomes", "extras")] <- list(NULL)
  workflow$pre["case_weights"] <- list(NULL)
  workflow
}

check_target_kept <- function(after, before, target) {
  if (is.null(after) || is.factor(after) != is.factor(before) || !all(after %in% before)) {
    bad_input(
      "The recipe changes the target, ", quoted(target), ", so predictions would be scored on ",
      "another scale. Transform it in the data, before splitting."
    )
  }
}

fit_after_recipe <- function(learner, data, rows, work, input) {
  target <- learner$target
  # Steps may drop or repeat training rows, and no selector can pick up the target's names.
  data <- replace_parts(data, target, list(stats::setNames(data[[target]], rows)))
  mold <- hardhat::mold(recipe_for(learner$recipe, data), data)
  y <- mold$outcomes[[target]]
  check_target_kept(y, data[[target]], target)
  baked <- as.data.frame(mold$predictors)
  baked[[target]] <- unname(y)
  origins <- strtoi(rlang::names2(y), 10L)
  weights <- if (!is.null(input$weights)) unused_name("weights", names(baked))
  # A row that a step made up has the mean weight.
  places <- match(origins, rows, nomatch = length(rows) + 1L)
  if (!is.null(weights)) baked[[weights]] <- c(input$weights, 1)[places]
  declaration <- declare(baked, target, group_copies = FALSE, weights = weights)
  positive <- if (nlevels(y) == 2L && length(work$dataset$target$labels) == 2L) {
    work$dataset$target$labels[2L]
  }
  problem <- new_problem(baked, declaration, NULL, positive, NULL, work$threads)
  problem$dataset$structure <- structure_of_rows(work$dataset$structure, origins, nrow(work$raw))
  problem$origin <- list(after_recipe = TRUE)
  model <- fit_problem(
    learner$rest, problem, baked, work$setup$plan$inner_folds, input$seed, work$threads
  )
  model[c("training", "profile")] <- NULL
  list(blueprint = mold$blueprint, object = model)
}

# Inner folds obey the declaration after a recipe too. A row that a step made up has no `origin`,
# and could blend any groups or times, so then there is one group and no inner fold.
structure_of_rows <- function(structure, origins, n_rows) {
  take <- function(x) {
    if (is.list(x)) lapply(x, take) else if (NROW(x) == n_rows) take_values(x, origins) else x
  }
  if (anyNA(origins)) {
    return(if (any(lengths(structure) == n_rows)) list(groups = rep(1L, length(origins))))
  }
  structure <- take(structure)
  if (anyDuplicated(origins) && is.null(structure$groups)) structure$groups <- origins
  structure
}

# The answer for `rows` of `data`, in any form that `read_answer()` takes.
predict_raw <- function(fitted, data, rows) {
  data <- take_columns(data, intersect(fitted$given, names(data)), rows)
  model <- fitted$object
  is_numeric <- is.null(fitted$classes)
  if (!is.null(fitted$blueprint)) {
    baked <- hardhat::forge(data, fitted$blueprint)$predictors
    return(stats::predict(model, baked, type = if (is_numeric) "response" else "prob"))
  }
  type <- if (is_numeric) "numeric" else "prob"
  with_engine(model$fit$actions$model$spec, stats::predict(model, data, type = type))
}

# The columns besides its predictors that a fitted model reads, such as ids.
raw_columns <- function(model) {
  union(unlist(pluck_all(model$external, "given")), model$inputs)
}

# A learner after a recipe reports what it would alone.
with_inner_details <- function(model) {
  inner <- if (!is_stack(model$pipeline)) model$external[[1L]]
  if (!is.null(inner$blueprint)) {
    model[c("features", "details")] <- inner$object[c("features", "details")]
  }
  model
}
