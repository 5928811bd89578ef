# `findings` are as the core returns them. An audit of a split has no ranking.
new_audit <- function(findings, target, goal = "prediction", ranking = NULL, n_rows = NULL) {
  findings <- lapply(findings, function(finding) {
    finding$predictors <- as.character(finding$predictors)
    finding
  })
  severity <- vapply(findings, `[[`, "", "severity")
  structure(
    list(
      blocks = findings[severity == "block"], warnings = findings[severity == "warn"],
      info = findings[severity == "info"], target = target, goal = goal, ranking = ranking,
      n_rows = n_rows
    ),
    class = "leakguard_audit"
  )
}

all_findings <- function(audit) c(audit$blocks, audit$warnings, audit$info)

#' @export
as.data.frame.leakguard_audit <- function(x, ...) {
  findings <- all_findings(x)
  predictors <- lapply(findings, function(found) {
    if (length(found$predictors)) found$predictors else NA_character_
  })
  field <- function(name, type = "") rep(vapply(findings, `[[`, type, name), lengths(predictors))
  new_table(
    severity = field("severity"), topic = field("topic"), code = field("code"),
    predictor = as.character(unlist(predictors)), message = field("message"),
    title = field("title"), waived = field("waived", NA)
  )
}

#' @export
print.leakguard_audit <- function(x, most = 10L, ...) {
  most <- check_count(most)
  scope <- c(
    if (!is.null(x$n_rows)) counted(x$n_rows, "row"),
    if (!is.null(x$ranking)) counted(nrow(x$ranking), "predictor")
  )
  say(
    "Audit", if (!is.null(x$target)) paste(" of", quoted(x$target)),
    if (length(scope)) paste0(" (", toString(scope), ")"), ": ", finding_counts(x), "."
  )
  say_audit(x, most)
  if (length(x$blocks)) {
    writeLines("")
    say("To overrule a finding, name its predictor or [code] in `audit_ruleset(waive = )`.")
  }
  invisible(x)
}

finding_counts <- function(x) {
  counts <- lengths(x[c("blocks", "warnings", "info")])
  if (any(counts > 0L)) listed(counted(counts, c("block", "warning", "note"))) else "nothing found"
}

say_audit <- function(x, most) {
  Map(say_findings, c("Blocks", "Warnings", "Notes"), x[c("blocks", "warnings", "info")], most)
}

say_findings <- function(heading, findings, most) {
  if (length(findings)) say_heading(heading)
  for (found in utils::head(findings, most)) {
    say("- ", found$title, " [", found$code, if (found$waived) ", waived", "]", exdent = 2L)
    say(found$message, indent = 2L)
  }
  if (length(findings) > most) {
    say("- ", format_count(length(findings) - most), " more: see `as.data.frame()`.")
  }
}
