# The look that all plots share. The colours stay distinct under colour blindness.

ink <- c(
  main = "#0072B2", alarm = "#D55E00", calm = "#009E73", caution = "#E69F00", quiet = "#8C959F"
)

most_plotted_rows <- 5000L
most_plotted_names <- 20L

# `...` is pasted into the subtitle.
new_plot <- function(data, mapping, title, ..., x = NULL, y = NULL) {
  is_numeric <- function(axis) is.numeric(rlang::eval_tidy(mapping[[axis]], data))
  plot <- ggplot2::ggplot(data, mapping) + ggplot2::labs(x = x, y = y) + list(
    if (is_numeric("x")) ggplot2::scale_x_continuous(labels = axis_labels, breaks = axis_breaks),
    if (is_numeric("y")) ggplot2::scale_y_continuous(labels = axis_labels)
  )
  with_titles(plot + plot_theme(), c(60L, 85L), title, paste0(...))
}

# ggplot2 would cut long titles off, so they are wrapped to `widths` in letters.
with_titles <- function(plot, widths, title = plot$labels$title, subtitle = plot$labels$subtitle) {
  wrap <- function(text, width) if (length(text)) paste(strwrap(text, width), collapse = "\n")
  plot + ggplot2::labs(title = wrap(title, widths[1L]), subtitle = wrap(subtitle, widths[2L]))
}

# Long numbers get fewer marks, so that their labels do not run together.
axis_breaks <- function(limits, most_characters = 24L) {
  breaks <- pretty(limits, 4L)
  breaks <- breaks[breaks >= limits[1L] & breaks <= limits[2L]]
  while (length(breaks) > 2L && sum(nchar(axis_labels(breaks)) + 1L) > most_characters + 1L) {
    nearest_zero <- if (length(breaks) > 3L) which.min(abs(breaks)) else 1L
    breaks <- breaks[seq_along(breaks) %% 2L == nearest_zero %% 2L]
  }
  breaks
}

axis_labels <- function(breaks) {
  format(zapsmall(breaks, 12L), big.mark = ",", scientific = FALSE, trim = TRUE, digits = 12L)
}

positive_caption <- function(positive) {
  if (length(positive)) {
    ggplot2::labs(caption = paste("Positive class:", class_literal(shorten(positive))))
  }
}

# Making a theme takes a sixth of a plot's time, so it is made once.
plot_theme <- local({
  theme <- NULL
  function() {
    theme <<- theme %||% (ggplot2::theme_minimal(base_size = 11) + ggplot2::theme(
      plot.title.position = "plot", plot.title = ggplot2::element_text(face = "bold"),
      panel.grid.minor = ggplot2::element_blank(), legend.position = "bottom",
      legend.title = ggplot2::element_blank(), plot.margin = ggplot2::margin(8, 20, 8, 8)
    ))
    theme
  }
})

# A factor for an axis that reads from the top, in the order of first appearance.
from_top <- function(names, width = 34L) {
  distinct <- rev(unique(names))
  factor(match(names, distinct), seq_along(distinct), make.unique(shorten(distinct, width), " #"))
}

# Evenly spread rows, and the hundred where `size` is greatest.
thin_rows <- function(table, size) {
  if (nrow(table) <= most_plotted_rows) {
    return(table)
  }
  spread <- round(seq(1, nrow(table), length.out = most_plotted_rows - 100L))
  table[union(spread, utils::head(order(-size), 100L)), ]
}

scatter <- function(n_rows, ...) {
  is_dense <- n_rows > 500L
  ggplot2::geom_point(alpha = if (is_dense) 0.3 else 0.75, size = if (is_dense) 1 else 1.8, ...)
}

# Each argument names the ink of one value.
ink_scale <- function(...) {
  inks <- c(...)
  ggplot2::scale_colour_manual(values = stats::setNames(ink[inks], names(inks)))
}

guide_line <- function(geom, ...) geom(..., colour = ink[["quiet"]], linetype = "dashed")

interval_layers <- function(...) {
  ends <- ggplot2::aes(xmin = .data$lower, xmax = .data$upper)
  list(
    ggplot2::geom_linerange(ends, na.rm = TRUE, ...),
    ggplot2::geom_point(size = 2.2, na.rm = TRUE, ...)
  )
}
