#' Workflows and recipes from tidymodels
#'
#' A `workflows::workflow()` goes wherever a learner goes, with a recipe, a formula or variables as
#' its preprocessor. A `recipes::recipe()` can also be the first step of a [pipeline()], before any
#' learner. Either is prepped afresh on the training rows of every fold, inner folds included.
#' `fit()` on a bare workflow is tidymodels' own, so write `fit(pipeline(workflow), data, target)`.
#'
#' @section What it is given:
#' The columns as they are in `data`: dates, text, missing values, and factors with all their
#' levels. A target with classes comes as a factor. Held-out rows come without the target, and steps
#' with `skip = TRUE` never act on them.
#'
#' No step is added to a workflow, or to a recipe and a parsnip model. After a recipe, leakguard's
#' own learners get the steps that they always need, which `print()` shows.
#'
#' With `predictors = NULL` it gets every column that it names, in any role; the `.` of a formula
#' stands for the default predictors. Otherwise it gets `predictors`, case weights, and the declared
#' group and time. Any other column is taken out of it, with the terms made from that column. This
#' is how [guided_model()] and [leakage_cost()] keep a suspect column from it. A study also leaves
#' out free text, unless you name it in `predictors`.
#'
#' Case weights reach the model whether or not the workflow has `add_case_weights()`, and count in
#' the scores, whichever of hardhat's two kinds they are.
#'
#' @section What is not reused:
#' A fitted workflow is fitted again from its specification, and a recipe's template data is
#' dropped. A prepped recipe is reset if it has only common steps of recipes, and is otherwise
#' refused, since what a step learned cannot always be told from what it was given.
#'
#' Also refused are a preprocessor that changes the target's values, since predictions would be
#' scored on another scale; a step that reorders new rows; and a postprocessor.
#'
#' @section Tuning:
#' Give the values of `tune()` parameters as `pipeline(..., grid = )`. They are tuned like those of
#' any learner.
#'
#' @section Testing a fitted workflow:
#' [seal_test()], [guided_model()] and [audit_split()] take an `rsample::initial_split()`, or its
#' group, time or validation variant. [open_test()] scores a fitted workflow as it stands. It holds
#' its training rows after preprocessing, and these are looked up among the seal's rows, so
#' one that was fitted on a sealed row is refused. If some cannot be looked up, as after
#' downsampling, a `leakguard_unchecked_training` warning says so, and the verdict is not
#' "confirmed". A workflow keeps no record of the rows that it was tuned on.
#'
#' @examplesIf requireNamespace("workflows", quietly = TRUE)
#' spline <- recipes::recipe(mpg ~ wt + hp, mtcars) |>
#'   recipes::step_ns(wt, deg_free = parsnip::tune())
#' flow <- workflows::workflow(spline, parsnip::linear_reg())
#' fit(pipeline(flow, grid = list(deg_free = 1:2)), mtcars, "mpg", inner_folds = 3, seed = 1)
#' @family learners
#' @name tidymodels
NULL

workflow_learner <- function(workflow) {
  need_package("workflows", "to fit a workflow")
  spec <- workflow$fit$actions$model$spec
  if (is.null(spec) || is.na(preprocessor_kind(workflow))) {
    bad_input("The workflow needs a model, and a recipe, a formula or variables.")
  }
  if (length(workflow$post$actions)) {
    bad_input("The workflow has a postprocessor, which would not be applied. Remove it.")
  }
  workflow$pre[c("mold", "case_weights")] <- list(NULL)
  workflow$fit["fit"] <- list(NULL)
  workflow$trained <- FALSE
  workflow$fit$actions$model$spec <- settled_spec(spec)
  action <- workflow$pre$actions$recipe
  if (!is.null(action)) {
    action$recipe <- blank_recipe(action$recipe)
    if (!is.null(action$blueprint)) action$blueprint$fresh <- TRUE
    workflow$pre$actions$recipe <- action
  }
  learner <- new_learner("workflow", class(spec)[1L], workflow = workflow)
  if (spec$mode != "unknown") learner$tasks <- spec$mode
  learner
}

