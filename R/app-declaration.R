# Step 1, continued: what to model, and what that does with each row.

app_goals <- c(
  "Predict new cases" = "prediction", "Explain or confirm" = "explanation_confirmation"
)

# A declaration holds these arguments of `guided_model()`, in this order.
app_roles <- c(
  "target", "goal", "group_variable", "time_index_variable", "known_groups", "coordinates",
  "row_order"
)

app_declaring_label <- "Splitting the rows and ranking the predictors"

app_serve_declaration <- function(app) {
  tab <- app$tab
  app$output$declaration <- app_draw(app, app_declaration_form)
  app$output$sealed <- app_render(function() {
    if (!is.null(tab$project$current)) app_setting_view(tab$project)
  })
  app_on(app, "draft", function(project, key, value) {
    role <- check_choice(key, app_roles)
    app_change(app, is_shown = role %in% c("target", "goal"), function(project) {
      project$draft[[role]] <- switch(role,
        goal = check_choice(value, app_goals),
        known_groups = if (identical(value, "known")) TRUE,
        coordinates = , row_order = NULL,
        if (nzchar(value)) app_column_at(app, value)
      )
      project
    })
  })
  declare <- function(project, draft, ...) app_declare(app$owner, project, draft)
  app_on(app, "declare", \(project, ...) declare(project, project$draft))
  app_on(app, "undo", declare, find = function(app, key) tab$project$previous)
  app_on(app, "release", function(project, ...) {
    app_declare(app$owner, project, app_declaration(project), release = TRUE)
  })
  app_on(app, "known_groups", function(project, ...) {
    declare(project, replace(app_declaration(project), "known_groups", TRUE))
  })
  app_edit(app, "positive", function(project, key, value) {
    at <- check_count(as.numeric(value), "class", max = 2)
    app_choose(project, "positive", names(app_setting(project)$classes)[at])
  })
}

# A draft in order, less any column that the table lacks.
app_complete <- function(project, draft) {
  columns <- project$reading$columns$column
  for (role in c("target", "group_variable", "time_index_variable", "coordinates")) {
    if (!all(unlist(draft[[role]]) %in% columns)) draft[[role]] <- NULL
  }
  if (!is.null(draft$time_index_variable)) draft$row_order <- NULL
  if (!app_is_panel(draft)) draft$known_groups <- NULL
  draft[intersect(app_roles, names(draft))]
}

app_is_panel <- function(declaration) {
  !is.null(declaration$group_variable) &&
    (!is.null(declaration$time_index_variable) || !is.null(declaration$row_order))
}

# Puts a declaration in force, and calls `then()` with the project.
app_declare <- function(owner, project, draft, then = identity, release = FALSE) {
  declaration <- app_complete(project, draft)
  if (is.null(declaration$target)) bad_input("Choose the target: the column to predict or explain.")
  adopt <- function(made) {
    file <- made$setting$table
    then(app_update(owner, project$folder, function(project) {
      project$seen[[file]] <- intersect(project$seen[[file]], made$unseen)
      if (project$reading$file != file) bad_input("The table has changed. Confirm again.")
      is_undo <- identical(project$previous, declaration)
      project <- app_adopt_setting(project, made$setting, made$testable)
      if (length(made$seen_in)) project$seen_in <- made$seen_in
      if (is_undo || release) project$previous <- NULL
      promoted <- app_promoted(project)
      if (is_undo && !is.null(promoted)) app_promote(project, promoted$number) else project
    }))
  }
  arguments <- list(project, declaration = declaration, release = release)
  app_start_job(owner, app_declaring_label, app_make_setting, arguments, adopt, project$folder)
}

app_declaration_form <- function(project) {
  columns <- project$reading$columns$column
  draft <- app_complete(project, project$draft)
  column <- function(role, label, none, hint) {
    choices <- rlang::set_names(c("", seq_along(columns)), c(none, columns))
    chosen <- unlist(draft[[role]])
    # An answer to a question may have declared several columns.
    if (length(chosen) > 1L) choices <- c(rlang::set_names("several", listed(chosen)), choices)
    selected <- if (length(chosen) > 1L) "several" else match(chosen, columns)
    app_menu_field("draft", role, label, choices, selected, hint)
  }
  declared <- function(role, label, text) {
    if (!is.null(draft[[role]])) {
      app_menu_field("draft", role, label, rlang::set_names(c("on", ""), c(text, "None")), "on")
    }
  }
  tagList(
    h2("Say what to model"),
    app_fields(
      column("target", "Target", "Choose a column", "The outcome to predict or explain."),
      app_menu_field(
        "draft", "goal", "Goal", app_goals, draft$goal,
        "Predicting seals a fifth of the rows for a final test. Explaining uses every row."
      ),
      column("group_variable", "Group or entity", "None", "Such as a patient with several rows."),
      column("time_index_variable", "Time", "None", "If the model is to predict the future."),
      if (app_is_panel(draft)) {
        app_menu_field(
          "draft", "known_groups", "Forecast for",
          c("New groups" = "new", "Groups already seen" = "known"),
          if (isTRUE(draft$known_groups)) "known" else "new",
          "A test of new groups at later times leaves many rows unused."
        )
      },
      declared("coordinates", "Places", listed(draft$coordinates)),
      declared("row_order", "Order of the rows", "Is the time")
    ),
    app_hint(
      "Settle these first. Rows that you have seen cannot join the test, so a later change may ",
      "shrink it."
    ),
    if (is.null(project$current)) app_onward("declare", "now", "Confirm and rank the predictors"),
    if (!is.null(project$current)) app_onward("declare", "now", "Apply changes", "outline-primary")
  )
}

