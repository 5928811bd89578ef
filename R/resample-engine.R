# R's part in the study loop: it carries the jobs that the core asks for.

# Each score of a candidate on a split keeps about 20 kB for each class, for the bootstrap.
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
run_study <- function(problem, data, pipelines, goal, splits, inner_folds, seed, threads) {
  n_splits <- if (is.null(splits)) 0L else length(split_labels(splits))
  shown <- rows_for_choosing(splits)
  if (!is.null(splits)) splits <- core_splits(splits)
  if (!is.null(problem$dataset$weights)) lapply(pipelines, check_takes_weights)
  registry <- new.env(parent = emptyenv())
  expand <- function(pipeline, name) {
    pipeline <- map_raw_parts(pipeline, function(part) bind_columns(part, data, problem))
    candidates <- expand_candidates(pipeline, problem$schema, problem$task, registry)
    lapply(candidates, c, model = name)
  }
  candidates <- do.call(c, unname(Map(expand, pipelines, names(pipelines))))
  check_comparison_size(length(candidates), n_splits, length(problem$classes))
  plan <- list(
    goal = goal, candidates = pluck_all(candidates, "core"), metric = problem$metric,
    inner_folds = check_count(inner_folds, min = 2, max = 100), seed = seed
  )
  models <- match(vapply(candidates, `[[`, "", "model"), names(pipelines))
  plan$race <- if (!is.null(problem$race)) c(problem$race, list(models = as.list(models)))
  plan$most_rows <- problem$most_rows
  plan$postprocess <- problem[["postprocess"]]
  work <- list(
    dataset = problem$dataset, setup = list(plan = plan, splits = splits),
    learners = registry$learners, raw = raw_table(registry$learners, data, shown), threads = threads
  )
  remote <- has_future_workers()
  results <- fitted <- list()
  repeat {
    step <- core_on_work(rs_advance, work, results, !remote, progress = "Fitting")
    if (!is.null(step$answer)) break
    carry <- if (remote) carry_to_workers else carry_jobs
    carried <- carry(work, step$jobs, step$external)
    results <- c(list(step$results), carried$results)
    fitted <- c(fitted, carried$fitted)
  }
  list(answer = step$answer, candidates = candidates, fitted = fitted)
}

core_on_work <- function(entry_point, work, ...) {
  custom <- metric_callback(work$setup$plan$metric, work$dataset$target$labels)
  core(entry_point, work$dataset, work$setup, ..., threads = work$threads, custom = custom)
}

# Runs a batch in this process, whether that is the user's session or a worker.
carry_jobs <- function(work, jobs, external) {
  native <- if (!all(external)) {
    list(core_on_work(rs_run_jobs, work, jobs[!external]))
  }
  jobs <- jobs[external]
  done <- lapply(cli::cli_progress_along(jobs, "Fitting"), function(at) {
    run_external_job(work, jobs[[at]])
  })
  list(
    results = c(native, pluck_all(done, "results")), fitted = do.call(c, pluck_all(done, "fitted"))
  )
}
