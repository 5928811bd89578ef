# Runs the user's function, and turns what it returns into numbers, one per input row.

rows_kept <- "(rows kept)"

# The state of one probe. It is never returned to the user.
new_probe <- function(data, design) {
  probe <- list2env(design, parent = emptyenv())
  probe$seeds <- sample.int(.Machine$integer.max, core(rs_limits)$seeds)
  probe$data <- list(given = data)
  probe$inputs <- setdiff(names(data), c(design$target, design$time, design$outcome))
  probe$leaks <- probe$bases <- list()
  first <- on_failure(run_build(probe, data, 1L, quiet = FALSE), function(cause) {
    raise("probe_failed", "`fn` fails on `data` as it is: ", conditionMessage(cause))
  })
  probe$tracer <- choose_tracer(probe, data, first)
  probe$fixed <- probe$tracer$key
  base <- probe$bases[["given 1"]] <- read_output(probe, data, 1L)
  others <- lapply(2:3, function(replicate) base_output(probe, "given", replicate) %||% base)
  moved <- lapply(others, function(other) names(output_shifts(base, other, TRUE)))
  probe$random_columns <- unique(unlist(moved))
  probe$random <- isTRUE(probe$used_generator) || length(probe$random_columns) > 0L
  probe$unresponsive <- names(Filter(varies, base[!names(base) %in% c(names(data), rows_kept)]))
  probe$data$tied <- tied_data(data, setdiff(probe$inputs, probe$fixed))
  if (!is.null(probe$data$tied) && is.null(base_output(probe, "tied", 1L))) probe$data$tied <- NULL
  probe
}

# Each replicate has its own seed, so that a random function repeats itself.
run_build <- function(probe, data, replicate, tables = NULL, quiet = TRUE, seen = NULL) {
  tables <- lapply(tables %||% pluck_all(probe$tables, "table"), unshared)
  given <- c(tables, list(split = probe$split))
  given <- given[names(given) %in% names(formals(probe$fn))[-1L]]
  # The call holds names, so that a message about it does not spell out the data.
  call <- rlang::call2("fn", quote(data), !!!sapply(names(given), as.name, simplify = FALSE))
  given <- c(list(data = unshared(data)), given)
  build <- function() eval(call, c(list(fn = with_outside(probe$fn, tables, seen)), given))
  if (quiet) {
    sink(nullfile())
    on.exit(sink())
  }
  with_seed(probe$seeds[replicate], {
    state <- globalenv()$.Random.seed
    value <- if (quiet) suppressMessages(suppressWarnings(build())) else build()
    if (!identical(state, globalenv()$.Random.seed)) probe$used_generator <- TRUE
    value
  })
}

# `NULL` if the function fails.
try_output <- function(probe, ...) {
  on_failure(read_output(probe, ...), function(cause) {
    probe$last_failure <- conditionMessage(cause)
    NULL
  })
}

base_output <- function(probe, data, replicate) {
  key <- paste(data, replicate)
  output <- probe$bases[[key]] %||% try_output(probe, probe$data[[data]], replicate)
  if (replicate <= 3L) probe$bases[[key]] <- output
  output
}

read_output <- function(probe, data, replicate, tables = NULL) {
  value <- run_build(probe, probe$tracer$mark(data), replicate, tables)
  columns <- output_columns(value)
  rows <- probe$tracer$find(value, data)
  columns[[tracer_column]] <- NULL
  if (length(rows) != length(columns[[1L]])) {
    untraceable(paste0("returns ", counted(length(columns[[1L]]), "row"), " for ", nrow(data)))
  }
  n_rows <- nrow(data)
  copies <- as.double(tabulate(rows, n_rows))
  aligned <- lapply(columns, as_numbers, probe)
  if (!identical(rows, seq_len(n_rows))) {
    # The copies of a row are summed.
    found <- which(!is.na(rows))
    sums <- rowsum(do.call(cbind, aligned)[found, , drop = FALSE], rows[found])
    places <- match(seq_len(n_rows), which(copies > 0))
    aligned[] <- lapply(seq_along(aligned), function(j) unname(sums[, j])[places])
  }
  aligned[[rows_kept]] <- copies
  aligned
}

# A named list of vectors of one length.
output_columns <- function(value) {
  columns <- flatten_columns(value, NULL)
  n_rows <- unique(lengths(columns))
  if (length(n_rows) != 1L) {
    bad_input(
      "`fn` must return one table, matrix or vector of features, not ", describe_value(value), "."
    )
  }
  stats::setNames(columns, make.unique(names(columns)))
}

flatten_columns <- function(x, name) {
  if (isS4(x) && length(dim(x)) == 2L) x <- as.matrix(x)
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  if (is.matrix(x)) {
    parts <- stats::setNames(lapply(seq_len(ncol(x)), function(j) x[, j]), colnames(x))
    if (ncol(x) == 1L && (!is.null(name) || is.null(names(parts)))) {
      return(flatten_columns(parts[[1L]], name))
    }
  } else if (is.data.frame(x) || (is.null(name) && is.list(x) && !is.object(x))) {
    parts <- as.list(x)
  } else {
    readable <- length(x) > 0L && (is.atomic(x) || (is.list(x) && !is.null(name)))
    return(if (readable) stats::setNames(list(x), name %||% "value"))
  }
  labels <- rlang::names2(parts)
  labels <- ifelse(nzchar(labels), labels, paste0("V", seq_along(parts)))
  if (!is.null(name)) labels <- paste0(name, ".", labels)
  do.call(c, .mapply(flatten_columns, list(unname(parts), labels), NULL))
}

# Text is coded through one dictionary per probe, so that equal text is equal in every run.
as_numbers <- function(x, probe) {
  if (holds_numbers(x) || is.logical(x) || (is.double(x) && !inherits(x, "integer64"))) {
    return(as.double(unclass(x)))
  }
  if (is.list(x)) x <- vapply(x, rlang::hash, "")
  interned <- core(rs_intern, if (is.factor(x)) x else as.character(x))
  text <- as.character(x[interned$first])
  probe$dictionary <- union(probe$dictionary, text)
  replace(as.double(match(text, probe$dictionary)), is.na(text), NA)[interned$codes]
}
