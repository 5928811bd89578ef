# Lets a workflow that was fitted elsewhere take a sealed test.

# A `leakguard_model` that predicts with `workflow` as it stands. `$unchecked` says why, if its
# training rows are not all known.
tested_workflow <- function(workflow, seal, threads) {
  pipeline <- as_pipeline(workflow, "model")
  if (!workflows::is_trained_workflow(workflow)) {
    bad_input("The workflow has not been fitted. Fit it on `seal$development` first.")
  }
  development <- seal$development
  declaration <- seal$declaration
  target <- declaration$target
  blueprint <- workflow$pre$mold$blueprint
  check_outcome(names(blueprint$ptypes$outcomes), target)
  check_recipe_keeps_target(blueprint$recipe, development, target)
  inputs <- names(blueprint$ptypes$predictors)
  needed <- c(inputs, unlist(lapply(blueprint$extra_role_ptypes, names), use.names = FALSE))
  check_columns(inputs, development, "model", "the sealed data")
  claimed <- claim_columns(list(pipeline), development, declaration, NULL)
  pipeline <- claimed$pipelines[[1L]]
  predictors <- core_readable(development, intersect(c(inputs, claimed$predictors), needed))
  problem <- new_problem(development, declaration, predictors, NULL, NULL, threads)

  as_it_stands <- pipeline
  as_it_stands$learner$fitted <- storable_workflow(workflow, names(development))
  model <- fit_problem(as_it_stands, problem, development, 2L, 1L, threads)
  model$external[[1L]]$given <- needed
  model$pipeline <- portable_pipeline(pipeline, names(development))
  traced <- trace_training_rows(workflow, seal)
  if (NROW(traced$rows) > 0L) {
    seen <- new_problem(traced$rows, declaration, predictors, NULL, NULL, threads)
    model$training <- training_record(traced$rows, seen, threads)
    model$n_rows <- nrow(traced$rows)
  }
  if (!is.null(traced$gap)) {
    model$unchecked <- paste0(
      "The workflow's training rows could not all be checked against the sealed rows: ", traced$gap,
      ". To be sure, fit it with `fit(pipeline(workflow), seal$development, target)`."
    )
    raise_warning("unchecked_training", model$unchecked)
  }
  model
}

unchecked_concerns <- function(model) {
  concern <- function(text) list(code = "unchecked_training", message = text, flatters = FALSE)
  lapply(model[["unchecked"]], concern)
}

storable_workflow <- function(workflow, columns) {
  workflow <- without_training_rows(workflow)
  workflow$pre$actions <- workflow_learner(workflow)$workflow$pre$actions
  workflow$fit$actions$model$spec <- settled_spec(workflow$fit$actions$model$spec)
  workflow$pre <- portable_code(workflow$pre, columns)
  workflow$fit$fit$spec <- portable_code(workflow$fit$fit$spec, columns)
  workflow
}

# A step with `skip = TRUE` shows what it did to the target only when it is made to act.
check_recipe_keeps_target <- function(recipe, data, target) {
  if (length(recipe$steps) == 0L || !is.numeric(data[[target]])) {
    return()
  }
  recipe$steps <- lapply(recipe$steps, `[[<-`, "skip", FALSE)
  after <- on_failure(with_seed(1L, suppressWarnings(recipes::bake(recipe, data))))[[target]]
  if (is.numeric(after)) check_target_kept(after, data[[target]], target)
}

# The seal's `rows` that the workflow was fitted on, and any `gap` in that knowledge. It holds them
# preprocessed, so the seal's rows are preprocessed alike. Of equal rows, development's come first.
trace_training_rows <- function(workflow, seal) {
  mold <- workflow$pre$mold
  target <- seal$declaration$target
  sides <- list(seal$development, unseal(seal)$rows)
  with_target <- function(predictors, y) {
    if (!is.data.frame(predictors)) predictors <- as.matrix(predictors)
    c(unname(as.list(data.frame(predictors))), list(y))
  }
  forged <- function(side) {
    with_target(hardhat::forge(side, mold$blueprint)$predictors, side[[target]])
  }
  y <- mold$outcomes[[target]]
  keys <- if (length(y)) {
    on_failure(with_seed(1L, suppressWarnings(
      row_keys(c(list(with_target(mold$predictors, y)), lapply(sides, forged)))
    )))
  }
  if (is.null(keys)) {
    return(list(gap = "it does not hold them"))
  }
  trained <- keys[seq_along(y)][!is.na(y)]
  n_prepped <- mold$blueprint$recipe$tr_info$nrows %||% length(y)
  # Copies that a step made are no sign of a sealed twin.
  if (n_prepped != length(y)) trained <- unique(trained)
  found <- match(make.unique(trained), make.unique(keys[-seq_along(y)]))
  positions <- c(seal$development_idx, unseal(seal)$idx)[found]
  gap <- if (anyNA(found)) {
    paste(format_count(sum(is.na(found))), "of them are not rows of the sealed table")
  } else if (n_prepped > length(found) + sum(is.na(y))) {
    paste("it holds", format_count(length(found)), "of the", counted(n_prepped, "row"), "it saw")
  }
  list(rows = take_rows(whole_table(seal), sort(positions)), gap = gap)
}

# One key for each row of the stacked `tables`. Training and prediction round differently.
row_keys <- function(tables) {
  stack <- function(...) {
    parts <- list(...)
    if (!all(vapply(parts, is.numeric, NA))) {
      return(unlist(lapply(parts, as.character)))
    }
    core(rs_rounded_keys, as.double(unlist(parts, use.names = FALSE)), as.double(parts[[1L]]))
  }
  columns <- .mapply(stack, tables, NULL)
  names(columns) <- seq_along(columns)
  as.character(vctrs::vec_group_id(new_table(!!!columns)))
}
