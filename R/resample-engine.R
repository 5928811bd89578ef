# R's part in the study loop: it runs the jobs that the core asks for.

# Returns the core's `answer`, the `candidates` with their `model` names, and the `fitted` objects
# of R learners by number.
run_study <- function(problem, data, pipelines, goal, splits, inner_folds, seed, threads) {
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
    done <- (if (remote) run_on_workers else run_batch)(work, step$jobs, step$external)
    results <- c(list(step$results), pluck_all(done, "results"))
    fitted <- do.call(c, c(list(fitted), pluck_all(done, "fitted")))
  }
  list(answer = step$answer, candidates = candidates, fitted = fitted)
}

core_on_work <- function(entry_point, work, ...) {
  custom <- metric_callback(work$setup$plan$metric, work$dataset$target$labels)
  core(entry_point, work$dataset, work$setup, ..., threads = work$threads, custom = custom)
}

# Runs a batch in this process, whether that is the user's session or a worker. Each element of the
# answer has `results`, and any `fitted` objects.
run_batch <- function(work, jobs, external) {
  native <- if (!all(external)) {
    list(list(results = core_on_work(rs_run_jobs, work, jobs[!external])))
  }
  jobs <- jobs[external]
  run <- function(at) run_external_job(work, jobs[[at]])
  c(native, lapply(cli::cli_progress_along(jobs, "Fitting"), run))
}
