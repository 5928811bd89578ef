# Step 5: the one opening of the test, and the downloads.

app_final_panel <- function() shiny::tagList(shiny::h2("Final test"), shiny::uiOutput("final"))

# Once a table's test is open, its result stands, whatever is promoted later.
app_final <- function(state) {
  final <- state$finals[[state$table_key]]
  if (identical(final$test$target, state$declaration$target)) final
}

app_result <- function(state) app_final(state)$test %||% app_promoted(state)$study

app_serve_final <- function(app) {
  state <- app$state
  app$output$final <- app_render(function() {
    missing <- if (is.null(app_final(state))) app_missing_step(state, "-f", needs_model = TRUE)
    missing %||% shiny::tagList(app_test_view(state), app_export_form(app$input))
  })
  app_on(app, "ask", function(key, value) shiny::showModal(app_confirmation(state), app$session))
  app_on(app, "open", function(key, value) {
    shiny::removeModal(app$session)
    revision <- app_promoted(state)
    if (is.null(app_final(state)) && state$testable) {
      state$finals[[state$table_key]] <- list(number = revision$number, test = open_test(revision$study))
      state$unseen[[state$table_key]] <- integer()
    }
  })
  download <- function(id, filename, write) {
    app$output[[id]] <- shiny::downloadHandler(filename, function(file) app_try(app, write(file)))
  }
  download("report", "report.html", function(file) file.copy(app_write_report(app), file))
  download("bundle", "report.zip", function(file) zip::zipr(file, dirname(app_write_report(app))))
  download("pipeline", "pipeline.leakguard", function(file) save_pipeline(app_result(state), file, overwrite = TRUE))
}

app_write_report <- function(app) {
  state <- app$state
  stated <- function(name) if (isTRUE(nzchar(trimws(app$input[[name]])))) app$input[[name]]
  estimated <- is.null(app_final(state))
  shiny::withProgress(message = "Writing the report", session = app$session, write_report(
    app_result(state), file.path(app$folder, "report"),
    overwrite = TRUE, unit = stated("unit"), prediction_time = stated("prediction_time"), use = stated("use"),
    notes = c(
      if (estimated && length(state$revisions) > 1L) "This estimate is optimistic: the model was chosen among revisions with their scores in view.",
      if (estimated && !is.null(state$split) && !state$testable) "The sealed rows had been seen earlier, so they can give no final test."
    )
  ))
}

app_test_view <- function(state) {
  final <- app_final(state)
  if (!is.null(final)) {
    test <- final$test
    return(shiny::tagList(
      app_notice(
        if (test$beats_baseline) "success" else "warning",
        paste0(
          "Revision ", final$number, " was tested on ", counted(nrow(test$predictions), "sealed row"),
          ". These are the scores that you may promise.",
          if (!test$beats_baseline) " It does not clearly beat the baseline."
        )
      ),
      app_scores_table(test$metrics, "Test scores with 95% intervals")
    ))
  }
  if (is.null(state$split)) {
    app_notice("info", "An explanation uses every row, so there is no sealed test. The report gives the resampled estimate.")
  } else if (!state$testable) {
    app_notice("warning", app_untestable)
  } else {
    shiny::tagList(
      app_hint(
        counted(length(state$split$test_idx), "row"), " have been sealed since step 1. They can be opened ",
        "once, for the promoted revision ", app_promoted(state)$number, ". Do so when every choice is final."
      ),
      shiny::div(class = "onward", app_button("ask", "now", "Open the test", "primary"))
    )
  }
}

app_confirmation <- function(state) {
  shiny::modalDialog(
    title = "Open the test?", easyClose = TRUE, fade = FALSE,
    paste0(
      "This scores revision ", app_promoted(state)$number, " on the sealed rows. It cannot be undone, ",
      "and no other revision can be tested afterwards."
    ),
    footer = list(shiny::modalButton("Not yet"), app_button("open", "now", "Open it", "primary"))
  )
}

app_export_form <- function(input) {
  text <- function(id, label, example) {
    shiny::textInput(id, label, shiny::isolate(input[[id]]) %||% "", width = "100%", placeholder = example)
  }
  download <- function(id, label) shiny::downloadButton(id, label, class = "btn-outline-primary", icon = NULL)
  shiny::tagList(
    shiny::h2("Export"),
    app_hint("The report opens with the score, and then the task in your words."),
    app_fields(
      text("unit", "What one row is", "One car model"),
      text("prediction_time", "When the prediction is made", "Before the price is set"),
      text("use", "What it is for", "A first valuation")
    ),
    shiny::div(
      class = "toolbar", download("report", "Report (HTML)"),
      download("bundle", "R script, with the report and its data (ZIP)"), download("pipeline", "Saved pipeline")
    )
  )
}
