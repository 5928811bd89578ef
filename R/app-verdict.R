# A score with its verdict, and the open questions, each answered with a click.

# Only a confirmed score with nothing waived is green.
app_verdict_tone <- function(verdict) {
  if (verdict$status == "provisional" || any(verdict$reasons$effect == "waived")) {
    "caution"
  } else if (verdict$status == "confirmed") {
    "good"
  } else {
    "open"
  }
}

app_verdict_tag <- function(verdict, tone = app_verdict_tone(verdict)) {
  waived <- if (any(verdict$reasons$effect == "waived")) ", with a waiver"
  span(class = paste("tag", tone), paste0(capitalised(verdict$status), waived))
}

app_is_asked <- function(reasons) {
  is_open <- reasons$effect %in% c("provisional", "unconfirmed")
  is_open & (reasons$code == "availability_question" | reasons$subject == "dependence")
}

# `scores` is a row of `glance()`. Questions have cards of their own, so they are only named here.
app_score <- function(scores, verdict, ...) {
  tone <- app_verdict_tone(verdict)
  if (tone == "good" && !scores$beats_baseline) tone <- "open"
  n_asked <- sum(app_is_asked(verdict$reasons))
  rest <- verdict
  rest$reasons <- verdict$reasons[!app_is_asked(verdict$reasons), ]
  reasons <- c(
    verdict_text(rest)$reasons,
    if (n_asked > 0L) paste0("Still to answer: ", counted(n_asked, "question"), ".")
  )
  div(
    class = paste("score", tone), role = "status",
    p(
      class = "figure", strong(score_text(scores)), app_verdict_tag(verdict, tone)
    ),
    p(app_prose(...)), p(verdict_text(verdict)$headline),
    if (length(reasons)) tags$ul(lapply(reasons, \(x) tags$li(app_prose(x))))
  )
}

# An answer fits the revision again, unless it is about the opened test, which is only judged anew.
app_answer_refits <- function(project, step) {
  !identical(step, "final") || is.null(app_opening(project))
}

app_questions <- function(project, verdict, dependence, here) {
  refits <- app_answer_refits(project, here)
  choices <- app_choices(project)
  reasons <- verdict$reasons[app_is_asked(verdict$reasons), ]
  columns <- reasons[reasons$subject != "dependence", ]
  is_open <- !columns$predictors %in% names(choices$availability) &
    columns$predictors %in% project$reading$columns$column
  ties <- if (any(reasons$subject == "dependence")) app_open_ties(project, dependence)
  cards <- c(
    lapply(ties, app_tie_question, here, refits),
    lapply(which(is_open), function(at) app_column_question(project, columns[at, ], here))
  )
  tagList(
    if (length(cards)) {
      list(
        h3(class = "section", "Questions that only you can answer"),
        app_hint(
          "The two scores come from a quick model, so read their difference, not their level.",
          if (refits) " Each answer fits the revision again."
        ),
        cards
      )
    },
    if (length(choices$same)) {
      app_notice_with(
        "secondary", paste0("You predict for the same ", listed(quoted(choices$same)), "."),
        app_button("not_same", here, "Withdraw this answer", "outline-primary btn-sm")
      )
    }
  )
}

app_question <- function(title, text, metric, scores, ...) {
  figure <- function(label, value) {
    span(label, strong(metric_name(metric), format_number(value)))
  }
  div(
    class = "finding question", h3(app_prose(title)), p(app_prose(text)),
    if (!anyNA(scores)) p(class = "both", Map(figure, names(scores), scores)),
    app_toolbar(...)
  )
}

app_column_question <- function(project, reason, here) {
  button <- function(action, label) {
    key <- app_position_of(project, reason$predictors)
    app_button(action, key, label, "outline-primary btn-sm", from = here)
  }
  title <- paste0("Is ", quoted(reason$predictors), " known at prediction time?")
  app_question(
    title, sub(title, "", reason$message, fixed = TRUE), reason$metric,
    c("With it:" = reason$with, "Without it:" = reason$without),
    button("available", "Yes, it is known by then"), button("late", "No, only later")
  )
}

# The structures in a table of `dependence` that wait for an answer, each with the `same` that
# answers it one way and the `declaration`, if there is one, that answers it the other.
app_open_ties <- function(project, dependence) {
  names <- project$reading$columns$column
  tie <- function(at) {
    tie <- as.list(dependence[at, ])
    columns <- if (tie$columns %in% names) tie$columns else strsplit(tie$columns, ", ")[[1L]]
    declaration <- app_declaration(project)
    is_crossed <- grepl("^group_variable = list", tie$declare)
    group <- if (is_crossed) list(declaration$group_variable, columns) else columns
    change <- switch(tie$structure,
      entity = list(group_variable = group), places = list(coordinates = columns),
      time = list(time_index_variable = columns), row_order = list(row_order = TRUE)
    )
    tie$key <- app_finding_key(list(code = tie$structure, predictors = columns))
    tie$same <- if (length(columns) == 1L) columns else tie$structure
    if (length(change) && all(columns %in% names)) {
      tie$declaration <- replace(declaration, names(change), change)
    }
    tie
  }
  ties <- lapply(which(dependence$status %in% c("flatters", "open")), tie)
  Filter(function(tie) !tie$same %in% app_choices(project)$same, ties)
}

app_tie_question <- function(tie, here, refits) {
  if (tie$structure == "oversampling") {
    return(app_notice("warning", tie$message))
  }
  noun <- switch(tie$structure, entity = "entities", time = , row_order = "period", tie$structure)
  new <- if (noun == "period") "another period" else paste("new", noun)
  same <- paste("the same", noun)
  button <- function(action, label) {
    app_button(action, tie$key, paste("For", label), "outline-primary btn-sm", from = here)
  }
  app_question(
    paste0("Will you predict for ", new, ", or for ", same, "?"),
    sub(" A quick model's .*", "", tie$message), tie$metric,
    rlang::set_names(c(tie$kept_whole, tie$declared), paste0("For ", c(new, same), ":")),
    if (refits && !is.null(tie$declaration)) button("new", new), button("same", same),
    if (!refits) {
      app_hint("For ", new, ", this test's score is too good.")
    } else if (is.null(tie$declaration)) {
      app_hint("For ", new, ", add a column that names them to the file, and make it the group.")
    }
  )
}

app_serve_questions <- function(app) {
  answer <- function(change) {
    project <- app_change(app, change)
    if (app_answer_refits(project, app$input$step)) app_fit(app$owner, project)
  }
  on_tie <- function(action, handle) {
    app_on(app, action, function(key, value) {
      refits <- app_answer_refits(app$tab$project, app$input$step)
      label <- if (refits) "Loading the revision" else "Loading the test"
      ties <- app_open_ties(app$tab$project, app_last_result(app, label)$dependence)
      for (tie in ties) if (identical(tie$key, key)) handle(tie)
    })
  }
  app_on(app, "available", function(key, value) {
    answer(function(project) app_mark(project, app_column_at(project, key), "available"))
  })
  app_on(app, "late", function(key, value) {
    answer(function(project) {
      column <- app_column_at(project, key)
      app_tick(app_mark(project, column, "post_outcome"), column, FALSE)
    })
  })
  on_tie("same", function(tie) {
    answer(\(project) app_choose(project, "same", union(app_choices(project)$same, tie$same)))
  })
  on_tie("new", function(tie) {
    app_declare(app$owner, app$tab$project, tie$declaration, \(project) app_fit(app$owner, project))
  })
  app_on(app, "not_same", function(key, value) answer(\(project) app_choose(project, "same", NULL)))
}
