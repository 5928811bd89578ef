#' @keywords internal
#' @useDynLib leakguard, .registration = TRUE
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
