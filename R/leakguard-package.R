#' @section Where to start:
#' [guided_model()] runs the whole workflow, [open_test()] takes the one look at the sealed rows,
#' and [write_report()] writes it up. `vignette("leakguard")` walks through them.
#'
#' @section Errors:
#' Every error has the class `leakguard_error`, and one for its cause: `leakguard_bad_input`,
#' `leakguard_too_large`, `leakguard_blocked`, `leakguard_fit_failed`, `leakguard_bad_payload` and a
#' few more that the functions' pages name. Warnings have the class `leakguard_warning`.
#'
#' @section Options:
#' * `leakguard.threads`: the number of threads, 2 by default. No result depends on it.
#' * `leakguard.looks`: `FALSE` or a folder, to turn off or move the record of [list_looks()].
#' * `leakguard.progress`: a `function(done, total)` to call while a long computation runs.
#'
#' @keywords internal
#' @useDynLib leakguard, .registration = TRUE
#' @importFrom stats coef confint formula model.frame model.matrix nobs predict sigma vcov weights
#' @importFrom htmltools div h2 h3 HTML p span strong tagList tags
#' @importFrom rlang %||% .data
"_PACKAGE"

#' @importFrom generics fit
#' @export
generics::fit

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
