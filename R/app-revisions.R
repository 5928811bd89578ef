# Revisions: the studies fitted in a project, one of them promoted.

# What decides the model, and the answers that decide its verdict.
app_request <- function(project) {
  list(
    model = list(
      table = project$reading$file, predictors = app_predictors(project),
      models = app_models(project), positive = app_positive(project),
      decision = app_decision(project)
    ),
    answers = app_answers(project)
  )
}

# Revisions with the same declaration and rows share their resamples, and only those are compared.
app_revisions <- function(project, setting = app_setting(project)) {
  rows <- function(setting) list(setting$declaration, setting$split[c("train_idx", "test_idx")])
  is_alike <- \(revision) identical(rows(project$settings[[revision$setting]]), rows(setting))
  Filter(is_alike, project$revisions)
}

# The promoted revision, or else the latest.
app_promoted <- function(project) {
  revisions <- app_revisions(project)
  chosen <- Filter(function(revision) revision$number %in% project$promoted, revisions)
  if (length(revisions)) utils::tail(c(revisions, chosen), 1L)[[1L]]
}

app_is_outdated <- function(project, revision) !identical(revision$request, app_request(project))

# The revision's choices come back with it. Answers are the user's word, and stay as they are now.
app_promote <- function(project, number) {
  revision <- Find(function(each) each$number %in% number, app_revisions(project)) %||%
    bad_input("There is no such revision.")
  model <- revision$request$model
  project <- app_choose_models(app_tick_only(project, model$predictors), model$models)
  for (name in c("positive", "decision")) project <- app_choose(project, name, model[[name]])
  project$promoted <- c(setdiff(project$promoted, app_numbers(app_revisions(project))), number)
  project
}

app_numbers <- function(revisions) vapply(revisions, `[[`, 0L, "number")

app_fit <- function(owner, project) {
  request <- app_request(project)
  if (length(request$model$predictors) == 0L) bad_input("Choose at least one predictor in step 1.")
  if (identical(request$model$models, character())) bad_input("Tick at least one model.")
  folder <- project$folder
  earlier <- app_revisions(project)
  same <- Find(function(each) identical(each$request, request), earlier)
  if (!is.null(same)) {
    return(app_update(owner, folder, function(project) app_promote(project, same$number)))
  }
  setting <- project$current$number
  app_start_job(
    owner, "Fitting models", app_fit_study,
    list(folder, app_setting(project), request, owner$ledger),
    folder = folder, slot = list(setting, request$model),
    done = function(fitted) {
      app_add_revision(owner, folder, c(list(setting = setting, request = request), fitted))
    }
  )
}

# The same model under new answers is the same revision.
app_add_revision <- function(owner, folder, revision) {
  replaced <- NULL
  app_update(owner, folder, function(project) {
    alike <- app_revisions(project, project$settings[[revision$setting]])
    replaced <<- Find(function(each) identical(each$request$model, revision$request$model), alike)
    revision$number <- replaced$number %||% (length(project$revisions) + 1L)
    promoted <- app_promoted(project)
    # A slow fit does not displace the one that was asked for after it.
    is_current <- !is.null(promoted) && promoted$number %in% app_numbers(alike) &&
      !app_is_outdated(project, promoted)
    project$revisions[[revision$number]] <- revision
    project$promoted <- c(
      setdiff(project$promoted, app_numbers(alike)),
      if (is_current) promoted$number else revision$number
    )
    project
  })
  unlink(file.path(folder, replaced$file), expand = FALSE)
}

# Runs in a worker.
app_fit_study <- function(folder, setting, request, ledger) {
  model <- request$model
  data <- app_load(folder, model$table)
  answers <- app_answer_arguments(
    app_development(data, setting), setting$declaration, model$predictors, request$answers
  )
  arguments <- c(
    setting$declaration, model[c("predictors", "models", "positive")], model$decision, answers,
    list(seed = app_seed, split = setting$split, ledger = ledger)
  )
  fitted <- app_with_notes(rlang::inject(guided_model(data, !!!arguments)))
  study <- fitted$value
  list(
    file = app_store(folder, "study", study), notes = fitted$notes, scores = glance(study),
    verdict = study$verdict, opened_before = !is.null(study$seal) && was_opened(study$seal)
  )
}

# Runs in a worker, and returns the parts of a study that are shown.
app_study_results <- function(folder, file) {
  study <- app_load_result(folder, file)
  parts <- c("comparison", "coefficients", "dependence", "left_out", "skipped")
  c(study[parts], list(sentences = decision_sentences(study)))
}
