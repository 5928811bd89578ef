# `plot()` and `autoplot()` for each class. Registering late leaves ggplot2 unloaded until needed.

plotted_classes <- paste0("leakguard_", c(
  "audit", "holdout", "splits", "comparison", "model", "diagnostics", "test", "importance", "huber",
  "cost", "contributions"
))

#' @evalNamespace sprintf("S3method(plot, %s, draw_plot)", plotted_classes)
#' @evalNamespace sprintf("S3method(ggplot2::autoplot, %s, make_plot)", plotted_classes)
NULL

# The help page shows these two, which stand for all.
# nolint start: object_name_linter.
#' @rdname plots
#' @export
plot.leakguard_study <- draw_plot

#' @rdname plots
#' @exportS3Method ggplot2::autoplot
autoplot.leakguard_study <- make_plot
# nolint end
