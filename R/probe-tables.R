# Further tables that the user's function reads, and how they change along with the data.

# For each table: its rows' `times`, the `keys` that tie its target column to the data's rows, and
# the `copies` of the target that other columns hold, as rows of the data.
link_tables <- function(tables, data, design) {
  if (length(tables) == 0L) {
    return(list())
  }
  valid <- rlang::is_bare_list(tables) && rlang::is_dictionaryish(tables) &&
    all(vapply(tables, is.data.frame, NA))
  if (!valid) bad_argument("tables", "a named list of data frames", tables)
  lapply(tables, function(table) {
    is_timed <- !is.null(design$time) && design$time %in% names(table)
    same_type <- is_timed && identical(time_unit(table, design$time), time_unit(data, design$time))
    list(
      table = table, times = if (same_type) read_times(table, design$time),
      keys = if (design$target %in% names(table)) shared_keys(table, data, design, same_type),
      copies = target_copies(table, .subset2(data, design$target))
    )
  })
}

can_change_table <- function(link) any(lengths(link[c("times", "keys", "copies")]) > 0L)

# The time and group, or else a column that names each row of the data.
shared_keys <- function(table, data, design, is_timed) {
  shared <- setdiff(intersect(names(table), names(data)), design$target)
  columns <- if (is_timed) {
    intersect(c(design$time, design$group), shared)
  } else {
    utils::head(Filter(function(name) !anyDuplicated(data[[name]]), shared), 1L)
  }
  key <- function(of) do.call(paste, c(unname(.subset(of, columns)), sep = "\r"))
  if (length(columns)) list(table = key(table), data = key(data))
}

target_copies <- function(table, target) {
  is_copy <- function(x) {
    is_plain_number(x) && is_plain_number(target) &&
      core(rs_copies_target, as.double(x), as.double(target))
  }
  lapply(Filter(is_copy, as.list(table)), match, target, incomparables = NA)
}

# `data` has had its `columns` changed by the trial.
changed_tables <- function(probe, trial, data, columns, style, beyond) {
  change <- function(link) {
    table <- link$table
    if (!is.null(trial$after) && !is.null(link$times)) {
      later <- which(link$times > trial$after)
      free <- setdiff(names(table), c(probe$time, probe$group, probe$outcome, names(link$copies)))
      values <- plain_columns(.subset(table, free))
      table <- set_columns(table, lapply(values, change_values, later, style, beyond))
    }
    if (!probe$target %in% columns) {
      return(table)
    }
    copy <- function(x, rows) {
      found <- which(!is.na(rows))
      replace(x, found, .subset2(data, probe$target)[rows[found]])
    }
    changed <- Map(copy, .subset(table, names(link$copies)), link$copies)
    if (!is.null(link$keys) && !probe$target %in% names(changed)) {
      tied <- which(link$keys$table %in% link$keys$data[trial$changed])
      changed[[probe$target]] <- change_values(table[[probe$target]], tied, style, beyond)
    }
    set_columns(table, changed)
  }
  lapply(probe$tables, change)
}
