# R's part in the study loop: state the problem, then carry the jobs that the core asks for.

most_classes <- 1000L

# Everything that a comparison or a fit needs of the data. Columns and labels are put in byte order,
# and labels without a labelled row are dropped, so that neither can shape a result or be stored.
new_problem <- function(data, declaration, predictors, positive, metric, threads) {
  predictors <- choose_predictors(data, declaration, predictors)
  ordered <- in_byte_order(enc2utf8(predictors))
  dataset <- read_dataset(data, declaration, ordered, positive, threads = threads)
  target <- dataset$target
  known <- if (target$n_missing > 0L) !is.na(target$values)
  columns <- lapply(dataset$predictors$columns, function(column) {
    canonical_labels(check_not_numeric_text(column), known)
  })
  dataset$predictors$columns <- columns
  task <- check_task(target)
  list(
    dataset = dataset, declaration = declaration, predictors = predictors, task = task,
    schema = rlang::set_names(lapply(columns, `[`, c("name", "meaning", "labels")), ordered),
    metric = check_metric(metric, task),
    classes = target$classes, positive = if (length(target$labels) == 2L) target$labels[2L],
    n_rows = nrow(data) - target$n_missing, n_missing = target$n_missing
  )
}

choose_predictors <- function(data, declaration, predictors) {
  if (is.null(predictors)) {
    return(default_predictors(data, declaration))
  }
  predictors <- check_columns(predictors, data)
  if (declaration$target %in% predictors) {
    bad_input("`predictors` includes the target, ", quoted(declaration$target), ". Remove it.")
  }
  predictors
}

canonical_labels <- function(column, known) {
  if (is.null(column$labels)) {
    return(column)
  }
  codes <- if (is.null(known)) column$values else column$values[known]
  used <- column$labels[tabulate(codes, length(column$labels)) > 0L]
  # The order of an ordered factor is part of its meaning.
  recode_column(column, if (column$meaning == "ordered") used else in_byte_order(used))
}

check_task <- function(target) {
  n_classes <- length(target$labels)
  name <- quoted(target$name)
  if (n_classes == 1L) {
    bad_input("The target ", name, " has only one class, ", quoted(target$labels), ".")
  }
  if (n_classes > most_classes) {
    raise(
      "too_large", "The target ", name, " has ", counted(n_classes, "class", "classes"),
      ", and the limit is ", format_count(most_classes), ". If it holds numbers, convert it."
    )
  }
  check_prediction_size(length(target$values), n_classes)
  if (n_classes > 0L) "classification" else "regression"
}

check_prediction_size <- function(n_rows, n_classes) {
  if (as.double(n_rows) * n_classes > 5e8) {
    raise(
      "too_large", counted(n_rows, "row"), " of ", n_classes, " classes are past the limit of 500 ",
      "million probabilities. Use fewer rows at once, or merge rare classes."
    )
  }
}

# Each score of a candidate on a split keeps about 12 kB for each class, for the bootstrap.
check_comparison_size <- function(n_candidates, n_splits, n_classes) {
  if (as.double(n_candidates) * n_splits * max(n_classes, 1L) > 5e5) {
    raise(
      "too_large", counted(n_candidates, "candidate"), " on ", counted(n_splits, "split"),
      " are past the limit of 500,000 for candidates times splits times classes. Use fewer."
    )
  }
}

