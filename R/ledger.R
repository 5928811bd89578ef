# The record of which test rows have been opened: in this process, or in a file.

ledger_format <- 1L
process_ledger <- new.env(parent = emptyenv())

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
  stored <- tryCatch(readRDS(path), error = function(error) NULL, warning = function(warning) NULL)
  if (!is.list(stored) || !is_number(stored[["leakguard_ledger"]])) damaged_ledger(path)
  if (stored$leakguard_ledger > ledger_format) {
    bad_ledger(path, "has format ", stored$leakguard_ledger, ", which is newer. Update leakguard.")
  }
  openings <- stored$openings
  if (!is.list(openings) || !all(vapply(openings, is_opening, NA))) damaged_ledger(path)
  openings
}

is_opening <- function(x) {
  texts <- c("target", "model", "time", "look")
  is.list(x) && all(vapply(x[texts], rlang::is_string, NA)) && is.raw(x$rows)
}

write_ledger <- function(path, openings) {
  if (is.null(path)) {
    process_ledger$openings <- openings
    return(invisible())
  }
  draft <- tempfile(".ledger", dirname(path))
  on.exit(unlink(draft))
  write <- function() {
    saveRDS(list(leakguard_ledger = ledger_format, openings = openings), draft, version = 3L)
    identical(readRDS(draft)$openings, openings) && file.rename(draft, path)
  }
  if (!tryCatch(write(), error = function(error) FALSE, warning = function(warning) FALSE)) {
    bad_ledger(path, "could not be written, so the test stays sealed.")
  }
}

# Making a folder is atomic, so two processes cannot both take the first look.
lock_ledger <- function(path, patience = 10) {
  if (is.null(path)) {
    return(NULL)
  }
  lock <- paste0(path, ".lock")
  deadline <- Sys.time() + patience
  while (!dir.create(lock, showWarnings = FALSE)) {
    if (file.access(dirname(path), 2L) != 0L) {
      bad_ledger(path, "is in a folder that is missing or read-only, so the test stays sealed.")
    }
    if (Sys.time() > deadline) {
      bad_ledger(path, "is in use. If no other process is opening a test, delete ", quoted(lock), ".")
    }
    Sys.sleep(0.02)
  }
  lock
}

# Returns the entry of this look: the earlier one if it has been taken before, or else a new one.
record_opening <- function(seal, table, model, look, reason) {
  path <- seal$ledger
  lock <- lock_ledger(path)
  on.exit(unlink(lock, recursive = TRUE))
  openings <- read_ledger(path)
  target <- seal$declaration$target
  earlier <- openings[vapply(openings, `[[`, "", "target") == target]
  compared <- tryCatch(
    core(rs_compare_openings, table, pluck_all(earlier, "rows")),
    leakguard_bad_payload = function(error) damaged_ledger(path)
  )
  earlier <- earlier[compared$overlaps]
  repeated <- match(look, vapply(earlier, `[[`, "", "look"))
  if (!is.na(repeated)) {
    return(earlier[[repeated]])
  }
  if (length(earlier) && is.null(reason)) refuse_second_look(earlier[[1L]])
  entry <- list(
    target = target, model = candidate_name(model$label, model$chosen),
    time = format(Sys.time(), "%Y-%m-%d %H:%M UTC", tz = "UTC"), look = look,
    reason = if (length(earlier)) reason, rows = compared$rows
  )
  write_ledger(path, c(openings, list(entry)))
  entry
}

refuse_second_look <- function(first) {
  raise(
    "second_look",
    "These test rows, or some of them, were opened at ", first$time, " for ", quoted(first$model),
    ". A model or split chosen after that look may be flattered by them. To look again, give ",
    "`reason = \"...\"`; the result is then marked as a second look.",
    facts = first[c("model", "time")]
  )
}
