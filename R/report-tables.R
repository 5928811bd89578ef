# The report's tables, named as their CSV files are.

report_tables <- function(run) {
  Filter(Negate(is.null), list(
    `split-indices` = if (is.null(run$seal)) {
      new_table(row = run$rows, set = rep("train", length(run$rows)))
    } else {
      as.data.frame(run$seal$split)
    },
    `resample-indices` = if (!is.null(run$comparison)) {
      new_table(row = run$rows, !!!sides_by_split(run$comparison$splits, "set"))
    },
    `resampling-results` = run$comparison$scores,
    `test-metrics` = run$test$metrics,
    predictions = run$diagnostics$residuals,
    importance = as.data.frame(run$importance),
    subgroups = run$diagnostics$subgroups,
    findings = as.data.frame(run$audit),
    `code-findings` = code_findings_table(run$code),
    coefficients = run$study$coefficients$table
  ))
}
