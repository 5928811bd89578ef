# Writing files without losing any.

refuse_overwrite <- function(paths) {
  raise(
    c("file_exists", "bad_input"),
    listed(quoted(paths), most = 3L), if (length(paths) == 1L) " exists" else " exist",
    " already. Choose another place, or set `overwrite = TRUE`.",
    facts = list(paths = paths)
  )
}

# `write` fills a draft beside `path`, which then takes its place in one step. R reports a full disk
# only as a warning. Returns whether all went well.
write_atomically <- function(path, write) {
  draft <- tempfile(".draft", dirname(path))
  on.exit(unlink(draft))
  attempt <- function() {
    write(draft)
    file.rename(draft, path)
  }
  tryCatch(attempt(), error = function(cause) FALSE, warning = function(cause) FALSE)
}

write_utf8 <- function(lines, path) writeLines(enc2utf8(lines), path, useBytes = TRUE)

write_table <- function(table, path, threads = NULL) {
  is_dated <- vapply(table, function(column) is.object(column) && !is.factor(column), NA)
  table[is_dated] <- lapply(table[is_dated], as.character)
  frame <- read_frame(table, names(table))
  file <- file(path, "wb")
  on.exit(close(file))
  for (piece in core(rs_csv, frame, threads = threads, cells = frame_cells(frame))) {
    writeBin(piece, file)
  }
}
