# The metrics' names and directions. The core computes them.

# The first of each is the default.
task_metrics <- list(
  regression = c("rmse", "mae", "r2"),
  classification = c("log_loss", "accuracy", "balanced_accuracy", "auc", "brier")
)

check_metric <- function(metric, task) {
  check_choice(metric %||% task_metrics[[task]][1L], task_metrics[[task]], "metric")
}

metric_name <- function(metric) {
  names <- c(
    rmse = "RMSE", mae = "MAE", r2 = "R-squared", log_loss = "log loss", accuracy = "accuracy",
    balanced_accuracy = "balanced accuracy", auc = "AUC", brier = "Brier score"
  )
  unname(names[metric])
}

lower_is_better <- function(metric) metric %in% c("rmse", "mae", "log_loss", "brier")
