# Plots of contributions: the reasons for one row, and their sizes over many.

most_plotted_reasons <- 12L

contributions_menu <- function(x, row = NULL, ...) {
  check_no_dots(...)
  if (nrow(x) == 0L) bad_input("There are no rows to plot.")
  menu <- list(
    row = function() plot_reasons(x, check_count(row %||% 1L, "row", max = nrow(x))),
    summary = function() plot_reason_sizes(x)
  )
  if (is.null(row) && nrow(x) > 1L) rev(menu) else menu
}

# A waterfall from the base to the prediction, largest contribution first.
plot_reasons <- function(x, row) {
  base <- x[[row, ncol(x)]]
  values <- x[row, ][-ncol(x)]
  shown <- utils::head(order(-abs(values)), most_plotted_reasons)
  labels <- reason_labels(x, row, names(values)[shown])
  bars <- new_table(name = labels, value = unname(values[shown]))
  if (length(shown) < length(values)) {
    others <- counted(length(values) - length(shown), "other predictor")
    bars <- rbind(bars, new_table(name = others, value = sum(values[-shown])))
  }
  bars$name <- from_top(make.unique(bars$name, " #"))
  bars$to <- base + cumsum(bars$value)
  bars$from <- bars$to - bars$value
  bars$effect <- ifelse(bars$value < 0, "Lowers it", "Raises it")
  scale <- attr(x, "scale")
  if (endsWith(scale, "its likeliest class")) {
    scale <- paste("the probability of", class_literal(attr(x, "explained")[row]))
  }
  new_plot(
    bars, ggplot2::aes(.data$from, .data$name), paste("Reasons for row", format_count(row)),
    "From the base, ", format_number(base), " (dashed), to the prediction, ",
    format_number(base + sum(values)), ".",
    x = capitalised(shorten(sub("^the ", "", scale), 60L))
  ) +
    guide_line(ggplot2::geom_vline, xintercept = base) +
    ggplot2::geom_vline(xintercept = base + sum(values), colour = ink[["quiet"]]) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, colour = .data$effect),
      linewidth = 5
    ) +
    ink_scale(`Lowers it` = "main", `Raises it` = "alarm")
}

reason_labels <- function(x, row, names) {
  label <- function(name) {
    column <- attr(x, "data")[[name]]
    if (is.null(column)) {
      return(name)
    }
    value <- take_values(column, row)
    is_plain <- is.double(value) && !is.object(value)
    text <- if (anyNA(value)) "missing" else if (is_plain) format_number(value) else format(value)
    paste(shorten(name, 20L), "=", text[1L])
  }
  vapply(names, label, "", USE.NAMES = FALSE)
}

plot_reason_sizes <- function(x) {
  sizes <- sort(colMeans(abs(contribution_values(x)))[-ncol(x)], decreasing = TRUE)
  shown <- utils::head(sizes, most_plotted_names)
  new_plot(
    new_table(name = from_top(names(shown)), size = unname(shown)),
    ggplot2::aes(.data$size, .data$name), "What moves the predictions",
    "Over ", counted(nrow(x), "row"), ", each summing to ", shorten(attr(x, "scale"), 60L), ".",
    shown_note(length(shown), length(sizes), "predictor"),
    x = "Mean size of the contribution"
  ) +
    ggplot2::geom_col(fill = ink[["main"]], width = 0.7)
}
