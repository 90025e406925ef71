// Parts marked data-live follow the server, every so many seconds. Old news must never pass for new.

const USUAL_SEC = 15;
const TIMEOUT_MS = 20_000;
const stale = document.getElementById("stale");
let heard = new Date();

const liveParts = () => [...document.querySelectorAll("[data-live]")];

function replace(part, fresh) {
  const open = [...part.querySelectorAll("details[open]")].map((each) => each.id);
  const { scrollLeft } = part;
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceWith(fresh);
  for (const details of fresh.querySelectorAll("details")) details.open = open.includes(details.id);
  fresh.scrollLeft = scrollLeft;
  if (focused) ([...fresh.querySelectorAll("a")].find((each) => each.href === focused.href) ?? fresh).focus({ preventScroll: true });
}

async function refresh() {
  try {
    const answer = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!answer.ok) throw new Error(answer.statusText);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of liveParts()) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) replace(part, fresh);
    }
    heard = new Date();
    stale.hidden = true;
  } catch {
    const minutes = Math.ceil((Date.now() - heard) / 60_000);
    stale.textContent = `The server does not answer, or your login has ended. What you see is up to ${minutes} min old.`;
    stale.hidden = false;
  }
}

function keepFresh() {
  const periods = liveParts().map((part) => Number(part.dataset.live) || USUAL_SEC);
  if (!periods.length) return;
  setTimeout(async () => {
    if (!document.hidden) await refresh();
    keepFresh();
  }, Math.min(...periods) * 1000);
}

document.addEventListener("visibilitychange", () => !document.hidden && liveParts().length && refresh());
keepFresh();
