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
    project <- tab$project
    app_check_outcome(project)
    file <- app$input$batch
    app_keep_batch(app$owner, project$folder, NULL)
    app_read(
      app, "predict", file$datapath, file$name, list(),
      like = project$reading$resolved,
      then = function(reading, table_path) {
        app_copy_into(project$folder, table_path, reading$file)
        batch <- c(reading[c("file", "n_rows", "notes")], name = file$name)
        app_keep_batch(app$owner, project$folder, batch)
      }
    )
  }))
  app_on(app, "predictions", function(key, value) {
    project <- tab$project
    case <- app_batch_case(project)
    name <- app_file_name(project, case$outcome, "csv", "predictions")
    app_tab_job(
      app, paste("Writing", name), app_write_predictions, list(case, key == "reasons", app$scratch),
      done = function(path) app_send_file(app, path, name)
    )
  })
}

# A project keeps only its latest batch.
app_keep_batch <- function(owner, folder, batch) {
  earlier <- NULL
  app_update(owner, folder, function(project) {
    earlier <<- project$batch$file
    project$batch <- batch
    project
  })
  unlink(file.path(folder, earlier), expand = FALSE)
}

app_batch_case <- function(project) {
  list(
    outcome = app_check_outcome(project), is_sealed = app_is_sealed(project),
    file = project$batch$file %||% bad_input("First upload the new rows.")
  )
}

# Predicting sealed rows would be a look at the test.
app_load_batch <- function(case) {
  outcome <- case$outcome
  rows <- app_load(outcome$folder, case$file)
  if (case$is_sealed) {
    table <- app_load(outcome$folder, outcome$setting$table)
    was <- same_rows(rows, table)
    n_sealed <- sum(was %in% outcome$setting$split$test_idx)
    if (n_sealed > 0L) {
      bad_input(
        "This file holds ", counted(n_sealed, "row"), " of the sealed test. Open the test first, ",
        "or upload other rows."
      )
    }
  }
  rows
}

# Runs in a worker. Rows that the audit blocks get no predictions.
app_check_batch <- function(case, most = 10L) {
  rows <- app_load_batch(case)
  result <- app_load_result(case$outcome$folder, case$outcome$file)
  audit <- audit_new_data(result, rows)
  shown <- if (length(audit$blocks) == 0L) app_predict(result, utils::head(rows, most), TRUE)
  c(list(audit = audit), shown)
}

# Runs in a worker, and returns the path of the file.
app_write_predictions <- function(case, with_reasons, scratch) {
  rows <- app_load_batch(case)
  result <- app_load_result(case$outcome$folder, case$outcome$file)
  if (length(audit_new_data(result, rows)$blocks)) bad_input("The check blocks these rows.")
  added <- app_predict(result, rows, with_reasons)$predictions
  table <- new_table(!!!as.list(rows), !!!added)
  path <- tempfile("predictions", scratch)
  write_table(rlang::set_names(table, make.unique(names(table))), path)
  path
}

# The `predictions`, and `notes` on what this model cannot give. The audit has told of any drift.
app_predict <- function(result, rows, with_reasons) {
  notes <- character()
  ask <- function(type) suppressWarnings(stats::predict(result, rows, type), "leakguard_drift")
  optional <- function(type, noun) {
    tryCatch(ask(type), leakguard_error = function(cause) {
      notes <<- c(notes, paste0("There are no ", noun, ". ", conditionMessage(cause)))
      NULL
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
  list(predictions = new_table(!!!columns), notes = notes)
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
  project <- app$tab$project
  outcome <- app_outcome(project)
  is_tested <- !is.null(app_opening(project))
  judged <- if (is_tested) app_tested(app) else outcome$revision
  app_score(
    judged$scores, judged$verdict,
    "Predictions come from ", app_outcome_name(project, outcome), ". This is its ",
    if (is_tested) "test score." else "resampled estimate; it has not been tested."
  )
}

app_predictions_view <- function(batch, checked) {
  audit <- checked$audit
  findings <- all_findings(audit)
  predictions <- checked$predictions
  tagList(
    h2(paste0(batch$name, ": ", counted(batch$n_rows, "row"))),
    lapply(batch$notes, app_notice, kind = "warning"),
    lapply(findings, app_finding),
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
  tagList(
    html_table(
      readable_names(shown), paste0("Predictions.", shown_note(nrow(shown), n_rows, "row"))
    ),
    app_hint(
      if (has_intervals) "About 95% of outcomes should lie between the lower and the upper bound. ",
      if (has_reasons) {
        paste(
          "A reason is how far one value moves",
          if (is.numeric(predictions$prediction)) {
            "the prediction"
          } else {
            "the probability shown, or of several the highest,"
          },
          "from that of an average row. It describes the model, not a cause."
        )
      }
    ),
    lapply(notes, app_notice, kind = "warning"),
    div(
      class = "toolbar onward",
      if (has_reasons) app_button("predictions", "reasons", "Download with reasons", "primary"),
      app_button("predictions", "plain", paste0("Download", if (has_reasons) " without reasons"))
    )
  )
}
