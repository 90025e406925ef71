// Checking a count: step from doubt to doubt, and tap to add or remove a marker.

import { Viewport } from "./viewport.js";

const editor = document.querySelector("#editor");
const svg = editor.querySelector("svg");
const fields = document.querySelector("#settle").elements;
const recount = document.querySelector("#recount");
const count = JSON.parse(editor.dataset.count);
const tool = (name) => editor.querySelector(`[data-tool=${name}]`);

const photo = Object.assign(new Image(), { src: count.picture });
await photo.decode();
const viewport = new Viewport(svg, photo.width, photo.height);

// A suspect is a marker that starts switched off, so that a tap anywhere is one toggle, and undo another.
const markers = count.markers;
const doubts = markers.filter((marker) => ["doubtful", "suspect"].includes(marker.kind));
const quantities = document.querySelectorAll("#settle [name=quantity]");
const toggled = [];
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

function draw() {
  const frame = ([x, y, width, height]) => element("rect", { x, y, width, height, class: "frame" });
  const around = ({ x, y, size }) => [x - size * 0.7, y - size * 0.7, size * 1.4, size * 1.4];
  const frames = [box, doubts[doubt] && around(doubts[doubt])].filter(Boolean).map(frame);
  layer.replaceChildren(...markers.map(shapeOf).filter(Boolean), ...frames);
  const counted = markers.filter((marker) => marker.on);
  document.querySelector("#total").value = counted.length || "No";
  editor.querySelector(".tally").value = counted.length;
  fields.markers.value = JSON.stringify(counted.map(({ x, y, size, narrow, row }) => [Math.max(x, 0), Math.max(y, 0), size, narrow, row]));
  const all = doubts.length === 1 ? "1 doubt" : `${doubts.length || "No"} doubts`;
  tool("next").textContent = doubt < 0 ? all + (doubts.length ? " ›" : "") : `${doubt + 1} of ${doubts.length} ›`;
  tool("next").disabled = tool("previous").disabled = !doubts.length;
  tool("undo").disabled = !toggled.length;
}

function toggle(some) {
  for (const marker of some) marker.on = !marker.on;
  for (const row of new Set(some.map((marker) => marker.row))) {
    quantities[row].value = markers.filter((marker) => marker.on && marker.row === row).length;
  }
  draw();
}

// One tap brings a stack behind into the count, and another takes it out again.
for (const bundle of new Set(markers.filter((marker) => marker.kind === "behind").map((marker) => marker.bundle))) {
  const stack = markers.filter((marker) => marker.kind === "behind" && marker.bundle === bundle);
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.textContent = `Count the ${stack.length} behind too`;
  button.addEventListener("click", () => {
    const bringIn = !stack.every((marker) => marker.on);
    toggled.push(stack.filter((marker) => marker.on !== bringIn));
    toggle(toggled.at(-1));
    button.ariaPressed = String(bringIn);
  });
  document.querySelector("#behind").append(button);
}

viewport.onTap = ({ x, y }) => {
  const distance = (marker) => Math.hypot(marker.x - x, marker.y - y);
  const nearest = markers.filter((marker) => marker.on || marker.kind === "suspect").sort((a, b) => distance(a) - distance(b))[0];
  const usual = count.area.bar_size_px ?? photo.width / 30;
  let marker = nearest;
  if (!nearest || distance(nearest) > 0.36 * nearest.narrow) {
    marker = { x, y, size: nearest?.size ?? usual, narrow: nearest?.narrow ?? usual, row: nearest?.row ?? 0, kind: "added", on: false };
    markers.push(marker);
  }
  toggled.push([marker]);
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
  undo: () => toggled.length && toggle(toggled.pop()),
  out: () => viewport.zoom(1 / 1.6),
  in: () => viewport.zoom(1.6),
  fit: () => viewport.fit(),
};
for (const [name, act] of Object.entries(tools)) tool(name).addEventListener("click", act);
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) return;
  tools[{ ArrowLeft: "previous", ArrowRight: "next", z: "undo" }[event.key]]?.();
});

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
