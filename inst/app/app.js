// Sends the app's plain HTML controls to the server, and keeps the keyboard's place across redraws.
(function () {
  "use strict";

  function send(control, value) {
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
  document.addEventListener("change", function (event) {
    if (event.target.type !== "file" || event.target.files.length === 0) return;
    const limit = Number(document.querySelector("main").dataset.uploadMegabytes);
    const size = event.target.files[0].size / 2 ** 20;
    const refusal = document.getElementById("upload-refusal");
    refusal.hidden = size <= limit;
    if (size > limit) {
      refusal.textContent = "This file has " + Math.ceil(size) + " MB, and the limit is " + limit +
        " MB. Upload fewer rows, or pass the table to run_app() in R.";
      event.stopPropagation();
      event.target.value = "";
    }
  }, true);

  $(document).on("shiny:value", function (event) {
    const focused = document.activeElement;
    const opened = Array.from(event.target.querySelectorAll?.("details[open]") ?? [], (each) => each.id);
    const wasInside = event.target.contains?.(focused) && event.target !== focused;
    const restore = function () {
      opened.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
      if (wasInside && !focused.isConnected) {
        event.target.tabIndex = -1;
        (document.getElementById(focused.id) ?? event.target).focus({ preventScroll: true });
      }
    };
    const watcher = new MutationObserver(function () {
      watcher.disconnect();
      setTimeout(restore);
    });
    if (wasInside || opened.length > 0) watcher.observe(event.target, { childList: true });
  });

  $(document).on("shown.bs.tab", function (event) {
    window.scrollTo(0, 0);
    event.target.focus();
  });
})();
