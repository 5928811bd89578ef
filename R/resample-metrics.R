# Reads the core's table of metrics.

metric_cache <- new.env(parent = emptyenv())

metric_records <- function(which = "all") {
  metric_cache$table <- metric_cache$table %||% core(rs_metrics)
  metric_cache$table[[match(which, c("all", "defaults"))]]
}

metric_field <- function(field, metric = NULL, records = metric_records()) {
  values <- unlist(pluck_all(records, field))
  if (is.null(metric)) values else values[match(metric, metric_field("name"))]
}

# In the order of the core's scores.
task_metrics <- function(task, records = metric_records()) {
  metric_field("name", NULL, Filter(function(record) (record$task %||% task) == task, records))
}

# `labels` are the target's, for a metric that is a function.
check_metric <- function(metric, task, labels = NULL) {
  if (is.function(metric)) metric <- custom_metric(metric, labels)
  if (is.function(attr(metric, "measure", exact = TRUE))) {
    return(metric)
  }
  named <- setdiff(task_metrics(task), custom_metrics)
  check_choice(metric %||% default_metric(task), named, "metric")
}

default_metric <- function(task) task_metrics(task, metric_records("defaults"))

# For the checks, whose own models have no threshold, costs or user's function.
standalone_metric <- function(metric, task) {
  if (metric_field("stands_alone", metric)) metric else default_metric(task)
}

# Drops the rows of the metrics that `x` gives the core no means to compute.
without_idle_metrics <- function(table, x) {
  idle <- setdiff(c(custom_metrics, if (is.null(x[["decision"]]$cost_ratio)) "cost"), x$metric)
  if (!is.null(table)) new_table(!!!lapply(table, `[`, !table$metric %in% idle))
}

metric_name <- function(metric) metric_field("label", as.character(metric))

lower_is_better <- function(metric) metric_field("best", metric) < metric_field("worst", metric)

direction_note <- function(metric) {
  if (lower_is_better(metric)) "Lower is better." else "Higher is better."
}

metric_meaning <- function(metric) {
  paste(capitalised(metric_name(metric)), "is", metric_field("meaning", metric))
}

undefined_subject <- function(metrics) {
  paste(listed(quoted(metrics)), if (length(metrics) == 1L) "is `NA`" else "are `NA`")
}
