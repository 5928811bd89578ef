# The app in a process of its own, and headless Chromium pages that visit it.

find_chromium <- function() {
  paths <- c(Sys.getenv("CHROMOTE_CHROME"), Sys.which(c("chromium", "chromium-browser")))
  unname(utils::head(paths[nzchar(paths)], 1L))
}

# The patience is only ever used up by a failure, so it is generous.
wait_until <- function(is_ready, what, patience = 120) {
  deadline <- Sys.time() + patience
  while (!isTRUE(is_ready())) {
    if (Sys.time() > deadline) stop("Gave up waiting for ", what, call. = FALSE)
    Sys.sleep(0.05)
  }
}

# Returns the app's address, with its `process`. It picks its own port, on its default host.
local_app_process <- function(folder, served = NULL, envir = parent.frame()) {
  address <- withr::local_tempfile(.local_envir = envir)
  log <- withr::local_tempfile(.local_envir = envir)
  serve <- function(address, folder, served) {
    announce <- function(url) writeLines(url, address)
    leakguard::run_app(launch.browser = announce, served = served, folder = folder)
  }
  process <- callr::r_bg(
    serve, list(address, folder, served),
    stdout = log, stderr = "2>&1", cleanup_tree = TRUE,
    env = c(callr::rcmd_safe_env(), LEAKGUARD_LOOKS = folder)
  )
  withr::defer(end_app_process(process), envir)
  wait_until(function() isTRUE(file.size(address) > 0) || !process$is_alive(), "the app")
  if (!process$is_alive()) stop(paste(readLines(log), collapse = "\n"), call. = FALSE)
  structure(readLines(address), log = log, process = process)
}

end_app_process <- function(process) {
  process$interrupt()
  process$wait(5000)
  process$kill_tree()
}

