# Makes tables and lists, and changes a table while keeping its kind.

# A data frame from columns of equal length, without `data.frame()`'s cost or name mangling.
new_table <- function(...) {
  columns <- rlang::list2(...)
  columns <- columns[!vapply(columns, is.null, NA)]
  n_rows <- if (length(columns)) length(columns[[1L]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(n_rows))
}

# Without the class and the attributes of a result.
plain_table <- function(x) new_table(!!!unclass(x))

# A row for each of the core's `records`. Each of `...` names a field, with its value if absent.
records_table <- function(records, ...) {
  column <- function(absent, name) vapply(records, \(record) record[[name]] %||% absent, absent)
  new_table(!!!Map(column, list(...), ...names()))
}

pluck_all <- function(items, name) lapply(items, `[[`, name)

# Lists with the same fields, as one list in which each field's values are joined.
join_fields <- function(records) do.call(Map, c(f = c, records))

plain_columns <- function(data) Filter(function(x) is.atomic(x) && is.null(dim(x)), as.list(data))

# Adds, replaces or (with `NULL`) removes columns.
set_columns <- function(data, columns) {
  for (name in names(columns)) data[[name]] <- columns[[name]]
  unshared(data, names(columns))
}

# A data.table that shared its columns would pass later changes on to the original. Its key and
# indices no longer hold for `changed` columns.
unshared <- function(data, changed = NULL) {
  if (inherits(data, "data.table") && isNamespaceLoaded("data.table")) {
    data <- data.table::copy(data)
    if (any(changed %in% data.table::key(data))) data.table::setkeyv(data, NULL)
    data.table::setindexv(data, NULL)
  }
  data
}
