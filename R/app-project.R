# What a project holds, and the choices in it. These functions read a project or return a changed
# one; none touches the disk or the page.
#
# name, source   The table's name, and the `file` and `md5` of what was uploaded or given
# reading        How the source was read, and the `file` of the table that this gave
# readings       Every reading so far
# seen           For each table that a reading gave, its rows that are still `unseen`
# seen_in        The names of other projects in which some rows were seen
# draft          The declaration as its form shows it
# settings       Each declaration that was confirmed, with its split and its ranking of predictors
# current        The number of the setting in force, and whether it is `testable`
# previous       The declaration that "Undo" returns to
# choices        By target: `ticks`, `availability`, `waivers`, `same`, `models`, `positive` and
#                `decision`
# mode           The audit's mode
# revisions      Each fit: its setting, its request, its scores and the `file` of its study
# promoted       The numbers of the revisions, the last promoted first
# opening        The revision that was tested, and the `file` of its test
# batch          The latest file of new rows
# description    The task in the user's words
# example        The prepared example whose choices were last set

app_new_project <- function(folder, name, source) {
  list(
    folder = folder, name = name, source = source, draft = list(goal = "prediction"),
    choices = list(), mode = "strict", description = list()
  )
}

app_setting <- function(project) {
  if (!is.null(project$current)) project$settings[[project$current$number]]
}

app_declaration <- function(project) app_setting(project)$declaration

app_is_sealed <- function(project) isTRUE(project$current$testable) && is.null(project$opening)

app_choices <- function(project) {
  target <- app_declaration(project)$target
  if (!is.null(target)) project$choices[[target]]
}

app_choose <- function(project, name, value) {
  target <- app_declaration(project)$target %||% bad_input("First confirm what to model.")
  project$choices[[target]][name] <- list(value)
  project
}

# A named vector in which `names` have `value`, or are gone if that is `NULL`.
app_restate <- function(stated, names, value) {
  added <- if (!is.null(value)) rlang::set_names(rep_len(value, length(names)), names)
  stated <- c(stated[!names(stated) %in% names], added)
  if (length(stated)) stated[order(names(stated), method = "radix")]
}

# A column that was never ticked or unticked is used unless it is a suspect. They keep the table's
# order.
app_predictors <- function(project) {
  setting <- app_setting(project)
  ticks <- app_choices(project)$ticks
  used <- c(names(ticks)[ticks], setdiff(app_unsuspected(setting), names(ticks)))
  intersect(project$reading$columns$column, intersect(used, setting$ranking$predictor))
}

app_unsuspected <- function(setting) setdiff(setting$ranking$predictor, setting$suspects$predictor)

app_tick <- function(project, columns, ticked) {
  app_choose(project, "ticks", app_restate(app_choices(project)$ticks, columns, ticked))
}

app_tick_only <- function(project, predictors) {
  columns <- project$reading$columns$column
  app_tick(project, columns, columns %in% predictors)
}

# The audit gives a column one finding of leakage, so an earlier waiver would hide the new mark.
app_mark <- function(project, columns, status) {
  choices <- app_choices(project)
  if (isTRUE(status != "available")) {
    stands <- function(waiver) waiver$topic != "leakage" || !waiver$predictor %in% columns
    project <- app_choose(project, "waivers", Filter(stands, choices$waivers))
  }
  marks <- app_restate(choices$availability, columns, status)
  app_choose(project, "availability", marks)
}

# `NULL` stands for the default models of the goal.
app_models <- function(project) app_choices(project)$models[[app_declaration(project)$goal]]

app_choose_models <- function(project, models) {
  by_goal <- as.list(app_choices(project)$models)
  by_goal[[app_declaration(project)$goal]] <- models
  app_choose(project, "models", by_goal)
}

# The positive class of two, or else `NULL`. Until one is chosen it is the rarer, since costs that
# are set for the common class would work backwards.
app_positive <- function(project) {
  counts <- app_setting(project)$classes
  if (length(counts) == 2L) {
    c(intersect(app_choices(project)$positive, names(counts)), names(which.min(rev(counts))))[1L]
  }
}

# All that the user has said about a model of `predictors`.
app_answers <- function(project, predictors = app_predictors(project)) {
  choices <- app_choices(project)
  marks <- choices$availability
  bears <- function(waiver) waiver$topic != "leakage" || waiver$predictor %in% c(predictors, "")
  list(
    availability = app_restate(marks, setdiff(names(marks), predictors), NULL),
    waivers = Filter(bears, c(list(), choices$waivers)), same = choices$same, mode = project$mode
  )
}

# Puts a setting in force. A target met for the first time inherits the columns ruled out so far.
app_adopt_setting <- function(project, setting, testable) {
  before <- app_declaration(project)
  marks <- app_choices(project)$availability
  number <- Position(function(each) identical(each, setting), project$settings, nomatch = 0L)
  if (number == 0L) {
    project$settings <- c(project$settings, list(setting))
    number <- length(project$settings)
  }
  project$current <- list(number = number, testable = testable)
  declaration <- setting$declaration
  project$draft <- declaration
  if (!identical(before, declaration)) {
    same_task <- identical(before[c("target", "goal")], declaration[c("target", "goal")])
    project$previous <- if (same_task) before
  }
  if (is.null(app_choices(project))) {
    project$choices[[declaration$target]] <- list(availability = marks[marks != "available"])
  }
  project
}
