# A closure drags along its whole environment, which may hold a large object or sealed rows. These
# give a user's function a new environment with only the variables that it names.

slim_pipeline <- function(pipeline) {
  learner <- pipeline$learner
  if (learner$kind == "custom") {
    learner[c("fit", "predict")] <- lapply(learner[c("fit", "predict")], slim_function)
  } else if (learner$kind == "stack") {
    learner$members <- lapply(learner$members, slim_pipeline)
  }
  pipeline$learner <- learner
  pipeline
}

reaching_functions <- c(
  "<<-", "assign", "get", "get0", "mget", "exists", "eval", "evalq", "do.call", "match.fun",
  "environment", "parent.env", "as.formula", "reformulate", "UseMethod"
)

# `with_globals` also takes variables of the global environment, which a worker does not have.
# `slimmed` pairs the functions met so far with their copies, for those that call each other.
slim_function <- function(fn, with_globals = FALSE, slimmed = new.env(parent = emptyenv())) {
  if (!rlang::is_closure(fn) || isNamespace(environment(fn))) {
    return(fn)
  }
  for (pair in slimmed$pairs) if (identical(pair$original, fn)) return(pair$copy)
  home <- environment(fn)
  top <- topenv(home, emptyenv())
  needed <- free_names(fn)
  reaches <- any(reaching_functions %in% needed)
  if (!with_globals && (reaches || identical(home, top))) {
    return(fn)
  }
  copy <- utils::removeSource(fn)
  environment(copy) <- new.env(parent = if (reaches) home else top)
  slimmed$pairs <- c(slimmed$pairs, list(list(original = fn, copy = copy)))
  for (name in needed) {
    owner <- binding_owner(name, home, top, with_globals)
    # An argument that was never given has a binding but no value.
    value <- if (!is.null(owner)) tryCatch(list(get(name, owner)), error = function(cause) NULL)
    if (!is.null(value)) {
      assign(name, slim_function(value[[1L]], with_globals, slimmed), environment(copy))
    }
  }
  copy
}

binding_owner <- function(name, env, top, with_globals) {
  while (!identical(env, top) && !identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      return(env)
    }
    env <- parent.env(env)
  }
  global <- with_globals && identical(top, globalenv()) && exists(name, top, inherits = FALSE)
  if (global) top
}

# The names that a function may look up outside itself, formulas included.
free_names <- function(fn) {
  defined <- names(formals(fn))
  needed <- setdiff(unlist(lapply(formals(fn), all.names)), defined)
  code <- body(fn)
  for (statement in if (rlang::is_call(code, "{")) as.list(code)[-1L] else list(code)) {
    defines <- rlang::is_call(statement, c("<-", "=")) && is.symbol(statement[[2L]])
    needed <- union(
      needed, setdiff(all.names(if (defines) statement[[3L]] else statement), defined)
    )
    if (defines) defined <- c(defined, as.character(statement[[2L]]))
  }
  needed[nzchar(needed)]
}
