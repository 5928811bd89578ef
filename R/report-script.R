# The script that reproduces a report. A user's text enters it only through `deparse()`.

# Writes the script and the files that it reads, and returns a sentence on where the data comes
# from.
write_script <- function(run, folder, include_data) {
  delayedAssign("data", if (is.null(run$seal)) run$study$development else whole_table(run$seal))
  packaged <- packaged_source(run$study$data_source, data)
  source <- packaged %||% "readRDS(file.path(folder, \"data.rds\"))"
  if (!is.null(packaged)) {
    note <- paste0("It reads the data from ", packaged, ".")
  } else if (include_data) {
    write_object(data, file.path(folder, "data.rds"))
    note <- "It reads the data from data.rds in that folder, which holds every row."
  } else if (isTRUE(run$study$reading$is_unchanged)) {
    file <- as_literal(run$reading$file)
    source <- paste0("do.call(read_data, c(file.path(folder, ", file, "), reading))")
    note <- paste("The data is not included: put", file, "in that folder.")
  } else {
    note <- "The data is not included: save your table in that folder as data.rds, with saveRDS()."
  }
  new_data <- run$study$settings$new_data
  if (!is.null(new_data)) {
    if (include_data) write_object(new_data, file.path(folder, "new_data.rds"))
    note <- paste(note, "It needs the study's `new_data` there, as new_data.rds.")
  }
  steps <- if (is.null(run$study)) script_by_hand(run) else script_of_study(run)
  if (length(steps$stored)) write_object(steps$stored, file.path(folder, "settings.rds"))
  scores <- if (is.null(run$test)) "study$comparison$estimate" else "final$metrics"
  write_utf8(c(
    "# Reproduces the report in this script's folder.", paste("#", note), "library(leakguard)",
    "",
    if (is.null(packaged) || length(steps$stored) || !is.null(new_data)) script_folder_lines,
    if (!is.null(run$reading)) {
      c(
        "# How the file was read. Read later batches with read_data(path, like = reading).",
        call_lines("reading <- list", lapply(run$reading$arguments, as_literal))
      )
    },
    paste("data <-", source),
    if (length(steps$stored)) "settings <- readRDS(file.path(folder, \"settings.rds\"))", "",
    "# A rerun takes no new look at the test rows, so it keeps a ledger of its own.", steps$lines,
    "",
    paste("reported <-", deparse1(signif(promised_scores(run)$value, 12L))),
    paste0("stopifnot(all.equal(", scores, "$value, reported, tolerance = 1e-6))")
  ), file.path(folder, "reproduce.R"))
  note
}

as_literal <- function(value) {
  # Seventeen digits would spell 0.1 as 0.10000000000000001.
  is_long <- is.double(value) && any(signif(unclass(value), 15L) != unclass(value), na.rm = TRUE)
  control <- c("keepNA", "showAttributes", if (is_long) "digits17")
  # Written in place, as in `c(name = 1)`, a name's quotes and backslashes would go unescaped.
  names <- enc2native(c(character(), names(value), names(unlist(value))))
  is_plain <- !any(grepl("[\"`\\\\[:cntrl:]]|<U\\+", names))
  code <- deparse1(value, control = c(control, if (is_plain) "niceNames"))
  # A letter that the locale lacks comes out as <U+00F6>, which R would not read back.
  if (l10n_info()$`UTF-8`) code else gsub("<U\\+([0-9A-F]{4,8})>", "\\\\U{\\1}", code)
}

# A call with an argument on each line. `arguments` are code.
call_lines <- function(start, arguments) {
  names <- sub("(.)$", "\\1 = ", rlang::names2(arguments))
  commas <- c(rep(",", length(arguments) - 1L), "")
  c(paste0(start, "("), paste0("  ", names, arguments, commas), ")")
}

script_folder_lines <- c(
  "# The script's own folder, under source() or Rscript; otherwise the working directory.",
  "sourced <- unlist(Filter(is.character, lapply(sys.frames(), `[[`, \"ofile\")))",
  "started <- sub(\"^--file=\", \"\", grep(\"^--file=\", commandArgs(), value = TRUE))",
  "folders <- c(dirname(c(rev(sourced), gsub(\"~+~\", \" \", started, fixed = TRUE))), \".\")",
  "folder <- c(folders[file.exists(file.path(folders, \"reproduce.R\"))], \".\")[1]",
  ""
)

# The development and sealed rows together again, in their first order.
whole_table <- function(seal) {
  sealed <- unseal(seal)
  # Row names would be made unique twice over, at more cost than all the rest.
  unnamed <- function(rows) `row.names<-`(as.data.frame(rows), NULL)
  first_order <- order(c(seal$development_idx, sealed$idx))
  rows <- rbind(unnamed(seal$development), unnamed(sealed$rows))[first_order, , drop = FALSE]
  attr(rows, "leakguard_declaration") <- carried_declaration(sealed$rows)
  `attr<-`(rows, "row.names", c(sealed$development_names, sealed$names)[first_order])
}

# `package::name`, if that is where the study's data came from and it is unchanged.
packaged_source <- function(source, data) {
  if (!isTRUE(grepl("^([[:alpha:]][[:alnum:].]*::)?[[:alpha:]][[:alnum:]._]*$", source))) {
    return(NULL)
  }
  parts <- utils::tail(c("datasets", strsplit(source, "::", fixed = TRUE)[[1L]]), 2L)
  original <- on_failure(getExportedValue(parts[1L], parts[2L]))
  columns <- function(table) .subset(table, names(table))
  is_same <- is.data.frame(original) && identical(columns(original), columns(data))
  if (is_same) paste(parts, collapse = "::")
}

# Plain values are spelt out, and objects are read from the stored settings.
script_of_study <- function(run) {
  settings <- Filter(Negate(is.null), run$study$settings)
  settings[c("ledger", "threads")] <- NULL
  if (is.list(settings$models)) {
    settings$models <- lapply(settings$models, slim_pipeline, with_globals = TRUE)
  }
  # rsample's resamples hold the table itself.
  if (inherits(settings$splits, "rset")) settings$splits <- run$comparison$splits
  if (identical(settings$ruleset, gmb_ruleset)) settings$ruleset <- NULL
  spell <- function(value, name) {
    if (name == "new_data") {
      # Rows of data never go among the stored settings.
      "readRDS(file.path(folder, \"new_data.rds\"))"
    } else if (inherits(value, "leakguard_ruleset")) {
      changed <- !mapply(identical, value, gmb_ruleset[names(value)])
      literals <- vapply(unclass(value)[changed], as_literal, "")
      paste0("audit_ruleset(", toString(sprintf("%s = %s", names(literals), literals)), ")")
    } else if (is.atomic(value) && !isS4(value)) {
      as_literal(value)
    } else {
      paste0("settings$", name)
    }
  }
  code <- mapply(spell, settings, names(settings))
  list(stored = settings[startsWith(code, "settings$")], lines = c(
    if (!is.null(settings$time_budget)) "# Under a time budget, a rerun may choose another model.",
    call_lines("study <- guided_model", c("data", code, ledger = "tempfile()")), "print(study)",
    if (!is.null(run$test)) c("final <- open_test(study)", "print(final)")
  ))
}

# A test made by hand is reproduced from its stored model, whose training rows the seal can vouch
# for.
script_by_hand <- function(run) {
  list(
    stored = list(split = run$seal$split, model = run$model, answers = run$test$answers),
    lines = c(
      "seal <- seal_test(data, settings$split, ledger = tempfile())",
      "final <- do.call(open_test, c(list(seal, settings$model), settings$answers))",
      "print(final)"
    )
  )
}
