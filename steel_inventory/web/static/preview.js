// Shows what a file would import. The server keeps nothing: each change sends the file again with the answers.

const form = document.querySelector("form[data-preview]");
const preview = form.querySelector("#preview");
let latest = 0;

async function fetchPreview() {
  const limit = Number(form.dataset.maxBytes);
  if (form.elements.file.files[0].size > limit) return { error: `Uploads may be at most ${limit / 1e6} MB.` };
  try {
    const request = { method: "POST", body: new FormData(form), headers: { Accept: "application/json" } };
    return await (await fetch(form.dataset.preview, request)).json();
  } catch {
    return { error: "The server did not answer, or the file has changed. Choose the file again." };
  }
}

// The answers stay, since one of them may be the cause.
function explain(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = message;
  preview.querySelector(":scope > p[role=alert]")?.remove();
  preview.querySelector("button")?.setAttribute("disabled", "");
  preview.prepend(notice);
}

async function refresh(changed) {
  const turn = ++latest;
  if (changed === form.elements.file) preview.replaceChildren();
  preview.inert = form.elements.file.files.length > 0;
  if (!preview.inert) return;
  const answer = await fetchPreview();
  if (turn !== latest) return;
  if (answer.html) preview.innerHTML = answer.html;
  else explain(answer.error);
  preview.inert = false;
  if (document.activeElement === document.body) form.elements[changed.name]?.focus();
}

form.addEventListener("change", (event) => refresh(event.target));
// A file may be chosen before this script has arrived.
if (form.elements.file.files.length) refresh(form.elements.file);

// Enter in a field asks for a new preview. Only the button imports.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input:not([type=file])")) return;
  event.preventDefault();
  event.target.blur();
});
