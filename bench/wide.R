# Times the exported functions on tables of many shapes, each beside its nearest peer.
#
#   Rscript bench/wide.R [regex of calls] [regex of shapes]
#
# A cell is our time and, in brackets, the peer's time over ours. A peer is stopped at three times
# our time or one second, whichever is longer. Calls with no peer can be read against the row "one
# pass".

library(leakguard)
harness <- new.env()
sys.source("bench/harness.R", harness)
harness$use_two_threads()
shapes <- source("bench/wide/shapes.R")$value
calls <- source("bench/wide/calls.R")$value

patterns <- c(commandArgs(trailingOnly = TRUE), "", "")
calls <- calls[grepl(patterns[1L], names(calls))]
shapes <- shapes[grepl(patterns[2L], names(shapes))]
for (package in c("rsample", "recipes", "ranger", "ggplot2", "dplyr", "glmnet")) loadNamespace(
  package
)
grDevices::pdf(NULL)

# Quick calls run again, since a first call pays for loading code.
seconds <- function(fn, input) {
  once <- function() {
    start <- unclass(Sys.time())
    suppressMessages(suppressWarnings(fn(input)))
    unclass(Sys.time()) - start
  }
  first <- once()
  if (first > 0.3) first else min(first, once(), if (first < 0.05) c(once(), once()))
}

peer_ratio <- function(fn, input, ours) {
  limit <- max(1, 3 * ours)
  start <- unclass(Sys.time())
  on.exit(setTimeLimit())
  setTimeLimit(elapsed = limit, transient = TRUE)
  theirs <- tryCatch(seconds(fn, input), error = function(cause) NA)
  setTimeLimit()
  if (!is.na(theirs)) {
    paste0(signif(theirs / ours, 2L), "x")
  } else if (unclass(Sys.time()) - start >= limit) {
    paste0(">", floor(limit / ours), "x")
  } else {
    "peer fails"
  }
}

cell <- function(call, input) {
  if (!is.null(call$suits) && !call$suits(input)) {
    return("")
  }
  for (name in call$needs) suppressMessages(suppressWarnings(input[[name]]))
  ours <- seconds(call$ours, input)
  ratio <- if (!is.null(call$theirs)) paste0(" (", peer_ratio(call$theirs, input, ours), ")")
  paste0(harness$format_seconds(signif(ours, 2L)), ratio)
}

columns <- lapply(shapes, function(make) {
  set.seed(1L)
  input <- make()
  guarded <- function(call) tryCatch(cell(call, input), error = conditionMessage)
  vapply(calls, guarded, "")
})

harness$print_row("Call", "Peer", names(shapes))
cat("|---|---|", strrep("--:|", length(shapes)), "\n", sep = "")
for (name in names(calls)) {
  harness$print_row(name, c(calls[[name]]$peer, "")[1L], vapply(columns, `[[`, "", name))
}
