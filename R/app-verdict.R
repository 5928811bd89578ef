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

app_verdict_tag <- function(verdict, tone) {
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
  is_asked <- app_is_asked(verdict$reasons)
  text <- verdict_text(replace(verdict, "reasons", list(verdict$reasons[!is_asked, ])))
  asked <- if (any(is_asked)) paste0("Still to answer: ", counted(sum(is_asked), "question"), ".")
  reasons <- c(text$reasons, asked)
  div(
    class = paste("score", tone), role = "status",
    p(class = "figure", strong(score_text(scores)), app_verdict_tag(verdict, tone)),
    p(app_prose(...)), p(text$headline),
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
      app_notice(
        "secondary", "You predict for the same ", listed(quoted(choices$same)), ".",
        buttons = app_button("not_same", here, "Withdraw this answer")
      )
    }
  )
}

app_question <- function(title, text, metric, scores, ...) {
  figure <- function(label, value) span(label, strong(metric_name(metric), format_number(value)))
  both <- if (!anyNA(scores)) p(class = "both", Map(figure, names(scores), scores))
  app_card("question", app_prose(title), text, both, app_toolbar(...))
}

app_column_question <- function(project, reason, here) {
  key <- app_position_of(project, reason$predictors)
  title <- paste0("Is ", quoted(reason$predictors), " known at prediction time?")
  app_question(
    title, sub(title, "", reason$message, fixed = TRUE), reason$metric,
    c("With it:" = reason$with, "Without it:" = reason$without),
    app_button("available", key, "Yes, it is known by then", from = here),
    app_button("late", key, "No, only later", from = here)
  )
}

# The structures in a table of `dependence` that wait for an answer, each with the `same` that
# answers it one way and the `declaration`, if there is one, that answers it the other.
app_open_ties <- function(project, dependence) {
  with_answers <- function(tie) {
    columns <- tie$columns
    declaration <- app_declaration(project)
    is_crossed <- grepl("^group_variable = list", tie$declare)
    group <- if (is_crossed) list(declaration$group_variable, columns) else columns
    change <- switch(tie$structure,
      entity = list(group_variable = group), places = list(coordinates = columns),
      time = list(time_index_variable = columns), row_order = list(row_order = TRUE)
    )
    tie$key <- app_finding_key(list(code = tie$structure, predictors = columns))
    tie$same <- if (length(columns) == 1L) columns else tie$structure
    if (length(change)) tie$declaration <- replace(declaration, names(change), change)
    tie
  }
  ties <- attr(dependence, "records")[dependence$status %in% c("flatters", "open")]
  Filter(function(tie) !tie$same %in% app_choices(project)$same, lapply(ties, with_answers))
}

app_tie_question <- function(tie, here, refits) {
  if (tie$structure == "oversampling") {
    return(app_notice("warning", tie$message))
  }
  noun <- switch(tie$structure, entity = "entities", time = , row_order = "period", tie$structure)
  new <- if (noun == "period") "another period" else paste("new", noun)
  same <- paste("the same", noun)
  button <- function(action, label) app_button(action, tie$key, paste("For", label), from = here)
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
  refits <- function() app_answer_refits(app$tab$project, app$input$step)
  refit <- function(project) app_fit(app$owner, project)
  tie_at <- function(app, key) {
    shown <- app$latest[[if (refits()) "Loading the revision" else "Loading the test"]]
    Find(function(tie) identical(tie$key, key), app_open_ties(app$tab$project, shown$dependence))
  }
  answer <- function(action, change, ...) {
    app_on(app, action, ..., handle = function(project, subject, value) {
      project <- app_change(app, function(project) change(project, subject))
      if (refits()) refit(project)
    })
  }
  answer("available", \(project, column) app_mark(project, column, "available"), app_column_at)
  answer("late", find = app_column_at, function(project, column) {
    app_tick(app_mark(project, column, "post_outcome"), column, FALSE)
  })
  answer("same", find = tie_at, function(project, tie) {
    app_choose(project, "same", union(app_choices(project)$same, tie$same))
  })
  answer("not_same", function(project, key) app_choose(project, "same", NULL))
  app_on(app, "new", find = tie_at, function(project, tie, ...) {
    app_declare(app$owner, project, tie$declaration, refit)
  })
}
