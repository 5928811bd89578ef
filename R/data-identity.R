# Finds the rows of one table in another, by the core's row identity.

# For each row of `new`, its row in `old`, or `NA`.
same_rows <- function(new, old) {
  if (identical(new, old)) {
    return(seq_len(nrow(new)))
  }
  core(rs_match_rows, readable_frame(new), readable_frame(old), threads = NULL)
}
