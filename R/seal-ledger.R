# The record of which test rows have been opened: in this process, or in a file.

ledger_format <- 2L
process_ledger <- new.env(parent = emptyenv())

.onLoad <- function(...) {
  process_ledger$owner <- Sys.getpid()
  # extendr allocates its table of R objects in the first call, before the guard can ask for memory.
  # The linter and the generator load the R code without the core.
  if (exists("wrap__rs_metrics")) core(rs_metrics)
}

# A forked child cannot reach its parent's memory, but they share a temporary folder.
forks_ledger <- function() file.path(tempdir(check = TRUE), "leakguard-forks.rds")

# The path is made absolute, so that `setwd()` cannot start a new record.
check_ledger <- function(ledger) {
  if (is.null(ledger)) {
    return(NULL)
  }
  path <- path.expand(check_string(ledger))
  if (!file.exists(path)) {
    path <- file.path(normalizePath(dirname(path), "/", mustWork = FALSE), basename(path))
  }
  path <- normalizePath(path, "/", mustWork = FALSE)
  read_ledger(path)
  path
}

bad_ledger <- function(path, ...) raise("bad_ledger", "The ledger ", quoted(path), " ", ...)

damaged_ledger <- function(path) {
  bad_ledger(path, "is damaged, or is another kind of file. Restore it, or name another path.")
}

read_ledger <- function(path) {
  if (is.null(path)) {
    return(process_ledger$openings)
  }
  if (dir.exists(path)) bad_ledger(path, "is a folder. Name a file.")
  if (!dir.exists(dirname(path))) bad_ledger(path, "is in a folder that does not exist. Create it.")
  if (!isTRUE(file.size(path) > 0)) {
    return(list())
  }
  stored <- on_failure(tryCatch(readRDS(path), warning = function(cause) NULL))
  if (!is.list(stored) || !is_number(stored[["leakguard_ledger"]])) damaged_ledger(path)
  if (stored$leakguard_ledger > ledger_format) {
    bad_ledger(path, "has format ", stored$leakguard_ledger, ", which is newer. Update leakguard.")
  }
  openings <- stored$openings
  if (!is.list(openings) || !all(vapply(openings, is_opening, NA))) damaged_ledger(path)
  openings
}

is_opening <- function(x) {
  texts <- c("time", "look")
  is.list(x) && all(vapply(x[texts], rlang::is_string, NA)) && is.raw(x$rows)
}

write_ledger <- function(path, openings) {
  if (is.null(path)) {
    process_ledger$openings <- openings
    return(invisible())
  }
  write <- function(draft) {
    # Hashes do not compress.
    stored <- list(leakguard_ledger = ledger_format, openings = openings)
    saveRDS(stored, draft, version = 3L, compress = FALSE)
    stopifnot(identical(readRDS(draft)$openings, openings))
  }
  if (!write_atomically(path, write)) {
    bad_ledger(path, "could not be written, so the test stays sealed.")
  }
}

# Two processes cannot both take the first look. The system frees the lock of one that crashes.
lock_ledger <- function(path, patience = 10) {
  file <- file.path(dirname(path), paste0(".", basename(path), ".lock"))
  # filelock would create a file that only its owner can lock.
  if (!file.exists(file)) file.create(file, showWarnings = FALSE)
  take <- function() suppressWarnings(filelock::lock(file, timeout = 1000 * patience))
  lock <- tryCatch(take(), error = function(cause) {
    bad_ledger(path, "is in a folder that is missing or read-only, so the test stays sealed.")
  })
  lock %||% bad_ledger(path, "is in use by another process. Try again when that has finished.")
}

opening_time_format <- "%Y-%m-%d %H:%M UTC"

opening_time <- function() format(Sys.time(), opening_time_format, tz = "UTC")

# Enters a look in the seal's ledger, unless it has been taken before. Returns its `number` and
# `count` among the looks at this table, and its `reason`.
record_opening <- function(seal, table, model, keys, reason, threads) {
  # `NULL` stands for this process's memory.
  path <- seal$ledger %||% if (Sys.getpid() != process_ledger$owner) forks_ledger()
  if (!is.null(path)) {
    lock <- lock_ledger(path)
    on.exit(filelock::unlock(lock))
  }
  history <- ledger_history(seal, table, keys, threads)
  if (is.null(history$repeated)) {
    if (!is.null(history$overlapped) && is.null(reason)) refuse_second_look(history$overlapped)
    entry <- list(
      target = seal$declaration$target, model = candidate_name(model$label, model$chosen),
      time = opening_time(), look = keys[1L], reason = reason, rows = history$rows
    )
    write_ledger(path, c(read_ledger(path), list(entry)))
  }
  c(history[c("number", "count")], list(reason = history$repeated$reason %||% reason))
}

# How a look with these `keys` stands to the ledger, with the entries that it `overlapped` first and
# `repeated`.
ledger_history <- function(seal, table, keys = NULL, threads = NULL) {
  openings <- c(read_ledger(seal$ledger), if (is.null(seal$ledger)) read_ledger(forks_ledger()))
  force(table)
  history <- tryCatch(
    core(rs_look_history, table, openings, keys, sampled = FALSE, threads = threads),
    leakguard_bad_payload = function(error) damaged_ledger(seal$ledger)
  )
  named <- c("overlapped", "repeated")
  replace(history, named, lapply(history[named], function(at) if (length(at)) openings[[at + 1L]]))
}

# The record of looks holds `sampled` openings.
is_at_table <- function(seal, openings, sampled) {
  core(rs_look_history, sealed_table(seal), openings, NULL, sampled)$same_table
}

refuse_second_look <- function(first) {
  raise(
    "second_look",
    "These test rows, or some of them, were opened at ", first$time, " for ", quoted(first$model),
    ". A model or split chosen after that look may be flattered by them. To look again, give ",
    "`reason = \"...\"`; the result is then marked as a second look. If you are only running the ",
    "same code again, give the split and the fit a `seed`, so that they repeat.",
    facts = first[c("model", "time")]
  )
}
