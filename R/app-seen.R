# Which rows a visitor has not seen, also after the file is read again, corrected or reordered.

app_preview_rows <- 5L

app_unseen_rows <- function(state) {
  table <- state$table
  unseen <- setdiff(seq_len(nrow(table)), seq_len(app_preview_rows))
  for (earlier in state$memory_of(table)$seen) {
    was <- app_same_rows(table, earlier$table)
    unseen <- setdiff(unseen, which(!is.na(was) & !was %in% earlier$unseen))
  }
  unseen
}

app_test_is_unseen <- function(state) all(state$split$test_idx %in% app_unseen_rows(state))

# For each row of `new`, its row in `old`, or `NA`.
app_same_rows <- function(new, old) {
  if (identical(new, old)) {
    return(seq_len(nrow(new)))
  }
  # Unrelated files number their rows alike.
  numbers_count <- identical(dim(new), dim(old)) && identical(names(new), names(old))
  new_columns <- app_bare_columns(new, numbers_count)
  old_columns <- app_bare_columns(old, numbers_count)
  stayed <- function(x) any(x != x[1L], na.rm = TRUE) && any(vapply(old_columns, identical, NA, x))
  in_place <- vapply(new_columns, stayed, NA)

  intact <- function(name) app_is_intact(new_columns[[name]], old_columns[[name]])
  shared <- Filter(intact, intersect(names(new_columns), names(old_columns)))
  # The rows have not moved, unless a column has: a sorted file may keep its row numbers in place.
  if (any(in_place) && all(in_place[shared])) {
    return(seq_len(nrow(new)))
  }
  shared <- setdiff(shared, names(which(in_place)))
  keys <- lapply(list(new_columns, old_columns), function(columns) {
    do.call(paste, c(unname(columns[shared]), sep = "\r"))
  })
  # Unrelated files may share a column or two of a few categories, which says nothing of any row.
  is_telling <- 2L * length(shared) >= min(ncol(new), ncol(old)) ||
    2L * min(lengths(lapply(keys, unique))) > min(nrow(new), nrow(old))
  if (is_telling) match(make.unique(keys[[1L]]), make.unique(keys[[2L]])) else rep(NA, nrow(new))
}

app_bare_columns <- function(table, with_row_numbers) {
  bare <- function(x) {
    if (is.character(x) || is.factor(x)) enc2utf8(as.character(x)) else as.double(x)
  }
  columns <- lapply(Filter(app_is_plain, as.list(table)), bare)
  Filter(function(x) with_row_numbers || !identical(x, as.double(seq_along(x))), columns)
}

# Whether none of a column's values was rewritten: one side has all the other's.
app_is_intact <- function(x, y) {
  if (length(x) == length(y)) {
    return(identical(sort(x, method = "radix"), sort(y, method = "radix")))
  }
  if (length(x) < length(y)) all(x %in% y) else all(y %in% x)
}
