// A message with buttons under it. Every text is set as text.

export function notice(tone, message, actions = []) {
  const box = Object.assign(document.createElement("div"), { className: `notice ${tone}` });
  box.role = tone === "bad" ? "alert" : "status";
  box.append(message.replace(/ \(--[\w-]+\)/g, "")); // the command line's options
  const row = Object.assign(document.createElement("p"), { className: "actions" });
  for (const [label, act] of actions) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", act);
    row.append(button);
  }
  if (actions.length) box.append(row);
  return box;
}
