# What every split object remembers of its data, and the check against other data.

# Passes on those `arguments` of a split function that `declare()` takes too. They go unevaluated,
# so that it can tell of one that is missing or lacks its quotes.
declare_for_split <- function(arguments) {
  shared <- rlang::set_names(intersect(names(formals(declare)), names(arguments)))
  do.call(declare, c(lapply(shared, as.name), notify = FALSE), envir = arguments)
}

# Reads the data once for any kind of split: the core's inputs, and the record to keep.
read_for_split <- function(data, declaration, seed, stratify, threads, notify = FALSE) {
  stratify <- check_flag(stratify)
  seed <- resolve_seed(seed)
  target <- read_target(data, declaration$target)
  structure <- read_structure(data, declaration, notify)
  structure <- join_copies(structure, data, declaration, target, threads)
  record <- split_record(data, declaration, target)
  record$seed <- seed
  record$n_copies <- structure$n_copies %||% 0L
  synthetic <- synthetic_rows(data, declaration, target, threads)
  record$n_synthetic <- length(synthetic)
  # The core puts a row without a target in no part.
  if (length(synthetic)) {
    target$values[synthetic] <- NA
    record$n_copies <- min(record$n_copies, sum(duplicated(structure$groups[-synthetic])))
  }
  record$stratified <- stratify && is.null(structure$times)
  settings <- list(balance = if (stratify) "target" else "blind", seed = seed)
  list(target = target, structure = structure, settings = settings, record = record)
}

split_record <- function(data, declaration, target) {
  list(
    declaration = declaration[names(declaration) != "ask_known_groups"],
    n_rows = nrow(data),
    fingerprint = fingerprint_columns(data, declared_columns(declaration)),
    n_missing = target$n_missing,
    n_copies = 0L,
    n_synthetic = 0L,
    stratified = FALSE
  )
}

fingerprint_columns <- function(data, columns) {
  fingerprint <- function(name) {
    x <- .subset2(data, name)
    column <- if (inherits(x, "integer64")) list(values = x) else read_column(x, name, FALSE)
    core(rs_fingerprint, column)
  }
  vapply(columns, fingerprint, "")
}

check_split <- function(x, arg = deparse1(substitute(x))) {
  made_by <- "`split_holdout()`, `split_folds()` or `split_repeated_holdout()`"
  check_class(x, c("leakguard_holdout", "leakguard_splits"), made_by, arg)
}

split_declaration <- function(x) check_split(x, "splits")$declaration

check_split_data <- function(x, data) {
  columns <- declared_columns(split_declaration(x))
  check_data(data, "data")
  refuse <- function(..., columns = NULL) {
    raise(
      c("other_data", "bad_input"), ...,
      " Use the data that was split, in the same order, or split this data.",
      facts = list(columns = columns)
    )
  }
  if (nrow(data) != x$n_rows) {
    refuse(
      "The split was made on ", counted(x$n_rows, "row"), ", but `data` has ",
      format_count(nrow(data)), "."
    )
  }
  absent <- setdiff(columns, names(data))
  if (length(absent)) {
    refuse("The split declares ", listed(quoted(absent)), ", which `data` lacks.", columns = absent)
  }
  changed <- columns[fingerprint_columns(data, columns) != x$fingerprint]
  if (length(changed)) {
    refuse(
      "The values of ", listed(quoted(changed)), " are not those that the split was made on.",
      columns = changed
    )
  }
  invisible(data)
}

# What the core's `Splits` is read from. A holdout never offers its test rows for choosing.
core_splits <- function(x) {
  if (inherits(check_split(x, "splits"), "leakguard_splits")) {
    return(x$rounds)
  }
  core(rs_listed_splits, x$n_rows, list(validation_sides(x)), NULL)$rounds
}

development_of <- function(holdout) sort(c(holdout$train_idx, holdout$validation_idx))

validation_sides <- function(holdout) {
  if (length(holdout$validation_idx) == 0L) {
    bad_input(
      "This holdout has no validation rows, and its test rows must not be used to choose a model. ",
      "Give `validation_fraction`, or use `split_folds()` on the training rows."
    )
  }
  list(train_idx = holdout$train_idx, test_idx = holdout$validation_idx)
}

split_labels <- function(x) {
  if (inherits(check_split(x, "splits"), "leakguard_splits")) names(x) else "Validation"
}
