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

# A spreadsheet would run text that starts like a formula, so such text gets an apostrophe.
write_table <- function(table, path) {
  as_cell <- function(text) {
    text <- enc2utf8(as.character(text))
    formula <- grepl("^\\s*[-+=@]|^[\t\r]", text) & is.na(suppressWarnings(as.numeric(text)))
    cell <- paste0("\"", ifelse(formula, "'", ""), gsub("\"", "\"\"", text, fixed = TRUE), "\"")
    ifelse(is.na(text), "NA", cell)
  }
  as_column <- function(column) {
    if (is.numeric(column) || is.logical(column)) {
      return(if (is.double(column)) sprintf("%.15g", column) else as.character(column))
    }
    distinct <- unique(column)
    as_cell(distinct)[match(column, distinct)]
  }
  rows <- do.call(paste, c(unname(lapply(table, as_column)), sep = ","))
  write_utf8(c(paste(as_cell(names(table)), collapse = ","), rows), path)
}
