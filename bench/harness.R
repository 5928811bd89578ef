# Each file in bench/workloads/ ends with a list of workloads, each a list of:
#   name, peer     labels for the table
#   must, aim      the peer's time over ours that has to be reached, and any that is hoped for
#   setup()        makes the input; not timed
#   ours(input), theirs(input)   the timed calls
#   agree(ours, theirs, input)   TRUE if the two results say the same

parse_arguments <- function(arguments) {
  settings <- list(times = 3L, ours_only = "--ours-only" %in% arguments)
  arguments <- arguments[arguments != "--ours-only"]
  at <- match("--times", arguments)
  if (!is.na(at)) {
    settings$times <- strtoi(arguments[at + 1L])
    arguments <- arguments[-c(at, at + 1L)]
  }
  if (!isTRUE(settings$times >= 1L) || length(arguments) > 1L || any(startsWith(arguments, "--"))) {
    stop("Usage: Rscript bench/run.R [regex] [--times N] [--ours-only]", call. = FALSE)
  }
  c(settings, pattern = c(arguments, "")[1L])
}

find_workloads <- function(folder, pattern) {
  from_file <- function(path) {
    workloads <- source(path, local = new.env(parent = globalenv()), chdir = TRUE)$value
    topic <- tools::file_path_sans_ext(basename(path))
    Filter(function(w) grepl(pattern, paste0(topic, ": ", w$name), ignore.case = TRUE), workloads)
  }
  found <- do.call(c, lapply(list.files(folder, "[.]R$", full.names = TRUE), from_file))
  if (!length(found)) stop("No workload matches \"", pattern, "\".", call. = FALSE)
  found
}

use_two_threads <- function() {
  options(leakguard.threads = 2L, ranger.num.threads = 2L)
  if (requireNamespace("data.table", quietly = TRUE)) data.table::setDTthreads(2L)
  if (requireNamespace("collapse", quietly = TRUE)) collapse::set_collapse(nthreads = 2L)
  invisible()
}

# The best of `times` trials. A trial repeats a fast call for a tenth of a second and averages.
time_call <- function(fn, input, times) {
  best <- Inf
  for (trial in seq_len(times)) {
    value <- NULL
    gc()
    calls <- 0L
    start <- unclass(Sys.time())
    repeat {
      value <- fn(input)
      calls <- calls + 1L
      elapsed <- unclass(Sys.time()) - start
      if (elapsed >= 0.1) break
    }
    best <- min(best, elapsed / calls)
  }
  list(seconds = best, value = value)
}

measure <- function(workload, settings) {
  set.seed(1L)
  input <- workload$setup()
  ours <- time_call(workload$ours, input, settings$times)
  if (settings$ours_only) {
    return(list(ours = ours$seconds, verdict = "not compared", passed = TRUE))
  }
  theirs <- time_call(workload$theirs, input, settings$times)
  ratio <- theirs$seconds / ours$seconds
  agreed <- isTRUE(workload$agree(ours$value, theirs$value, input))
  verdict <- if (!agreed) {
    "no: results differ"
  } else if (ratio < workload$must) {
    "no"
  } else if (isTRUE(ratio >= workload$aim)) {
    "yes, and the aim"
  } else {
    "yes"
  }
  passed <- agreed && ratio >= workload$must
  list(
    ours = ours$seconds, peer = theirs$seconds, ratio = ratio, verdict = verdict, passed = passed
  )
}

report_workload <- function(workload, settings) {
  result <- tryCatch(measure(workload, settings), error = function(error) {
    list(verdict = paste("no: failed with", conditionMessage(error)), passed = FALSE)
  })
  print_row(
    workload$name, workload$peer, format_seconds(result$peer), format_seconds(result$ours),
    format_ratio(result$ratio), format_ratio(workload$must), format_ratio(workload$aim),
    result$verdict
  )
  result$passed
}

print_heading <- function(times) {
  cat(sprintf(
    "R %s, %s, %d cores, two threads each, best of %d.\n\n",
    getRversion(), basename(extSoftVersion()[["BLAS"]]), parallel::detectCores(), times
  ))
  print_row("Workload", "Peer", "Peer took", "leakguard took", "Ratio", "Must", "Aim", "Met")
  cat("|---|---|--:|--:|--:|--:|--:|---|\n")
}

print_row <- function(...) {
  cells <- gsub("|", "\\|", gsub("\\s+", " ", c(...)), fixed = TRUE)
  cat("|", paste(cells, collapse = " | "), "|\n")
}

format_seconds <- function(x) {
  if (is.null(x)) {
    return("")
  }
  if (x < 1) paste(signif(1000 * x, 3L), "ms") else paste(signif(x, 3L), "s")
}

# Rounded down, so that a near miss never reads as the ratio that it missed.
format_ratio <- function(x) if (is.null(x) || is.na(x)) "" else paste0(floor(10 * x) / 10, "x")
