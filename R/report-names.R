# Models, classes and settings in a reader's words, for the report, the plots and the app.

model_names <- c(
  baseline = "baseline", ols = "linear regression", ridge = "ridge regression",
  huber = "robust regression", logistic = "logistic regression", elastic_net = "elastic net",
  forest = "random forest", boost = "gradient boosting", smooth_boost = "smoothed boosting",
  svm = "support vector machine", gp = "Gaussian process", stack = "blend of models"
)

# A name that the user gave a model stays as it is.
model_title <- function(name) ifelse(name %in% names(model_names), model_names[name], name)

run_model_title <- function(run) {
  learner <- run$model$pipeline$learner
  title <- model_title(if (learner$kind %in% names(model_names)) learner$kind else learner$label)
  given <- setdiff(run$comparison$best$model, c(learner$kind, learner$label))
  paste0(title, if (length(given)) paste0(", named ", class_literal(given)))
}

skipped_sentences <- function(skipped) {
  lapply(unique(skipped$reason), function(reason) {
    models <- model_title(skipped$model[skipped$reason == reason])
    paste0("Skipped ", listed(models, Inf), ": ", reason, ".")
  })
}

# Each model goes by its title, and without its settings.
failure_sentences <- function(failures) {
  if (NROW(failures)) {
    failures[c("model", "candidate")] <- list(model_title(failures$model), "default")
    paste("Failed:", failure_lines(failures))
  }
}

score_text <- function(x) paste(capitalised(metric_name(x$metric)), format_number(x$value))

class_literal <- function(label) paste0("\"", label, "\"")

# Settings are labelled as R prints numbers, such as 1e-04.
without_exponents <- function(text) {
  found <- gregexpr("(?<![[:alnum:]_.])\\d+(\\.\\d+)?e[-+]\\d\\d\\b", text, perl = TRUE)
  regmatches(text, found) <- lapply(regmatches(text, found), function(numbers) {
    vapply(as.double(numbers), format, "", scientific = FALSE)
  })
  text
}
