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
    event.target.closest("summary")?.parentElement.setAttribute("data-toggled", "yes");
    const button = event.target.closest("button[data-action]");
    if (button) {
      const field = button.dataset.from && document.getElementById(button.dataset.from);
      send(button, field ? field.value : true);
    }
  });

  document.addEventListener("change", function (event) {
    const control = event.target;
    if (control.dataset?.action) {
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
    const upload = event.target.closest?.(".upload");
    if (!upload || !files || files.length === 0) return;
    const limit = Number(document.querySelector("main").dataset.uploadMegabytes);
    const size = files[0].size / 2 ** 20;
    const refusal = upload.querySelector(".refusal");
    refusal.hidden = size <= limit;
    if (size > limit) {
      refusal.textContent = "This file has " + Math.ceil(size) + " MB, and the limit is " + limit +
        " MB. Upload fewer rows or columns.";
      event.stopPropagation();
      event.preventDefault();
      upload.querySelector("input[type=file]").value = "";
    }
  }
  document.addEventListener("change", (event) => refuseLarge(event, event.target.files), true);
  document.addEventListener("drop", (event) => refuseLarge(event, event.dataTransfer?.files), true);

  // A redraw keeps the focus, what was unfolded, and anything half typed. It may pass through a
  // line that says what it waits for, so the place is kept until there is something to put it in.
  const places = new Map();
  $(document).on("shiny:value", function (event) {
    const output = event.target;
    if (!output.classList?.contains("shiny-html-output")) return;
    if (!output.querySelector(":scope > .waiting")) {
      const active = document.activeElement;
      places.set(output.id, {
        focused: output.contains(active) ? active : null,
        folds: Array.from(output.querySelectorAll("details[data-toggled]")),
        typed: Array.from(output.querySelectorAll("input.reason, input.form-control:focus")),
      });
    }
    if (output.dataset.watched) return;
    output.dataset.watched = "yes";
    new MutationObserver(() => restorePlace(output)).observe(output, { childList: true });
  });

  function restorePlace(output) {
    const place = places.get(output.id);
    if (!place || !output.hasChildNodes() || output.querySelector(":scope > .waiting")) return;
    places.delete(output.id);
    const twin = (element) => (element.id ? document.getElementById(element.id) : null);
    place.folds.filter(twin).forEach(function (each) {
      twin(each).open = each.open;
      twin(each).dataset.toggled = "yes";
    });
    place.typed.filter(twin).forEach((each) => { twin(each).value = each.value; });
    if (place.focused && document.activeElement === document.body) {
      output.tabIndex = -1;
      (twin(place.focused) ?? output).focus({ preventScroll: true });
    }
    if (awaited === output.id) {
      awaited = null;
      output.scrollIntoView();
    }
  }

  // A served app knows a visitor again by this, and by nothing else.
  function visitorToken() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    try {
      if (!localStorage.getItem("leakguard-visitor")) localStorage.setItem("leakguard-visitor", fresh);
      return localStorage.getItem("leakguard-visitor");
    } catch (storageIsOff) {
      return fresh;
    }
  }
  document.getElementById("visitor").value = visitorToken();

  Shiny.addCustomMessageHandler("progress", function (jobs) {
    for (const job of jobs) {
      const row = document.getElementById(job.id);
      if (!row) continue;
      row.querySelector(".hint").textContent = job.text;
      if (typeof job.percent === "number") row.querySelector("progress").value = job.percent;
    }
  });

  Shiny.addCustomMessageHandler("download", function (file) {
    Object.assign(document.createElement("a"), { href: file.url, download: file.name }).click();
  });

  // The controls that chose the last table must not seem to name this one.
  Shiny.addCustomMessageHandler("project", function (project) {
    document.title = (project.name ? project.name + " - " : "") + "Guided Model Building";
    document.getElementById("table-now").value = "";
    if (!project.name) return;
    $(".upload input[type=text]").val("");
    $(".upload .progress").css("visibility", "hidden");
    $(".upload .refusal").prop("hidden", true);
  });

  $(document).on("shiny:disconnected", function () {
    document.getElementById("disconnected").hidden = false;
  });
  $(document).on("shiny:connected", function () {
    document.getElementById("disconnected").hidden = true;
  });
  document.getElementById("reconnect").addEventListener("click", () => location.reload());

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
