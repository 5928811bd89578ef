# The look that all plots share. The colours stay distinct under colour blindness.

ink <- c(
  main = "#0072B2", alarm = "#D55E00", calm = "#009E73", caution = "#E69F00", quiet = "#8C959F"
)

most_plotted_rows <- 5000L
most_plotted_names <- 20L

new_plot <- function(data, mapping, title, subtitle = NULL, x = NULL, y = NULL) {
  wrap <- function(text, width) if (length(text)) paste(strwrap(text, width), collapse = "\n")
  ggplot2::ggplot(data, mapping) +
    ggplot2::labs(title = wrap(title, 60L), subtitle = wrap(subtitle, 85L), x = x, y = y) +
    plot_theme()
}

# Making a theme takes a sixth of a plot's time, so it is made once.
plot_theme <- local({
  theme <- NULL
  function() {
    theme <<- theme %||% (ggplot2::theme_minimal(base_size = 11) + ggplot2::theme(
      plot.title.position = "plot", plot.title = ggplot2::element_text(face = "bold"),
      panel.grid.minor = ggplot2::element_blank(), legend.position = "bottom",
      legend.title = ggplot2::element_blank(), plot.margin = ggplot2::margin(8, 16, 8, 8)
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
  ggplot2::geom_point(
    alpha = if (n_rows > 500L) 0.3 else 0.75, size = if (n_rows > 500L) 1 else 1.8, ...
  )
}

guide_line <- function(geom, ...) geom(..., colour = ink[["quiet"]], linetype = "dashed")

interval_layers <- function(...) {
  list(
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper), na.rm = TRUE, ...
    ),
    ggplot2::geom_point(size = 2.2, na.rm = TRUE, ...)
  )
}
