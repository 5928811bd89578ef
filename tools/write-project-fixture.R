# Writes the app's project that test-app-store.R opens. Run it, with the package installed, only
# for a new format of projects, and into a new folder: what a release wrote is never written again.
#
#   Rscript tools/write-project-fixture.R tests/testthat/fixtures

helpers <- new.env(parent = asNamespace("leakguard"))
for (file in c("helper-app.R", "helper-app-browser.R")) {
  sys.source(file.path("tests", "testthat", file), helpers)
}

local({
  options(leakguard.looks = FALSE)
  path <- file.path(tempdir(), "trees.csv")
  listed <- round(trees$Volume + sin(1:31), 1)
  utils::write.csv(cbind(trees, Volume_listed = listed), path, row.names = FALSE)
  tab <- helpers$local_tab(site = helpers$local_site(), visitor = NULL)
  tab$upload(path)
  tab$declare(target = "Volume")
  tab$act("try", tab$at("Volume_listed"))
  tab$act("waive", tab$finding("target_adjacent_leakage"), "The list is from the felling")
  tab$act("availability", tab$at("Girth"), "available")
  tab$fit("ols")
  tab$fit("ridge")
  tab$act("promote", 1L)
  tab$act("describe", "unit", "One felled tree")
  tab$open()
  stopifnot(is.null(tab$errors()))

  from <- tab$project()$folder
  to <- file.path(commandArgs(TRUE), "projects", "project1")
  stopifnot(dir.create(to, recursive = TRUE))
  file.copy(file.path(from, "source"), to)
  for (file in list.files(from, "\\.rds$")) {
    saveRDS(readRDS(file.path(from, file)), file.path(to, file), compress = "xz")
  }
})
