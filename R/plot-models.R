# Plots of models: how they compare, how they were tuned, and what they are made of.

comparison_menu <- function(comparison, diagnosed) {
  c(
    list(comparison = function() plot_comparison(comparison)),
    if (anyDuplicated(comparison$candidates$model)) {
      list(tuning = function() plot_tuning(comparison$summary, comparison$metric))
    },
    diagnostics_menu(comparison, diagnosed)
  )
}

model_menu <- function(model) {
  menu <- list(
    weights = function() plot_stack_weights(model$details$members),
    tuning = function() plot_tuning(model$tuning, model$metric),
    coefficients = function() plot_coefficients(tidy(model), model$target)
  )
  menu[lengths(list(model$details$members, model$tuning, model$details$coefficients)) > 0L]
}

huber_menu <- function(fit) {
  rows <- new_table(
    predicted = unname(fit$fitted.values), residual = unname(fit$residuals), weight = unname(fit$w)
  )
  list(
    weights = function() plot_huber_weights(rows),
    residuals = function() plot_residuals(rows, "the response", "fitted row")
  )
}

plot_comparison <- function(comparison) {
  ranking <- model_ranking(comparison)
  shown <- utils::head(ranking, most_plotted_names)
  shown$name <- from_top(model_title(shown$model))
  scores <- comparison$scores[comparison$scores$metric == comparison$metric, ]
  scores <- merge(scores, shown[c("model", "candidate", "name")])
  shown$winner <- shown$model == comparison$best$model
  new_plot(
    shown, ggplot2::aes(.data$score, .data$name),
    paste("Models of", shorten(comparison$target), "on the same splits"),
    "Small points are splits, large ones the ", score_kind(ranking), " score. ",
    direction_note(comparison$metric), shown_note(nrow(shown), nrow(ranking), "model"),
    x = capitalised(metric_name(comparison$metric))
  ) +
    ggplot2::geom_point(
      ggplot2::aes(x = .data$value), scores, colour = ink[["quiet"]], alpha = 0.5, na.rm = TRUE
    ) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$winner), size = 4, show.legend = FALSE) +
    ink_scale(`TRUE` = "alarm", `FALSE` = "main")
}

plot_tuning <- function(summary, metric) {
  rows <- deciding_rows(summary, metric)
  rows <- rows[rows$candidate != "default", ]
  if (nrow(rows) == 0L) bad_input("No tuned candidate has a score to plot.")
  loss <- if (lower_is_better(metric)) rows$score else -rows$score
  rank <- stats::ave(loss, rows$model, FUN = function(each) rank(each, ties.method = "first"))
  rows$best <- rank == 1L
  shown <- rows[rank <= max(most_plotted_names %/% length(unique(rows$model)), 3L), ]
  shown$name <- factor(seq_len(nrow(shown)), rev(seq_len(nrow(shown))))
  shown$model <- shorten(model_title(shown$model), 22L)
  labels <- shorten(without_exponents(shown$candidate), 44L)
  new_plot(
    shown, ggplot2::aes(.data$score, .data$name, colour = .data$best), "Tuning",
    capitalised(score_kind(rows)), " scores over the splits. ",
    direction_note(metric), shown_note(nrow(shown), nrow(rows), "candidate"),
    x = capitalised(metric_name(metric))
  ) +
    ggplot2::geom_point(size = 2.2, show.legend = FALSE) +
    ggplot2::scale_y_discrete(labels = function(at) labels[as.integer(at)]) +
    ink_scale(`TRUE` = "alarm", `FALSE` = "main") +
    ggplot2::facet_grid(model ~ ., scales = "free_y", space = "free_y") +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0, hjust = 0, face = "bold"))
}

plot_stack_weights <- function(members) {
  members <- members[order(-members$weight), ]
  members$name <- from_top(model_title(members$member))
  new_plot(
    members, ggplot2::aes(.data$weight, .data$name), "Weights of the blended models",
    "Fitted to out-of-fold predictions. They sum to one.",
    x = "Weight"
  ) +
    ggplot2::geom_col(fill = ink[["main"]], width = 0.6) +
    ggplot2::geom_text(
      ggplot2::aes(label = sprintf("%.2f", .data$weight)), hjust = -0.2, size = 3.5
    ) +
    ggplot2::expand_limits(x = 1.15)
}

plot_huber_weights <- function(rows) {
  shown <- thin_rows(rows, -rows$weight)
  new_plot(
    shown, ggplot2::aes(.data$residual, .data$weight, colour = .data$weight < 1),
    "Weights of the Huber fit",
    describe_downweighting(sum(rows$weight < 1), nrow(rows)),
    shown_note(nrow(shown), nrow(rows), "row"),
    x = "Residual", y = "Weight"
  ) +
    scatter(nrow(shown), show.legend = FALSE) +
    ink_scale(`TRUE` = "alarm", `FALSE` = "main") +
    ggplot2::expand_limits(y = 0)
}

plot_coefficients <- function(table, target) {
  table <- table[table$term != "(Intercept)" & !is.na(table$estimate), ]
  if (nrow(table) == 0L) bad_input("The model has only an intercept, so there is nothing to plot.")
  terms <- unique(table$term[order(-abs(table$estimate))])
  shown <- table[order(match(table$term, terms)), ]
  shown <- shown[shown$term %in% utils::head(terms, most_plotted_names), ]
  shown$name <- from_top(shown$term)
  if (!is.null(shown$model)) shown$model <- model_title(shown$model)
  shown$series <- shorten(shown$model %||% shown$class %||% "")
  has_intervals <- !is.null(shown$lower)
  if (!has_intervals) shown[c("lower", "upper")] <- NA_real_
  n_series <- length(unique(shown$series))
  new_plot(
    shown, ggplot2::aes(.data$estimate, .data$name, colour = .data$series),
    paste("Coefficients for", shorten(target)),
    if (has_intervals) "In the columns' own units, with 95% intervals.",
    if (!has_intervals) "On the prepared columns.",
    shown_note(nlevels(shown$name), length(terms), "term"),
    x = "Coefficient"
  ) +
    guide_line(ggplot2::geom_vline, xintercept = 0) +
    interval_layers(position = ggplot2::position_dodge(0.5), show.legend = n_series > 1L) +
    series_colours(n_series)
}

series_colours <- function(n) {
  colours <- if (n <= length(ink)) unname(ink) else grDevices::hcl.colors(n, "Dark 3")
  ggplot2::scale_colour_manual(values = colours)
}
