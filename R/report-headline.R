# The top of the report: the verdict, what the model does in the target's terms, and its scores.

page_headline <- function(run) {
  verdict <- verdict_text(run$verdict, most = 30L)
  caution <- function(text) p(class = "caution", prose(text))
  cautions <- c(
    if (!run$beats_baseline) "The model does not clearly beat the baseline.",
    if (is.null(run$test)) run$comparison$no_interval, stats::na.omit(main_score(run$test)$note),
    code_caution(run$code)
  )
  tags$section(
    class = "headline",
    p(class = paste("verdict", run$verdict$status), strong(verdict$headline)),
    p(class = "lead", prose(outcome_sentences(run))),
    lapply(cautions, caution),
    paragraph(baseline_sentence(run)),
    div(class = "scores", if (!is.null(run$comparison)) estimate_card(run), test_card(run)),
    paragraph(metric_meaning(run$model$metric), " ", agreement_sentence(run)),
    lapply(run$notes, caution),
    if (length(verdict$reasons)) page_reasons(verdict)
  )
}

# The test's scores, or else the corrected estimates.
promised_scores <- function(run) run$test$metrics %||% run$comparison$estimate

# The row of one metric among a test's or a comparison's scores.
main_score <- function(x, metric = x$metric) {
  scores <- x[["metrics"]] %||% x[["estimate"]]
  scores[scores$metric == metric, ]
}

scored_rows <- function(run) {
  counted(run$diagnostics$n_rows, if (is.null(run$test)) "held-out development row" else "test row")
}

outcome_sentences <- function(run) {
  model <- run$model
  target <- quoted(model$target)
  paste0(
    "The model (", run_model_title(run), ") ",
    if (model$task == "regression") {
      against_baseline(run, "mae", format_number, function(error) {
        paste("misses", target, "by", error, "on average")
      })
    } else if (is.null(model$positive)) {
      against_baseline(run, "accuracy", format_share, function(share) {
        paste("names the right", target, share, "of the time")
      })
    } else {
      paste0(flagging_sentences(run), cost_sentence(run))
    }
  )
}

# A test's figure never stands without the development estimate. `claim` makes it a phrase.
against_baseline <- function(run, metric, format, claim) {
  score <- main_score(run$test %||% run$comparison, metric)
  paste0(
    claim(format(score$value)), " on the ", scored_rows(run),
    if (!is.null(run$test) && !is.null(run$comparison)) {
      paste0(" (", format(main_score(run$comparison, metric)$value), " in development)")
    },
    ". The baseline ", claim(format(score$baseline)), "."
  )
}

flagging_sentences <- function(run) {
  counts <- run$diagnostics$confusion
  at <- match(run$model$positive, rownames(counts))
  cases <- sum(counts[at, ])
  flagged <- sum(counts[, at])
  found <- counts[at, at]
  count <- function(n) format_count(round(n))
  paste0(
    "flags rows whose ", quoted(run$model$target), " it expects to be ",
    class_literal(run$model$positive), ". Of the ", scored_rows(run), ", ",
    if (!is.null(run$model[["weights"]])) "by weight ", count(cases),
    if (round(cases) == 1) " was. " else " were. ",
    if (flagged == 0) {
      paste(
        "The model flagged none, since no row's probability was high enough.", ranking_words(run)
      )
    } else {
      paste0(
        "The model flagged ", count(flagged), " and found ", count(found),
        if (cases > 0) paste0(" of the ", count(cases), " (", format_share(found / cases), ")"),
        ", with ", counted(round(flagged) - round(found), "false alarm"),
        ". Flagging as many at random would find about ", count(flagged * cases / sum(counts)), "."
      )
    }
  )
}

cost_sentence <- function(run) {
  ratio <- run$model[["decision"]]$cost_ratio
  if (!is.null(ratio)) {
    per_hundred <- function(cost) format_number(100 * cost)
    costs <- against_baseline(run, "cost", per_hundred, \(cost) paste("costs", cost, "per hundred"))
    paste0(" With a false alarm at 1 and a miss at ", format_detail(ratio), ", the model ", costs)
  }
}

ranking_words <- function(run) {
  auc <- main_score(run$test %||% run$comparison, "auc")$value
  if (!is.na(auc)) {
    paste0(
      "Given one such row and one other, it ranks them correctly ", format_share(auc),
      " of the time, where guessing gets 50%."
    )
  }
}

# Under time, the test and the development rows may each have their own best simple forecast.
baseline_sentence <- function(run) {
  words <- unique(vapply(Filter(length, list(run$test, run$comparison)), baseline_words, ""))
  paste0(
    "The baseline is what can be had without a model. It predicts ", words[1L],
    if (length(words) > 1L) paste(" in the test, and", words[2L], "in development"), "."
  )
}

# `...` says where the `score` comes from, or why there is none.
score_card <- function(title, score, ...) {
  figures <- if (!is.null(score)) {
    interval <- paste("95% interval", format_interval(score$lower, score$upper))
    if (is.na(score$lower)) interval <- "No interval can be given"
    baseline <- format_number(score$baseline)
    list(strong(score_text(score)), paragraph(interval, ". The baseline scores ", baseline, "."))
  }
  div(h3(title), figures, p(class = "source", paste0(...)))
}

estimate_card <- function(run) {
  rivals <- n_rivals(run$comparison)
  score_card(
    "Development estimate", main_score(run$comparison),
    "From resampling ", counted(run$comparison$n_rows, "row"),
    if (rivals > 1L) paste(", corrected for picking the best of", counted(rivals, "candidate")),
    ".", if (!is.null(run$seal)) " The test rows play no part in it."
  )
}

test_card <- function(run) {
  source <- if (!is.null(run$test)) {
    paste("From", scored_rows(run), "that were sealed while the model was made.")
  } else if (is.null(run$seal)) {
    "No rows were kept for a test."
  } else if (was_opened(run$seal)) {
    "The test has been opened, and this report does not show its score."
  } else {
    paste0("Not opened yet: ", counted(run$seal$n_test, "row"), " sealed.")
  }
  score_card("Test", main_score(run$test), source)
}

# A small test can be lucky, so the reader is told how to weigh it against the estimate.
agreement_sentence <- function(run) {
  test <- main_score(run$test)
  estimate <- main_score(run$comparison)
  if (!isTRUE(test$value != estimate$value)) {
    return(NULL)
  }
  is_better <- (test$value < estimate$value) == lower_is_better(test$metric)
  overlap <- test$lower <= estimate$upper && estimate$lower <= test$upper
  paste0(
    "The test came out ", if (is_better) "better" else "worse", " than the estimate",
    if (isTRUE(overlap)) ", though their intervals overlap",
    if (isFALSE(overlap)) ", and their intervals do not overlap", ". ",
    if (is_better) paste("The", scored_rows(run), "may have been easy ones, so it") else "It",
    " is safer to plan on ", format_number(if (is_better) estimate$value else test$value), "."
  )
}

page_reasons <- function(verdict) {
  div(
    class = "reasons", h3("Behind the verdict"),
    tags$ul(lapply(verdict$reasons, function(reason) tags$li(prose(reason)))),
    if (!is.null(verdict$code)) list(paragraph(verdict$answer), tags$pre(verdict$code))
  )
}
