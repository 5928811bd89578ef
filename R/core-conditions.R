# Messages are pasted, never interpolated, so a user's text cannot act as a template.

# Raises an error of classes `leakguard_<class>` and `leakguard_error`. `facts` become its fields.
raise <- function(class, ..., facts = list()) {
  stop(new_condition("error", class, paste0(...), facts))
}

bad_input <- function(..., facts = list()) raise("bad_input", ..., facts = facts)

raise_warning <- function(class, ..., facts = list()) {
  warning(new_condition("warning", class, paste0(...), facts))
}

raise_message <- function(class, ..., facts = list()) {
  message(new_condition("message", class, paste0(..., "\n"), facts))
}

new_condition <- function(kind, class, message, facts) {
  classes <- c(paste0("leakguard_", c(class, kind)), kind, "condition")
  structure(c(list(message = message, call = NULL), facts), class = classes)
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    raise(
      "missing_package",
      "The ", package, " package is needed ", purpose, ". Run `install.packages(\"", package,
      "\")`."
    )
  }
}

# A time limit is the user's wish to stop, and never the fault of the code that met it.
is_time_limit <- function(error) {
  limits <- paste0("reached ", c("elapsed", "CPU", "session elapsed", "session CPU"), " time limit")
  any(vapply(gettext(limits, domain = "R"), grepl, NA, conditionMessage(error)[1L], fixed = TRUE))
}

# The value of `code`, or that of `instead(error)` if it fails.
on_failure <- function(code, instead = function(cause) NULL) {
  tryCatch(code, error = function(cause) if (is_time_limit(cause)) stop(cause) else instead(cause))
}
