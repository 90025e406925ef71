// The keyboard is enough: single keys work wherever no text is being typed.

import "./kept.js";

export function isForThePage(event) {
  const takesText = "select, textarea, input:not([type=number], [type=checkbox])";
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches(takesText));
}

function moveAmongRows(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const current = rows.findIndex((row) => row.closest("li, tr").contains(document.activeElement));
  rows[Math.max(0, current + by)]?.focus();
}

document.addEventListener("keydown", (event) => {
  // An Enter key that is held down would confirm case after case, unread.
  if (event.key === "Enter" && event.repeat && !event.target.matches("textarea")) return event.preventDefault();
  if (event.key === "Escape") return document.activeElement.blur();
  if (!isForThePage(event)) return;
  const key = event.key.toLowerCase();
  const link = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  const by = { j: 1, k: -1 }[key];
  if (!link && !by) return;
  event.preventDefault();
  if (link) link.click();
  else moveAmongRows(by);
});

// On a phone, the keyboard would cover the picture.
const first = document.querySelector("[data-focus]");
if (first && document.activeElement === document.body && matchMedia("(hover: hover)").matches) {
  first.focus({ preventScroll: true });
  first.select();
}

// Turning the wheel over a number that has the focus would change it unseen.
document.addEventListener("wheel", (event) => event.target.matches("input[type=number]:focus") && event.target.blur(), { passive: true });
