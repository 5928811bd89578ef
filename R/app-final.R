# Step 5: the one opening of the test.

# Once the test is open, its result stands for predicting that target, whatever is promoted later.
app_opening <- function(project) {
  opened <- project$opening$revision
  task <- function(setting) setting$declaration[c("target", "goal")]
  tested <- if (!is.null(opened)) project$settings[[opened$setting]]
  if (identical(task(tested), task(app_setting(project)))) project$opening
}

# What is exported and predicts: the tested revision, under today's answers, or the promoted one.
app_outcome <- function(project) {
  opening <- app_opening(project)
  revision <- opening$revision %||% app_promoted(project) %||% bad_input("First fit some models.")
  if (is.null(opening) && app_is_outdated(project, revision)) {
    bad_input("Revision ", revision$number, " is outdated. Fit it again first.")
  }
  setting <- project$settings[[revision$setting]]
  answers <- app_answers(project, revision$request$model$predictors)
  list(
    folder = project$folder, file = opening$file %||% revision$file, revision = revision,
    setting = setting, is_tested = !is.null(opening),
    answers = if (!is.null(opening) && !identical(answers, revision$request$answers)) answers,
    name = paste0(
      "revision ", revision$number, " (", model_title(revision$scores$model), "), for ",
      quoted(setting$declaration$target), " in ", project$name
    )
  )
}

# Runs in a worker. Opening again with other answers is the same look.
app_load_outcome <- function(outcome) {
  result <- app_load_result(outcome$folder, outcome$file)
  if (is.null(outcome$answers)) {
    return(result)
  }
  study <- result$study
  given <- app_answer_arguments(
    study$development, outcome$setting$declaration, study$predictors, outcome$answers
  )
  # `NULL` would keep the answers that the study was given.
  given <- lapply(given, function(answer) answer %||% character())
  suppressWarnings(rlang::inject(open_test(study, !!!given)))
}

# What a step shows in place of the outcome, or `NULL`.
app_outcome_obstacle <- function(app, here) {
  if (is.null(app_opening(app$tab$project))) {
    app_missing_step(app, here, needs_model = TRUE) %||% app_outdated_note(app, here)
  }
}

app_has_outcome <- function(project) {
  promoted <- app_promoted(project)
  !is.null(app_opening(project)) || (!is.null(promoted) && !app_is_outdated(project, promoted))
}

app_serve_final <- function(app) {
  app$output$final <- app_render(function() {
    project <- app$tab$project
    if (is.null(app_opening(project))) {
      return(app_outcome_obstacle(app, "final") %||% app_sealed_view(project, app_results(app)))
    }
    app_test_view(project, app_tested(app))
  })
  app_on(app, "ask", function(project, ...) {
    outcome <- app_outcome(project)
    revision <- outcome$revision
    app_dialog(
      app, "Open the test?", "Not yet", app_button("open", revision$number, "Open it", "primary"),
      p(app_prose(
        "This scores ", outcome$name, ", on the sealed rows. ",
        "It cannot be undone, and no other revision can be tested afterwards."
      )),
      app_score(revision$scores, revision$verdict, "This is its estimate so far.")
    )
  })
  app_on(app, "open", function(project, number, ...) {
    shiny::removeModal(app$session)
    folder <- project$folder
    open <- \(unseen) app_update(app$owner, folder, \(now) app_open_test(now, number, unseen))
    if (app_is_sealed(project)) {
      app_start_job(app$owner, "Opening the test", app_unseen, list(project), open, folder)
    }
  })
  app_serve_export(app)
}

# `number` is the revision that the user agreed to test. The opening is not left to a worker, since
# this process holds the record of what `open_test()` has opened in R.
app_open_test <- function(project, number, unseen) {
  if (!app_is_sealed(project)) {
    return(project)
  }
  outcome <- app_outcome(project)
  if (!identical(as.character(outcome$revision$number), number)) {
    bad_input("Another revision has been promoted meanwhile, so the test stays sealed.")
  }
  opened <- if (all(outcome$setting$split$test_idx %in% unseen$rows)) {
    study <- app_load_result(project$folder, outcome$file)
    tryCatch(app_with_notes(open_test(study)), leakguard_second_look = function(cause) NULL)
  }
  project$seen[[project$reading$file]] <- integer()
  project$previous <- NULL
  if (is.null(opened)) {
    project$current$testable <- FALSE
    project$seen_in <- unseen$seen_in
  } else {
    file <- app_store(project$folder, "test", opened$value)
    project$opening <- list(revision = outcome$revision, file = file, notes = opened$notes)
  }
  project
}

app_tested <- function(app) {
  app_result(app, "Loading the test", app_shown_parts, app_outcome(app$tab$project))
}

# Runs in a worker, and returns the parts of a study or a test that are shown.
app_shown_parts <- function(outcome) {
  result <- app_load_outcome(outcome)
  parts <- c(
    "verdict", "dependence", "metrics", "comparison", "coefficients", "left_out", "skipped"
  )
  c(result[intersect(parts, names(result))], list(
    scores = glance(result), n_rows = nrow(result[["predictions"]]),
    sentences = c(decision_sentences(result), coverage_sentence(result, 0.95))
  ))
}

app_sealed_view <- function(project, results) {
  outcome <- app_outcome(project)
  revision <- outcome$revision
  split <- outcome$setting$split
  opened <- project$opening$revision
  about <- paste0("This is the resampled estimate of ", outcome$name, ".")
  tagList(
    app_score(revision$scores, revision$verdict, about),
    app_questions(project, revision$verdict, results$dependence, "final"),
    if (is.null(split)) {
      app_notice("info", "An explanation uses every row, so there is no sealed test.")
    } else if (!app_is_sealed(project)) {
      app_notice("warning", app_untestable(project))
    } else {
      list(
        app_hint(
          "The test holds ", counted(length(split$test_idx), "row"), " that no model of this ",
          "project has seen. It opens once. Open it when every choice is final."
        ),
        if (revision$opened_before) {
          app_notice(
            "warning", "A test of this table was opened before, outside this project. Another ",
            "model is a second look, which is refused or marked as such."
          )
        },
        app_onward("ask", "now", "Open the test")
      )
    },
    if (!is.null(opened)) {
      app_hint(
        "This table's test was opened for revision ", opened$number, ". To see its result, choose ",
        "to predict ", quoted(project$settings[[opened$setting]]$declaration$target), " in step 1."
      )
    }
  )
}

app_test_view <- function(project, test) {
  outcome <- app_outcome(project)
  number <- outcome$revision$number
  has_moved_on <- !identical(app_promoted(project)$number, number) ||
    !identical(app_request(project)$model, outcome$revision$request$model)
  may_promise <- app_verdict_tone(test$verdict) == "good"
  tagList(
    app_score(
      test$scores, test$verdict,
      capitalised(outcome$name), ", was tested on ", counted(test$n_rows, "sealed row"), ".",
      if (may_promise) " These are the scores that you may promise.",
      if (!test$scores$beats_baseline) " On these rows it does not clearly beat the baseline."
    ),
    if (has_moved_on) {
      app_notice(
        "warning", "Your choices have changed since the test. These scores, the downloads and ",
        "the predictions are still those of revision ", number, "."
      )
    },
    app_questions(project, test$verdict, test$dependence, "final"),
    html_scores(test$metrics, "Test scores"),
    app_hint(metric_meaning(test$scores$metric)),
    lapply(c(setdiff(test$metrics$note, NA), test$sentences), app_hint),
    lapply(project$opening$notes, app_notice, kind = "warning")
  )
}
