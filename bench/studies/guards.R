# Switches off each guard in the R code in turn, and lists those that no test then misses:
#   Rscript bench/studies/guards.R [regex of function names]
#
# A guard is an `if` that leads straight to an error or a warning. The generated odd inputs do not
# count as a test here, since they would notice almost anything.

package <- asNamespace("leakguard")
raising <- "^(raise(_warning)?$|bad_|refuse|damaged_|unreadable_|stop_for_)"
state <- new.env()

switched <- function(guard, holds) {
  if (holds) state$reached <- union(state$reached, guard)
  if (identical(guard, state$off)) FALSE else holds
}

raises <- function(code) {
  if (rlang::is_call(code, "{")) code <- code[[length(code)]]
  is.call(code) && is.symbol(code[[1L]]) && grepl(raising, as.character(code[[1L]]))
}

with_switches <- function(code, owner) {
  if (!is.call(code)) {
    return(code)
  }
  for (at in seq_along(code)) {
    if (is.call(code[[at]])) code[[at]] <- with_switches(code[[at]], owner)
  }
  if (rlang::is_call(code, "if") && raises(code[[3L]])) {
    guard <- paste0(owner, ": ", deparse1(code[[2L]]))
    state$guards <- union(state$guards, guard)
    code[[2L]] <- as.call(list(switched, guard, code[[2L]]))
  }
  code
}

methods <- getNamespaceInfo(package, "S3methods")
pattern <- c(commandArgs(trailingOnly = TRUE), "")[1L]
functions <- Filter(rlang::is_closure, mget(ls(package, pattern = pattern), package))
for (name in names(functions)) {
  fn <- functions[[name]]
  # One function may serve as several methods.
  owner <- names(functions)[Position(function(other) identical(other, fn), functions)]
  if (identical(changed <- with_switches(body(fn), owner), body(fn))) next
  body(fn) <- changed
  rlang::env_binding_unlock(package, name)
  assign(name, fn, package)
  at <- match(name, methods[, 3L])
  if (is.na(at)) next
  home <- if (is.na(methods[at, 4L])) package else asNamespace(methods[at, 4L])
  registerS3method(methods[at, 1L], methods[at, 2L], fn, home)
}

passes <- function(file) {
  # This fork stands in for a process, with a record of openings of its own.
  assign("owner", Sys.getpid(), package$process_ledger)
  unlink(package$forks_ledger())
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  results <- as.data.frame(testthat::test_file(
    file, "silent",
    package = "leakguard", load_package = "installed"
  ))
  !any(results$failed > 0L | results$error)
}

# Each run starts with no test opened, and cannot hang the others.
in_fork <- function(work) {
  child <- parallel::mcparallel(work)
  answer <- parallel::mccollect(child, wait = FALSE, timeout = 120)
  if (is.null(answer)) tools::pskill(child$pid, tools::SIGKILL)
  answer[[1L]]
}

is_missed <- function(file, guard) {
  state$off <- guard
  !isTRUE(in_fork(passes(file)))
}

reached_by <- function(file) {
  seconds <- system.time(stopifnot(passes(file)))[["elapsed"]]
  list(guards = state$reached, seconds = seconds)
}

files <- list.files("tests/testthat", "^test-", full.names = TRUE)
files <- files[!grepl("odd-inputs|app-browser", files)]
runs <- lapply(files, function(file) in_fork(reached_by(file)))
quickest <- order(vapply(runs, `[[`, 0, "seconds"))
is_tested <- function(guard) {
  reaching <- Filter(function(at) guard %in% runs[[at]]$guards, quickest)
  !is.null(Find(function(file) is_missed(file, guard), files[reaching]))
}
tested <- vapply(state$guards, is_tested, NA)
writeLines(c(state$guards[!tested], paste(sum(tested), "of", length(tested), "guards are tested.")))
quit(status = as.integer(!all(tested)))