# Returns the core's `answer`, the `candidates` with their `model` names, and the `fitted` objects
# of R learners by number.
run_study <- function(problem, pipelines, goal, splits, inner_folds, seed, threads) {
  n_splits <- if (is.null(splits)) 0L else length(split_labels(splits))
  if (!is.null(splits)) splits <- core_splits(splits)
  registry <- new.env(parent = emptyenv())
  expand <- function(pipeline, name) {
    candidates <- expand_candidates(slim_pipeline(pipeline), problem$schema, problem$task, registry)
    lapply(candidates, c, model = name)
  }
  candidates <- do.call(c, unname(Map(expand, pipelines, names(pipelines))))
  check_comparison_size(length(candidates), n_splits, length(problem$classes))
  plan <- list(
    goal = goal, candidates = pluck_all(candidates, "core"), metric = problem$metric,
    inner_folds = check_count(inner_folds, min = 2, max = 100), seed = seed
  )
  work <- list(
    dataset = problem$dataset, setup = list(plan = plan, splits = splits),
    learners = registry$learners, threads = threads
  )
  remote <- has_future_workers()
  results <- fitted <- list()
  repeat {
    step <- core(
      rs_advance, work$dataset, work$setup, results, !remote,
      threads = threads, progress = "Fitting",
      cells = if (is_one_linear_fit(candidates, goal)) frame_cells(work$dataset$predictors) else Inf
    )
    if (!is.null(step$answer)) break
    carry <- if (remote) carry_to_workers else carry_jobs
    carried <- carry(work, step$jobs, step$external)
    results <- c(list(step$results), carried$results)
    fitted <- c(fitted, carried$fitted)
  }
  list(answer = step$answer, candidates = candidates, fitted = fitted)
}

# Only then does the size of the data bound the time.
is_one_linear_fit <- function(candidates, goal) {
  !is.null(goal$fit) && length(candidates) == 1L &&
    candidates[[1L]]$pipeline$learner$kind %in% c("baseline", "ols", "ridge", "huber", "logistic")
}

# Runs a batch in this process, whether that is the user's session or a worker.
carry_jobs <- function(work, jobs, external) {
  native <- if (!all(external)) {
    list(core(rs_run_jobs, work$dataset, work$setup, jobs[!external], threads = work$threads))
  }
  jobs <- jobs[external]
  done <- lapply(cli::cli_progress_along(jobs, "Fitting"), function(at) {
    run_external_job(work, jobs[[at]])
  })
  list(
    results = c(native, pluck_all(done, "results")), fitted = do.call(c, pluck_all(done, "fitted"))
  )
}

# One row per candidate and metric.
standings_table <- function(standings, candidates, metrics) {
  per_metric <- function(name) rep(vapply(candidates, `[[`, "", name), each = length(metrics))
  new_table(
    model = if (!is.null(candidates[[1L]]$model)) per_metric("model"),
    candidate = per_metric("label"),
    metric = rep(metrics, length(candidates)),
    mean = unlist(pluck_all(standings, "mean")),
    std_error = unlist(pluck_all(standings, "std_error"))
  )
}

failures_table <- function(standings, candidates) {
  failures <- pluck_all(standings, "failure")
  failed <- lengths(failures) > 0L
  new_table(
    model = vapply(candidates[failed], `[[`, "", "model"),
    candidate = vapply(candidates[failed], `[[`, "", "label"),
    split = vapply(failures[failed], `[[`, 0L, "split") + 1L,
    cause = vapply(failures[failed], function(failure) failure$error[[1L]], "")
  )
}

candidate_name <- function(model, candidate) {
  ifelse(candidate == "default", model, paste0(model, " (", candidate, ")"))
}

# One line per model and cause.
failure_lines <- function(failures) {
  first <- !duplicated(failures[c("model", "cause")])
  alike <- vapply(which(first), function(at) {
    sum(failures$model == failures$model[at] & failures$cause == failures$cause[at])
  }, 0L)
  who <- candidate_name(failures$model[first], failures$candidate[first])
  who <- ifelse(alike > 1L, paste0(failures$model[first], " (", alike, " candidates)"), who)
  paste0(who, ": ", failures$cause[first], recycle0 = TRUE)
}

warn_of_run <- function(warnings, failures) {
  if (nrow(failures) > 0L) {
    lines <- paste0("\n- ", failure_lines(failures), collapse = "")
    raise_warning(
      "candidate_failed", "Failed, and so left out of the choice:", lines,
      facts = list(failures = failures)
    )
  }
  for (found in unique(warnings)) raise_warning(found$class, found$message)
}
