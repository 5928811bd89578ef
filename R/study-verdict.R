#' The verdict beside every score
#'
#' A study, a comparison and a test each hold a `$verdict`, which says how far their score can be
#' trusted. Printing, `glance()`, [write_report()], [save_pipeline()] and the app all show it.
#'
#' | `$status` | Means |
#' |---|---|
#' | `"provisional"` | There is evidence that the score flatters |
#' | `"unconfirmed"` | There is none, but a question is open or a check was not run |
#' | `"confirmed"` | Neither |
#'
#' A score is provisional if the model uses a column that the audit blocks or warns of, if the split
#' parts rows that depend on one another, if the columns look picked for their relation to the
#' target, or if it is a [second look][list_looks]. [cross_validate()] runs no checks, so its score
#' is unconfirmed. [guided_model()] and [open_test()] run them on the development rows.
#'
#' Answer a question with `availability`, and overrule a finding with a waiver in
#' [audit_ruleset()]. Both are arguments of [guided_model()], [seal_test()] and [open_test()]. What
#' you waive no longer counts against the score, but stays beside it, with your reason and the score
#' without it.
#'
#' @section The reasons:
#' `$reasons` is a data frame, gravest first:
#' * `code`: what a waiver may name, such as `"selected_columns"`.
#' * `effect`: `"provisional"`, `"unconfirmed"`, `"waived"` or `"note"`.
#' * `subject`: `"predictors"`, `"split"`, `"dependence"`, `"table"`, `"looks"` or `"checks"`.
#' * `predictors` and `message`: the columns concerned, the evidence, and what to do.
#' * `metric`, `with` and `without`: cross-validated scores with and without the cause, or `NA`.
#'
#' `$looks` is the number of different looks at a test's table, and `$availability` your answers so
#' far, with `"available"` for each open question. `glance()` gives the status as `verdict`, and
#' `provisional`, which is `TRUE` for that status only.
#' @examples
#' cars <- MASS::Cars93[c("Price", "Max.Price", "Horsepower")]
#' seal <- seal_test(cars, split_holdout(cars, "Price", seed = 1), ledger = tempfile())
#' model <- fit(learner_ols(), seal$development, "Price")
#' open_test(seal, model)$verdict
#'
#' rules <- audit_ruleset(waive = c(Max.Price = "The top model is priced first"))
#' glance(open_test(seal, model, availability = c(Horsepower = "available"), ruleset = rules))
#' @name verdict
NULL

new_verdict <- function(evidence) {
  judged <- core(rs_verdict, evidence)
  reasons <- records_table(
    lapply(judged$reasons, function(each) replace(each, "predictors", toString(each$predictors))),
    code = "", effect = "", subject = "", predictors = "", message = "", metric = NA_character_,
    with = NA_real_, without = NA_real_
  )
  asked <- reasons$predictors[is_open_question(reasons)]
  answers <- stats::setNames(rep("available", length(asked)), asked)
  verdict <- list(
    status = judged$status, reasons = reasons, looks = evidence$looks$count,
    availability = c(evidence$availability[!names(evidence$availability) %in% asked], answers)
  )
  structure(verdict, class = "leakguard_verdict")
}

unchecked_verdict <- function() new_verdict(list(unchecked = "skipped"))

is_open_question <- function(reasons) {
  reasons$code == "availability_question" & reasons$effect == "unconfirmed"
}

# The columns that `glance()` adds.
verdict_columns <- function(verdict) {
  list(provisional = verdict$status == "provisional", verdict = verdict$status)
}

# What every display shows: a `headline`, a sentence or two for each of the `reasons`, and, while
# there are questions, how to `answer` them and the `code` for that.
verdict_text <- function(verdict, most = 6L) {
  reasons <- verdict$reasons
  is_waived <- reasons$effect == "waived"
  meaning <- switch(verdict$status,
    provisional = "There is evidence that this score flatters.",
    unconfirmed = "Nothing shows that this score flatters, but not all is settled.",
    confirmed = paste0(
      "The checks found nothing against this score", if (any(is_waived)) " but what you waived",
      ", and no question is open."
    )
  )
  kind <- paste(reasons$effect, reasons$subject)
  is_shown <- is_waived | stats::ave(seq_along(kind), kind, FUN = seq_along) <= most
  hidden <- setdiff(reasons$predictors[!is_shown], "")
  has_questions <- any(is_open_question(reasons))
  list(
    headline = paste0("Verdict: ", verdict$status, ". ", meaning),
    reasons = c(
      reason_sentences(reasons[is_shown, ]),
      if (!all(is_shown)) paste0("See `$verdict$reasons` for more, on ", listed(hidden), ".")
    ),
    answer = if (has_questions) {
      "To answer, add this argument, with \"post_outcome\" for a column that is not known by then:"
    },
    code = if (has_questions) paste("availability =", as_literal(verdict$availability))
  )
}

reason_sentences <- function(reasons) {
  prices <- c(
    predictors = " Cross-validated %s is %s with it and %s without.",
    split = " Cross-validated %s is %s as it stands and %s with that put right."
  )[reasons$subject]
  at <- !is.na(prices) & !is.na(reasons$with) & !is.na(reasons$without)
  scores <- lapply(reasons[at, c("with", "without")], format_number)
  prices <- sprintf(prices[at], metric_name(reasons$metric[at]), scores$with, scores$without)
  replace(reasons$message, at, paste0(reasons$message[at], prices))
}

#' @export
print.leakguard_verdict <- function(x, ...) {
  text <- verdict_text(x)
  say(text$headline)
  say_bullets(text$reasons)
  if (!is.null(text$code)) {
    say(text$answer)
    writeLines(paste0("  ", text$code))
  }
  unresolved <- x$reasons[x$reasons$effect == "provisional" & x$reasons$subject != "looks", ]
  if (nrow(unresolved) > 0L) {
    codes <- listed(quoted(unique(unresolved$code)))
    say("To overrule a reason, give `audit_ruleset(waive = )` its column or its code: ", codes, ".")
  }
  invisible(x)
}

#' @export
as.data.frame.leakguard_verdict <- function(x, ...) x$reasons
