# Pieces of a page. htmltools escapes all text that is not marked as `HTML()`.

# Messages quote names in backticks, which a page shows as code.
prose <- function(...) {
  HTML(gsub("`([^`]+)`", "<code>\\1</code>", htmltools::htmlEscape(paste0(...))))
}

paragraph <- function(...) p(prose(...))

html_table <- function(table, caption) {
  classes <- ifelse(vapply(table, is.numeric, NA), "number", "text")
  cells <- lapply(table, function(column) {
    text <- if (!is.numeric(column) || is.object(column)) {
      as.character(column)
    } else if (all(column == round(column), na.rm = TRUE)) {
      format_detail(column)
    } else {
      format_number(column)
    }
    replace(text, is.na(column), "")
  })
  # A narrow page shows each cell beneath its column's name.
  row_of <- function(tag, texts) {
    tags$tr(Map(tag, texts, class = classes, `data-label` = names(table)))
  }
  rows <- lapply(seq_len(nrow(table)), function(at) row_of(tags$td, vapply(cells, `[`, "", at)))
  div(
    class = "scroll", tabindex = "0", role = "region", `aria-label` = caption,
    tags$table(tags$caption(caption), tags$thead(row_of(tags$th, names(table))), tags$tbody(rows))
  )
}

html_facts <- function(facts) {
  facts <- Filter(length, facts)
  tags$dl(Map(function(name, text) list(tags$dt(name), tags$dd(text)), names(facts), facts))
}

# A finding or a point of the checklist. `kind` colours its `label`; `done` says what came of it.
html_item <- function(kind, label, title, text, done = NULL) {
  tags$li(
    span(class = paste("badge", kind), label),
    div(strong(title), paragraph(text), if (!is.null(done)) p(class = "done", done))
  )
}

# The rest of a long list is left to a CSV `file`.
html_items <- function(found, item, most, file) {
  list(
    tags$ul(class = "items", lapply(utils::head(found, most), item)),
    if (length(found) > most) paragraph(file, " has all ", length(found), ".")
  )
}
