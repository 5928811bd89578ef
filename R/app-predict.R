# Step 6: a file of new rows is checked against training, and then predicted.

app_serve_predict <- function(app) {
  tab <- app$tab
  app$output$predicting <- app_render(function() {
    app_outcome_obstacle(app, "predict") %||% app_predict_intro(app)
  })
  app$output$batch_question <- app_render(function() app_file_question(tab$question, "predict"))
  app$output$predictions <- app_render(function() {
    project <- tab$project
    if (!is.null(project$batch) && app_has_outcome(project)) {
      checked <- app_result(app, "Checking the new rows", app_check_batch, app_batch_case(project))
      app_predictions_view(project$batch, checked)
    }
  })
  shiny::observeEvent(app$input$batch, app_try(app, {
    folder <- app_outcome(tab$project)$folder
    file <- app$input$batch
    keep <- \(batch) app_update(app$owner, folder, \(now) replace(now, "batch", list(batch)))
    keep(NULL)
    adopt <- function(reading, table_path) {
      app_copy_into(folder, table_path, reading$file)
      keep(c(reading[c("file", "n_rows", "notes")], name = file$name))
    }
    app_read(app, "predict", file$datapath, file$name, list(), adopt, tab$project$reading$resolved)
  }))
  app_on(app, "predictions", function(project, key, ...) {
    name <- app_file_name(project, "csv", "predictions")
    app_download(app, name, app_write_predictions, app_batch_case(project), key == "reasons")
  })
}

app_batch_case <- function(project) {
  list(
    outcome = app_outcome(project), is_sealed = app_is_sealed(project),
    file = project$batch$file %||% bad_input("First upload the new rows.")
  )
}

# Runs in a worker. Returns the `audit` and, unless that blocks them, the first `rows` with their
# `predictions` and the `notes` on them.
app_check_batch <- function(case, with_reasons = TRUE, most = 10L) {
  outcome <- case$outcome
  rows <- app_load(outcome$folder, case$file)
  # Predicting sealed rows would be a look at the test.
  was <- if (case$is_sealed) same_rows(rows, app_load(outcome$folder, outcome$setting$table))
  n_sealed <- sum(was %in% outcome$setting$split$test_idx)
  if (n_sealed > 0L) {
    bad_input(
      "This file holds ", counted(n_sealed, "row"), " of the sealed test. Open the test first, ",
      "or upload other rows."
    )
  }
  result <- app_load_result(outcome$folder, outcome$file)
  audit <- audit_new_data(result, rows)
  rows <- utils::head(rows, most)
  made <- app_with_notes(if (length(audit$blocks) == 0L) app_predict(result, rows, with_reasons))
  list(audit = audit, rows = rows, predictions = made$value, notes = made$notes)
}

# Runs in a worker.
app_write_predictions <- function(path, case, with_reasons) {
  checked <- app_check_batch(case, with_reasons, most = Inf)
  added <- checked$predictions %||% bad_input("The check blocks these rows.")
  table <- new_table(!!!as.list(checked$rows), !!!added)
  write_table(rlang::set_names(table, make.unique(names(table))), path)
}

# The columns of predictions. A message says what this model cannot give. The audit has told of any
# drift.
app_predict <- function(result, rows, with_reasons) {
  ask <- function(type) suppressWarnings(stats::predict(result, rows, type), "leakguard_drift")
  optional <- function(type, noun) {
    tryCatch(ask(type), leakguard_error = function(cause) {
      raise_message("unavailable", "There are no ", noun, ". ", conditionMessage(cause))
    })
  }
  columns <- list(prediction = ask("response"))
  if (is.factor(columns$prediction)) {
    probabilities <- ask("prob")
    classes <- result$model$positive %||% colnames(probabilities)
    columns[paste0("probability_", classes)] <- lapply(classes, \(class) probabilities[, class])
  } else {
    bounds <- optional("interval", "intervals")
    if (!is.null(bounds)) columns[c("lower_95", "upper_95")] <- bounds[c("lower", "upper")]
  }
  contributions <- if (with_reasons) optional("contributions", "reasons")
  if (!is.null(contributions)) columns <- c(columns, app_reasons(contributions, rows))
  new_table(!!!columns)
}

# For each row, its largest contributions in words, as in "area = 131 (+250)".
app_reasons <- function(contributions, rows, most = 3L) {
  parts <- unclass(contributions)[, -ncol(contributions), drop = FALSE]
  names <- colnames(parts)
  values <- matrix(unlist(lapply(rows[names], as.character)), nrow(parts))
  values[is.na(values)] <- "missing"
  sizes <- abs(parts)
  reasons <- list()
  for (rank in seq_len(min(most, ncol(parts)))) {
    at <- cbind(seq_len(nrow(parts)), max.col(sizes, "first"))
    text <- paste0(
      names[at[, 2L]], " = ", values[at], " (", ifelse(parts[at] > 0, "+", ""),
      format_number(parts[at]), ")"
    )
    reasons[[paste0("reason_", rank)]] <- replace(text, parts[at] == 0, NA)
    sizes[at] <- -1
  }
  reasons
}

app_predict_intro <- function(app) {
  outcome <- app_outcome(app$tab$project)
  judged <- if (outcome$is_tested) app_tested(app) else outcome$revision
  app_score(
    judged$scores, judged$verdict, "Predictions come from ", outcome$name, ". This is its ",
    if (outcome$is_tested) "test score." else "resampled estimate; it has not been tested."
  )
}

app_predictions_view <- function(batch, checked) {
  audit <- checked$audit
  predictions <- checked$predictions
  tagList(
    h2(paste0(batch$name, ": ", counted(batch$n_rows, "row"))),
    lapply(batch$notes, app_notice, kind = "warning"),
    lapply(all_findings(audit), app_finding),
    if (length(c(audit$blocks, audit$warnings)) == 0L) {
      app_notice(
        "info", "The check found no predictor missing, in other units or far from its training ",
        "values. A short file can hide a small shift."
      )
    },
    if (is.null(predictions)) {
      app_notice(
        "danger", "There are no predictions, since these rows lack what the model needs. Fill it ",
        "in. If it is not known when you predict, untick it in step 1 and fit again."
      )
    } else {
      app_prediction_table(predictions, checked$notes, batch$n_rows)
    }
  )
}

app_prediction_table <- function(predictions, notes, n_rows) {
  has_reasons <- "reason_1" %in% names(predictions)
  has_intervals <- "lower_95" %in% names(predictions)
  shown <- new_table(row = seq_len(nrow(predictions)), !!!predictions)
  is_probability <- startsWith(names(shown), "probability_")
  shown[is_probability] <- lapply(shown[is_probability], sprintf, fmt = "%.3f")
  names(shown) <- sub("_95$", " 95%", names(shown))
  moved <- "the prediction"
  if (any(is_probability)) moved <- "the probability shown, or of several the highest,"
  plain <- paste0("Download", if (has_reasons) " without reasons")
  caption <- paste0("Predictions.", shown_note(nrow(shown), n_rows, "row"))
  tagList(
    html_table(readable_names(shown), caption),
    app_hint(
      if (has_intervals) "The lower and the upper bound are meant to hold 95% of outcomes. ",
      if (has_reasons) {
        paste(
          "A reason is how far one value moves", moved,
          "from that of an average row. It describes the model, not a cause."
        )
      }
    ),
    lapply(notes, app_notice, kind = "warning"),
    div(
      class = "toolbar onward",
      if (has_reasons) app_button("predictions", "reasons", "Download with reasons", "primary"),
      app_button("predictions", "plain", plain, "outline-primary")
    )
  )
}
