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

# Of the revisions on the current split, the one that was promoted last.
app_promoted <- function(project) {
  numbers <- intersect(project$promoted, unlist(pluck_all(app_revisions(project), "number")))
  if (length(numbers)) project$revisions[[numbers[1L]]]
}

app_is_outdated <- function(project, revision) !identical(revision$request, app_request(project))

# The revision's choices come back with it. Answers are the user's word, and stay as they are now.
app_promote <- function(project, number) {
  revision <- Find(function(each) each$number %in% number, app_revisions(project)) %||%
    bad_input("There is no such revision.")
  model <- revision$request$model
  project <- app_choose_models(app_tick_only(project, model$predictors), model$models)
  for (name in c("positive", "decision")) project <- app_choose(project, name, model[[name]])
  project$promoted <- union(number, project$promoted)
  project
}

app_fit <- function(owner, project) {
  request <- app_request(project)
  if (length(request$model$predictors) == 0L) bad_input("Choose at least one predictor in step 1.")
  if (identical(request$model$models, character())) bad_input("Tick at least one model.")
  folder <- project$folder
  same <- Find(function(each) identical(each$request, request), app_revisions(project))
  if (!is.null(same)) {
    return(app_update(owner, folder, function(project) app_promote(project, same$number)))
  }
  setting <- project$current$number
  app_start_job(
    owner, "Fitting models", app_fit_study,
    list(folder, app_setting(project), request, owner$ledger),
    folder = folder, slot = list(setting, request$model),
    done = function(fitted) {
      revision <- c(list(setting = setting, request = request), fitted)
      app_update(owner, folder, function(project) app_add_revision(project, revision))
    }
  )
}

# The same model under new answers is the same revision.
app_add_revision <- function(project, revision) {
  alike <- app_revisions(project, project$settings[[revision$setting]])
  replaced <- Find(function(each) identical(each$request$model, revision$request$model), alike)
  revision$number <- replaced$number %||% (length(project$revisions) + 1L)
  # A slow fit does not displace the one that was asked for after it.
  promoted <- app_promoted(project)
  is_current <- any(promoted$number %in% pluck_all(alike, "number")) &&
    !app_is_outdated(project, promoted)
  project$promoted <- unique(c(if (is_current) promoted$number, revision$number, project$promoted))
  project$revisions[[revision$number]] <- revision
  project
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
