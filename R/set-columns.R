# Changes a table and keeps its kind.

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
