# What outlasts a page: the rows that have been `seen`, the `shelf` of work on each table, and the
# `ledger` of openings.

app_new_memory <- function(ledger) {
  list2env(list(seen = list(), shelf = list(), ledger = ledger), parent = emptyenv())
}

# The memories of whoever runs this R process. Their ledger is the one that `open_test()` uses.
app_analyst <- new.env(parent = emptyenv())

# Returns the function that finds a table's memory. A prepared example has one to itself, so that
# trying one does not spend the test of the other.
app_memories <- function(served, folder, example, example_table) {
  owner <- if (served) new.env(parent = emptyenv()) else app_analyst
  function(table) {
    is_example <- !is.null(example) && identical(table, example_table)
    ledger <- if (served) tempfile("ledger", folder) else if (is_example) tempfile("ledger")
    rlang::env_cache(owner, if (is_example) example else "own", app_new_memory(ledger))
  }
}

app_is_served <- function(launch, host) !launch || !host %in% c("127.0.0.1", "localhost", "::1")

# A proxy on this computer makes any visitor look local, but says that it is forwarding.
app_is_forwarded <- function(request) {
  any(c("HTTP_FORWARDED", "HTTP_X_FORWARDED_FOR", "HTTP_X_REAL_IP") %in% names(request))
}

# The place of a table's entry, or the next free one.
app_entry_of <- function(entries, table) {
  Position(function(each) identical(each$table, table), entries, nomatch = length(entries) + 1L)
}

# From now on all but the `unseen` rows of `table`, the current table or its start, count as seen.
app_mark_seen <- function(state, table, unseen = integer()) {
  memory <- state$memory_of(state$table)
  memory$seen[[app_entry_of(memory$seen, table)]] <- list(table = table, unseen = unseen)
}

# What follows from a declaration, and what the visitor chose. Each table keeps its own.
app_outcomes <- c(
  "declaration", "split", "testable", "development", "guide", "revisions", "promoted", "final",
  "handbook"
)
app_choices <- c(
  "draft", "chosen_for", "offered", "predictors", "availability", "waivers", "models", "mode"
)

app_shelved <- function(state, table) {
  shelf <- state$memory_of(table)$shelf
  shelf[app_entry_of(shelf, table)][[1L]]
}

app_shelve <- function(state) {
  work <- lapply(rlang::set_names(c("table", app_outcomes, app_choices)), function(x) state[[x]])
  if (!is.null(work$declaration)) {
    # Another tab may have opened the test, and its result cannot be had again.
    work["final"] <- list(work$final %||% app_shelved(state, work$table)$final)
    memory <- state$memory_of(work$table)
    memory$shelf[[app_entry_of(memory$shelf, work$table)]] <- work
  }
}

# `table` is `NULL` while there is none to read. A table that comes back finds all as it was left.
# A new one inherits the choices, since it may be the same file read in another way.
app_use_table <- function(state, table) {
  if (identical(table, state$table)) {
    return(invisible())
  }
  app_shelve(state)
  kept <- app_shelved(state, table)
  for (field in c(app_outcomes, if (!is.null(kept)) app_choices)) state[[field]] <- kept[[field]]
  state$table <- table
  if (!is.null(table)) app_mark_seen(state, utils::head(table, app_preview_rows))
  # Its test rows may have been seen meanwhile, in another reading of the same file.
  if (isTRUE(kept$testable) && is.null(kept$final) && !app_test_is_unseen(state)) {
    state$declaration <- NULL
  }
}
