# The report's section on the scripts that made the data.

# Silenced findings are listed too: the reader did not choose to silence them.
code_findings_table <- function(audit) {
  if (!is.null(audit)) {
    found <- rbind(audit$findings, audit$silenced)[c("file", "line", "severity", "code", "message")]
    found$file <- as_utf8(found$file)
    new_table(!!!found, silenced = seq_len(nrow(found)) > nrow(audit$findings))
  }
}

code_caution <- function(audit) {
  n_found <- sum(audit$findings$severity %in% c("block", "warn"))
  if (n_found > 0L) {
    paste0(
      "The audit of the code has ", counted(n_found, "block or warning", "blocks or warnings"),
      ", which this score and its verdict take no account of. See \"The code\" below."
    )
  }
}

page_code <- function(audit, most = 30L) {
  found <- .mapply(list, code_findings_table(audit), NULL)
  files <- as_utf8(audit$files$file)
  checked <- audit$files$checked
  item <- function(found) {
    is_unchecked <- found$code %in% c("not_checked", "not_read")
    html_item(
      found$severity, if (is_unchecked) "Not checked" else severity_label(found),
      paste0(found$file, if (!is.na(found$line)) paste(", line", found$line)), found$message,
      if (found$silenced) "Silenced by a comment in the script."
    )
  }
  list(
    paragraph("The scripts were read, and not run."),
    html_facts(list(
      "Checked" = if (any(checked)) listed(files[checked], most),
      "Not checked" = if (!all(checked)) listed(files[!checked], most)
    )),
    if (length(found) == 0L && all(checked)) paragraph("The audit of the code found nothing."),
    html_items(found, item, most, "code-findings.csv")
  )
}
