// Posting in the background, and what the server's answer amounts to.

export const RETRY_EVERY_MS = 10_000;

// Gives { next }, or { error, status, choices }. A status of 0 means that no answer came from our server.
export async function post(address, body, timeoutMs) {
  try {
    const headers = { Accept: "application/json" };
    const response = await fetch(address, { method: "POST", body, headers, signal: AbortSignal.timeout(timeoutMs) });
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { status: 0, error: "The server did not answer." };
  }
}

export function sizeProblem(form, files) {
  const limit = Number(form.dataset.maxBytes ?? Infinity);
  return files.some((file) => file.size > limit) && `Uploads may be at most ${limit / 1e6} MB.`;
}

// Reloading leads through the login and back to this page.
export const LOG_IN = ["Log in again", () => location.reload()];
