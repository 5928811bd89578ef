# Markup as a reader sees it.
plain_text <- function(markup) {
  text <- gsub("<style.*</style>|</?code>", "", as.character(tagList(markup)))
  trimws(gsub("\\s+", " ", gsub("<[^>]*>", " ", text)))
}

report_text <- function(x, part = function(run) HTML(report_page(run, NULL))) {
  plain_text(part(read_run(x, NULL, NULL)))
}

house_prices <- function(scale = 1e5, n = 95L) {
  withr::with_seed(1, {
    table <- data.frame(id = paste0("H", seq_len(n)), area = runif(n), age = runif(n))
    cbind(table, price = scale * (3 + 4 * table$area + rnorm(n)))
  })
}

rare_defaults <- function(n = 1000L) {
  withr::with_seed(1, {
    table <- data.frame(debt = rnorm(n), age = runif(n))
    cbind(table, status = ifelse(runif(n) < plogis(0.9 * table$debt - 3), "default", "repaid"))
  })
}

quick_study <- function(data, target, models, ...) {
  guided_model(data, target, models = models, seed = 1, ledger = tempfile(), ...)
}
