# The report's page, section by section.

report_page <- function(run, figures) {
  figure <- function(...) {
    shown <- intersect(c(...), names(figures))
    images <- unname(Map(html_figure, figures[shown], report_figures[shown]))
    if (length(shown)) element("div", class = "figures", images)
  }
  section <- function(title, ...) element("section", element("h2", title), ...)
  title <- paste(
    if (identical(run$study$goal, "explanation_confirmation")) "Explaining" else "Predicting",
    run$model$target
  )
  style <- readLines(system.file("report.css", package = "leakguard", mustWork = TRUE))
  head <- element(
    "head", element("meta", charset = "utf-8"),
    element("meta", name = "viewport", content = "width=device-width, initial-scale=1"),
    element("title", title), element("style", html(style))
  )
  body <- element(
    "main", element("h1", title), element("p", class = "source", data_sentence(run)),
    page_headline(run),
    section("The task", page_task(run)),
    section("How to use its predictions", page_decision(run, figure)),
    section(
      "What it relies on",
      paragraph(
        "Importance says what this model uses, not what causes the outcome. ",
        "Predictors that resemble each other share it."
      ),
      figure("importance")
    ),
    section("Where it goes wrong", page_errors(run, figure)),
    section("The model and its scores", page_model(run, figure)),
    section("Findings", page_findings(run), figure("audit")),
    if (!is.null(run$code)) section("The code", page_code(run$code, most_listed(run))),
    section("Leakage checklist", page_checklist(report_checklist(run))),
    section("Record", page_record(run))
  )
  c("<!DOCTYPE html>", element("html", lang = "en", head, element("body", body)))
}

# A page without its folder cannot leave the rest of a long list to a CSV file.
most_listed <- function(run) if (run$has_folder) 30L else Inf

page_findings <- function(run) {
  findings <- all_findings(run$audit)
  most <- most_listed(run)
  item <- function(found) {
    # Leaving a column out does nothing for a split that ignores it.
    left_out <- run$study$left_out
    left_out <- intersect(found$predictors, left_out$predictor[left_out$code == found$code])
    element(
      "li", element("span", class = paste("badge", found$severity), severity_label(found)),
      element(
        "div", element("strong", found$title), paragraph(found$message),
        if (length(left_out)) {
          element("p", class = "done", paste0("Left out of the model: ", listed(left_out), "."))
        }
      )
    )
  }
  list(
    if (length(findings) == 0L) paragraph("The audit of the development rows found nothing."),
    element("ul", class = "items", lapply(utils::head(findings, most), item)),
    if (length(findings) > most) paragraph("findings.csv has all ", length(findings), ".")
  )
}

page_checklist <- function(checklist) {
  labels <- c(passed = "Passed", failed = "Failed", confirm = "To confirm")
  item <- function(number, point, status, evidence) {
    element(
      "li", element("span", class = paste("badge", status), labels[[status]]),
      element("div", element("strong", paste0(number, ". ", point)), paragraph(evidence))
    )
  }
  element(
    "ol", class = "items", .mapply(item, c(list(seq_len(nrow(checklist))), unname(checklist)), NULL)
  )
}

page_model <- function(run, figure) {
  coefficients <- run$study$coefficients
  skipped <- run$study$skipped
  failures <- run$comparison$failures
  scores <- function(table, caption) {
    if (!is.null(table)) html_table(scores_table(table), paste(caption, "with 95% intervals"))
  }
  list(
    paragraph(choice_sentence(run)), figure("comparison", "weights"),
    if (NROW(skipped)) {
      reasons <- paste0(model_title(skipped$model), " (", skipped$reason, ")")
      paragraph("Set aside: ", toString(reasons), ".")
    },
    if (NROW(failures)) {
      failures$model <- model_title(failures$model)
      failures$candidate <- "default"
      lapply(failure_lines(failures), function(line) paragraph("Failed: ", line))
    },
    scores(run$test$metrics, "Test scores"),
    scores(run$comparison$estimate, "Development estimates"),
    html_facts(metric_glossary(promised_scores(run)$metric)),
    if (!is.null(coefficients)) {
      list(
        html_table(coefficient_columns(coefficients$table), "Coefficients, with 95% intervals"),
        lapply(coefficient_notes(coefficients, Inf), paragraph)
      )
    },
    figure(if (!is.null(coefficients)) "coefficients")
  )
}

choice_sentence <- function(run) {
  rivals <- setdiff(run$comparison$candidates$model, c("baseline", run$comparison$best$model))
  members <- run$model$details$members
  paste0(
    "Model: ", run_model_title(run), ".",
    if (!is.null(members)) {
      paste0(" It blends ", listed(model_title(members$member[members$weight > 0]), 10L), ".")
    },
    if (length(rivals)) {
      paste0(
        " It was chosen by its ", metric_name(run$model$metric), " on development rows, over ",
        listed(model_title(rivals), 10L), "."
      )
    }
  )
}

metric_glossary <- function(metrics) {
  meanings <- as.list(capitalised(metric_field("meaning", metrics)))
  rlang::set_names(meanings, capitalised(metric_name(metrics)))
}

page_errors <- function(run, figure) {
  list(
    figure("timeline", "predictions", "residuals", "roc", "subgroups"),
    html_misses(run$diagnostics)
  )
}

page_record <- function(run) {
  versions <- package_versions(run$model)
  steps <- without_exponents(pipeline_lines(run$model$pipeline))
  html_facts(list(
    "Date" = format(Sys.Date()), "Seed" = sprintf("%.0f", as.double(run$model$seed)),
    "Versions" = toString(paste(names(versions), versions)),
    "Data fingerprint" = record_key(run$model$training$record),
    "Steps and settings" = element("pre", paste(steps, collapse = "\n")),
    "To reproduce" = if (!is.null(run$data_note)) {
      paste("Run reproduce.R, in the folder of this page.", run$data_note)
    }
  ))
}
