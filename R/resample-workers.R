# Sends jobs to the workers of a `future` plan.

has_future_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan("next"), "sequential")
}

# One batch per worker, so the data travels once to each. Any lost batch ends the run: a ranking
# without it would be partial.
run_on_workers <- function(work, jobs, external) {
  rlang::local_options(future.globals.maxSize = Inf)
  work$threads <- work$threads %||% 1L
  work$learners <- slim_value(work$learners, new_copies(with_globals = TRUE))
  packages <- c("leakguard", if (any(external)) rev(.packages()))
  batches <- split(seq_along(jobs), seq_along(jobs) %% min(length(jobs), future::nbrOfWorkers()))
  running <- new.env(parent = emptyenv())
  on.exit(abandon(as.list(running)))
  send <- function(batch, name) {
    globals <- list(run = run_batch, work = work, jobs = jobs[batch], external = external[batch])
    running[[name]] <- future::future(
      quote(run(work, jobs, external)),
      substitute = FALSE, envir = baseenv(), globals = globals, packages = packages, seed = NULL
    )
  }
  tryCatch(
    do.call(c, lapply(unname(Map(send, batches, names(batches))), future::value)),
    FutureError = function(cause) {
      raise(
        "worker_failed", "A `future` worker was lost, so there is no result. ",
        "Set the plan again and rerun. Cause: ", conditionMessage(cause)
      )
    }
  )
}

# Frees the workers after an error or an interrupt. It does nothing to a finished future.
abandon <- function(futures) {
  # Older versions of future cannot cancel; their workers finish the batch.
  cancel <- get0("cancel", asNamespace("future"), inherits = FALSE, ifnotfound = invisible)
  for (each in futures) try(suppressWarnings(cancel(each)), silent = TRUE)
}
