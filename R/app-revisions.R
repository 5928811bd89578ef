# Revisions: the studies that a visitor has fitted, one of them promoted.

# Revisions with the same setting share their resamples, and only those are compared.
app_setting <- function(state) list(state$declaration, state$split[c("train_idx", "test_idx")])

app_request <- function(state) {
  list(sort(state$predictors), state$models, state$availability, state$mode, state$waivers)
}

app_revisions <- function(state) {
  setting <- app_setting(state)
  Filter(function(revision) identical(revision$setting, setting), state$revisions)
}

# The promoted revision, or else the latest.
app_promoted <- function(state) {
  revisions <- app_revisions(state)
  chosen <- Filter(function(revision) identical(revision$number, state$promoted), revisions)
  if (length(revisions)) utils::tail(c(revisions, chosen), 1L)[[1L]]
}

app_fit <- function(app) {
  state <- app$state
  if (length(state$predictors) == 0L) bad_input("Choose at least one predictor in step 1.")
  if (identical(state$models, character())) bad_input("Tick at least one model.")
  request <- app_request(state)
  earlier <- app_revisions(state)
  revision <- Find(function(each) identical(each$request, request), earlier)
  if (is.null(revision)) {
    splits <- if (length(earlier)) earlier[[1L]]$study$comparison$splits
    revision <- list(
      number = length(state$revisions) + 1L, study = app_study(app, splits),
      setting = app_setting(state), request = request
    )
    state$revisions <- c(state$revisions, list(revision))
  }
  state$promoted <- revision$number
}

app_study <- function(app, splits) {
  state <- app$state
  progress <- shiny::Progress$new(app$session)
  on.exit(progress$close())
  progress$set(0, "Fitting models")
  rlang::local_options(leakguard.progress = function(done, total) {
    progress$set(done / total, detail = paste0(floor(100 * done / total), "%"))
  })
  data <- state$table
  declaration <- state$declaration
  guided_model(
    data, declaration$target, state$predictors, declaration$goal, declaration$group,
    declaration$time,
    availability = state$availability, models = state$models,
    ruleset = audit_ruleset(state$mode, state$waivers), seed = app_seed, split = state$split,
    splits = splits, ledger = state$memory_of(data)$ledger
  )
}

# A revision that passed the audit is blocked again if, say, its waiver is withdrawn.
app_is_blocked <- function(state, revision) {
  length(app_ruled_audit(state, revision$study$predictors)$blocks) > 0L
}
