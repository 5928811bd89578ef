#' Find leakage in R scripts without running them
#'
#' Reads `.R`, `.Rmd` and `.qmd` files and follows their data: which rows each value holds or was
#' learned from, and whether those reach a fit and then a held-out score. It needs neither the data
#' nor the packages that a script uses.
#'
#' @section Findings:
#' | Code | The script | Severity |
#' |---|---|---|
#' | `oversampling` | Copies or synthesises rows before they are held out | block |
#' | `supervised_preprocessing` | Selects or encodes predictors with held-out targets | block |
#' | `overlap` | Scores as its test some rows that it trained on | block |
#' | `test_selection` | Lets the test rows choose a setting, and reports their score | warn |
#' | `preprocessing` | Learns a scale, a fill value or the like from held-out rows | warn |
#' | `test_statistics` | Prepares the test rows with their own statistics | info |
#' | `random_time_split` | Splits at random what it treats as a time series | info |
#' | `future_window` | Makes a predictor from a centred or leading window | info |
#' | `not_followed` | Does something that the audit could not follow | info |
#' | `not_checked`, `not_read` | Has no held-out score, is past a limit, or does not parse | info |
#'
#' The slightest forms of `preprocessing` and `overlap` are only notes. A script with no finding may
#' still leak through its data: see [compute_audit()].
#'
#' To silence a finding, end its line with `# leakguard: ignore`, or with
#' `# leakguard: ignore[preprocessing]` for the codes in the brackets only.
#'
#' @section Limits:
#' A call takes 5,000 files. A file may have 2,000,000 bytes and nest 1,000 levels deep; one past a
#' limit is reported, and the others are audited. Chunks with `eval = FALSE` are skipped.
#'
#' @param path Files, or folders to search with their subfolders.
#' @return A `leakguard_code_audit`. `$files` says of each file whether it was `checked`, and how
#'   many held-out `scores` it has. `$silenced` holds the silenced findings. `as.data.frame()` gives
#'   the others, with the columns `file`, `line`, `column`, `severity`, `code`, `message`, and the
#'   message's parts: `title`, `path`, `fix` and `gravity`.
#' @seealso [leakage_linter()], `vignette("audit-code")`
#' @examples
#' script <- tempfile(fileext = ".R")
#' writeLines(c(
#'   "cars <- as.data.frame(scale(mtcars))",
#'   "rows <- sample(nrow(cars), 24)",
#'   "model <- lm(mpg ~ ., cars[rows, ])",
#'   "mean((predict(model, cars[-rows, ]) - cars$mpg[-rows])^2)"
#' ), script)
#' audit_code(script)
#' @export
audit_code <- function(path) {
  rlang::check_required(path)
  audit_scripts(read_scripts(find_scripts(path)))
}

audit_scripts <- function(scripts) {
  result <- core(rs_audit_code, scripts)
  paths <- vapply(scripts, `[[`, "", "path")
  found <- records_table(
    result$findings,
    file = 0L, line = 0L, column = 0L, severity = "", code = "", message = "", title = "",
    path = "", fix = "", gravity = "", silenced = NA
  )
  found$file <- paths[found$file + 1L]
  usually <- ifelse(nzchar(found$gravity), paste0(" Usually ", found$gravity, "."), "")
  found$message <- trimws(sprintf("%s. %s %s%s", found$title, found$path, found$fix, usually))
  part <- function(rows) `rownames<-`(found[rows, names(found) != "silenced"], NULL)
  files <- data.frame(
    file = paths[seq_along(result$checked)], checked = result$checked, scores = result$scores
  )
  structure(
    list(findings = part(!found$silenced), silenced = part(found$silenced), files = files),
    class = "leakguard_code_audit"
  )
}

#' @export
as.data.frame.leakguard_code_audit <- function(x, ...) x$findings

#' @export
print.leakguard_code_audit <- function(x, most = 10L, ...) {
  most <- check_count(most)
  is_unchecked <- x$findings$code %in% c("not_checked", "not_read")
  sections <- split(
    x$findings[!is_unchecked, ],
    factor(x$findings$severity[!is_unchecked], c("block", "warn", "info"))
  )
  counts <- vapply(sections, nrow, 0L)
  n_checked <- sum(x$files$checked)
  outcome <- c(
    if (any(counts > 0L)) listed(counted(counts, c("block", "warning", "note"))),
    if (all(counts == 0L) && n_checked > 0L) {
      paste("nothing found in", counted(sum(x$files$scores), "held-out score"))
    },
    if (n_checked < nrow(x$files)) paste(format_count(nrow(x$files) - n_checked), "not checked"),
    if (nrow(x$silenced)) paste(format_count(nrow(x$silenced)), "silenced")
  )
  say("Audit of ", counted(nrow(x$files), "script"), ": ", paste(outcome, collapse = "; "), ".")
  sections$unchecked <- x$findings[is_unchecked, ]
  Map(say_code_findings, c("Blocks", "Warnings", "Notes", "Not checked"), sections, most)
  if (counts[["block"]] + counts[["warn"]] > 0L) {
    writeLines("")
    say("To silence a finding, end its line with `# leakguard: ignore`.")
  }
  invisible(x)
}

say_code_findings <- function(heading, findings, most) {
  if (nrow(findings)) say_heading(heading)
  for (row in seq_len(min(nrow(findings), most))) {
    found <- findings[row, ]
    writeLines(paste0("- ", code_link(found), " [", found$code, "]"))
    gravity <- if (nzchar(found$gravity)) paste0(" (usually ", found$gravity, ")")
    if (heading != "Not checked") say(found$title, gravity, ".", indent = 2L)
    say(found$path, indent = 2L)
    if (nzchar(found$fix)) say("Fix: ", found$fix, indent = 2L)
  }
  if (nrow(findings) > most) {
    say("- ", format_count(nrow(findings) - most), " more: see `as.data.frame()`.")
  }
}

# "file:line", which opens the file at that line in consoles that have links.
code_link <- function(found) {
  printable <- function(text) gsub("[[:cntrl:]]", " ", as_utf8(text))
  label <- paste0(printable(found$file), ":", found$line)
  if (!cli::ansi_has_hyperlink_support()) {
    return(label)
  }
  address <- paste0("file://", printable(normalizePath(found$file, "/", mustWork = FALSE)))
  cli::style_hyperlink(label, address, params = c(line = found$line, col = found$column))
}
