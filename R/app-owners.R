# Whose projects a page may see: the analyst's, on their own computer, or those of one visitor.

app_visitor_hours <- 24

app_new_site <- function(folder) {
  rlang::new_environment(list(folder = path.expand(folder), owners = list()))
}

app_is_served <- function(launch, host) !launch || !host %in% c("127.0.0.1", "localhost", "::1")

# A proxy on this computer makes any visitor look local, but says that it is forwarding.
app_is_forwarded <- function(request) {
  any(c("HTTP_FORWARDED", "HTTP_X_FORWARDED_FOR", "HTTP_X_REAL_IP") %in% names(request))
}

# A visitor is known by the random `token` that app.js keeps in their browser. One who brings none
# gets a name that no token has, and so shares with nobody.
app_owner <- function(site, is_visitor, token = NULL) {
  place <- if (!is_visitor) {
    "projects"
  } else if (rlang::is_string(token) && grepl("^[0-9a-f]{32}$", token)) {
    file.path("visitors", token)
  } else {
    file.path("visitors", basename(tempfile("unknown")))
  }
  site$owners[[place]] <- site$owners[[place]] %||% app_new_owner(site$folder, place, is_visitor)
  site$owners[[place]]
}

app_new_owner <- function(folder, place, is_visitor) {
  make <- function(folder) {
    home <- file.path(folder, place)
    dir.create(home, showWarnings = FALSE, recursive = TRUE, mode = "0700")
    if (file.access(home, 2L) == 0L) normalizePath(home, "/")
  }
  lasting <- make(folder)
  home <- lasting %||% make(file.path(tempdir(check = TRUE), basename(tempfile("leakguard"))))
  rlang::new_environment(list(
    home = home, is_visitor = is_visitor, is_lasting = !is.null(lasting), n_tabs = 0L,
    # The analyst's openings go where those of `open_test()` do.
    ledger = if (is_visitor) file.path(home, "ledger.rds"),
    # What all of the owner's tabs follow. It outlives the session that happens to make it.
    news = shiny::withReactiveDomain(NULL, shiny::reactiveValues())
  ))
}

app_announce <- function(owner, ...) {
  news <- list(...)
  shiny::isolate(for (name in names(news)) owner$news[[name]] <- news[[name]])
}

# Saves a change to a project, and tells the tabs. Returns the project.
app_update <- function(owner, folder, change) {
  project <- app_change_project(folder, change)
  app_announce(owner, saved = project$changed)
  project
}

app_count_tab <- function(owner, change) {
  owner$n_tabs <- owner$n_tabs + change
  Sys.setFileTime(owner$home, Sys.time())
}

# Deletes all that absent visitors left. Present ones are marked, for other processes that sweep.
app_sweep <- function(site) {
  for (owner in site$owners) if (owner$n_tabs > 0L) app_count_tab(owner, 0L)
  homes <- list.files(file.path(site$folder, "visitors"), "^([0-9a-f]{32}|unknown[0-9a-f]+)$")
  homes <- file.path(site$folder, "visitors", homes)
  hours <- difftime(Sys.time(), file.mtime(homes), units = "hours")
  unlink(homes[which(hours > app_visitor_hours)], recursive = TRUE, expand = FALSE)
  site$owners <- Filter(function(owner) dir.exists(owner$home), site$owners)
}

app_keep_sweeping <- function(site, seconds = 600) {
  app_sweep(site)
  site$end_sweeps <- later::later(function() app_keep_sweeping(site), seconds)
}
