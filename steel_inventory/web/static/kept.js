// What a person enters in a form marked data-keep stays in their browser until the server has it.

import { notice } from "./notices.js";

const PREFIX = `kept ${JSON.stringify(document.body.dataset.person)} `;
const NOT_KEPT = ["csrf_token", "markers"];
const keyOf = (form) => PREFIX + form.dataset.keep;
const rowsOf = (form) => form.querySelector(".rows");

function fieldsOf(form) {
  const seen = {};
  const fields = [...form.querySelectorAll("input:not([type=file]), select, textarea")].filter((field) => !NOT_KEPT.includes(field.name));
  return fields.map((field) => {
    const name = field.name || field.id;
    seen[name] = (seen[name] ?? 0) + 1;
    return [`${name} ${seen[name]}`, field];
  });
}

export function addRow(form) {
  rowsOf(form).append(form.querySelector("template").content.cloneNode(true));
  return rowsOf(form).lastElementChild;
}

// `triedAt` is when the person first tried to send it as it now stands.
export function keep(form, triedAt = null) {
  if (!form.dataset.keep) return;
  const values = fieldsOf(form).map(([key, field]) => [key, field.type === "checkbox" ? field.checked : field.value]);
  const rows = rowsOf(form)?.querySelectorAll(".row").length ?? 0;
  const state = { values: Object.fromEntries(values), rows, triedAt, about: form.dataset.about, address: location.href };
  try {
    localStorage.setItem(keyOf(form), JSON.stringify(state));
  } catch {
    form.querySelector(".not-kept")?.remove();
    form.prepend(notice("not-kept", "This browser's storage is full. Do not reload before you have saved."));
  }
}

export const triedAt = (form) => JSON.parse(localStorage.getItem(keyOf(form)))?.triedAt;
export const forget = (form) => localStorage.removeItem(keyOf(form));

export function discard(form) {
  forget(form);
  location.reload();
}

function restore(form) {
  const state = JSON.parse(localStorage.getItem(keyOf(form)));
  if (!state) return;
  const rows = () => [...(rowsOf(form)?.querySelectorAll(".row") ?? [])];
  while (rows().length < state.rows) addRow(form);
  for (const surplus of rows().slice(state.rows)) surplus.remove();
  // The kept revision and `seen` come back too, so what others did meanwhile is still noticed.
  for (const [key, field] of fieldsOf(form).filter(([key]) => key in state.values)) {
    field[field.type === "checkbox" ? "checked" : "value"] = state.values[key];
  }
  form.closest("details")?.setAttribute("open", "");
  form.prepend(notice("restored", "This is what you entered before. It is not saved yet.", [["Discard it", () => discard(form)]]));
}

function tellOfUnsent(shownHere) {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && !shownHere.includes(key))) {
    const { about, address, triedAt } = JSON.parse(localStorage.getItem(key));
    if (!triedAt) continue;
    const drop = () => (localStorage.removeItem(key), box.remove());
    const box = notice("doubt", `${about} has not been saved.`, [["Open it", () => location.assign(address)], ["Discard it", drop]]);
    document.querySelector("#unsent").append(box);
  }
}

const forms = [...document.querySelectorAll("form[data-keep]")];
for (const form of forms) {
  restore(form);
  form.addEventListener("input", () => keep(form));
}
tellOfUnsent(forms.map(keyOf));