local_chromium <- function(envir = parent.frame()) {
  withr::local_options(chromote.timeout = 120, .local_envir = envir)
  profile <- withr::local_tempdir(.local_envir = envir)
  withr::local_envvar(TMPDIR = profile, XDG_CONFIG_HOME = profile, XDG_CACHE_HOME = profile)
  flags <- c(
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
    paste0("--user-data-dir=", profile),
    if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  browser <- chromote::Chromote$new(chromote::Chrome$new(find_chromium(), flags))
  browser$default_timeout <- 120
  withr::defer(browser$close(), envir)
  browser
}

local_page <- function(browser, url, envir = parent.frame()) {
  page <- browser$new_session(width = 1000, height = 600)
  withr::defer(page$close(), envir)
  page$Page$enable()
  # Without a graphics card, animations would take a whole core.
  page$Page$addScriptToEvaluateOnNewDocument(paste(
    "window.errors = []; addEventListener('error', (event) => errors.push(event.message));",
    "const still = new CSSStyleSheet(); document.adoptedStyleSheets = [still];",
    "still.replaceSync('*, ::after { animation: none !important; transition: none !important }",
    "progress { appearance: none }')"
  ))
  visit(page, url)
}

# Without a `url`, reloads the page.
visit <- function(page, url = run_js(page, "location.href"), jobs = TRUE) {
  force(url)
  run_js(page, "window.isLeft = true")
  page$Page$navigate(url)
  is_there <- "Boolean(!window.isLeft && window.Shiny?.shinyapp?.isConnected())"
  wait_until(function() run_js(page, is_there), url)
  settle(page, jobs)
  page
}

js_string <- function(text) encodeString(text, quote = "'")

js_element <- function(selector) paste0("document.querySelector(", js_string(selector), ")")

run_js <- function(page, ...) {
  reply <- page$Runtime$evaluate(paste0(...), returnByValue = TRUE, awaitPromise = TRUE)
  if (!is.null(reply$exceptionDetails)) stop(reply$result$description, call. = FALSE)
  reply$result$value
}

# The page does the polling, a second at a time, which costs far less than asking it from R.
wait_for <- function(page, ...) {
  condition <- paste0(...)
  poll <- paste0(
    "(async () => { for (let tries = 0; tries < 40; tries++) {",
    "  if (", condition, ") return true;",
    "  await new Promise((wake) => setTimeout(wake, 25));",
    "} })()"
  )
  wait_until(\() run_js(page, poll), paste0(condition, " on the page:\n", page_text(page)))
}

# Waits until the server has answered all that was sent, and has nothing more to draw. A request to
# upload no files serves as a ping. `jobs = FALSE` does not wait for long work.
settle <- function(page, jobs = TRUE) {
  page$Page$bringToFront()
  ping <- paste0(
    "await new Promise((done) => setTimeout(",
    "() => Shiny.shinyapp.makeRequest('uploadInit', [[]], done, done)))"
  )
  busy <- paste0("html.shiny-busy, .recalculating:visible", if (jobs) ", .job, .waiting:visible")
  # The server draws a step only once it has heard that the step is in view.
  is_calm <- paste0(
    "!$('", busy, "').length && !$('.tab-pane.active .shiny-bound-output').is((at, output) => ",
    "Shiny.shinyapp.$inputValues[`.clientdata_output_${output.id}_hidden`])"
  )
  wait_for(page, is_calm, " && (", ping, ", ", ping, ", ", is_calm, ")")
}

page_text <- function(page, selector = "main") run_js(page, js_element(selector), ".innerText")

wait_for_element <- function(page, selector) {
  wait_for(page, js_element(selector), "?.getClientRects().length")
}

# Returns the text of the element once it has the given words.
wait_for_text <- function(page, selector, words = "") {
  wait_for(page, js_element(selector), "?.innerText.includes(", js_string(words), ")")
  run_js(page, js_element(selector), ".innerText")
}

click <- function(page, ..., jobs = TRUE) {
  page$Page$bringToFront()
  for (selector in c(...)) {
    element <- js_element(selector)
    wait_for(page, element, "?.getClientRects().length && !", element, ".click()")
    settle(page, jobs)
  }
}

step <- function(name) paste0("a[data-value=", name, "]")

enter <- function(page, selector, value) {
  page$Page$bringToFront()
  element <- js_element(selector)
  wait_for_element(page, selector)
  run_js(
    page, element, ".value = ", js_string(value), ";",
    element, ".dispatchEvent(new Event('change', {bubbles: true}))"
  )
  settle(page)
}

choose_option <- function(page, selector, label) {
  find <- paste0(
    "Array.from(", js_element(selector), "?.options ?? []).find((each) => each.text.startsWith(",
    js_string(label), "))"
  )
  wait_for(page, find)
  enter(page, selector, run_js(page, find, ".value"))
}

chosen_option <- function(page, selector) {
  run_js(page, js_element(selector), ".selectedOptions[0].text")
}

upload <- function(page, path, id = "file", is_refused = FALSE) {
  page$Page$bringToFront()
  bar <- paste0(js_element(paste0("#", id, "_progress .progress-bar")), ".textContent")
  run_js(page, bar, " = ''")
  input <- page$Runtime$evaluate(js_element(paste0("#", id)))$result$objectId
  page$DOM$setFileInputFiles(list(path), objectId = input)
  if (!is_refused) wait_for(page, bar, " === 'Upload complete'")
  settle(page)
}

confirm <- function(page, target, goal = "Predict") {
  choose_option(page, "#draft-target", target)
  choose_option(page, "#draft-goal", goal)
  click(page, "#declare-now")
}

# Ticks only the given models.
fit_models <- function(page, ..., jobs = TRUE) {
  click(page, step("models"))
  run_js(
    page, "void $('[data-action=model]').filter((at, box) => box.checked !== [",
    toString(js_string(c(...))), "].includes(box.dataset.key)).each((at, box) => box.click())"
  )
  settle(page)
  click(page, "#fit-now", jobs = jobs)
}

open_the_test <- function(page) {
  click(page, step("final"), "#ask-now", "[data-action=open]")
  wait_for_text(page, "#final", "was tested")
}

download <- function(browser, page, selector, envir = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = envir)
  browser$Browser$setDownloadBehavior("allow", downloadPath = folder)
  click(page, selector)
  whole <- function() grep("crdownload$", list.files(folder), value = TRUE, invert = TRUE)
  wait_until(function() isTRUE(file.size(file.path(folder, whole())) > 0), selector)
  file.path(folder, whole())
}

expect_no_page_errors <- function(page) {
  testthat::expect_identical(run_js(page, "window.errors"), list())
  shown <- "$('.shiny-output-error:visible, .shiny-notification-error, .failure').text().trim()"
  testthat::expect_identical(run_js(page, shown), "")
}

press <- function(page, key) {
  code <- c(Tab = 9L, Enter = 13L, " " = 32L, ArrowDown = 40L)[[key]]
  text <- switch(key, Enter = "\r", " " = " ", "")
  page$Input$dispatchKeyEvent("keyDown", key = key, windowsVirtualKeyCode = code, text = text)
  page$Input$dispatchKeyEvent("keyUp", key = key, windowsVirtualKeyCode = code)
}

# Presses Tab until the element has the focus.
tab_to <- function(page, selector, most = 100L) {
  wait_for_element(page, selector)
  for (presses in seq_len(most)) {
    if (run_js(page, "document.activeElement.matches(", js_string(selector), ")")) {
      return(invisible())
    }
    press(page, "Tab")
  }
  stop("Tab never reaches ", selector, call. = FALSE)
}
