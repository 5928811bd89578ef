# A trial changes some `columns` of the `changed` rows and watches the output of the `watched` rows.

plan_trials <- function(probe) {
  data <- probe$data$given
  times <- probe$structure$times
  design <- list(
    train = probe$train, held = probe$held, seed = resolve_seed(NULL),
    missing_at = lapply(Filter(anyNA, plain_columns(data)), function(x) times[is.na(x)]),
    known_at = if (probe$infers_gap) times[!is.na(data[[probe$target]])]
  )
  columns <- list(
    target = probe$target, predictors = setdiff(probe$inputs, probe$group),
    all = c(probe$target, probe$inputs, probe$time)
  )
  trials <- core(rs_plan_trials, design, probe$structure)
  trials <- Filter(function(trial) trial$data %in% names(probe$data), trials)
  lapply(trials, function(trial) replace(trial, "columns", columns[trial$columns]))
}

own_target_trial <- function(probe, rows) {
  list(
    kind = "own_target", columns = probe$target, changed = rows, watched = rows, data = "given",
    styles = c("high", "low")
  )
}

probe_own_target <- function(probe) {
  with_target <- function(rows) rows[!is.na(probe$data$given[[probe$target]][rows])]
  for (found in own_target_moves(probe, with_target(probe$held))) {
    record_leaks(probe, "own_target", found$own)
  }
  # On training rows, a fit moves other rows too. A column that moves alone is the target itself.
  moves <- own_target_moves(probe, with_target(probe$train))
  shared <- unlist(lapply(moves, `[[`, "others"))
  for (found in moves) {
    record_leaks(probe, "own_target", setdiff(found$own, shared))
    probe$in_sample <- union(probe$in_sample, intersect(found$own, shared))
  }
}

# Changes the targets of all `rows` to see where each column responds, then of a few such rows.
own_target_moves <- function(probe, rows) {
  if (length(rows) == 0L) {
    return(list())
  }
  base <- base_output(probe, "given", 1L)
  responds <- list()
  for (run in changed_runs(probe, own_target_trial(probe, rows))) {
    columns <- setdiff(union(names(base), names(run$output)), probe$target)
    shifts <- output_shifts(base, run$output, rows, columns)
    for (name in names(shifts)) {
      responds[[name]] <- union(responds[[name]], rows[shifts[[name]] != 0])
    }
  }
  lapply(core(rs_single_rows, responds, resolve_seed(NULL)), function(row) {
    trial <- own_target_trial(probe, row)
    runs <- changed_runs(probe, trial)
    others <- lapply(runs, function(run) names(output_shifts(base, run$output, -row)))
    own <- setdiff(run_trial(probe, trial, runs), probe$target)
    list(own = own, others = unlist(others))
  })
}

# The names of the output columns that moved on the watched rows.
run_trial <- function(probe, trial, runs = changed_runs(probe, trial)) {
  moved <- character()
  for (run in runs) {
    base <- base_output(probe, trial$data, 1L)
    open <- setdiff(union(names(base), names(run$output)), c(moved, probe$leaks[[trial$kind]]))
    shifts <- output_shifts(base, run$output, trial$watched, open)
    if (probe$random) shifts <- shifts[repeatable(probe, trial, run, shifts)]
    moved <- c(moved, setdiff(names(shifts), redrawn(probe, trial, run, shifts)))
  }
  moved
}

# No trial changes a group, or which values are missing. A column that follows those is no mystery.
try_reversed_columns <- function(probe) {
  if (length(probe$unresponsive)) {
    data <- probe$data$given
    reversed <- take_rows(data, rev(seq_len(nrow(data))))
    data <- set_columns(data, .subset(reversed, setdiff(names(data), probe$fixed)))
    note_responses(probe, base_output(probe, "given", 1L), try_output(probe, data, 1L))
  }
}

note_responses <- function(probe, base, output) {
  shifts <- if (!is.null(output)) output_shifts(base, output, TRUE, probe$unresponsive)
  probe$unresponsive <- setdiff(probe$unresponsive, names(shifts))
}

record_leaks <- function(probe, kind, columns) {
  if (length(columns)) probe$leaks[[kind]] <- union(probe$leaks[[kind]], columns)
}

# The trial's changed data and outputs. A column stays as it is if `fn` rejects its change.
changed_runs <- function(probe, trial) {
  attempt <- function(columns, styles = trial$styles) {
    runs <- lapply(styles, function(style) {
      changed_run(probe, trial, columns, style, beyond = TRUE) %||%
        changed_run(probe, trial, columns, style, beyond = FALSE)
    })
    runs[lengths(runs) > 0L]
  }
  columns <- setdiff(trial$columns, probe$fixed)
  if (length(columns) == 0L) {
    return(list())
  }
  runs <- attempt(columns)
  if (length(runs) == 0L) runs <- attempt(columns, "shuffled")
  if (length(runs) > 0L || trial$data != "given") {
    return(runs)
  }
  accepted <- Filter(function(column) length(attempt(column)) > 0L, columns)
  runs <- if (length(accepted)) attempt(accepted)
  if (length(runs) == 0L || probe$target %in% setdiff(columns, accepted)) {
    raise(
      "probe_failed",
      "`fn` fails when ", listed(quoted(columns)), " changes in some rows, and cannot be probed: ",
      probe$last_failure, "\nMake it accept any values that the columns already hold."
    )
  }
  probe$fixed <- c(probe$fixed, setdiff(columns, accepted))
  runs
}

changed_run <- function(probe, trial, columns, style, beyond) {
  data <- probe$data[[trial$data]]
  change <- function(x, is_time) change_values(x, trial$changed, style, beyond, is_time)
  data <- set_columns(data, Map(change, .subset(data, columns), columns %in% probe$time))
  tables <- changed_tables(probe, trial, data, columns, style, beyond)
  output <- try_output(probe, data, 1L, tables)
  if (!is.null(output)) {
    note_responses(probe, base_output(probe, trial$data, 1L), output)
    list(data = data, tables = tables, output = output)
  }
}
