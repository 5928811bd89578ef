# The one way into Rust: `core(rs_name, arguments...)` returns the value or raises the condition.
# `custom` computes a user's metric whenever the core asks for it.
core <- function(entry_point, ..., threads = 1L, progress = "Working", custom = NULL) {
  bar <- NULL
  on.exit(if (!is.null(bar)) cli::cli_progress_done(bar))
  draw <- function(done, total) {
    listener <- getOption("leakguard.progress")
    if (is.function(listener)) listener(done, total)
    bar <<- bar %||% cli::cli_progress_bar(
      progress,
      total = total, auto_terminate = FALSE, current = FALSE, .auto_close = FALSE
    )
    cli::cli_progress_update(id = bar, set = done, total = total)
  }
  # Called while Rust works. Drawing code that catches errors would swallow a time limit, so only
  # the sleep may meet one.
  poll <- function(work) {
    if (work[2L] > 0) draw(work[1L], work[2L])
    allowInterrupts(Sys.sleep(0))
  }
  threads <- check_threads(threads)
  control <- list(threads = threads, poll = poll, custom = custom, arguments = list(...))
  reply <- suspendInterrupts(entry_point(control, ...))
  # An error or interrupt of R's was held back until Rust had stopped and freed its memory.
  if (typeof(reply) == "externalptr") .Call(dontCheck(reply))
  for (found in reply$warnings) raise_warning(found$class, found$message)
  if (!is.null(reply$error)) raise(names(reply$error), reply$error[[1L]])
  reply$value
}
