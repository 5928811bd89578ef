# The split of a table, whose test rows its owner has never seen: in no project, and not before the
# file was read again, corrected or reordered. All of this runs in a worker.

app_seed <- 1L

app_preview_rows <- 5L

# The `rows` of the project's table that are unseen, and the other projects that have seen some.
app_unseen <- function(project, table = app_load(project$folder, project$reading$file)) {
  rows <- project$seen[[project$reading$file]]
  seen_in <- character()
  for (other in app_projects(dirname(project$folder))) {
    if (!any(other$reading$columns$column %in% names(table))) next
    for (file in names(other$seen)) {
      # A project that is being deleted has nothing more to say.
      earlier <- tryCatch(app_load(other$folder, file), leakguard_bad_payload = function(e) NULL)
      was <- if (!is.null(earlier)) same_rows(table, earlier)
      seen <- intersect(rows, which(!is.na(was) & !was %in% other$seen[[file]]))
      rows <- setdiff(rows, seen)
      if (length(seen) && other$folder != project$folder) seen_in <- union(seen_in, other$name)
    }
  }
  list(rows = rows, seen_in = seen_in)
}

# Returns the `setting` of a declaration, whether it is `testable`, and the rows left `unseen`. An
# earlier setting comes back if it can. `release` gives up the test rows of earlier ones.
app_make_setting <- function(project, declaration, release = FALSE) {
  table <- app_load(project$folder, project$reading$file)
  unseen <- app_unseen(project, table)
  earlier <- Filter(function(each) each$table == project$reading$file, project$settings)
  known <- if (!release) {
    Find(function(each) identical(each$declaration, declaration), earlier, right = TRUE)
  }
  is_testable <- function(setting) {
    !is.null(setting$split) && all(setting$split$test_idx %in% unseen$rows)
  }
  make <- function(split) app_new_setting(table, project$reading$file, declaration, split)
  setting <- if (declaration$goal != "prediction") {
    known %||% make(NULL)
  } else if (is_testable(known)) {
    known
  } else {
    sealed <- if (!release) unlist(lapply(earlier, function(each) each$split$test_idx))
    tryCatch(
      make(app_holdout(table, declaration, unseen$rows, intersect(sealed, unseen$rows))),
      leakguard_no_unseen_rows = function(cause) known %||% make(app_holdout(table, declaration))
    )
  }
  testable <- is_testable(setting)
  list(
    setting = setting, testable = testable, seen_in = unseen$seen_in,
    unseen = if (testable) setdiff(unseen$rows, setting$split$train_idx) else integer()
  )
}

# Rows `sealed` by an earlier declaration stay out of development, so that it can be had back.
app_holdout <- function(table, declaration, unseen = NULL, sealed = integer()) {
  roles <- declaration[names(declaration) != "goal"]
  split <- suppressMessages(
    rlang::inject(split_holdout(table, !!!roles, seed = app_seed, test_within = unseen)),
    "leakguard_message"
  )
  kept <- setdiff(split$train_idx, sealed)
  split$n_reserved <- length(split$train_idx) - length(kept)
  split$train_idx <- kept
  split
}

# As `guided_model()` audits them.
app_development <- function(table, setting) {
  if (is.null(setting$split)) {
    return(table)
  }
  with_unlabelled(seal_test(table, setting$split)$development, table, setting$declaration$target)
}

app_new_setting <- function(table, file, declaration, split) {
  setting <- list(table = file, declaration = declaration, split = split)
  development <- app_development(table, setting)
  # One such column would make the audit refuse all the others with it.
  unusable <- names(Filter(\(x) !app_is_plain(x) || any(is.infinite(x)), as.list(table)))
  claimed <- unlist(declaration[c("target", "group_variable", "time_index_variable")])
  audited <- app_with_notes(
    app_audit(development, declaration, setdiff(names(table), c(claimed, unusable)))
  )
  target <- read_target(development, declaration$target)
  labels <- target$labels
  values <- if (is.null(labels)) sort(unique(target$values))
  c(setting, list(
    ranking = audited$value$ranking[c("predictor", "association")], notes = audited$notes,
    suspects = suspects_of(audited$value)[c("predictor", "message")], unusable = unusable,
    n_development = nrow(development) - target$n_missing, n_missing = target$n_missing,
    classes = if (length(labels)) rlang::set_names(tabulate(target$values, length(labels)), labels),
    few_values = if (length(values) <= app_most_listed) values
  ))
}

app_most_listed <- 10L

app_is_plain <- function(column) {
  typeof(column) %in% c("logical", "integer", "double", "character") && NCOL(column) == 1L
}
