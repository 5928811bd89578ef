# Runs the user's function, and turns what it returns into numbers, one per input row.

rows_kept <- "(rows kept)"

# The state of one probe. It is never returned to the user.
new_probe <- function(build, data, design) {
  probe <- list2env(design, parent = emptyenv())
  probe$build <- build
  probe$seeds <- sample.int(.Machine$integer.max, 60L)
  probe$data <- list(given = data)
  probe$inputs <- setdiff(names(data), c(design$target, design$time))
  probe$leaks <- probe$bases <- list()
  first <- tryCatch(run_build(probe, data, 1L, quiet = FALSE), error = function(cause) {
    raise("probe_failed", "`fn` fails on `data` as it is: ", conditionMessage(cause))
  })
  probe$tracer <- choose_tracer(probe, data, first)
  probe$fixed <- probe$tracer$key
  base <- probe$bases[["given 1"]] <- read_output(probe, data, 1L)
  others <- lapply(2:3, function(replicate) base_output(probe, "given", replicate) %||% base)
  moved <- lapply(others, function(other) names(output_shifts(base, other, seq_len(nrow(data)))))
  probe$random_columns <- unique(unlist(moved))
  probe$random <- isTRUE(probe$drew) || length(probe$random_columns) > 0L
  varying <- names(Filter(function(x) !is_constant(x), base))
  probe$still <- setdiff(varying, c(names(data), rows_kept))
  probe$data$tied <- tied_data(data, setdiff(probe$inputs, probe$fixed))
  if (!is.null(probe$data$tied) && is.null(base_output(probe, "tied", 1L))) probe$data$tied <- NULL
  probe
}

# Each replicate has its own seed, so that a random function repeats itself.
run_build <- function(probe, data, replicate, quiet = TRUE) {
  # A data.table can be changed in place.
  if (inherits(data, "data.table") && isNamespaceLoaded("data.table")) {
    data <- data.table::copy(data)
  }
  if (quiet) {
    sink(nullfile())
    on.exit(sink())
  }
  with_seed(probe$seeds[replicate], {
    state <- globalenv()$.Random.seed
    value <- if (quiet) suppressMessages(suppressWarnings(probe$build(data))) else probe$build(data)
    if (!identical(state, globalenv()$.Random.seed)) probe$drew <- TRUE
    value
  })
}

# `NULL` if the function fails.
try_output <- function(probe, data, replicate) {
  tryCatch(read_output(probe, data, replicate), error = function(cause) {
    # A time limit is the user's wish to stop, not a failure of `fn`.
    limits <- gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
    if (conditionMessage(cause) %in% limits) stop(cause)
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

read_output <- function(probe, data, replicate) {
  value <- run_build(probe, probe$tracer$mark(data), replicate)
  columns <- output_columns(value)
  rows <- probe$tracer$find(value, data)
  columns[[tracer_column]] <- NULL
  if (length(rows) != length(columns[[1L]])) {
    untraceable(paste0("returns ", counted(length(columns[[1L]]), "row"), " for ", nrow(data)))
  }
  n_rows <- nrow(data)
  copies <- tabulate(rows, n_rows)
  in_order <- identical(rows, seq_len(n_rows))
  aligned <- lapply(columns, function(x) {
    x <- as_numbers(x, probe)
    if (in_order) {
      x
    } else if (all(copies <= 1L)) {
      x[match(seq_len(n_rows), rows)]
    } else {
      replace(rep(NA_real_, n_rows), copies > 0L, rowsum(x[!is.na(rows)], rows[!is.na(rows)]))
    }
  })
  aligned[[rows_kept]] <- as.double(copies)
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
  text <- if (is.list(x)) vapply(x, rlang::hash, "") else as.character(x)
  probe$dictionary <- union(probe$dictionary, text)
  replace(as.double(match(text, probe$dictionary)), is.na(text), NA)
}

is_constant <- function(x) length(unique(x)) <= 1L

# For each column that moved on `rows` by more than rounding, how far each of those rows moved.
output_shifts <- function(before, after, rows, columns = union(names(before), names(after))) {
  kept <- before[[rows_kept]][rows] > 0 & after[[rows_kept]][rows] > 0
  shifts <- lapply(stats::setNames(nm = columns), function(name) {
    from <- before[[name]][rows]
    to <- after[[name]][rows]
    if (identical(from, to)) {
      return(NULL)
    }
    if (is.null(from) || is.null(to)) {
      # An indicator of a category that these rows lack may come and go; it tells them nothing.
      return(if (!is_constant(c(from, to)[kept])) kept * (if (is.null(to)) -1 else 1))
    }
    shift <- column_shift(from, to, before[[name]])
    if (name != rows_kept) shift[!kept] <- 0
    if (any(shift != 0)) shift
  })
  shifts[lengths(shifts) > 0L]
}

column_shift <- function(from, to, whole_column) {
  finite <- whole_column[is.finite(whole_column)]
  spread <- if (length(finite)) mean(abs(finite - mean(finite))) else 0
  shift <- to - from
  rounding <- is.finite(shift) & abs(shift) <= 1e-9 * spread + 1e-13 * abs(from)
  shift[which(from == to | rounding)] <- 0
  odd <- which(!is.finite(shift))
  shift[odd] <- ifelse(is.na(shift[odd]), is.na(to[odd]) - is.na(from[odd]), sign(shift[odd]))
  shift
}
