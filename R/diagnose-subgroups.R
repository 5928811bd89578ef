# Scores within the levels of a column.

subgroup_table <- function(scored, data, by, result, threads) {
  if (is.null(data)) bad_input("`by` needs `data`, the rows that the comparison was made on.")
  one_column <- function(name) {
    groups <- subgroup_levels(.subset2(data, name), name, scored$rows + 1L)
    custom <- metric_callback(result$metric, scored$truth$labels)
    summaries <- core(rs_subgroups, scored, groups$codes, threads = threads, custom = custom)
    estimates <- estimates_table(summaries)
    each <- length(summaries[[1L]]$estimates)
    new_table(
      by = rep(name, nrow(estimates)),
      level = rep(groups$labels[sort(unique(groups$codes))], each = each),
      n = rep(vapply(summaries, `[[`, 0L, "n"), each = each),
      !!!estimates[-5L], bias = rep(unlist(pluck_all(summaries, "bias")), each = each),
      note = estimates$note
    )
  }
  without_idle_metrics(do.call(rbind, lapply(check_columns(by, data), one_column)), result)
}

# The `codes` of these rows, and the `labels` that they index. Missing values are a level too.
subgroup_levels <- function(x, name, rows) {
  column <- read_column(x, name)
  found <- core(rs_subgroup_levels, list(n_rows = NROW(x), columns = list(column)), rows)
  ends <- column$values[c(found$lowest, found$highest) + 1L]
  ends <- if (is.null(column$labels)) format_apart(ends) else column$labels[as.integer(ends)]
  labels <- apply(matrix(ends, ncol = 2L), 1L, \(range) paste(unique(range), collapse = " to "))
  list(codes = found$codes + 1L, labels = c(labels, "(other)", "(missing)"))
}

# As few digits as tell the values apart.
format_apart <- function(values) {
  if (is.object(values) || !is.double(values)) {
    return(trimws(format(values)))
  }
  for (digits in 3:17) {
    text <- trimws(formatC(values, digits = digits, format = "fg"))
    if (length(unique(text)) == length(unique(values))) break
  }
  text
}

say_subgroups <- function(subgroups, metric, most = 12L) {
  for (name in unique(subgroups$by)) {
    rows <- subgroups[subgroups$by == name & subgroups$metric == metric, ]
    say_heading(paste0("By ", name))
    shown <- utils::head(rows, most)
    columns <- list(
      shown$level, format_count(shown$n), format_number(shown$value),
      format_interval(shown$lower, shown$upper)
    )
    names(columns) <- c("level", "rows", metric_name(metric), "95% interval")
    do.call(say_table, columns)
    if (nrow(rows) > most) say("... and ", counted(nrow(rows) - most, "more level"), ".")
  }
}
