// Checking a count: step from doubt to doubt, and tap to add or remove a marker.

import { isForThePage } from "./keys.js";
import { Viewport } from "./viewport.js";

const editor = document.querySelector("#editor");
const svg = editor.querySelector("svg");
const form = document.querySelector("#settle");
const fields = form.elements;
const edits = document.querySelector("#edits"); // kept with the form until the server has it
const recount = document.querySelector("#recount");
const count = JSON.parse(editor.dataset.count);
const tool = (name) => editor.querySelector(`[data-tool=${name}]`);

const photo = Object.assign(new Image(), { src: count.picture });
await photo.decode();
const viewport = new Viewport(svg, photo.width, photo.height);

// A suspect is a marker that starts switched off, so that a tap anywhere is one toggle, and undo another.
const { markers, toggled } = edits.value ? JSON.parse(edits.value) : { markers: count.markers, toggled: [] };
const doubts = markers.filter((marker) => ["doubtful", "suspect"].includes(marker.kind));
const quantities = [...form.querySelectorAll("[name=quantity]")];
const rows = [...new Set([0, ...markers.map((marker) => marker.row)])].filter((row) => quantities[row]);
let doubt = -1;
let box = count.area.region;

function element(name, attributes) {
  const node = document.createElementNS(svg.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  return node;
}

function shapeOf({ x, y, narrow, kind, on }) {
  const place = { transform: `translate(${x} ${y}) scale(${narrow})` };
  if (!on && kind === "behind") return element("circle", { ...place, r: 0.1, class: kind });
  if (!on) return kind === "suspect" && element("circle", { ...place, r: 0.4, "stroke-width": 0.07, class: kind });
  if (kind === "doubtful") {
    const d = "M-.3-.2-.2-.3 0-.1.2-.3.3-.2.1 0 .3.2.2.3 0 .1-.2.3-.3.2-.1 0Z";
    return element("path", { ...place, d, "stroke-width": 0.03, class: kind });
  }
  return element("circle", { ...place, r: 0.14, "stroke-width": 0.035, class: kind === "sure" ? kind : "added" });
}

const layer = element("g", {});
svg.append(element("image", { href: count.picture, width: photo.width, height: photo.height }), layer);

// With several bundles, each shows the number of its row in the form.
function rowLabel(row) {
  const own = markers.filter((marker) => marker.on && marker.row === row);
  if (rows.length < 2 || !own.length) return null;
  const size = Math.max(photo.width, photo.height) / 22;
  const x = own.reduce((sum, marker) => sum + marker.x, 0) / own.length;
  const top = Math.min(...own.map((marker) => marker.y - marker.size));
  const label = element("text", { x, y: Math.max(top, size), "font-size": size, "stroke-width": size / 6, class: "row-number" });
  label.textContent = row + 1;
  return label;
}

function showTotal() {
  const total = rows.reduce((sum, row) => sum + Number(quantities[row].value), 0);
  document.querySelector("#total").value = total || "No";
  editor.querySelector(".tally").value = total;
}

function draw() {
  const frame = ([x, y, width, height]) => element("rect", { x, y, width, height, class: "frame" });
  const around = ({ x, y, size }) => [x - size * 0.7, y - size * 0.7, size * 1.4, size * 1.4];
  const frames = [box, doubts[doubt] && around(doubts[doubt])].filter(Boolean).map(frame);
  layer.replaceChildren(...[...markers.map(shapeOf), ...rows.map(rowLabel)].filter(Boolean), ...frames);
  const inTenths = (pixels) => Math.max(Math.round(pixels * 10), 1) / 10;
  const sent = ({ x, y, size, narrow, row }) => [...[x, y, size, narrow].map(inTenths), row];
  fields.markers.value = JSON.stringify(markers.filter((marker) => marker.on).map(sent));
  showTotal();
  const all = doubts.length === 1 ? "1 doubt" : `${doubts.length || "No"} doubts`;
  tool("next").textContent = doubt < 0 ? all + (doubts.length ? " ›" : "") : `${doubt + 1} of ${doubts.length} ›`;
  tool("next").disabled = tool("previous").disabled = !doubts.length;
  tool("undo").disabled = !toggled.length;
}

// A tap changes the number by one. That number may hold pieces that have no marker, as an estimate does.
function flip(indices) {
  for (const marker of indices.map((index) => markers[index])) {
    marker.on = !marker.on;
    const quantity = quantities[marker.row];
    quantity.value = Math.max(0, Number(quantity.value) + (marker.on ? 1 : -1));
  }
  edits.value = JSON.stringify({ markers, toggled });
  edits.dispatchEvent(new Event("input", { bubbles: true }));
  draw();
}

function toggle(some) {
  toggled.push(some.map((marker) => markers.indexOf(marker)));
  flip(toggled.at(-1));
}

// One tap brings a stack behind into the count, and another takes it out again.
for (const bundle of new Set(markers.filter((marker) => marker.kind === "behind").map((marker) => marker.bundle))) {
  const stack = markers.filter((marker) => marker.kind === "behind" && marker.bundle === bundle);
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.textContent = `Count the ${stack.length} behind too`;
  const isIn = () => stack.every((marker) => marker.on);
  const showState = () => (button.ariaPressed = String(isIn()));
  button.addEventListener("click", () => toggle(isIn() ? stack : stack.filter((marker) => !marker.on)));
  form.addEventListener("input", showState);
  showState();
  document.querySelector("#behind").append(button);
}

viewport.onTap = ({ x, y }) => {
  const distance = (marker) => Math.hypot(marker.x - x, marker.y - y);
  const nearest = markers.filter((marker) => marker.on || marker.kind !== "added").sort((a, b) => distance(a) - distance(b))[0];
  const usual = count.area.bar_size_px ?? photo.width / 30;
  let marker = nearest;
  if (!nearest || distance(nearest) > 0.36 * nearest.narrow) {
    marker = { x, y, size: nearest?.size ?? usual, narrow: nearest?.narrow ?? usual, row: nearest?.row ?? 0, kind: "added", on: false };
    markers.push(marker);
  }
  toggle([marker]);
};

function step(by) {
  if (!doubts.length) return;
  doubt = (Math.max(doubt, by < 0 ? 0 : -1) + by + doubts.length) % doubts.length;
  const { x, y, size } = doubts[doubt];
  viewport.show(x, y, (5 * size) / Math.min(photo.width, photo.height));
  draw();
}

const tools = {
  previous: () => step(-1),
  next: () => step(1),
  undo: () => toggled.length && flip(toggled.pop()),
  out: () => viewport.zoom(1 / 1.6),
  in: () => viewport.zoom(1.6),
  fit: () => viewport.fit(),
};
for (const [name, act] of Object.entries(tools)) tool(name).addEventListener("click", act);
document.addEventListener("keydown", (event) => {
  const flipDoubt = () => doubts[doubt] && toggle([doubts[doubt]]);
  const act = { ArrowLeft: tools.previous, ArrowRight: tools.next, z: tools.undo, x: flipDoubt }[event.key];
  if (!act || !isForThePage(event)) return;
  event.preventDefault();
  act();
});
form.addEventListener("input", showTotal);

const boxButtons = recount?.querySelectorAll("[data-box]") ?? [];
for (const button of boxButtons) {
  button.addEventListener("click", () => {
    const { region, bar_size: barSize } = recount.elements;
    if (button.dataset.box === "none") {
      region.value = barSize.value = "";
      return recount.requestSubmit();
    }
    const boxing = button.ariaPressed !== "true";
    for (const each of boxButtons) each.ariaPressed = String(boxing && each === button);
    document.querySelector("#hint").textContent = boxing ? "Drag a box on the photo." : "Tap to add or remove.";
    const onBox = (drawn, done) => {
      box = drawn;
      draw();
      if (!done) return;
      if (button.dataset.box === "pile") region.value = drawn.join(",");
      else barSize.value = (drawn[2] + drawn[3]) / 2;
      recount.requestSubmit();
    };
    viewport.onBox = boxing ? onBox : null;
  });
}

draw();
