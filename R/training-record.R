# What a fitted model remembers of its training rows, so that a seal can refuse it.

# A model keeps a bounded sample of its row hashes. All of them stay here for the latest large fits.
recent_fits <- new.env(parent = emptyenv())

training_record <- function(data, declaration, predictors, threads = NULL) {
  columns <- c(declaration$target, predictors)
  declared <- list(group = declaration$group_variable, time = declaration$time_index_variable)
  rows <- read_rows(data, columns, stored_row_names(data), declared$group, declared$time)
  made <- core(rs_training_record, rows, threads = threads, cells = prod(dim(data)))
  if (!is.null(made$hashes)) remember_hashes(made$record, made$hashes)
  c(list(columns = columns, record = made$record, sketch = sketch_table(data, columns)), declared)
}

read_rows <- function(data, columns, row_names, group = NULL, time = NULL) {
  list(
    frame = read_frame(data, columns), names = row_names,
    group = if (!is.null(group)) read_entities(data, group),
    time = if (!is.null(time)) read_column(read_times(data, time), time)
  )
}

# `NULL` when the rows are simply numbered.
stored_row_names <- function(data) if (.row_names_info(data) > 0L) attr(data, "row.names")

read_entities <- function(data, column) {
  x <- .subset2(data, column)
  # As doubles, neighbouring ids above 2^53 would merge.
  read_column(if (inherits(x, "integer64")) as.character(x) else x, column)
}

# The payload's checksum.
record_key <- function(record) paste(record[9:16], collapse = "")

remember_hashes <- function(record, hashes, most_bytes = 2^25) {
  key <- record_key(record)
  kept <- recent_fits$hashes
  kept <- c(rlang::set_names(list(hashes), key), kept[names(kept) != key])
  recent_fits$hashes <- kept[cumsum(as.double(lengths(kept))) <= max(most_bytes, length(hashes))]
}

recall_hashes <- function(record) recent_fits$hashes[[record_key(record)]]
