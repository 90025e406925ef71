// A chosen photo stays in the browser's database until the server has it, through lost signals and reloads.

import { notice } from "./notices.js";
import { LOG_IN, post, RETRY_EVERY_MS, sizeProblem } from "./sending.js";

const UPLOAD_TIMEOUT_MS = 600_000;
const OF_NO_USE = [413, 422];
const form = document.querySelector("form[data-upload]");
const messages = form.insertAdjacentElement("beforebegin", document.createElement("div"));
const person = document.body.dataset.person;
const waiting = new Map();
let retry;

const opening = indexedDB.open("uploads");
opening.onupgradeneeded = () => opening.result.createObjectStore("photos", { keyPath: "id" });
const database = new Promise((resolve, reject) => Object.assign(opening, { onsuccess: () => resolve(opening.result), onerror: reject }));

async function inDatabase(act) {
  const transaction = (await database).transaction("photos", "readwrite");
  const request = act(transaction.objectStore("photos"));
  return new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: () => resolve(request.result), onabort: reject }));
}

async function hold(file) {
  const id = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  // A phone may delete the camera's own file, so its bytes are kept.
  const upload = { id, person, name: file.name, bytes: await file.arrayBuffer(), address: form.action, chosenAt: Date.now() };
  waiting.set(id, upload);
  upload.isKept = await inDatabase((photos) => photos.put({ ...upload, isKept: true })).then(() => true, () => false);
}

async function release(upload) {
  waiting.delete(upload.id);
  if (upload.isKept) await inDatabase((photos) => photos.delete(upload.id));
}

function send(upload) {
  const body = new FormData();
  body.set("csrf_token", form.elements.csrf_token.value);
  body.set("id", upload.id);
  body.set("waited_ms", Math.max(0, Date.now() - upload.chosenAt));
  body.set("photo", new Blob([upload.bytes]), upload.name);
  return post(upload.address, body, UPLOAD_TIMEOUT_MS);
}

function stillWaiting(upload, { status, error }) {
  const where = upload.isKept ? "is kept on this device" : "is kept until you leave this page";
  const actions = [status === 401 ? LOG_IN : ["Send it now", sendAll], ["Discard it", () => release(upload).then(sendAll)]];
  return notice("bad", `${upload.name} ${where}, and has not been sent yet. ${status === 401 ? "Your login has ended." : error}`, actions);
}

async function sendAll() {
  if (form.ariaBusy) return;
  clearTimeout(retry);
  form.ariaBusy = "true";
  const problems = [];
  const drafts = [];
  let isOffline = false;
  for (const upload of waiting.values()) {
    const answer = await send(upload);
    if (answer.next || OF_NO_USE.includes(answer.status)) await release(upload);
    if (answer.next) drafts.push([upload.name, answer.next]);
    else problems.push(waiting.has(upload.id) ? stillWaiting(upload, answer) : notice("bad", answer.error));
    isOffline ||= answer.status === 0;
  }
  if (isOffline) retry = setTimeout(sendAll, RETRY_EVERY_MS);
  if (drafts.length === 1 && !problems.length) return location.assign(drafts[0][1]);
  const counted = drafts.map(([name, next]) => notice("good", `${name} is counted.`, [["Check it", () => location.assign(next)]]));
  messages.replaceChildren(...messages.querySelectorAll(".good"), ...problems, ...counted);
  form.ariaBusy = null;
}

async function choose(files) {
  const tooLarge = sizeProblem(form, files);
  if (tooLarge) return messages.replaceChildren(notice("bad", tooLarge));
  for (const file of files) await hold(file);
  form.reset();
  sendAll();
}

form.addEventListener("change", (event) => choose([...event.target.files]));
form.addEventListener("dragover", (event) => event.preventDefault());
form.addEventListener("drop", (event) => {
  event.preventDefault();
  choose([...event.dataTransfer.files]);
});
window.addEventListener("online", sendAll);

// On a poor network, a photo may be chosen before this script has arrived.
const chosenEarly = [...form.querySelectorAll("input[type=file]")].flatMap((input) => [...input.files]);
if (chosenEarly.length) await choose(chosenEarly);

// A record's page sends only the photos that were to be added to it.
const isForThisPage = (upload) => !document.querySelector("#settle") || upload.address === form.action;
for (const upload of await inDatabase((photos) => photos.getAll()).catch(() => [])) {
  if (upload.person === person && isForThisPage(upload)) waiting.set(upload.id, upload);
}
if (waiting.size) sendAll();