recipe_step <- function(recipe) {
  step <- new_step("recipe", NULL)
  step$recipe <- blank_recipe(recipe)
  step
}

preprocessor_kind <- function(workflow) {
  intersect(c("recipe", "formula", "variables"), names(workflow$pre$actions))[1L]
}

# The recipe of a recipe step or of a workflow learner, or `NULL`.
recipe_of <- function(part) part[["recipe"]] %||% part[["workflow"]]$pre$actions$recipe$recipe

# The step or learner that takes the user's own columns, or `NULL`. A stack may have more.
raw_part <- function(pipeline) {
  first <- parts_of(pipeline)[[1L]]
  if (first$kind %in% c("recipe", "workflow")) first
}

# For each single model within the pipeline, its raw part or `NULL`.
raw_parts <- function(pipeline) {
  if (!is_stack(pipeline) || !is.null(raw_part(pipeline))) {
    return(list(raw_part(pipeline)))
  }
  do.call(c, lapply(unname(pipeline$learner$members), raw_parts))
}

map_raw_parts <- function(pipeline, change) {
  part <- raw_part(pipeline)
  if (!is.null(part)) {
    pipeline <- with_parts(pipeline, replace(parts_of(pipeline), 1L, list(change(part))))
  } else if (is_stack(pipeline)) {
    pipeline$learner$members <- lapply(pipeline$learner$members, map_raw_parts, change)
  }
  pipeline
}

preprocessor_line <- function(part) {
  recipe <- recipe_of(part)
  actions <- part[["workflow"]]$pre$actions
  if (!is.null(recipe)) {
    kinds <- vapply(recipe$steps, function(step) sub("^step_", "", class(step)[1L]), "")
    paste0("recipe", if (length(kinds)) paste0(": ", toString(kinds)))
  } else if (!is.null(actions$formula)) {
    paste("formula:", deparse1(actions$formula$formula))
  } else {
    paste("variables:", rlang::as_label(actions$variables$variables$predictors))
  }
}

portable_pipeline <- function(pipeline, columns = NULL) {
  map_raw_parts(pipeline, function(part) {
    held <- intersect(c("recipe", "workflow"), names(part))
    formula <- part[["workflow"]]$pre$actions$formula$formula
    columns <- c(columns, recipe_of(part)$var_info$variable, all.vars(formula))
    part[held] <- portable_code(part[held], columns)
    part
  })
}

# A quosure or a formula holds the frame that it was written in, and any data there. This leaves it
# the variables that it names, apart from those that stand for `columns`.
portable_code <- function(x, columns) {
  if (inherits(x, "formula") && is.environment(environment(x))) {
    code <- as.call(c(quote(c), as.list(unclass(x))[-1L]))
    masked <- if (!".env" %in% all.names(code)) intersect(all.vars(code), columns)
    if (rlang::is_quosure(x)) x <- rlang::quo_set_expr(x, portable_code(code[[2L]], columns))
    reader <- rlang::new_function(rlang::rep_named(masked, list(NULL)), code, environment(x))
    environment(x) <- environment(portable_function(reader))
  } else if (is_users_function(x)) {
    x <- portable_function(x)
  } else if ((is.list(x) && !is.data.frame(x)) || is.call(x)) {
    parts <- as.list(unclass(x))
    inner <- which(vapply(parts, is.recursive, NA))
    x <- replace_parts(x, inner, lapply(parts[inner], portable_code, columns))
  }
  x
}

# Goes round the methods of `x`, which may refuse the change or drop attributes.
replace_parts <- function(x, at, values) {
  classes <- oldClass(x)
  x <- unclass(x)
  for (each in seq_along(at)) x[[at[each]]] <- values[[each]]
  oldClass(x) <- classes
  x
}
