test_that("answers turn the verdict of the same revision, and later of the test", {
  tab <- fitted_tab()
  results <- tab$shown("results")
  expect_match(results, "Unconfirmed.*Is <code>Girth</code> known.*With it.*Without it")
  expect_false(grepl("score good", results))
  for (column in tab$predictors()) tab$act("available", tab$at(column))
  expect_length(tab$project()$revisions, 1L)
  expect_length(list.files(tab$project()$folder, "^study"), 1L)
  expect_match(tab$shown("results"), "score good")

  tab$open()
  expect_match(tab$shown("final"), "may promise")
  tab$act("availability", tab$at("Girth"), "post_outcome")
  final <- tab$shown("final")
  expect_match(final, "score caution.*Provisional")
  expect_false(grepl("may promise", final))
  expect_identical(load_pipeline(tab$download("leakguard"))$saved$verdict$status, "provisional")
  expect_null(tab$errors())
})

test_that("a column that is known only later leaves the model", {
  tab <- fitted_tab()
  tab$act("late", tab$at("Girth"))
  expect_identical(app_promoted(tab$project())$request$model$predictors, "Height")
  expect_identical(app_choices(tab$project())$availability, c(Girth = "post_outcome"))
})

test_that("a question of dependence shows both scores, and takes either answer", {
  tab <- local_tab(patient_table())
  tab$declare(target = "pressure")
  tab$fit("ridge")
  results <- tab$shown("results")
  expect_match(results, "Provisional.*For new entities:.*RMSE.*For the same entities:.*RMSE")
  key <- app_finding_key(list(code = "entity", predictors = "patient"))
  tab$act("same", key)
  expect_false(grepl("Provisional", tab$shown("results")))
  tab$act("not_same")
  expect_match(tab$shown("results"), "Provisional")
  tab$act("new", key)
  expect_identical(app_declaration(tab$project())$group_variable, "patient")
  expect_match(tab$shown("results"), "Revision 2")
  expect_null(tab$errors())
})

test_that("a structure can be declared whatever its columns are called", {
  columns <- c("North, km", "East, \"km\"", "North")
  project <- list(
    current = list(number = 1L),
    settings = list(list(declaration = list(target = "y", group_variable = "North")))
  )
  declared <- function(structure, columns, group = NULL) {
    found <- list(structure = structure, columns = columns, holds_groups = FALSE)
    code <- dependence_declaration(found, list(), list(declaration = list(group_variable = group)))
    table <- structure(new_table(status = "open"), records = list(c(found, declare = code)))
    app_open_ties(project, table)[[1L]]$declaration
  }
  expect_identical(declared("places", columns[1:2])$coordinates, columns[1:2])
  expect_identical(declared("entity", columns[1:2])$group_variable, columns[1:2])
  crossed <- declared("entity", "North, km", group = "North")
  expect_identical(crossed$group_variable, list("North", "North, km"))
  expect_identical(declared("time", columns[1L])$time_index_variable, columns[1L])
  expect_true(declared("row_order", character())$row_order)
  expect_null(declared("clusters", columns))
  expect_null(declared("oversampling", character()))
})
