# How often a study's interval for a slope covers the truth, beside that of `lm()`:
# Rscript bench/studies/coefficient-intervals.R

library(leakguard)

in_groups <- function(n_groups, sizes) {
  function() {
    group <- rep(seq_len(n_groups), sizes(n_groups))
    effect <- function() stats::rnorm(n_groups)[group]
    data <- data.frame(group, x = effect(), y = effect() + stats::rnorm(length(group)))
    list(data = data, group_variable = "group")
  }
}

in_time <- function(n_rows) {
  function() {
    series <- function() as.vector(stats::arima.sim(list(ar = 0.8), n_rows))
    data <- data.frame(time = seq_len(n_rows), x = series(), y = series())
    list(data = data, time_index_variable = "time")
  }
}

even <- function(n) rep(10L, n)
uneven <- function(n) ceiling(10 * stats::rlnorm(n))
designs <- list(
  "6 even groups" = in_groups(6L, even), "6 uneven groups" = in_groups(6L, uneven),
  "30 even groups" = in_groups(30L, even), "30 uneven groups" = in_groups(30L, uneven),
  "50 times" = in_time(50L), "200 times" = in_time(200L), "1,000 times" = in_time(1000L)
)

covers_zero <- function(design) {
  input <- design()
  settings <- list(
    target = "y", predictors = "x", goal = "explanation", models = "ols", seed = 1,
    ruleset = audit_ruleset("warn")
  )
  table <- suppressWarnings(do.call(guided_model, c(input, settings)))$coefficients$table
  slopes <- table[table$term == "x", ]
  c(slopes$lower * slopes$upper, prod(stats::confint(stats::lm(y ~ x, input$data))["x", ])) < 0
}

set.seed(1)
cat("| Rows | Least squares | Huber | `lm()` |\n|---|--:|--:|--:|\n")
for (name in names(designs)) {
  coverage <- rowMeans(replicate(1000L, covers_zero(designs[[name]])))
  cat("|", name, "|", paste(sprintf("%.3f", coverage), collapse = " | "), "|\n")
}
