// Forms marked data-stay are sent in the background, so that a refusal or a lost signal costs no one their work.

import { addRow, discard, forget, keep, triedAt } from "./kept.js";
import { notice } from "./notices.js";
import { LOG_IN, post, RETRY_EVERY_MS, sizeProblem } from "./sending.js";

const COUNT_TIMEOUT_MS = 30_000;
const OTHER_TIMEOUT_MS = 600_000;

async function send(form, submitter) {
  const body = new FormData(form, submitter);
  const tooLarge = sizeProblem(form, [...body.values()]);
  if (tooLarge) return { error: tooLarge, status: 413 };
  if (!form.dataset.keep) return post(form.getAttribute("action") ?? "", body, OTHER_TIMEOUT_MS);
  // A count is as of the first try, however long the network then takes.
  const firstTry = triedAt(form) ?? Date.now();
  keep(form, firstTry);
  body.set("waited_ms", Math.max(0, Date.now() - firstTry));
  return post(form.getAttribute("action") ?? "", body, COUNT_TIMEOUT_MS);
}

function sendAgainSoon(form, submitter) {
  const waiting = new AbortController();
  const again = () => form.requestSubmit(submitter);
  const timer = setTimeout(again, RETRY_EVERY_MS);
  waiting.signal.addEventListener("abort", () => clearTimeout(timer));
  window.addEventListener("online", again, { signal: waiting.signal });
  // Half-typed changes must not be sent by a timer.
  for (const event of ["input", "submit"]) form.addEventListener(event, () => waiting.abort(), { signal: waiting.signal });
}

function explain(form, submitter, { error, status, choices }) {
  const isKept = Boolean(form.dataset.keep);
  const choose = (fields) => () => {
    for (const [name, value] of Object.entries(fields)) form.elements.namedItem(name).value = value;
    form.requestSubmit(submitter);
  };
  if (status === 0 && isKept) {
    sendAgainSoon(form, submitter);
    return notice("bad", `${error} Your entry is kept on this device, and is sent when the network is back.`);
  }
  if (status === 0) return notice("bad", `${error} What you entered is still here; try again.`);
  if (status === 401 && isKept) return notice("bad", "Your login has ended. Your entry is kept on this device.", [LOG_IN]);
  if (choices) {
    const wayOut = isKept ? ["Discard mine", () => discard(form)] : ["Reload", () => location.reload()];
    return notice("bad", error, [...choices.map(([label, fields]) => [label, choose(fields)]), wayOut]);
  }
  form.dataset.refused = "";
  return notice("bad", error);
}

for (const form of document.querySelectorAll("form[data-stay]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const answer = await send(form, event.submitter);
    if (answer.next) {
      forget(form);
      return location.assign(answer.next);
    }
    form.ariaBusy = null;
    for (const old of form.querySelectorAll("[role=alert], .restored")) old.remove();
    const problem = explain(form, event.submitter, answer);
    form.prepend(problem);
    problem.scrollIntoView({ block: "center" });
    if (answer.choices) Object.assign(problem, { tabIndex: -1 }).focus();
  });
}

// A page that the browser kept for its Back button would send an id and a revision that are used up.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

const each = (selector, event, act) =>
  document.querySelectorAll(selector).forEach((element) => element.addEventListener(event, () => act(element)));

each("[data-add-row]", "click", (button) => addRow(button.form).querySelector("input").focus());
each("[data-print]", "click", () => print());
each("form[data-on-change] select", "change", (select) => select.form.requestSubmit());
each("[data-check-all]", "change", (all) => {
  for (const box of document.getElementsByName(all.dataset.checkAll)) box.checked = all.checked;
});
for (const all of document.querySelectorAll("[data-check-all]")) {
  each(`[name=${all.dataset.checkAll}]`, "change", () => (all.checked = false));
}
for (const field of document.querySelectorAll("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
