# A closure drags along its whole environment, which may hold a large object or sealed rows. A fit
# in this process uses the real one. For storing and sending, each environment around a function is
# replaced by a slim copy with only the variables that the function names.

slim_pipeline <- function(pipeline, with_globals = FALSE) {
  if (pipeline$learner$kind == "custom") {
    parts <- c("fit", "predict", "grid")
    pipeline$learner[parts] <- portable_function(pipeline$learner[parts], with_globals)
  } else if (is_stack(pipeline)) {
    pipeline$learner$members <- lapply(pipeline$learner$members, slim_pipeline, with_globals)
  }
  if (with_globals) portable_pipeline(pipeline) else pipeline
}

# A function, or a list of them, for storing. One that assigns outside itself keeps the real
# variables.
portable_function <- function(fn, with_globals = TRUE) {
  copies <- new_copies(with_globals)
  slimmed <- slim_value(fn, copies)
  if (copies$assigns) fn else slimmed
}

# Pairs `real` environments with `slim` ones. `with_globals` also takes what another session lacks:
# global variables and attached packages.
new_copies <- function(with_globals) {
  rlang::env(emptyenv(), with_globals = with_globals, real = list(), slim = list(), assigns = FALSE)
}

slim_value <- function(value, copies) {
  if (rlang::is_bare_list(value)) value[] <- lapply(value, slim_value, copies)
  if (!is_users_function(value)) {
    return(value)
  }
  home <- environment(value)
  used <- outside_names(value)
  copies$assigns <- copies$assigns || any(c("<<-", "assign") %in% used$functions)
  reaches <- any(reaching_functions %in% used$functions)
  wanted <- used
  for (scope in searched_scopes(home, copies$with_globals)) {
    if (reaches && is_local_scope(scope)) wanted$variables <- c(wanted$variables, names(scope))
    wanted <- copy_variables(scope, wanted, copies)
  }
  `environment<-`(utils::removeSource(value), slim_scope(home, copies))
}

reaching_functions <- c(
  "<<-", "assign", "get", "get0", "mget", "exists", "eval", "evalq", "do.call", "match.fun",
  "environment", "parent.env", "as.formula", "reformulate", "UseMethod"
)

is_users_function <- function(fn) {
  rlang::is_closure(fn) && !isS4(fn) && !isNamespace(environment(fn))
}

is_local_scope <- function(env) !identical(env, emptyenv()) && !identical(env, topenv(env))

searched_scopes <- function(env, with_globals) {
  if (is_local_scope(env)) {
    return(c(env, searched_scopes(parent.env(env), with_globals)))
  }
  standard <- c("base", "methods", "datasets", "utils", "grDevices", "graphics", "stats")
  attached <- paste0("package:", setdiff(.packages(), standard), recycle0 = TRUE)
  if (with_globals && identical(env, globalenv())) c(env, lapply(attached, as.environment))
}

# Copies what `scope` holds of `wanted`, with the user's own S3 methods of the functions among them.
# Returns what is left to find further out.
copy_variables <- function(scope, wanted, copies) {
  slim <- slim_scope(if (is_local_scope(scope)) scope else globalenv(), copies)
  bound <- names(scope)
  generics <- intersect(wanted$functions, c("predict", "fit", "coef", "fitted"))
  is_package <- startsWith(environmentName(scope), "package:")
  methods <- bound[!is_package & sub("\\..*", "", bound) %in% generics]
  for (name in union(intersect(unlist(wanted), bound), methods)) {
    # An argument that was never given has a binding but no value.
    value <- on_failure(list(get(name, scope)))
    is_function <- is.function(value[[1L]])
    is_needed <- length(value) && (is_function || name %in% wanted$variables)
    if (exists(name, slim, inherits = FALSE) && bindingIsActive(name, slim)) {
      rm(list = name, envir = slim)
    }
    if (is_needed && !exists(name, slim, inherits = FALSE)) {
      # Bound first, for functions that call each other.
      slim[[name]] <- NULL
      slim[[name]] <- slim_value(value[[1L]], copies)
    }
    wanted$variables <- setdiff(wanted$variables, name)
  }
  wanted
}

slim_scope <- function(real, copies) {
  is_local <- is_local_scope(real)
  if (!is_local && !(copies$with_globals && identical(real, globalenv()))) {
    return(real)
  }
  known <- position_of(real, copies$real)
  if (!is.na(known)) {
    return(copies$slim[[known]])
  }
  slim <- new.env(parent = if (is_local) slim_scope(parent.env(real), copies) else real)
  # A weak reference is not serialised, so the other locals are reached only in this process.
  link <- rlang::new_weakref(slim, real)
  for (name in setdiff(if (is_local) names(real), "...")) {
    makeActiveBinding(name, forwarder(name, link), slim)
  }
  copies$real <- c(copies$real, real)
  copies$slim <- c(copies$slim, slim)
  slim
}

position_of <- function(env, envs) Position(function(each) identical(each, env), envs)

forwarder <- function(name, link) {
  force(name)
  force(link)
  function(...) forward_variable(name, link, ...)
}

# Stored functions call this by name.
forward_variable <- function(name, link, value) {
  real <- rlang::wref_value(link)
  if (is.null(real)) {
    raise(
      "lost_variable", "The variable ", quoted(name), " was left behind when this function was ",
      "stored or sent, since its code does not name it. Add `force(", name, ")` to the function."
    )
  }
  if (missing(value)) get(name, real) else assign(name, value, real)
}

# A fitted model can hold the frame of the call that made it, as a formula does, and through it all
# that surrounds `functions`. This gives such frames the slim surroundings.
slim_frames <- function(object, functions) {
  copies <- new_copies(with_globals = FALSE)
  slim_value(functions, copies)
  if (length(copies$real) == 0L || copies$assigns) {
    return()
  }
  visit <- function(env) {
    if (!is.environment(env)) {
      return(NULL)
    }
    if (!is.na(position_of(env, copies$real))) {
      return("not entered")
    }
    parent <- position_of(parent.env(env), copies$real)
    if (!is.na(parent)) parent.env(env) <- copies$slim[[parent]]
    NULL
  }
  # Serialising is R's one way to reach every environment within an object.
  nowhere <- file(nullfile(), "wb", raw = TRUE)
  on.exit(close(nowhere))
  suppressWarnings(serialize(object, nowhere, xdr = FALSE, refhook = visit))
}
