# Tells when a batch to be predicted is unlike the training rows.

# `rows` are those that were trained on, or `NULL` for all.
profile_columns <- function(frame, rows = NULL, threads = NULL, structure = NULL) {
  core(rs_profile_columns, frame, if (!is.null(rows)) rows - 1L, structure, threads = threads)
}

# `frame` is from `schema_frame()`. A model of format 1 has no profile.
warn_of_drift <- function(profile, frame, threads = NULL) {
  found <- if (length(profile)) core(rs_prediction_drift, profile, frame, threads = threads)
  if (length(found)) {
    drift <- new_table(!!!join_fields(found))
    shown <- utils::head(drift$message, 5L)
    raise_warning(
      "drift", "The new data is unlike the training data in ", listed(quoted(drift$column)),
      ", so these predictions may be far off. Check its units, its spelling and its source.",
      paste0("\n- ", shown, collapse = ""),
      facts = list(columns = drift$column, drift = drift)
    )
  }
}
