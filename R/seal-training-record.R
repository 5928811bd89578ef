# What a fitted model remembers of its training rows, so that a seal can refuse it.

# `problem` has read the predictors already, unless `data` is only some of its rows.
training_record <- function(data, problem, threads = NULL) {
  declared <- problem$declaration
  columns <- c(declared$target, problem$predictors)
  frame <- problem$dataset$predictors
  frame <- if (frame$n_rows == nrow(data)) {
    target <- read_column(.subset2(data, columns[1L]), columns[1L])
    places <- problem$dataset$places[seq_along(problem$predictors)]
    list(n_rows = frame$n_rows, columns = c(list(target), frame$columns[places]))
  } else {
    read_frame(data, columns)
  }
  group <- declared$group_variable
  time <- declared$time_index_variable
  table <- declared_table(
    frame, stored_row_names(data),
    groups = if (!is.null(group)) entity_key(data, group),
    times = if (!is.null(time)) read_times(data, time)
  )
  record <- core(rs_training_record, table, threads = threads)
  list(columns = columns, record = record, group = group, time = time)
}

# The target is the first column of `frame`.
declared_table <- function(frame, row_names, groups, times) {
  list(
    frame = frame, names = row_names,
    group = if (!is.null(groups)) read_column(groups, "group"),
    time = if (!is.null(times)) read_column(times, "time")
  )
}

# `NULL` when the rows are simply numbered.
stored_row_names <- function(data) if (.row_names_info(data) > 0L) attr(data, "row.names")

entity_key <- function(data, columns) {
  x <- group_key(data, in_byte_order(columns))
  load_classes(list(x))
  # As doubles, neighbouring ids above 2^53 would merge.
  if (inherits(x, "integer64")) as.character(x) else x
}

# The payload's checksum.
record_key <- function(record) paste(record[9:16], collapse = "")
