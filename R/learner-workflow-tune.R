# Finds the `tune()` parameters of recipes and parsnip models, and gives them values.

is_tune <- function(x) {
  rlang::is_call(if (rlang::is_quosure(x)) rlang::quo_get_expr(x) else x, "tune")
}

tune_id <- function(x, name) {
  id <- unlist(as.list(rlang::get_expr(x))[-1L])
  if (rlang::is_string(id) && nzchar(id)) id else name
}

tune_ids <- function(x, name = "") {
  if (is_tune(x)) {
    tune_id(x, name)
  } else if (is.list(x) && !is.data.frame(x)) {
    unlist(Map(tune_ids, unclass(x), rlang::names2(x)), use.names = FALSE)
  }
}

with_tuned_values <- function(x, values, name = "") {
  if (is_tune(x)) {
    value <- values[[tune_id(x, name)]]
    return(if (rlang::is_quosure(x)) rlang::new_quosure(value, emptyenv()) else value)
  }
  if (!is.list(x) || length(values) == 0L) {
    return(x)
  }
  names <- rlang::names2(x)
  at <- which(lengths(Map(tune_ids, unclass(x), names)) > 0L)
  replace_parts(x, at, Map(with_tuned_values, unclass(x)[at], list(values), names[at]))
}

# Each part with `tune()` in it gets the parameter `tuned`, whose values are the rows of `grid`.
with_tuning_grid <- function(pipeline, grid) {
  parts <- parts_of(pipeline)
  open_ids <- function(part) {
    if (is.null(part$grid$tuned)) tune_ids(c(part[c("recipe", "workflow")], part$grid["spec"]))
  }
  ids <- lapply(parts, open_ids)
  if (is.null(grid) && length(unlist(ids)) == 0L) {
    return(pipeline)
  }
  grid <- check_tuning_grid(grid, unlist(ids))
  for (at in which(lengths(ids) > 0L)) parts[[at]]$grid$tuned <- grid_rows(grid, ids[[at]])
  with_parts(pipeline, parts)
}

check_tuning_grid <- function(grid, ids) {
  if (anyDuplicated(ids)) {
    bad_input(
      "Several `tune()` parameters are called ", quoted(ids[duplicated(ids)][1L]),
      ". Give each its own name, as in `tune(\"name\")`."
    )
  }
  if (!is.null(grid) && (!is.list(grid) || !rlang::is_named(grid) || any(lengths(grid) == 0L))) {
    bad_argument("grid", "a data frame or a named list of values", grid)
  }
  if (!all(ids %in% names(grid))) {
    bad_input(
      "The model has `tune()` for ", listed(quoted(setdiff(ids, names(grid)))),
      ". Give the values to try with `pipeline(..., grid = )`."
    )
  }
  # The results of tune number their candidates in `.config`.
  unused <- setdiff(names(grid), c(ids, ".config"))
  if (length(unused)) {
    bad_input("`grid` has ", listed(quoted(unused)), ", which no `tune()` parameter is called.")
  }
  core(rs_check_grid, if (is.data.frame(grid)) nrow(grid) else prod(lengths(grid)))
  if (is.data.frame(grid)) grid else expand.grid(grid, stringsAsFactors = FALSE)
}

grid_rows <- function(grid, ids) {
  value <- function(column, at) as.vector(column[[at]])
  rows <- unique(lapply(seq_len(nrow(grid)), function(at) lapply(.subset(grid, ids), value, at)))
  label <- function(row) toString(paste0(ids, "=", vapply(row, format_setting, "")))
  names(rows) <- make.unique(vapply(rows, label, ""), sep = " #")
  lapply(rows, structure, class = "leakguard_grid_row")
}

is_grid_row <- function(x) inherits(x, "leakguard_grid_row")
