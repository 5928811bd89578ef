# The report's page, section by section.

report_page <- function(run, figures) {
  figure <- function(...) {
    shown <- intersect(c(...), names(figures))
    sources <- lapply(figures[shown], \(path) base64enc::dataURI(file = path, mime = "image/png"))
    # Two figures fill a line, so a space between them would break it.
    images <- Map(tags$img, src = sources, alt = report_figures[shown], .noWS = "outside")
    if (length(shown)) div(class = "figures", images)
  }
  section <- function(title, ...) tags$section(h2(title), ...)
  is_explained <- identical(run$study$goal, "explanation_confirmation")
  title <- paste(if (is_explained) "Explaining" else "Predicting", run$model$target)
  head <- tags$head(
    tags$meta(charset = "utf-8"), tags$title(title),
    tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
    htmltools::includeCSS(system.file("report.css", package = "leakguard", mustWork = TRUE))
  )
  body <- tags$main(
    tags$h1(title), p(class = "source", data_sentence(run)),
    page_headline(run),
    section("The task", page_task(run)),
    section("How to use its predictions", page_decision(run, figure)),
    section(
      "What it relies on",
      p(
        "Importance says what this model uses, not what causes the outcome.",
        "Predictors that resemble each other share it."
      ),
      figure("importance")
    ),
    section(
      "Where it goes wrong", figure("timeline", "predictions", "residuals", "roc", "subgroups"),
      html_misses(run$diagnostics)
    ),
    section("The model and its scores", page_model(run, figure)),
    section("Findings", page_findings(run), figure("audit")),
    if (!is.null(run$code)) section("The code", page_code(run$code, most_listed(run))),
    section("Leakage checklist", page_checklist(report_checklist(run))),
    section("Record", page_record(run))
  )
  c("<!DOCTYPE html>", htmltools::doRenderTags(tags$html(lang = "en", head, tags$body(body))))
}

# A page without its folder cannot leave the rest of a long list to a CSV file.
most_listed <- function(run) if (run$has_folder) 30L else Inf

page_findings <- function(run) {
  findings <- all_findings(run$audit)
  left_out <- run$study$left_out
  item <- function(found) {
    # Leaving a column out does nothing for a split that ignores it.
    gone <- intersect(found$predictors, left_out$predictor[left_out$code == found$code])
    done <- if (length(gone)) paste0("Left out of the model: ", listed(gone), ".")
    html_item(found$severity, severity_label(found), found$title, found$message, done)
  }
  list(
    if (length(findings) == 0L) paragraph("The audit of the development rows found nothing."),
    html_items(findings, item, most_listed(run), "findings.csv")
  )
}

page_checklist <- function(points) {
  labels <- c(passed = "Passed", failed = "Failed", confirm = "To confirm")[points$status]
  titles <- paste0(seq_len(nrow(points)), ". ", points$point)
  tags$ol(class = "items", Map(html_item, points$status, labels, titles, points$evidence))
}

page_model <- function(run, figure) {
  coefficients <- run$study$coefficients
  metrics <- promised_scores(run)$metric
  meanings <- capitalised(metric_field("meaning", metrics))
  list(
    paragraph(choice_sentence(run)), figure("comparison", "weights"),
    lapply(skipped_sentences(run$study$skipped), paragraph),
    lapply(failure_sentences(run$comparison$failures), paragraph),
    html_scores(run$test$metrics, "Test scores"),
    html_scores(run$comparison$estimate, "Development estimates"),
    html_facts(rlang::set_names(as.list(meanings), capitalised(metric_name(metrics)))),
    if (!is.null(coefficients)) list(html_coefficients(coefficients), figure("coefficients"))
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

page_record <- function(run) {
  versions <- package_versions(run$model)
  steps <- without_exponents(pipeline_lines(run$model$pipeline))
  html_facts(list(
    "Date" = format(Sys.Date()), "Seed" = sprintf("%.0f", as.double(run$model$seed)),
    "Versions" = toString(paste(names(versions), versions)),
    "Data fingerprint" = record_key(run$model$training$record),
    "Steps and settings" = tags$pre(paste(steps, collapse = "\n")),
    "To reproduce" = if (!is.null(run$data_note)) {
      paste("Run reproduce.R, in the folder of this page.", run$data_note)
    }
  ))
}
