# The report's plots, as PNG files.

report_figures <- c(
  "audit", "comparison", "weights", "coefficients", "predictions", "residuals", "confusion", "roc",
  "calibration", "subgroups", "importance"
)

# Returns the files' paths, named by figure.
write_figures <- function(run, folder) {
  menu <- c(
    plot_menu(run$diagnostics), plot_menu(run$importance), plot_menu(run$audit),
    plot_menu(run$study %||% run$model)
  )
  terms <- run$study$coefficients$table
  empty <- c(
    if (is.null(run$diagnostics$subgroups)) "subgroups",
    if (length(run$model$predictors) == 0L) c("audit", "importance"),
    if (all(is.na(terms$estimate) | terms$term == "(Intercept)")) "coefficients"
  )
  shown <- setdiff(intersect(report_figures, names(menu)), empty)
  draw <- function(name) {
    plot <- menu[[name]]()
    n_names <- nlevels(plot$data$name)
    path <- file.path(folder, paste0(name, ".png"))
    height <- if (n_names > 0L) 1.9 + 0.19 * max(n_names, 4L) else 4.4
    ggplot2::ggsave(
      gsub("%", "%%", path, fixed = TRUE), plot,
      width = 7, height = height, dpi = 150, bg = "white"
    )
    path
  }
  vapply(shown, draw, "")
}
