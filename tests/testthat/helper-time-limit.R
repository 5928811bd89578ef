# Sets a time limit and outlasts it, so that the limit falls due here on a machine of any speed.
expired <- function(...) {
  setTimeLimit(elapsed = 0.01, transient = TRUE)
  for (step in 1:200) Sys.sleep(0.01)
}
