// A photo of a label fills in the form's location or item. A label's text is only ever set as text.

const TIMEOUT_MS = 60_000;

async function scanned(button, photo) {
  const body = new FormData();
  body.set("csrf_token", button.closest("form").elements.csrf_token.value);
  body.set("photo", photo);
  const options = { method: "POST", body, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  try {
    return await (await fetch(button.dataset.scan, options)).json();
  } catch {
    return { error: "The photo could not be sent. Try again, or type it in." };
  }
}

function fill(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function placed(form, locations) {
  const field = form.querySelector("[name=location]");
  if (!locations.length || !field) return [];
  if (locations.length > 1) return [["doubt", `It shows the labels of ${locations.join(" and ")}. Go closer to one.`]];
  if (field.type === "hidden" && field.value !== locations[0]) return [["bad", `This is ${locations[0]}, not ${field.value}.`]];
  fill(field, locations[0]);
  return [["good", `Location ${locations[0]}.`]];
}

// Where several items are listed, none is typed over: the number beside it would go to another item.
function named(form, codes) {
  const fields = [...form.querySelectorAll("input[name=item]")];
  if (!codes.length || !fields.length) return [];
  if (codes.length > 1) return [["doubt", `It shows the tags of ${codes.join(" and ")}. Go closer to one.`]];
  const onlyField = fields.length === 1 && !form.querySelector("[name=offered]") ? fields[0] : null;
  const field = fields.find((each) => each.value === codes[0]) ?? fields.find((each) => !each.value) ?? onlyField;
  if (!field) return [["doubt", `The tag is that of ${codes[0]}, which is not listed here. Add another item, and scan it again.`]];
  fill(field, codes[0]);
  return [["good", `Item ${codes[0]}.`]];
}

function outcomes(form, { error, texts, locations, codes }) {
  if (error) return [["bad", error]];
  if (!texts.length) return [["doubt", "No label could be read. Go closer, and avoid glare."]];
  const filled = [...placed(form, locations), ...named(form, codes)];
  return filled.length ? filled : [["doubt", `It says ${texts.join(", ")}, which fills in nothing here.`]];
}

for (const button of document.querySelectorAll("[data-scan]")) {
  const input = button.nextElementSibling;
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    if (!input.files.length) return;
    button.disabled = true;
    const answer = await scanned(button, input.files[0]);
    button.disabled = false;
    input.value = "";
    for (const old of input.form.querySelectorAll(".scanned")) old.remove();
    const notices = outcomes(input.form, answer).map(([tone, text]) =>
      Object.assign(document.createElement("p"), { className: `notice scanned ${tone}`, role: "status", textContent: text }),
    );
    input.after(...notices);
  });
}
