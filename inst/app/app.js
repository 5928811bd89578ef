// Sends the app's plain HTML controls to the server, and keeps the visitor's place across redraws.
(function () {
  "use strict";

  let awaited = null;

  function send(control, value) {
    // An error stays in view until the visitor acts again.
    document.querySelectorAll(".shiny-notification-error .shiny-notification-close")
      .forEach((close) => close.click());
    awaited = control.dataset.show;
    const event = { key: control.dataset.key, value: value };
    Shiny.setInputValue("do_" + control.dataset.action, event, { priority: "event" });
  }

  document.addEventListener("click", function (event) {
    const button = event.target.closest("button[data-action]");
    if (button) {
      const field = button.dataset.from && document.getElementById(button.dataset.from);
      send(button, field ? field.value : true);
    }
  });

  document.addEventListener("change", function (event) {
    const control = event.target;
    if (control.dataset.action) {
      send(control, control.type === "checkbox" ? control.checked : control.value);
    }
  });

  document.addEventListener("keydown", function (event) {
    if (event.key === "Enter" && event.target.dataset.submit) {
      document.getElementById(event.target.dataset.submit).click();
    }
  });

  // The server refuses a large file too, but with no word of the limit.
  function refuseLarge(event, files) {
    if (!files || files.length === 0) return;
    const limit = Number(document.querySelector("main").dataset.uploadMegabytes);
    const size = files[0].size / 2 ** 20;
    const refusal = document.getElementById("upload-refusal");
    refusal.hidden = size <= limit;
    if (size > limit) {
      refusal.textContent = "This file has " + Math.ceil(size) + " MB, and the limit is " + limit +
        " MB. Upload fewer rows or columns.";
      event.stopPropagation();
      event.preventDefault();
      document.getElementById("file").value = "";
    }
  }
  document.addEventListener("change", (event) => refuseLarge(event, event.target.files), true);
  document.addEventListener("drop", (event) => refuseLarge(event, event.dataTransfer.files), true);

  // A redraw keeps the focus, the open reasons and any half-typed waiver.
  $(document).on("shiny:value", function (event) {
    const output = event.target;
    if (!output.classList?.contains("shiny-html-output")) return;
    const focused = output.contains(document.activeElement) ? document.activeElement : null;
    const opened = Array.from(output.querySelectorAll("details[open]"));
    const typed = Array.from(output.querySelectorAll("input.reason"));
    const twin = (element) => document.getElementById(element.id);
    const watcher = new MutationObserver(function () {
      if (!output.hasChildNodes()) return;
      watcher.disconnect();
      opened.forEach((each) => twin(each)?.setAttribute("open", ""));
      typed.filter(twin).forEach((each) => { twin(each).value = each.value; });
      if (focused && document.activeElement === document.body) {
        output.tabIndex = -1;
        (twin(focused) ?? output).focus({ preventScroll: true });
      }
      if (awaited === output.id) {
        awaited = null;
        output.scrollIntoView();
      }
    });
    watcher.observe(output, { childList: true });
  });

  // A new step starts at its top, and the next Tab goes to its first control.
  $(document).on("shown.bs.tab", function (event) {
    window.scrollTo(0, 0);
    if (!event.target.closest(".nav").contains(document.activeElement)) {
      const pane = document.querySelector(".tab-pane.active");
      pane.tabIndex = -1;
      pane.focus({ preventScroll: true });
    }
  });
})();
