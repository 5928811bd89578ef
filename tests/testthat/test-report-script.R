rerun_script <- function(x, dir) {
  write_script(read_run(x, NULL, NULL), dir, include_data = FALSE)
  scope <- new.env(parent = globalenv())
  utils::capture.output(suppressMessages(source(file.path(dir, "reproduce.R"), scope)))
  scope
}

test_that("the script reads the file as it was read, unless the table has changed since", {
  skip_if_not_installed("readr")
  dir <- withr::local_tempdir()
  path <- file.path(dir, "rents of '24.csv")
  houses <- house_prices(300)
  rents <- formatC(round(houses$price), big.mark = ".", decimal.mark = ",", format = "d")
  writeLines(c("Rents", "area;rent", paste0(round(100 * houses$area), ";", rents), "Total;9"), path)
  table <- suppressMessages(read_data(path, decimal = ",", drop_rows = 98))
  study <- quick_study(table, "rent", "ols")
  expect_match(report_text(study), "Data: rents of '24.csv.*Left out as asked: row 98")
  again <- rerun_script(study, dir)
  expect_identical(again$data$rent, round(houses$price))
  expect_identical(again$study$comparison$estimate, study$comparison$estimate)

  model <- load_pipeline(save_pipeline(study, file.path(dir, "model")))
  for (like in list(study, open_test(study), model)) {
    expect_identical(read_content(c("area;rent", "50;1.012"), like = like)$rent, 1012)
  }

  table$rent <- log(table$rent)
  saveRDS(table, file.path(dir, "data.rds"))
  expect_identical(rerun_script(quick_study(table, "rent", "ols"), dir)$data$rent, table$rent)
})

test_that("the script carries weights, costs and a transform", {
  dir <- withr::local_tempdir()
  table <- transform(rare_defaults(), size = rep(1:4, 250L))
  saveRDS(table, file.path(dir, "data.rds"))
  study <- quick_study(
    table, "status", "logistic",
    positive = "default", weights = "size", cost_ratio = 9.1
  )
  expect_match(report_text(study), "by weight.*size Used only to weight the rows")
  again <- rerun_script(study, dir)$study
  expect_identical(shared_fields(again), shared_fields(study))
  expect_true("  cost_ratio = 9.1," %in% readLines(file.path(dir, "reproduce.R")))
  expect_identical(eval(str2lang(as_literal(1 / 3))), 1 / 3)

  saveRDS(house_prices(), file.path(dir, "data.rds"))
  logged <- quick_study(house_prices(), "price", "ols", target_transform = "log")
  expect_match(report_text(logged), "fitted to the log of price")
  expect_identical(coef(rerun_script(logged, dir)$study), coef(logged))
})

test_that("the script spells letters that the locale lacks", {
  withr::local_locale(c(LC_CTYPE = "C"))
  for (text in c("gr\u00f6\u00dfe", "\u91cd\u3055 1", "\U0001f600a")) {
    for (value in list(text, rlang::set_names(1, text), list(a = rlang::set_names(text)))) {
      expect_identical(eval(str2lang(as_literal(value))), value)
    }
  }
})

test_that("a column's name stays text in the script", {
  names <- c("a\"); stop(\"run\") #", "b\\", "c`d", "e\nf")
  for (name in names) {
    named <- rlang::set_names("text", name)
    for (value in list(named, as.list(named), list(named), list(types = named))) {
      expect_identical(eval(str2lang(as_literal(value))), value)
    }
  }
  expect_identical(as_literal(c(age = "available")), "c(age = \"available\")")

  data <- rlang::set_names(house_prices()[-1L], c(names[1:2], "price"))
  study <- quick_study(
    data, "price", "ols",
    availability = rlang::set_names("available", names[1L]),
    ruleset = audit_ruleset(waive = rlang::set_names("Known", names[1L]))
  )
  folder <- withr::local_tempdir()
  write_script(read_run(study, NULL, NULL), folder, include_data = TRUE)
  rerun <- new.env()
  utils::capture.output(source(file.path(folder, "reproduce.R"), rerun))
  stated <- c("availability", "ruleset")
  expect_identical(rerun$study$settings[stated], study$settings[stated])
})
