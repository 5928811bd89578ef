# The one way into Rust: `core(rs_name, arguments...)` returns the value or raises the condition.
# Work on few `cells` runs on R's own thread, since starting others would take longer.
core <- function(entry_point, ..., threads = 1L, progress = "Working", cells = Inf) {
  # Most calls end before their first poll, so the watcher is made only when it is needed.
  watcher <- NULL
  poll <- function(done, total) {
    watcher <<- watcher %||% new_watcher(progress)
    watcher$poll(done, total)
  }
  on.exit(if (!is.null(watcher)) watcher$close())
  if (!missing(threads)) threads <- check_threads(threads)
  control <- list(threads = threads, brief = cells <= 2e4, poll = poll)
  # Rust hides the caller's handlers from a poll, so a time limit that it did not catch would end R.
  reply <- suspendInterrupts(entry_point(control, ...))
  error <- reply$error
  if (identical(error, "interrupted")) watcher$rethrow()
  for (found in reply$warnings) raise_warning(found$class, found$message)
  if (!is.null(error)) raise(names(error), error[[1L]])
  reply$value
}

# While Rust works, R's thread calls `poll`, which holds any interrupt or time-limit error back
# until Rust has stopped.
new_watcher <- function(label) {
  state <- new.env(parent = emptyenv())
  hold <- function(condition) {
    state$held <- condition
    FALSE
  }
  draw <- function(done, total) {
    listener <- getOption("leakguard.progress")
    if (is.function(listener)) listener(done, total)
    state$bar <- state$bar %||% cli::cli_progress_bar(
      label,
      total = total, auto_terminate = FALSE, current = FALSE, .auto_close = FALSE
    )
    cli::cli_progress_update(id = state$bar, set = done, total = total)
  }
  show <- function(done, total) {
    # Drawing code that catches errors would swallow a time limit, so only the sleep may meet one.
    if (total > 0) draw(done, total)
    allowInterrupts(Sys.sleep(0))
    TRUE
  }
  list(
    poll = function(done, total) tryCatch(show(done, total), interrupt = hold, error = hold),
    close = function() if (!is.null(state$bar)) cli::cli_progress_done(state$bar),
    rethrow = function() if (inherits(state$held, "error")) stop(state$held) else rlang::interrupt()
  )
}
