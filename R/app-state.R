# One visitor's choices, and the changes that the steps make to them.

app_seed <- 1L

app_state <- function(input, output, session) {
  folder <- tempfile("visit")
  dir.create(folder)
  session$onSessionEnded(function() unlink(folder, recursive = TRUE))
  list(
    input = input, output = output, session = session, folder = folder,
    # `unseen` and `finals` outlive a change of table, so that coming back to one resets nothing.
    state = shiny::reactiveValues(mode = "strict", unseen = list(), finals = list())
  )
}

# Runs a change. An error becomes a message, and the state stays as it was.
app_try <- function(app, change) {
  note <- function(condition) {
    shiny::showNotification(app_prose(conditionMessage(condition)), duration = 12, session = app$session)
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  shiny::removeNotification("error", session = app$session)
  tryCatch(
    withCallingHandlers(change, leakguard_warning = note, leakguard_message = note),
    error = function(cause) {
      shiny::showNotification(
        shiny::div(role = "alert", app_prose(conditionMessage(cause))),
        id = "error", type = "error", duration = NULL, session = app$session
      )
      NULL
    }
  )
}

# Handles the controls made by `app_button()` and the like. `key` and `value` come from the browser.
app_on <- function(app, action, handle) {
  shiny::observeEvent(app$input[[paste0("do_", action)]], {
    event <- app$input[[paste0("do_", action)]]
    app_try(app, handle(event$key, event$value))
  })
}

app_go <- function(app, step) {
  shiny::updateTabsetPanel(app$session, "step", selected = check_choice(step, app_steps))
}

app_use_table <- function(app, table) {
  state <- app$state
  key <- rlang::hash(table)
  if (identical(key, state$table_key)) {
    return(invisible())
  }
  state$table <- table
  state$table_key <- key
  state$declaration <- state$split <- state$handbook <- state$promoted <- NULL
  state$predictors <- state$availability <- state$waivers <- state$models <- NULL
  state$revisions <- list()
}

# Seals test rows under a declaration. Only rows that this visitor has never seen may be among them.
app_declare <- function(app, declaration) {
  state <- app$state
  table <- state$table
  unseen <- state$unseen[[state$table_key]] %||% seq_len(nrow(table))
  holdout <- function(test_within) {
    split_holdout(
      table, declaration$target,
      group_variable = declaration$group, time_index_variable = declaration$time, seed = app_seed,
      test_within = test_within
    )
  }
  predicting <- declaration$goal == "prediction"
  split <- if (predicting) tryCatch(holdout(unseen), leakguard_no_unseen_rows = function(cause) NULL)
  testable <- !is.null(split)
  if (predicting && !testable) split <- holdout(NULL)
  development <- if (predicting) seal_test(table, split)$development else table
  guide <- app_audit(development, declaration)

  usable <- setdiff(guide$ranking$predictor, app_suspects(guide)$predictor)
  if (!identical(declaration$target, state$declaration$target)) {
    state$predictors <- usable
    state$availability <- state$waivers <- state$models <- state$handbook <- NULL
  }
  state$predictors <- intersect(state$predictors, guide$ranking$predictor)
  state$unseen[[state$table_key]] <- if (testable) setdiff(unseen, split$train_idx) else integer()
  state$declaration <- declaration
  state$split <- split
  state$testable <- testable
  state$development <- development
  state$guide <- guide
}

app_audit <- function(development, declaration, predictors = NULL, ...) {
  compute_audit(
    development, declaration$target, predictors,
    goal = declaration$goal, group_variable = declaration$group,
    time_index_variable = declaration$time, ...
  )
}

# The first finding against each predictor that a study would leave out by itself.
app_suspects <- function(audit) {
  found <- as.data.frame(audit)
  found <- found[found$predictor %in% audit$ranking$predictor & is_suspect(found), ]
  found[!duplicated(found$predictor), ]
}

app_ruleset <- function(state) audit_ruleset(state$mode, state$waivers)

# The revisions that share the present declaration and split, and so their resamples.
app_revisions <- function(state) {
  present <- list(state$declaration, state$split$train_idx)
  Filter(function(revision) identical(revision$setting, present), state$revisions)
}

app_promoted <- function(state) {
  revisions <- app_revisions(state)
  chosen <- Filter(function(revision) identical(revision$number, state$promoted), revisions)
  if (length(revisions)) utils::tail(c(revisions, chosen), 1L)[[1L]]
}

app_fit <- function(app) {
  state <- app$state
  if (length(state$predictors) == 0L) bad_input("Choose at least one predictor in step 1.")
  if (identical(state$models, character())) bad_input("Tick at least one model.")
  declaration <- state$declaration
  earlier <- app_revisions(state)
  progress <- shiny::Progress$new(app$session)
  on.exit(progress$close())
  progress$set(0, "Fitting models")
  rlang::local_options(leakguard.progress = function(done, total) progress$set(done / total))
  data <- state$table
  study <- guided_model(
    data, declaration$target, state$predictors, declaration$goal, declaration$group, declaration$time,
    availability = state$availability, models = state$models, ruleset = app_ruleset(state),
    seed = app_seed, split = state$split, ledger = file.path(app$folder, "ledger.rds"),
    splits = if (length(earlier)) earlier[[1L]]$study$comparison$splits
  )
  asked <- function(study) study$settings[c("predictors", "models", "availability", "ruleset")]
  same <- Filter(function(revision) identical(asked(revision$study), asked(study)), earlier)
  if (length(same) == 0L) {
    setting <- list(declaration, state$split$train_idx)
    same <- list(list(number = length(state$revisions) + 1L, study = study, setting = setting))
    state$revisions <- c(state$revisions, same)
  }
  state$promoted <- same[[1L]]$number
}
