# Long work, in other R processes. A job belongs to an owner and not to a page, so a fit outlasts a
# reload. Workers that finish are kept for the next job; Stop kills one.

app_pool <- new.env(parent = emptyenv())

app_most_workers <- c(in_all = 8L, per_owner = 2L, idle = 2L)

# A job that ends within this many seconds is simply waited for, so that the page does not flicker.
app_quick_seconds <- 0.3

# `...` are further fields that the jobs must have.
app_jobs_of <- function(owner, ...) {
  fields <- list(owner = owner, ...)
  Filter(function(job) identical(mget(names(fields), job), fields), app_pool$jobs)
}

# The arguments of such a job, if one is under way.
app_under_way <- function(owner, ...) {
  jobs <- app_jobs_of(owner, ...)
  if (length(jobs)) jobs[[1L]]$arguments
}

# Runs `task` on `arguments`, then `done()` on its value, `failed()` on the error of either, or
# `stopped()` on Stop. A job takes the place of one with the same label, `folder` and `slot`.
app_start_job <- function(owner, label, task, arguments, done, folder = NULL, slot = NULL,
                          failed = report, stopped = identity) {
  report <- \(cause) app_announce(owner, failure = paste(label, "failed.", conditionMessage(cause)))
  lapply(app_jobs_of(owner, label = label, folder = folder, slot = slot), app_cancel_job)
  progress <- tempfile("job")
  job <- rlang::new_environment(list(
    id = basename(progress), owner = owner, label = label, folder = folder, slot = slot,
    task = task, arguments = arguments, done = done, failed = failed, stopped = stopped,
    progress = progress, began = Sys.time()
  ))
  app_pool$jobs[[job$id]] <- job
  app_advance_job(job, app_quick_seconds)
  app_show_jobs(owner)
  app_watch_jobs()
  invisible(job)
}

app_watch_jobs <- function(seconds = 0.1) {
  if (isTRUE(app_pool$is_watched) || length(app_pool$jobs) == 0L) {
    return(invisible())
  }
  app_pool$is_watched <- TRUE
  later::later(delay = seconds, function() {
    app_pool$is_watched <- FALSE
    on.exit(app_watch_jobs())
    for (job in app_pool$jobs) {
      app_advance_job(job)
      app_show_jobs(job$owner)
    }
  })
}

app_advance_job <- function(job, patience = 0) {
  if (!job$id %in% names(app_pool$jobs)) {
    return(invisible())
  }
  outcome <- tryCatch(app_job_outcome(job, patience), error = function(cause) list(error = cause))
  if (!is.null(outcome)) {
    app_cancel_job(job)
    shiny::isolate(tryCatch(
      if (is.null(outcome$error)) job$done(outcome$value) else stop(outcome$error),
      error = job$failed
    ))
  }
}

# The `value` or the `error`, or `NULL` while there is neither.
app_job_outcome <- function(job, patience) {
  job$worker <- job$worker %||% app_take_worker(job$owner)
  while (!is.null(job$worker)) {
    if (job$worker$get_state() == "idle") {
      settings <- options()[startsWith(names(options()), "leakguard.")]
      arguments <- list(job$task, job$arguments, job$progress, settings)
      job$worker$call(app_work, arguments, package = TRUE)
    }
    reply <- if (job$worker$poll_process(1000 * patience) == "ready") job$worker$read()
    if (is.null(reply)) break
    # callr's codes: 200 is a result, 5xx a process that has ended, and the rest are passing news.
    if (reply$code >= 500L) {
      raise("job_failed", "Its R process ended, perhaps for lack of memory. Use fewer rows.")
    }
    if (reply$code == 200L) {
      return(reply$result %||% list(error = reply$error))
    }
  }
}

# `NULL` while too many are at work.
app_take_worker <- function(owner) {
  n_running <- function(jobs) sum(vapply(jobs, function(job) !is.null(job$worker), NA))
  has_room <- n_running(app_pool$jobs) < app_most_workers[["in_all"]] &&
    n_running(app_jobs_of(owner)) < app_most_workers[["per_owner"]]
  if (has_room) {
    app_warm_worker()
    worker <- app_pool$idle[[1L]]
    app_pool$idle <- app_pool$idle[-1L]
    worker
  }
}

app_warm_worker <- function() {
  app_pool$idle <- Filter(function(worker) worker$is_alive(), app_pool$idle)
  if (length(app_pool$idle) == 0L) {
    # A worker that is killed cannot remove its temporary folder, so that goes within this one's.
    variables <- c(TERM = "dumb", TMPDIR = tempdir(check = TRUE))
    options <- callr::r_session_options(user_profile = FALSE, env = variables)
    app_pool$idle <- list(callr::r_session$new(options, wait = FALSE))
  }
}

# Ends a job, and tells nobody.
app_cancel_job <- function(job) {
  app_pool$jobs[[job$id]] <- NULL
  worker <- job$worker
  job$worker <- NULL
  if (!is.null(worker)) {
    is_spare <- worker$get_state() %in% c("idle", "starting") &&
      length(app_pool$idle) < app_most_workers[["idle"]]
    if (is_spare) app_pool$idle <- c(app_pool$idle, list(worker)) else worker$kill()
  }
  unlink(job$progress)
  app_show_jobs(job$owner)
}

app_stop_job <- function(job) {
  app_cancel_job(job)
  tryCatch(raise("stopped", job$label, " was stopped."), error = job$stopped)
}

app_close_workers <- function() {
  for (job in app_pool$jobs) app_cancel_job(job)
  for (worker in app_pool$idle) worker$kill()
  app_pool$idle <- NULL
}

# Runs in a worker. The core counts each stage of the work from zero.
app_work <- function(task, arguments, progress, settings) {
  stage <- 0L
  last <- Inf
  settings$leakguard.progress <- function(done, total) {
    if (done < last) stage <<- stage + 1L
    last <<- done
    writeLines(paste(stage, floor(100 * done / total)), progress)
  }
  rlang::local_options(!!!settings, cli.progress_show_after = Inf)
  tryCatch(list(value = rlang::exec(task, !!!arguments)), error = function(cause) {
    cause$call <- NULL
    list(error = cause)
  })
}

# The `value` of `code`, and as `notes` what the package said meanwhile.
app_with_notes <- function(code) {
  notes <- character()
  note <- function(condition) {
    notes <<- union(notes, trimws(conditionMessage(condition)))
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  value <- withCallingHandlers(code, leakguard_warning = note, leakguard_message = note)
  list(value = value, notes = notes)
}

# The list of jobs is redrawn seldom, so that Stop stays under the pointer; their progress, often.
app_show_jobs <- function(owner) {
  jobs <- app_jobs_of(owner)
  app_announce(
    owner,
    jobs = lapply(jobs, function(job) mget(c("id", "label", "folder"), job)),
    progress = unname(lapply(jobs, app_job_progress))
  )
}

app_job_progress <- function(job) {
  counts <- if (file.exists(job$progress)) scan(job$progress, quiet = TRUE)
  if (length(counts) == 2L) job$counts <- counts
  seconds <- floor(as.double(Sys.time()) - as.double(job$began))
  parts <- c(
    if (is.null(job$worker)) "waiting for its turn",
    if (length(job$counts)) sprintf("stage %d, %d%%", job$counts[1L], job$counts[2L]),
    sprintf("%d:%02d", seconds %/% 60, seconds %% 60)
  )
  list(id = job$id, percent = job$counts[2L], text = paste(parts, collapse = " \u00b7 "))
}
