// Panning, zooming and pinching an SVG whose units are the photo's pixels.

const TAP_WITHIN = 8; // screen pixels

export class Viewport {
  onTap = () => {};
  onBox = null; // while set, a drag draws a box instead of panning

  constructor(svg, width, height) {
    Object.assign(this, { svg, width, height, pointers: new Map() });
    svg.addEventListener("pointerdown", (event) => this.#press(event));
    svg.addEventListener("pointermove", (event) => this.#drag(event));
    svg.addEventListener("pointerup", (event) => this.#release(event));
    svg.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.#inPhoto(event));
    });
    this.fit();
  }

  fit() {
    this.show(this.width / 2, this.height / 2, 1);
  }

  show(x, y, share) {
    const within = (value, low, high) => Math.min(Math.max(value, low), high);
    Object.assign(this, { x: within(x, 0, this.width), y: within(y, 0, this.height), share: within(share, 0.02, 1) });
    const [width, height] = [this.width * this.share, this.height * this.share];
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }

  zoom(factor, about = { x: this.x, y: this.y }) {
    const kept = Math.min(Math.max(this.share / factor, 0.02), 1) / this.share;
    this.show(about.x + (this.x - about.x) * kept, about.y + (this.y - about.y) * kept, this.share * kept);
  }

  #inPhoto({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  #boxTo(event) {
    const corners = [this.#inPhoto(this.start), this.#inPhoto(event)];
    const span = (axis, most) => corners.map((c) => Math.round(Math.min(Math.max(c[axis], 0), most))).sort((a, b) => a - b);
    const [[left, right], [top, bottom]] = [span("x", this.width), span("y", this.height)];
    return [left, top, right - left, bottom - top];
  }

  #press(event) {
    if (event.button) return;
    this.svg.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    this.start = event;
    this.moved = this.pinched = this.pointers.size > 1;
  }

  #drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.moved ||= apart(event, this.start) > TAP_WITHIN;
    if (!this.moved) return;
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      this.zoom(apart(event, other) / Math.max(apart(last, other), 1), this.#inPhoto(other));
    } else if (this.onBox && !this.pinched) {
      this.onBox(this.#boxTo(event), false);
    } else {
      const [from, to] = [this.#inPhoto(last), this.#inPhoto(event)];
      this.show(this.x + from.x - to.x, this.y + from.y - to.y, this.share);
    }
  }

  #release(event) {
    if (!this.pointers.delete(event.pointerId) || this.pinched) return;
    if (this.onBox) return this.moved && this.onBox(this.#boxTo(event), true);
    const point = this.#inPhoto(event);
    if (!this.moved && point.x >= 0 && point.y >= 0 && point.x <= this.width && point.y <= this.height) this.onTap(point);
  }
}
