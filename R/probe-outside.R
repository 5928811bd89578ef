# Finds what the user's function reads from outside itself, by watching one run of it.

data_readers <- paste0(
  "^(read[._].*|readRDS|readLines|fread|vroom|load|scan|source|qread|open_dataset|pin_read|",
  "db(GetQuery|ReadTable|Fetch))$"
)
split_makers <- "split|sample|partition|fold|strat"

# Sets the probe's `outside` objects, harmless `settings` and `readers` of files, and whether the
# function `may_split` the rows itself.
watch_outside <- function(probe) {
  seen <- rlang::env(emptyenv(), values = list(), calls = character())
  on_failure(run_build(probe, probe$data$given, 1L, seen = seen), function(cause) {
    seen$values$fn <- probe$fn
  })
  unread <- setdiff(names(probe$tables), c(names(seen$values), names(formals(probe$fn))))
  if (length(unread)) {
    bad_input(
      "`tables` has ", listed(quoted(unread)), ", but `fn` reads no argument or variable of that ",
      "name."
    )
  }
  values <- seen$values[setdiff(names(seen$values), names(probe$tables))]
  values <- Filter(function(value) !is_split_of(value, probe), values)
  harmless <- vapply(values, is_setting, NA, probe$data$given)
  probe$settings <- names(values)[harmless]
  probe$outside <- names(values)[!harmless]
  probe$readers <- unique(grep(data_readers, seen$calls, value = TRUE))
  probe$may_split <- any(grepl(split_makers, seen$calls, ignore.case = TRUE))
}

# A copy of `fn` that finds `tables` in place of the variables of their names, as do the user's
# functions that it calls. What they read is noted in `seen`.
with_outside <- function(fn, tables, seen = NULL) {
  if (!is_users_function(fn) || (length(tables) == 0L && is.null(seen))) {
    return(fn)
  }
  home <- environment(fn)
  used <- outside_names(fn)
  if (!is.null(seen)) note_qualified_names(fn, used$functions, seen)
  scope <- new.env(parent = home)
  for (name in setdiff(unlist(used), c("", "..."))) {
    is_table <- name %in% intersect(names(tables), used$variables)
    if (is_table || is_users_binding(name, home)) {
      makeActiveBinding(name, outside_binding(name, home, tables, seen, used$variables), scope)
    }
  }
  `environment<-`(fn, scope)
}

outside_binding <- function(name, home, tables, seen, variables) {
  force(name)
  function(value) {
    if (!missing(value)) {
      return(assign(name, value, home, inherits = TRUE))
    }
    value <- tables[[name]] %||% get(name, home)
    if (!is.null(seen) && !is.function(value) && name %in% variables) {
      seen$values[name] <- list(value)
    }
    with_outside(value, tables, seen)
  }
}

# Attached data sets count as the user's, and base R's constants do not.
is_users_binding <- function(name, env) {
  while (!identical(env, emptyenv()) && !exists(name, env, inherits = FALSE)) env <- parent.env(env)
  if (identical(env, emptyenv()) || identical(env, baseenv()) || isNamespace(env)) {
    return(FALSE)
  }
  value <- on_failure(list(get(name, env)))
  length(value) > 0L && (!is.function(value[[1L]]) || is_users_function(value[[1L]]))
}

note_qualified_names <- function(fn, functions, seen) {
  seen$calls <- union(seen$calls, functions)
  for (call in Filter(function(part) rlang::is_call(part, "::"), code_parts(list(body(fn))))) {
    seen$calls <- union(seen$calls, as.character(call[[3L]]))
    value <- on_failure(eval(call, baseenv()))
    if (is.data.frame(value)) seen$values[[deparse1(call)]] <- value
  }
}

# A split, or the row numbers or mask of one side of the probe's.
is_split_of <- function(value, probe) {
  if (inherits(value, c("leakguard_holdout", "leakguard_splits", "rsplit"))) {
    return(TRUE)
  }
  if (rlang::is_bare_list(value)) {
    return(length(value) > 0L && all(vapply(value, is_split_of, NA, probe)))
  }
  if (is.logical(value) && length(value) == nrow(probe$data$given)) value <- which(value)
  is_side <- function(rows) length(rows) == length(value) && setequal(rows, value)
  is.numeric(value) && length(value) > 0L && (is_side(probe$train) || is_side(probe$held))
}

# What a person would type: flags, a word, column names, a formula, numbers or an unfitted recipe.
is_setting <- function(value, data) {
  if (inherits(value, "recipe")) {
    return(!any(vapply(value$steps, function(step) isTRUE(step$trained), NA)))
  }
  if (rlang::is_bare_list(value)) {
    return(all(vapply(value, is_setting, NA, data)))
  }
  if (is.language(value) || inherits(value, c("leakguard_pipeline", "leakguard_learner"))) {
    return(TRUE)
  }
  if (is.null(value) || is.character(value) || is.logical(value)) {
    return(length(value) <= 1L || (is.character(value) && all(value %in% names(data))))
  }
  is.numeric(value) && is.null(attributes(value)) &&
    core(rs_are_typed, as.double(value), lapply(Filter(is_plain_number, as.list(data)), as.double))
}
