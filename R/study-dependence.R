#' Rows that depend on one another
#'
#' A random split flatters a model if test rows have relatives among the training rows, and new rows
#' will not. [guided_model()] searches the development rows for structures that could tie them
#' together, whatever the columns are called. It scores a quick model on the declared folds, and
#' again with each structure kept on one side. `study$dependence` has one row for each.
#'
#' | `structure` | What it is | To score new ones, declare |
#' |---|---|---|
#' | `"entity"` | A column, or a set of columns, whose values recur | `group_variable` |
#' | `"places"` | Clusters in two columns, or longitude and latitude | `coordinates` |
#' | `"clusters"` | Many tight clusters in more columns | `cluster_rows()` as the group |
#' | `"time"` | A column along which the target drifts | `time_index_variable` |
#' | `"row_order"` | The same along the order of the rows | `row_order = TRUE` |
#' | `"oversampling"` | A class whose rows were multiplied | Nothing: use the original rows |
#'
#' If you will predict for the same entities, places or period, the score as it stands is the right
#' one. Say so with `predict_for_same`, which takes the `columns` or the `structure` of a row.
#'
#' `cluster_rows()` numbers the tight clusters, so that they can be declared. It uses single linkage
#' on the scaled columns, and never the target. A row in no cluster gets a number of its own.
#'
#' @section The table:
#' `declared` and `kept_whole` are the quick model's two scores, in `metric`. It is fitted on fewer
#' rows than the study's winner, so read their difference and not their level. `declare` is R code,
#' and `message` says it all in words. `status` is one of:
#'
#' * `"flatters"`: the scores differ beyond noise, and the study is provisional.
#' * `"open"`: they differ, but there are so few values that it may be an ordinary category.
#' * `"answered"`: you predict for the same ones.
#' * `"harmless"`: the scores do not differ.
#'
#' @param data A data frame.
#' @param columns The names of two or more numeric columns.
#' @inheritParams guided_model
#' @return `cluster_rows()` returns an integer for each row.
#' @examples
#' # Five visits of each patient, and no id.
#' set.seed(1)
#' patients <- data.frame(age = sample(20:80, 60, TRUE), height = round(rnorm(60, 170, 10)))
#' visits <- transform(patients[rep(1:60, 5), ], dose = runif(300))
#' visits$pressure <- visits$dose + rnorm(60) + rnorm(300, sd = 0.3)
#' study <- guided_model(visits, "pressure", models = "forest", train_fraction = 0.8, seed = 1)
#' study$dependence$message
#'
#' readings <- data.frame(a = rnorm(20), b = rnorm(20), c = rnorm(20))[rep(1:20, 10), ]
#' table(cluster_rows(readings + rnorm(600, sd = 0.05), c("a", "b", "c")))
#' @name dependence
NULL

#' @rdname dependence
#' @export
cluster_rows <- function(data, columns, threads = NULL) {
  check_data(if (!missing(data)) data, "data")
  columns <- check_columns(if (!missing(columns)) columns, data, "columns")
  core(rs_cluster_rows, read_frame(data, columns), threads = threads)
}

structure_names <- c("entity", "clusters", "places", "time", "row_order", "oversampling")

check_same <- function(predict_for_same, data) {
  predict_for_same <- predict_for_same %||% character()
  known <- c(names(data), structure_names)
  if (!is.character(predict_for_same) || !all(predict_for_same %in% known)) {
    expected <- paste("column names, or any of", toString(quoted(structure_names)))
    bad_argument("predict_for_same", expected, predict_for_same)
  }
  enc2utf8(unname(predict_for_same))
}

assess_dependence <- function(development, problem, audit, settings) {
  declaration <- problem$declaration
  declared <- setdiff(declared_columns(declaration), declaration$coordinates)
  others <- setdiff(names(development), c(declared, declaration[["weights"]], problem$predictors))
  same <- check_same(settings$predict_for_same, development)
  found <- core(
    rs_assess_dependence, with_ids_as_labels(problem$dataset, audit),
    readable_frame(development, others),
    list(
      findings = all_findings(audit), same = same, same_kinds = intersect(same, structure_names),
      has_coordinates = !is.null(declaration$coordinates), metric = problem$metric,
      seed = settings$seed
    ),
    threads = settings$threads
  )
  found <- lapply(found, function(it) {
    it$columns <- intersect(names(development), unlist(it$columns))
    it$declare <- dependence_declaration(it, development, problem)
    it$message <- dependence_message(it, development, problem$metric)
    replace(it, "metric", problem$metric)
  })
  table <- records_table(
    lapply(found, \(it) replace(it, "columns", toString(it$columns))),
    structure = "", columns = "", metric = "", declared = 0, kept_whole = 0, status = "",
    declare = "", message = ""
  )
  # A name may hold a comma, so the verdict and the app read the records.
  structure(table, records = found)
}

