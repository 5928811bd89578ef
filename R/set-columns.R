# Adds, replaces or (with `NULL`) removes columns, and keeps the kind of table.
set_columns <- function(data, columns) {
  for (name in names(columns)) data[[name]] <- columns[[name]]
  # A data.table that shared its columns would pass later changes on to the original.
  if (inherits(data, "data.table") && isNamespaceLoaded("data.table")) {
    data <- data.table::copy(data)
    if (any(names(columns) %in% data.table::key(data))) data.table::setkeyv(data, NULL)
    data.table::setindexv(data, NULL)
  }
  data
}
