#' The package's helpers, as an environment
#'
#' Handbook chapters call helpers as `gmb_env$compute_audit()`. This environment holds everything
#' that the package exports, so that they run after `library(leakguard)` alone.
#'
#' @format A locked environment.
#' @examples
#' gmb_env$availability_class_label("post_outcome")
#' @export
delayedAssign("gmb_env", exported_helpers())

# Runs on first use, because a namespace does not know its exports while it is being built.
exported_helpers <- function() {
  namespace <- topenv()
  names <- setdiff(getNamespaceExports(namespace), "gmb_env")
  helpers <- list2env(mget(names, namespace, inherits = TRUE), parent = baseenv())
  lockEnvironment(helpers, bindings = TRUE)
  helpers
}