# The order of an id's values says nothing of a new entity, and may even come from the target.
with_ids_as_labels <- function(dataset, audit) {
  entities <- Filter(function(found) found$code == "undeclared_group", all_findings(audit))
  ids <- unlist(pluck_all(entities, "predictors"))
  dataset$predictors$columns <- lapply(dataset$predictors$columns, function(column) {
    if (!column$name %in% ids) {
      return(column)
    }
    if (is.null(column$labels)) column <- as_categories(column)
    replace(column, "meaning", "factor")
  })
  dataset
}

# The arguments that keep a structure whole, as R code.
dependence_declaration <- function(found, data, problem) {
  columns <- deparse1(found$columns)
  as_group <- function(names) {
    declared <- problem$declaration$group_variable
    paste("group_variable =", deparse1(
      if (is.null(declared) || found$holds_groups) names else list(declared, names)
    ))
  }
  switch(found$structure,
    entity = paste0(as_group(found$columns), kept_predictors(found$columns, data, problem)),
    clusters = as_group(cluster_column(data)),
    places = paste0(
      "coordinates = ", columns,
      if (!is.null(found$reach)) paste(", buffer =", signif(found$reach, 2L))
    ),
    time = paste("time_index_variable =", columns),
    row_order = "row_order = TRUE",
    oversampling = NA_character_
  )
}

cluster_column <- function(data) utils::tail(make.unique(c(names(data), "cluster")), 1L)

# A group column is no predictor unless it is named as one, and an entity's age or size should be.
kept_predictors <- function(columns, data, problem) {
  is_id <- length(columns) == 1L && !is.double(.subset2(data, columns))
  if (!is_id && any(columns %in% problem$predictors)) {
    paste(", predictors =", deparse1(problem$predictors))
  }
}

dependence_message <- function(found, data, metric) {
  scores <- function(otherwise) {
    paste0(
      " A quick model's ", metric_name(metric), " is ", format_number(found$declared),
      " as the rows are split, and ", format_number(found$kept_whole), " ", otherwise, "."
    )
  }
  if (found$structure == "oversampling") {
    return(paste0(
      "The table was oversampled: ", counted(found$count, "development row"), " were made from ",
      "others. Its mix of outcomes is not that of use, which distorts the score and its interval.",
      scores("on the originals"), " Give the rows as they were before."
    ))
  }
  units <- switch(found$structure, entity = "entities", clusters = "clusters", places = "places")
  new <- if (is.null(units)) "another period" else paste("new", units)
  same <- paste("the same", units %||% "period")
  answer <- if (length(found$columns) == 1L) found$columns else found$structure
  paste0(describe_structure(found), scores(paste("on", new)), switch(found$status,
    harmless = " That is no real difference.",
    answered = paste0(" You predict for ", same, "."),
    paste0(
      " To predict for ", new, ", ", step_before_declaring(found, data), "set `", found$declare,
      "`. For ", same, ", set `predict_for_same = ", deparse1(answer), "`."
    )
  ))
}

describe_structure <- function(found) {
  columns <- listed(quoted(found$columns))
  count <- format_count(found$count)
  switch(found$structure,
    entity = paste0(
      if (length(found$columns) == 1L) {
        paste0("Rows share ", count, " values of ", columns)
      } else {
        paste0(columns, " recur together in ", count, " combinations")
      },
      ", like entities with several rows each."
    ),
    clusters = paste0("The rows form many tight clusters in ", columns, "."),
    places = paste0("Rows that are close in ", columns, " have similar targets."),
    time = paste0(columns, " orders the rows as time does."),
    row_order = "Neighbouring rows have similar targets, as in a time series."
  )
}

step_before_declaring <- function(found, data) {
  is_text <- function(name) has_class(data[[name]], c("character", "factor"))
  if (found$structure == "clusters") {
    columns <- deparse1(found$columns)
    paste0("add `data$", cluster_column(data), " <- cluster_rows(data, ", columns, ")` and ")
  } else if (found$structure == "time" && is_text(found$columns)) {
    "convert it to dates and "
  }
}
