# Projects on disk. Each is a folder: `project.rds`, which is replaced in one step, and the tables,
# studies and test that it names, which never change once written.

app_project_format <- 1L

app_project_ids <- function(home) {
  ids <- list.files(home, "^project[0-9a-f]+$")
  ids[file.exists(file.path(home, ids, "project.rds"))]
}

# `id` comes from the browser.
app_project_folder <- function(home, id) {
  if (!isTRUE(id %in% app_project_ids(home))) {
    bad_input("That project is not here. It was deleted, or belongs to another browser.")
  }
  file.path(home, id)
}

app_new_folder <- function(home) {
  folder <- tempfile("project", home)
  dir.create(folder, recursive = TRUE, mode = "0700")
  folder
}

# Returns the name of the new file.
app_store <- function(folder, kind, object) {
  path <- tempfile(paste0(kind, "-"), folder, ".rds")
  write_object(object, path)
  basename(path)
}

app_load <- function(folder, file) {
  damaged <- function(cause) {
    raise("bad_payload", "The project's file ", quoted(file), " is missing or damaged.")
  }
  tryCatch(readRDS(file.path(folder, file)), error = damaged, warning = damaged)
}

app_load_result <- function(folder, file) upgrade(app_load(folder, file))

app_read_project <- function(folder) {
  project <- app_load(folder, "project.rds")
  format <- if (is.list(project)) project[["leakguard_project"]]
  if (!rlang::is_scalar_integerish(format)) raise("bad_payload", "The project is damaged.")
  if (format > app_project_format) {
    raise("bad_payload", "The project has format ", format, ", which is newer. Update leakguard.")
  }
  project$folder <- folder
  project
}

app_write_project <- function(project) {
  project$leakguard_project <- app_project_format
  project$changed <- Sys.time()
  write_object(project[names(project) != "folder"], file.path(project$folder, "project.rds"))
  app_read_project(project$folder)
}

# A change starts from what is on disk, under a lock, so no tab or process undoes another's work.
# A study or a batch that it replaces is deleted.
app_change_project <- function(folder, change, patience = 10) {
  if (!dir.exists(folder)) bad_input("The project has been deleted.")
  lock <- filelock::lock(file.path(folder, ".lock"), timeout = 1000 * patience) %||%
    raise("write_failed", "Another R process is changing this project. Try again.")
  on.exit(filelock::unlock(lock))
  before <- app_read_project(folder)
  after <- app_write_project(change(before))
  files <- function(project) c(unlist(pluck_all(project$revisions, "file")), project$batch$file)
  unlink(file.path(folder, setdiff(files(before), files(after))), expand = FALSE)
  after
}

# The latest first. One that cannot be opened has a `problem`, and can still be deleted.
app_projects <- function(home) {
  read <- function(folder) {
    tryCatch(app_read_project(folder), leakguard_bad_payload = function(cause) {
      list(
        folder = folder, name = basename(folder), changed = file.mtime(folder),
        problem = conditionMessage(cause)
      )
    })
  }
  projects <- lapply(file.path(home, app_project_ids(home)), read)
  projects[order(-vapply(projects, function(project) as.double(project$changed), 0))]
}
