# The report's plots, as PNG files.

# Each with the text that stands for it, there and in the app.
report_figures <- c(
  audit = "Predictors ranked by strength, with verdicts",
  comparison = "Each model's scores on the same resamples",
  weights = "The weights within the model", coefficients = "Coefficients with their intervals",
  timeline = "Observed and predicted values over time",
  predictions = "Observed against predicted values",
  residuals = "Residuals against predicted values", confusion = "Confusion matrix",
  roc = "ROC curve", calibration = "Observed shares against predicted probabilities",
  subgroups = "Scores by subgroup, with intervals",
  importance = "Permutation importance of each predictor"
)

# In inches and points. A figure this narrow keeps its labels legible at the width of a phone.
figure_width <- 4.5
figure_text_size <- 10

# Returns the files' paths, named by figure.
write_figures <- function(run, folder) {
  menu <- c(
    plot_menu(run$diagnostics), plot_menu(run$importance), plot_menu(run$audit),
    plot_menu(run$study %||% run$model), timeline_menu(run)
  )
  terms <- run$study$coefficients$table
  empty <- c(
    if (is.null(run$diagnostics$subgroups)) "subgroups",
    if (length(run$model$predictors) == 0L) c("audit", "importance"),
    if (all(is.na(terms$estimate) | terms$term == "(Intercept)")) "coefficients"
  )
  shown <- setdiff(intersect(names(report_figures), names(menu)), empty)
  draw <- function(name) {
    plot <- narrow_plot(menu[[name]]() + positive_caption(run$model$positive))
    path <- file.path(folder, paste0(name, ".png"))
    ggplot2::ggsave(
      gsub("%", "%%", path, fixed = TRUE), plot,
      width = figure_width, height = figure_height(plot$data), dpi = 200, bg = "white"
    )
    path
  }
  vapply(shown, draw, "")
}

timeline_menu <- function(run) {
  name <- run$declaration$time_index_variable
  if (is.null(name) || run$model$task != "regression") {
    return(NULL)
  }
  times <- run$test$data[[name]] %||% run$study$development[[name]][run$comparison$predictions$row]
  is_plottable <- inherits(times, c("Date", "POSIXct")) || (is.numeric(times) && !is.object(times))
  if (is_plottable && length(unique(times)) > 1L) {
    list(timeline = function() plot_timeline(run$diagnostics, times, name))
  }
}

narrow_plot <- function(plot) {
  text <- ggplot2::element_text(size = figure_text_size)
  with_titles(plot, c(40L, 58L)) +
    ggplot2::theme(
      axis.text = text, legend.text = text, plot.subtitle = text, plot.caption = text,
      legend.justification = "right"
    ) +
    ggplot2::guides(colour = ggplot2::guide_legend(ncol = 2L))
}

# Plots that list names grow with them, and every panel is as tall as the longest.
figure_height <- function(rows) {
  if (!is.factor(rows[["name"]])) {
    return(4.2)
  }
  sizes <- if (is.null(rows[["by"]])) nlevels(rows$name) else tabulate(rows$by) + 1.5
  2.2 + 0.2 * max(length(sizes) * max(sizes), 4)
}