app_setting_view <- function(project) {
  setting <- app_setting(project)
  draft <- app_complete(project, project$draft)
  if (!identical(draft, setting$declaration)) {
    return(app_notice(
      "warning", "These changes take effect when you press \"Apply changes\".",
      if (draft$goal != "prediction" && app_is_sealed(project)) {
        " Explaining uses the sealed rows too, so this table can then have no final test."
      }
    ))
  }
  tagList(
    app_rows_note(project), app_undo_note(project, "data"),
    lapply(setting$notes, app_notice, kind = "warning"), app_target_view(project)
  )
}

app_rows_note <- function(project) {
  setting <- app_setting(project)
  split <- setting$split
  used <- counted(setting$n_development, "row")
  start <- if (is.null(split)) {
    paste0("The model uses ", used, ", and none is sealed.")
  } else if (!is.null(project$opening)) {
    "The test has been opened, and its result stands whatever you change."
  } else if (app_is_sealed(project)) {
    paste0(
      "Sealed for the final test: ", counted(length(split$test_idx), "row"),
      ". Everything until then uses ", used, " for development."
    )
  } else {
    app_untestable(project)
  }
  unused <- app_unused_rows(setting)
  is_plain <- length(unused) == 0L && (is.null(split) || isTRUE(project$current$testable))
  text <- paste(c(start, unused), collapse = "\n")
  app_notice(if (is_plain) "info" else "warning", text, buttons = list(
    if (any(split$n_cost > 0L) && app_is_panel(setting$declaration)) {
      app_button("known_groups", "now", "I forecast for groups already seen")
    },
    if (isTRUE(split$n_reserved > 0L)) {
      app_button("release", "now", "Use the kept rows for development, for good")
    }
  ))
}

app_unused_rows <- function(setting) {
  if (!is.null(setting$split)) {
    unused_rows(setting$split)
  } else if (setting$n_missing > 0L) {
    paste0("Left out for a missing target: ", counted(setting$n_missing, "row"), ".")
  }
}

app_untestable <- function(project) {
  paste0(
    "You have already seen the rows that a test would need",
    if (length(project$seen_in)) paste(", some of them in", listed(project$seen_in)),
    ", so there can be no final test. You can still compare models and export the estimate."
  )
}

app_undo_note <- function(project, here) {
  declaration <- app_declaration(project)
  of <- function(role, text) {
    if (!is.null(declaration[[role]])) paste(listed(quoted(unlist(declaration[[role]]))), text)
  }
  declared <- c(
    of("group_variable", "as the group"), of("time_index_variable", "as the time"),
    of("coordinates", "as the place"), if (!is.null(declaration$row_order)) "the order as the time"
  )
  if (!is.null(project$previous)) {
    app_notice(
      "secondary", "You now declare ", listed(declared %||% "no group or time"),
      ". Undoing that brings back the earlier split and its revisions.",
      buttons = app_button("undo", here, "Undo")
    )
  }
}

app_target_view <- function(project) {
  setting <- app_setting(project)
  if (!is.null(app_positive(project))) {
    app_fields(app_positive_field(project))
  } else if (length(setting$few_values)) {
    # Classes that are coded 1, 2, 3 look like any other numbers.
    app_notice(
      "warning", quoted(setting$declaration$target), " is modelled as a quantity, though it holds ",
      "only ", listed(format_detail(setting$few_values), app_most_listed), ".",
      buttons = app_button("classes", "now", "These are classes")
    )
  }
}

app_positive_field <- function(project, from = NULL) {
  classes <- app_setting(project)$classes
  labels <- paste0(shorten(names(classes)), " (", counted(classes, "row"), ")")
  app_menu_field(
    "positive", "now", "The class to detect", rlang::set_names(1:2, labels),
    match(app_positive(project), names(classes)),
    "Probabilities, costs and the threshold are about this class.",
    from = from
  )
}
