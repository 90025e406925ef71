// Forms marked data-stay are sent in the background, so that a refusal or a lost signal costs no one their work.

function explain(form, message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = message.replace(/ \(--[\w-]+\)/g, ""); // the command line's options
  form.dataset.refused = "";
  form.prepend(notice);
  notice.scrollIntoView({ block: "center" });
}

async function send(form, submitter) {
  const body = new FormData(form, submitter);
  const limit = Number(form.dataset.maxBytes ?? Infinity);
  if ([...body.values()].some((value) => value.size > limit)) return `Uploads may be at most ${limit / 1e6} MB.`;
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
    const answer = await response.json();
    if (!answer.next) return answer.error;
    location.assign(answer.next);
  } catch {
    return "The server did not answer. What you entered is still here; try again.";
  }
}

for (const form of document.querySelectorAll("form[data-stay]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.querySelector("[role=alert]")?.remove();
    form.ariaBusy = "true";
    const problem = await send(form, event.submitter);
    if (!problem) return;
    form.ariaBusy = null;
    if ("onChoice" in form.dataset) form.reset();
    explain(form, problem);
  });
  window.addEventListener("pageshow", () => (form.ariaBusy = null));
}

for (const form of document.querySelectorAll("form[data-on-choice]")) {
  form.addEventListener("change", () => form.requestSubmit());
  form.addEventListener("dragover", (event) => event.preventDefault());
  form.addEventListener("drop", (event) => {
    event.preventDefault();
    form.querySelector("#choose").files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

for (const button of document.querySelectorAll("[data-check-all]")) {
  button.addEventListener("click", () => {
    for (const box of document.getElementsByName(button.dataset.checkAll)) box.checked = true;
  });
}
