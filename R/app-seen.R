# Which rows a visitor has not seen, also after the file is read again, corrected or reordered.

app_preview_rows <- 5L

# `unseen` is this table's own record, if it has one; `shelf` holds the visit's other tables.
app_unseen_rows <- function(table, unseen, shelf) {
  unseen <- unseen %||% setdiff(seq_len(nrow(table)), seq_len(app_preview_rows))
  for (earlier in shelf) {
    was <- app_same_rows(table, earlier$table)
    unseen <- setdiff(unseen, which(!is.na(was) & !was %in% earlier$unseen))
  }
  unseen
}

# For each row of `new`, its row in `old`, or `NA`.
app_same_rows <- function(new, old) {
  bare <- function(x) {
    if (is.character(x) || is.factor(x)) enc2utf8(as.character(x)) else as.double(x)
  }
  new_columns <- lapply(Filter(app_is_plain, as.list(new)), bare)
  old_columns <- lapply(Filter(app_is_plain, as.list(old)), bare)
  stayed <- function(x) any(x != x[1L], na.rm = TRUE) && any(vapply(old_columns, identical, NA, x))
  in_place <- vapply(new_columns, stayed, NA)

  # A column tells rows apart if none of its values was rewritten: one side has all the other's.
  intact <- function(name) {
    x <- new_columns[[name]]
    y <- old_columns[[name]]
    if (length(x) == length(y)) {
      return(identical(sort(x, method = "radix"), sort(y, method = "radix")))
    }
    if (length(x) < length(y)) all(x %in% y) else all(y %in% x)
  }
  shared <- Filter(intact, intersect(names(new_columns), names(old_columns)))
  # The rows have not moved, unless a column has: a sorted file may keep its row numbers in place.
  if (any(in_place) && all(in_place[shared])) {
    return(seq_len(nrow(new)))
  }
  shared <- setdiff(shared, names(which(in_place)))
  if (length(shared) == 0L) {
    return(rep(NA_integer_, nrow(new)))
  }
  keys <- function(columns) make.unique(do.call(paste, c(unname(columns[shared]), sep = "\r")))
  match(keys(new_columns), keys(old_columns))
}
