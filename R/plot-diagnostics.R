# Plots of held-out predictions.

# `diagnosed` is a function, so that only a plot that is asked for pays for the diagnostics.
diagnostics_menu <- function(x, diagnosed) {
  plots <- if (x$task == "regression") {
    list(
      predictions = plot_predictions,
      residuals = function(found) plot_residuals(found$residuals, found$target, row_noun(found))
    )
  } else {
    list(confusion = plot_confusion, roc = plot_roc, calibration = plot_calibration)
  }
  lapply(c(plots, subgroups = plot_subgroups), function(plot) function() plot(diagnosed()))
}

row_noun <- function(diagnostics) {
  switch(diagnostics$source, test = "test row", new_data = "given row", "out-of-fold row")
}

rows_note <- function(diagnostics) paste0(counted(diagnostics$n_rows, row_noun(diagnostics)), ".")

plot_predictions <- function(diagnostics) {
  rows <- diagnostics$residuals
  shown <- thin_rows(rows, abs(rows$residual))
  limits <- range(shown$observed, shown$predicted)
  new_plot(
    shown, ggplot2::aes(.data$predicted, .data$observed),
    paste("Observed against predicted", shorten(diagnostics$target)),
    rows_note(diagnostics), " Perfect predictions lie on the line.",
    shown_note(nrow(shown), nrow(rows), "prediction"),
    x = "Predicted", y = "Observed"
  ) +
    guide_line(ggplot2::geom_abline) +
    scatter(nrow(shown), colour = ink[["main"]]) +
    ggplot2::expand_limits(x = limits, y = limits)
}

plot_residuals <- function(rows, target, noun) {
  shown <- thin_rows(rows, abs(rows$residual))
  new_plot(
    shown, ggplot2::aes(.data$predicted, .data$residual), paste("Residuals of", shorten(target)),
    capitalised(noun), "s. Above the line, the prediction was too low.",
    shown_note(nrow(shown), nrow(rows), "prediction"),
    x = "Predicted", y = "Observed less predicted"
  ) +
    guide_line(ggplot2::geom_hline, yintercept = 0) +
    scatter(nrow(shown), colour = ink[["main"]])
}

plot_subgroups <- function(diagnostics) {
  rows <- diagnostics$subgroups
  if (is.null(rows)) bad_input("Name the subgroups' columns in `by`.")
  rows <- rows[rows$metric == diagnostics$metric, ]
  shown <- utils::head(rows, 2L * most_plotted_names)
  shown$name <- factor(seq_len(nrow(shown)), rev(seq_len(nrow(shown))))
  shown$by <- factor(shown$by, unique(shown$by), make.unique(shorten(unique(shown$by), 28L)))
  labels <- paste0(shorten(shown$level, 28L), " (", format_count(shown$n), ")")
  # A small subgroup's interval can dwarf all the rest.
  reach <- 3 * max(shown$value, 0, na.rm = TRUE)
  cut_off <- any(shown$upper > reach, na.rm = TRUE)
  shown$upper[which(shown$upper > reach)] <- Inf
  new_plot(
    shown, ggplot2::aes(.data$value, .data$name), "Scores by subgroup",
    rows_note(diagnostics), " Row counts in brackets; lines are 95% intervals",
    if (cut_off) ", the widest cut off", ".", shown_note(nrow(shown), nrow(rows), "subgroup"),
    x = capitalised(metric_name(diagnostics$metric))
  ) +
    interval_layers(colour = ink[["main"]]) +
    ggplot2::scale_y_discrete(labels = function(at) labels[as.integer(at)]) +
    ggplot2::facet_wrap("by", ncol = 1L, scales = "free_y") +
    ggplot2::theme(
      strip.text = ggplot2::element_text(hjust = 1, face = "bold", size = 10), strip.clip = "off"
    )
}

plot_confusion <- function(diagnostics) {
  counts <- diagnostics$confusion
  kept <- sort(utils::head(order(-rowSums(counts)), most_plotted_names))
  shares <- as.vector((counts / pmax(rowSums(counts), 1))[kept, kept])
  classes <- from_top(rownames(counts)[kept], 24L)
  cells <- new_table(
    observed = rep(classes, length(kept)), share = shares,
    predicted = factor(rep(classes, each = length(kept)), rev(levels(classes))),
    label = format_count(round(as.vector(counts[kept, kept])))
  )
  crowded <- length(kept) > 4L || max(nchar(levels(classes))) > 14L
  new_plot(
    cells, ggplot2::aes(.data$predicted, .data$observed), "Confusion matrix",
    rows_note(diagnostics), " Darker is a larger share of the observed class.",
    shown_note(length(kept), nrow(counts), "label"),
    x = "Predicted", y = "Observed"
  ) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "white", show.legend = FALSE) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label),
      colour = ifelse(shares > 0.6, "white", "black"), size = if (length(kept) > 10L) 2.2 else 4
    ) +
    ggplot2::scale_fill_gradient(low = "#F3F6F9", high = ink[["main"]], limits = 0:1) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    if (crowded) ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 40, hjust = 1))
}

# The diagonal, and a colour for each class.
class_curves <- function(rows, mapping, ...) {
  classes <- from_top(rows$class, 24L)
  n_classes <- nlevels(classes)
  rows$class <- factor(classes, rev(levels(classes)))
  new_plot(rows, mapping, ...) +
    guide_line(ggplot2::geom_abline) +
    ggplot2::geom_path(na.rm = TRUE) +
    series_colours(n_classes) +
    ggplot2::theme(legend.position = if (n_classes %in% 2:20) "bottom" else "none")
}

plot_roc <- function(diagnostics) {
  class_curves(
    diagnostics$roc,
    ggplot2::aes(.data$false_positive_rate, .data$true_positive_rate, colour = .data$class),
    "ROC curve", rows_note(diagnostics), " Guessing follows the dashed line.",
    x = "False positive rate", y = "True positive rate"
  ) +
    ggplot2::expand_limits(x = 0:1, y = 0:1)
}

# The axes cover only the probabilities that occur, which for a rare class are all small.
plot_calibration <- function(diagnostics) {
  limits <- range(diagnostics$calibration[c("predicted", "observed")], na.rm = TRUE)
  class_curves(
    diagnostics$calibration, ggplot2::aes(.data$predicted, .data$observed, colour = .data$class),
    "Calibration", rows_note(diagnostics), " Honest probabilities lie on the dashed line.",
    x = "Predicted probability", y = "Observed share"
  ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), alpha = 0.4, na.rm = TRUE
    ) +
    ggplot2::geom_point(na.rm = TRUE) +
    ggplot2::coord_cartesian(xlim = limits, ylim = limits)
}

# `times` go with the held-out predictions. Rows that share a time are averaged.
plot_timeline <- function(diagnostics, times, time_name) {
  rows <- diagnostics$residuals
  distinct <- sort(unique(times))
  at <- match(times, distinct)
  means <- rowsum(cbind(rows$observed, rows$predicted), at) / tabulate(at)
  shown <- new_table(
    time = rep(distinct, 2L), value = as.vector(means),
    series = rep(c("Observed", "Predicted"), each = length(distinct))
  )
  new_plot(
    shown, ggplot2::aes(.data$time, .data$value, colour = .data$series),
    paste(shorten(diagnostics$target), "over time"),
    rows_note(diagnostics), if (anyDuplicated(at)) " Rows of the same time are averaged.",
    x = shorten(time_name)
  ) +
    ggplot2::geom_line() +
    ink_scale("quiet", "main")
}
