# Finds scripts and parses them. Nothing in them is evaluated, not even a chunk's options.

script_pattern <- "[.](r|rmd|qmd)$"
library_folders <- "(^|/)(renv|packrat)/"

find_scripts <- function(path) {
  if (!is.character(path) || !length(path) || anyNA(path)) {
    bad_argument("path", "the paths of files or folders", path)
  }
  absent <- path[!file.exists(path)]
  if (length(absent)) bad_input("`path` names ", listed(quoted(absent)), ", which does not exist.")
  in_folder <- function(folder) {
    found <- list.files(folder, script_pattern, recursive = TRUE, ignore.case = TRUE)
    file.path(sub("(.)/+$", "\\1", folder), found[!grepl(library_folders, found)])
  }
  paths <- unlist(lapply(path, function(one) if (dir.exists(one)) in_folder(one) else one))
  if (!length(paths)) bad_input("There is no .R, .Rmd or .qmd file in ", listed(quoted(path)), ".")
  most <- core(rs_limits)$scripts
  if (length(paths) > most) {
    raise(
      "too_large", "`path` holds ", counted(length(paths), "script"), ", and the limit is ",
      format_count(most), ". Audit one folder at a time."
    )
  }
  paths[!duplicated(normalizePath(paths, mustWork = FALSE))]
}

# Parses `paths`, and then the files that they source. `lines` stands in for the first file's text.
read_scripts <- function(paths, lines = NULL) {
  n_audited <- length(paths)
  known <- normalizePath(paths, mustWork = FALSE)
  scripts <- list()
  while (length(scripts) < length(paths)) {
    at <- length(scripts) + 1L
    script <- read_script(paths[at], if (at == 1L) lines)
    sourced <- sourced_files(script$tokens, dirname(paths[at]))
    real <- normalizePath(sourced, mustWork = FALSE)
    is_new <- !real %in% known & !duplicated(real)
    paths <- c(paths, sourced[is_new])
    known <- c(known, real[is_new])
    script$sources <- match(real, known) - 1L
    scripts[[at]] <- c(script, list(path = paths[at], audited = at <= n_audited))
  }
  scripts
}

# The script's `tokens`, or else its `problem`.
read_script <- function(path, lines = NULL) {
  tokens <- function() {
    lines <- lines %||% read_script_lines(path)
    parse_tokens(if (grepl("[.][rq]md$", path, ignore.case = TRUE)) chunk_lines(lines) else lines)
  }
  script <- on_failure(list(tokens = tokens()), \(cause) list(problem = describe_problem(cause)))
  c(script, name = as_utf8(basename(path)))
}

describe_problem <- function(cause) {
  text <- sub("\n.*", "", as_utf8(conditionMessage(cause)))
  place <- regmatches(text, regexec("^<text>:([0-9]+):[0-9]+: (.*)", text))[[1L]]
  if (length(place)) {
    message <- paste0("R cannot parse it: ", place[3L], ".")
    list(line = max(1L, as.integer(place[2L])), message = message)
  } else {
    list(line = 1L, message = text)
  }
}

# A byte of another encoding becomes a letter, which may stand in a string, a comment or a name.
as_utf8 <- function(text) iconv(text, "UTF-8", "UTF-8", sub = "x")

read_script_lines <- function(path) {
  size <- file.size(path)
  if (is.na(size) || file.access(path, 4L) != 0L) bad_input("It cannot be opened.")
  most <- core(rs_limits)$bytes
  if (size > most) {
    raise("too_large", "It is larger than the limit of ", format_count(most), " bytes.")
  }
  bytes <- if (size > 0) readBin(path, "raw", size) else raw()
  if (any(bytes == 0)) bad_input("It is not text in UTF-8. Save it in that encoding.")
  strsplit(sub("^\ufeff", "", as_utf8(rawToChar(bytes))), "\r\n?|\n")[[1L]]
}

# Blanks all but the R chunks that are run, so that lines keep their numbers.
chunk_lines <- function(lines) {
  need_package("knitr", "to audit R Markdown and Quarto files")
  fences <- knitr::all_patterns$md
  opens <- grepl(fences$chunk.begin, lines)
  # Each line belongs to the last fence above it.
  fence <- cummax(seq_along(lines) * (opens | grepl(fences$chunk.end, lines)))
  is_r <- opens & grepl("`\\s*[{][rR][ ,}]", lines)
  is_off <- grepl("^\\s*#[|]\\s*eval:\\s*false|^[\t >]*```.*eval\\s*=\\s*F(ALSE)?\\b", lines)
  is_code <- fence %in% setdiff(which(is_r), fence[is_off]) & !opens
  is_code <- is_code & !grepl(fences$ref.chunk, lines)
  is_quoted <- fence %in% which(opens & grepl("^\\s*>", lines))
  lines[is_quoted] <- sub("^[\t >]+", "", lines[is_quoted])
  ifelse(is_code, lines, "")
}

parse_tokens <- function(lines) {
  old <- options(keep.parse.data = TRUE)
  on.exit(options(old))
  # Whether a letter may be part of a name depends on the locale, and the analysis must not.
  lines <- gsub("[\u00a0\u3000]", " ", as.character(lines))
  if (!l10n_info()[["UTF-8"]]) lines <- iconv(lines, "UTF-8", "ASCII", sub = "x")
  parsed <- if (length(lines)) {
    utils::getParseData(suppressWarnings(parse(text = lines, keep.source = TRUE)))
  }
  replace(as.list(parsed), "text", list(enc2utf8(as.character(parsed$text))))
}

# The R files that a script names, if it calls `source()` and they lie in or under its folder.
sourced_files <- function(tokens, folder) {
  if (!any(tokens$text %in% c("source", "sys.source"))) {
    return(character())
  }
  strings <- gsub("^.|.$", "", tokens$text[tokens$token == "STR_CONST"])
  written <- gsub("\\\\+", "/", grep("[.][Rr]$", strings, value = TRUE))
  below <- written[!grepl("(^|/)[.][.]/", written)]
  found <- file.path(folder, unique(c(below, sub(".*/", "", written))))
  found[utils::file_test("-f", found)]
}
