skip_if_not_installed("readr")
skip_if_not_installed("withr")

test_that("titles, empty rows, repeated headers and closing notes are left out, and named", {
  expect_clean(read_content(c("", append(clean_lines, c("", "  ", ",,,"), 2L), "")))
  expect_clean(read_content(paste0(",", clean_lines)))
  variants <- list(
    "Prices" = c("Prices,,,", clean_lines), "Prices" = c("Prices, net, 2024", "", clean_lines),
    "Exported" = c("Exported,2024-01-01,,", "By,Sales,,", clean_lines),
    "dashes" = append(clean_lines, "-,-,--,-", 1L),
    "repeated header" = append(clean_lines, clean_lines[1L], 3L),
    "Source" = c(clean_lines, "", "Source: a survey"), "Source" = c(clean_lines, "Source: a survey")
  )
  for (at in seq_along(variants)) {
    expect_clean(read_content(variants[[at]]))
    expect_match(read_notes(variants[[at]]), names(variants)[at])
  }
})

test_that("a first row of data is not taken for names, nor lost to a missing name", {
  answers <- read_each_choice(c("Bonn,83", "Kiel,43"), "Row 1 should hold the column names")
  expect_identical(c(answers[[2L]]), list(column_1 = c("Bonn", "Kiel"), column_2 = c(83, 43)))
  expect_named(answers[[1L]], c("Bonn", "83"))
  expect_identical(dim(read_content(sub("town", "", clean_lines))), c(4L, 4L))
  read_each_choice(c("a,,c", "u,v,w", "x,y,z"), "Which row")
  expect_named(read_content(c(",x", "a,2", "b,5")), c("column_1", "x"))
  expect_identical(read_content(c("x\ty", "a\t2.5\t3", "b\t5.5\t4"))$x, c(2.5, 5.5))
})

test_that("totals go if they say so and add up, and are asked about if they do either", {
  expect_clean(read_content(c(clean_lines, "12,Total,,5")))
  expect_identical(nrow(read_content(c(clean_lines, "12,Total,,5"), keep_rows = 6)), 5L)
  doubtful <- list(
    c(clean_lines, "12,,,"), c(clean_lines, "99,Summe,,"), c(clean_lines, "3,Average,,"),
    append(clean_lines, "3.75,Subtotal,,", 3L), append(clean_lines, "12,All,,", 1L)
  )
  for (lines in doubtful) {
    answers <- read_each_choice(lines, "totals")
    expect_clean(answers[[1L]])
    expect_identical(nrow(answers[["Keep as data"]]), 5L)
  }
  expect_identical(read_cells_as(c("good", "average", "poor", "average"))[4L], "average")
})

test_that("an uneven row is named wherever it lies", {
  for (at in 1:5) {
    for (row in c("9.5,Oslo", "9,5,Oslo,2024-01-01,3")) {
      answers <- read_each_choice(append(clean_lines, row, at), paste("Row", at + 1L, "of the"))
      expect_clean(answers[[1L]])
    }
  }
})
