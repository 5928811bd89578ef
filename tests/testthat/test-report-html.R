test_that("text is escaped wherever it enters a page", {
  text <- "<i>&amp;\"'"
  escaped <- "&lt;i&gt;&amp;amp;\"'"
  expect_identical(as.character(prose(quoted(text))), paste0("<code>", escaped, "</code>"))
  table <- html_table(rlang::set_names(new_table(a = text, b = factor(text)), text), text)
  expect_match(as.character(table), "data-label=\"&lt;i&gt;&amp;amp;&quot;&#39;\"", fixed = TRUE)
  facts <- html_facts(rlang::set_names(list(text), text))
  for (piece in list(table, facts, html_item(text, text, text, text, text))) {
    expect_match(as.character(piece), paste0(">", escaped, "<"), fixed = TRUE)
    expect_false(grepl("<i>", as.character(piece), fixed = TRUE))
  }
})

test_that("a column of numbers is written in one way", {
  shown <- as.character(html_table(new_table(rate = c(1, 0.995, NA), n = c(1, 1200, 3)), "Rates"))
  cells <- regmatches(shown, gregexpr("[^>]*(?=</td>)", shown, perl = TRUE))[[1L]]
  expect_identical(setdiff(cells, ""), c("1.00", "1", "0.995", "1,200", "3"))
})
