# Prints the tarball's inst/AUTHORS: Rscript tools/credit-crates.R <folder of vendored crates>

# Cargo normalises a published manifest: its [package] table comes first, one key to a line.
field <- function(manifest, key) {
  entry <- regmatches(manifest, regexpr(
    paste0("(?s)\n", key, " = (\"[^\n]*|\\[.*?\\](?=\n))"), manifest,
    perl = TRUE
  ))
  quoted <- unlist(regmatches(entry, gregexpr("\"(\\\\.|[^\"])*\"", entry)))
  gsub("^\"|\"$|\\\\| *<[^>]*>", "", quoted)
}

credit <- function(crate) {
  lines <- readLines(file.path(crate, "Cargo.toml"), encoding = "UTF-8")
  manifest <- paste0(lines, "\n", collapse = "")
  name <- field(manifest, "name")
  licence <- field(manifest, "license")
  if (!length(licence)) stop("The crate ", name, " states no licence.", call. = FALSE)
  authors <- field(manifest, "authors")
  if (!length(authors)) authors <- paste("the authors of", name)
  c(
    "", paste(name, field(manifest, "version")),
    paste("  Authors:", toString(authors)),
    paste("  Licence:", licence),
    sprintf("  Source: %s", field(manifest, "repository"))
  )
}

crates <- list.dirs(commandArgs(trailingOnly = TRUE)[1L], recursive = FALSE)
writeLines(useBytes = TRUE, c(
  "leakguard bundles these Rust crates. Their sources, with the licence files that they publish,",
  "are in src/rust/vendor.tar.xz in the source package.",
  unlist(lapply(crates, credit))
))
