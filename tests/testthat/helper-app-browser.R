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

# Returns the app's address. It picks its own port, on its default host.
local_app_process <- function(served = NULL, envir = parent.frame()) {
  address <- withr::local_tempfile(.local_envir = envir)
  log <- withr::local_tempfile(.local_envir = envir)
  serve <- function(address, served) {
    leakguard::run_app(launch.browser = function(url) writeLines(url, address), served = served)
  }
  process <- callr::r_bg(
    serve, list(address, served),
    stdout = log, stderr = "2>&1", supervise = TRUE
  )
  withr::defer(envir = envir, {
    process$interrupt()
    process$wait(5000)
    process$kill()
  })
  wait_until(function() isTRUE(file.size(address) > 0) || !process$is_alive(), "the app")
  if (!process$is_alive()) stop(paste(readLines(log), collapse = "\n"), call. = FALSE)
  structure(readLines(address), log = log)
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
  page <- browser$new_session(width = 1280, height = 900)
  withr::defer(page$close(), envir)
  page$Page$navigate(url)
  wait_for(page, "window.Shiny?.shinyapp?.isConnected()")
  page
}

js_string <- function(text) encodeString(text, quote = "'")

js_element <- function(selector) paste0("document.querySelector(", js_string(selector), ")")

run_js <- function(page, ...) {
  reply <- page$Runtime$evaluate(paste0(...), returnByValue = TRUE)
  if (!is.null(reply$exceptionDetails)) stop(reply$result$description, call. = FALSE)
  reply$result$value
}

wait_for <- function(page, ...) {
  condition <- paste0("Boolean(", ..., ")")
  wait_until(
    function() run_js(page, condition),
    paste0(condition, " on the page:\n", run_js(page, "document.body.innerText"))
  )
}

# Waits until the element is in view and the server has nothing more to draw.
wait_for_element <- function(page, selector) {
  wait_for(
    page, js_element(selector), "?.getClientRects().length && !", js_element("html.shiny-busy"),
    " && !$('.recalculating:visible').length"
  )
}

# Returns the text of the element once it has the given words.
wait_for_text <- function(page, selector, words = "") {
  wait_for(page, js_element(selector), "?.innerText.includes(", js_string(words), ")")
  run_js(page, js_element(selector), ".innerText")
}

click <- function(page, selector) {
  wait_for_element(page, selector)
  run_js(page, js_element(selector), ".click()")
}

choose_option <- function(page, selector, label) {
  find <- paste0(
    "Array.from(", js_element(selector), "?.options ?? []).find((each) => each.text === ",
    js_string(label), ")"
  )
  wait_for(page, find)
  wait_for_element(page, selector)
  run_js(
    page, find, ".selected = true;",
    js_element(selector), ".dispatchEvent(new Event('change', {bubbles: true}))"
  )
}

upload <- function(page, path) {
  choose_option(page, "#source", "Upload a file")
  wait_for_element(page, "#separator")
  input <- page$Runtime$evaluate(js_element("#file"))$result$objectId
  page$DOM$setFileInputFiles(list(path), objectId = input)
}

download <- function(browser, page, selector, folder, name) {
  browser$Browser$setDownloadBehavior("allow", downloadPath = folder)
  wait_for(page, js_element(selector), "?.getAttribute('href')")
  click(page, selector)
  path <- file.path(folder, name)
  wait_until(function() isTRUE(file.size(path) > 0), name)
  path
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
