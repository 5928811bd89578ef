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

tabled_classes <- paste0("leakguard_", c(
  "audit", "code_audit", "coefficients", "comparison", "diagnostics", "importance", "study", "test",
  "verdict"
))

#' @evalNamespace sprintf("S3method(tidy, %s, tidy_result)", tabled_classes)
tidy_result <- function(x, ...) as.data.frame(x)

# A row for each of the core's `records`. Each of `...` names a field, with its value if absent.
records_table <- function(records, ...) {
  column <- function(absent, name) vapply(records, \(record) record[[name]] %||% absent, absent)
  new_table(!!!Map(column, list(...), ...names()))
}

pluck_all <- function(items, name) lapply(items, `[[`, name)

# Lists with the same fields, as one list in which each field's values are joined.
join_fields <- function(records) do.call(Map, c(f = c, records))

plain_columns <- function(data) Filter(function(x) is.atomic(x) && is.null(dim(x)), as.list(data))

# Adds, replaces or (with `NULL`) removes columns. A data.table trusts its key and indices, which
# the new values need not obey.
set_columns <- function(data, columns) {
  if (inherits(data, "data.table")) {
    attr(data, "index") <- NULL
    if (any(attr(data, "sorted") %in% names(columns))) attr(data, "sorted") <- NULL
  }
  data[names(columns)] <- columns
  unshared(data)
}

# A data.table that shared its columns would pass later changes on to the original.
unshared <- function(data) {
  is_shared <- inherits(data, "data.table") && isNamespaceLoaded("data.table")
  if (is_shared) data.table::copy(data) else data
}
