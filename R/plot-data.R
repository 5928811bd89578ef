# Plots of the data: the audit, splits, and what the predictors and leaks are worth.

plot_audit <- function(audit) {
  ranking <- audit$ranking
  if (NROW(ranking) == 0L) bad_input("This audit ranks no predictors to plot.")
  is_suspect <- ranking$verdict %in% c("block", "warn")
  shown <- ranking[sort(utils::head(order(!is_suspect), most_plotted_names)), ]
  shown$name <- from_top(shown$predictor)
  shown$size <- abs(replace(shown$association, is.na(shown$association), 0))
  inks <- c(blocked = "alarm", warning = "caution", note = "quiet", `no finding` = "main")
  shown$verdict <- factor(match(shown$verdict, c("block", "warn", "info"), 4L), 1:4, names(inks))
  new_plot(
    shown, ggplot2::aes(.data$size, .data$name, colour = .data$verdict),
    paste("Predictors of", shorten(audit$target), "and their verdicts"),
    "Verdicts rest on derivation, not on strength.",
    shown_note(nrow(shown), nrow(ranking), "predictor"),
    x = "Association with the target"
  ) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = 0, xmax = .data$size), show.legend = FALSE) +
    ggplot2::geom_point(size = 2.5) +
    ink_scale(inks) +
    ggplot2::expand_limits(x = 0:1)
}

plot_split <- function(x, most_rows = 400L) {
  sets <- sides_by_split(x, "Holdout", most_plotted_names)
  # Splits keep no times, but the sides of all the splits together put the rows in time order.
  in_time <- !is.null(x$declaration$time_index_variable)
  ranks <- lapply(unname(sets), match, c("train", "validation", "test", "unused"))
  rows <- if (in_time) do.call(order, ranks) else seq_len(x$n_rows)
  rows <- rows[unique(round(seq(1, x$n_rows, length.out = min(x$n_rows, most_rows))))]
  tiles <- new_table(
    split = from_top(rep(names(sets), each = length(rows))),
    row = rep(seq(1, x$n_rows, length.out = length(rows)), length(sets)),
    set = unlist(lapply(sets, `[`, rows), use.names = FALSE)
  )
  colours <- c(
    train = ink[["main"]], validation = ink[["calm"]], test = ink[["caution"]], unused = "#E1E4E8"
  )
  new_plot(
    tiles, ggplot2::aes(.data$row, .data$split, fill = .data$set), "The side of each row",
    paste(gsub("`", "", split_rules(x), fixed = TRUE), collapse = " "),
    shown_note(length(rows), x$n_rows, "row"),
    if (inherits(x, "leakguard_splits")) shown_note(length(sets), length(x), "split"),
    x = if (in_time) "Rows, sorted by side" else "Row"
  ) +
    ggplot2::geom_tile(height = 0.8, width = (x$n_rows - 1) / max(length(rows) - 1, 1)) +
    ggplot2::scale_fill_manual(values = colours, breaks = intersect(names(colours), tiles$set)) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# For each of the first splits, the side of every row.
sides_by_split <- function(x, holdout_name, most = Inf) {
  is_holdout <- inherits(x, "leakguard_holdout")
  names <- if (is_holdout) holdout_name else utils::head(names(x), most)
  label <- function(name) label_rows(holdout_sets(if (is_holdout) x else x[[name]]), x$n_rows)
  lapply(rlang::set_names(names), label)
}

plot_importance <- function(importance) {
  shown <- utils::head(as.data.frame(importance), most_plotted_names)
  shown$name <- from_top(shown$predictor)
  shown[c("lower", "upper")] <- shown$importance + outer(shown$std_error, c(-1, 1))
  new_plot(
    shown, ggplot2::aes(.data$importance, .data$name), "What the model relies on",
    "Each column shuffled in ", attr(importance, "rows"), ", with one standard error.",
    shown_note(nrow(shown), nrow(importance), "predictor"),
    x = paste("Worsening of", metric_name(attr(importance, "metric")))
  ) +
    guide_line(ggplot2::geom_vline, xintercept = 0) +
    interval_layers(colour = ink[["main"]])
}

plot_cost <- function(cost) {
  if (nrow(cost) == 0L) bad_input("No finding was priced, so there is nothing to plot.")
  shown <- utils::head(as.data.frame(cost), most_plotted_names)
  named <- ifelse(is.na(shown$predictors) | shown$predictors == "", shown$code, shown$predictors)
  points <- new_table(
    name = from_top(rep(make.unique(named, " #"), 2L)),
    score = c(shown$with_leak, shown$without_leak),
    side = rep(c("with the leak", "without it"), each = nrow(shown))
  )
  new_plot(
    points, ggplot2::aes(.data$score, .data$name), "What each leak does to the score",
    shown_note(nrow(shown), nrow(cost), "finding"),
    x = capitalised(metric_name(shown$metric[1L]))
  ) +
    ggplot2::geom_line(ggplot2::aes(group = .data$name), colour = ink[["quiet"]], na.rm = TRUE) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$side), size = 2.5, na.rm = TRUE) +
    ink_scale("alarm", "main")
}
