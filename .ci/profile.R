# R CMD check and remotes ask repositories about dependencies; CI gives them only the local one.
local({
  repository <- paste0("file://", Sys.getenv("LEAKGUARD_REPOSITORY"))
  options(repos = c(CRAN = repository, BioCsoft = repository, BioCann = repository,
                    BioCexp = repository))
})
