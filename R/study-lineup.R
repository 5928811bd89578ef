#' The models that a study would compare
#'
#' Lists the families that [guided_model()] knows for a target, and which of them suit the data.
#'
#' @section Default models:
#' Factors with more than 10 levels are target encoded for the linear and kernel models. A family
#' that does not suit the size of the development data is skipped, and the study says so.
#'
#' | Name | Target | Used for |
#' |---|---|---|
#' | `"ols"`, `"huber"` | numeric | at least two rows for each column, and 500 columns at most |
#' | `"ridge"` | numeric | any size |
#' | `"logistic"` | classes | any size |
#' | `"elastic_net"` | either | any size; with over two classes, up to ten rows a column |
#' | `"boost"` | either | any size |
#' | `"forest"`, and `"smooth_boost"`, which boosts with random cuts | either | up to 50,000 rows |
#' | `"svm"` | either | up to 4,000 rows |
#' | `"gp"` | numeric | up to 2,000 rows |
#' | `"stack"` | either | 50 rows or more; it blends those above that suit, but for `"ols"` |
#'
#' The stack needs no fits of its own: its weights for each fold come from its members' predictions
#' of the other folds. From 500 rows, the default models are raced, as in [cross_validate()].
#'
#' @param data The development rows.
#' @inheritParams guided_model
#' @return A data frame of `model`, whether it is used by `default`, and if not the `reason`.
#' @examples
#' guided_candidates(mtcars, target = "mpg")
#' @export
guided_candidates <- function(data, target, predictors = NULL, goal = "prediction") {
  declaration <- declare(data, target, predictors = predictors, group_copies = FALSE)
  problem <- new_problem(data, declaration, predictors, NULL, NULL, NULL)
  families <- model_families(problem, check_goal(goal))
  new_table(model = families$name, default = is.na(families$skipped), reason = families$skipped)
}

# Returns the named `models`, and a table of the default families that were `skipped`.
guided_lineup <- function(models, problem, goal) {
  no_skips <- new_table(model = character(), reason = character())
  if (!is.null(models) && !is.character(models)) {
    return(list(models = as_pipelines(models, "models"), skipped = no_skips))
  }
  families <- model_families(problem, goal)
  if (!is.null(models)) {
    if (length(models) == 0L) bad_argument("models", "at least one model", models)
    chosen <- unique(vapply(models, check_choice, "", families$name, "models"))
    return(list(models = families$pipelines[chosen], skipped = no_skips))
  }
  shown <- families$is_wanted & !is.na(families$skipped)
  list(
    models = families$pipelines[is.na(families$skipped)], race = families$race,
    skipped = new_table(model = families$name[shown], reason = families$skipped[shown])
  )
}

# The core's line-up: the `name` of each family, why it is `skipped`, and their `pipelines`.
model_families <- function(problem, goal) {
  lineup <- core(rs_lineup, c(problem[c("task", "n_rows")], list(
    n_classes = length(problem$classes), n_levels = lengths(pluck_all(problem$schema, "labels")),
    seeks_explanation = goal != "prediction"
  )))
  table <- records_table(lineup$families, name = "", is_wanted = NA, skipped = NA_character_)
  families <- rlang::set_names(lineup$families, table$name)
  members <- lapply(Filter(function(family) family$in_stack, families), family_pipeline)
  c(table, list(pipelines = lapply(families, family_pipeline, members), race = lineup$race))
}

family_pipeline <- function(family, members) {
  if (family$name == "stack") {
    return(pipeline(sharing_splits(learner_stack(!!!members))))
  }
  arguments <- lapply(Filter(length, family$arguments), lapply, function(x) if (!is.na(x)) x)
  steps <- if (!is.null(family$encode_from)) {
    list(prep_target_encode(min_levels = family$encode_from), prep_scale())
  }
  pipeline(!!!steps, do.call(paste0("learner_", family$learner), arguments))
}
