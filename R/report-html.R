# A small HTML writer. Text is escaped unless it is already `html()`.

html <- function(markup) structure(paste(markup, collapse = "\n"), class = "leakguard_html")

escape_html <- function(text) {
  text <- enc2utf8(as.character(text))
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;", "'" = "&#39;")
  for (mark in names(entities)) text <- gsub(mark, entities[[mark]], text, fixed = TRUE)
  text
}

as_markup <- function(content) {
  if (inherits(content, "leakguard_html")) {
    unclass(content)
  } else if (is.list(content)) {
    unlist(lapply(content, as_markup))
  } else {
    escape_html(content)
  }
}

# Named arguments are attributes, and the others are content.
element <- function(.name, ...) {
  parts <- rlang::list2(...)
  named <- nzchar(rlang::names2(parts))
  attributes <- paste0(
    " ", names(parts)[named], "=\"", escape_html(unlist(parts[named])), "\"",
    collapse = "", recycle0 = TRUE
  )
  closing <- if (!.name %in% c("img", "meta")) paste0("</", .name, ">")
  content <- paste(as_markup(unname(parts[!named])), collapse = "")
  html(paste0("<", .name, attributes, ">", content, closing))
}

# Messages quote names in backticks, which a page shows as code.
prose <- function(...) html(gsub("`([^`]+)`", "<code>\\1</code>", escape_html(paste0(...))))

paragraph <- function(...) element("p", prose(...))

html_table <- function(table, caption) {
  is_number <- vapply(table, is.numeric, NA)
  classes <- ifelse(is_number, "number", "text")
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
    element("tr", unname(Map(element, tag, texts, class = classes, `data-label` = names(table))))
  }
  rows <- lapply(seq_len(nrow(table)), function(at) row_of("td", vapply(cells, `[`, "", at)))
  element(
    "div",
    class = "scroll", tabindex = "0", role = "region", `aria-label` = caption,
    element(
      "table", element("caption", caption), element("thead", row_of("th", names(table))),
      element("tbody", rows)
    )
  )
}

html_facts <- function(facts) {
  facts <- Filter(length, facts)
  pair <- function(name, text) list(element("dt", name), element("dd", text))
  element("dl", unname(Map(pair, names(facts), facts)))
}

html_figure <- function(path, alt) {
  element("img", src = base64enc::dataURI(file = path, mime = "image/png"), alt = alt)
}
