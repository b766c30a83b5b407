"use strict";

const SECOND = 1000;
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600].map((s) => s * SECOND);
const TICK_PIXELS = 110;
const WIDEST_SHEET = 2e6;
// With less room than this for each piece of work, arrows and dots would only hide it.
const DENSE_PIXELS = 7;

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function roundStep(least) {
  const clock = least > 5 * SECOND && CLOCK_STEPS.find((step) => step >= least);
  const unit = least > 5 * SECOND ? 3600 * SECOND : 1;
  const power = unit * 10 ** Math.floor(Math.log10(least / unit));
  return clock || [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function clockTime(ms) {
  if (ms > 0 && ms < SECOND) return `${+ms.toFixed(4)} ms`;
  const parts = [[Math.floor(ms / 36e5), "h"], [Math.floor(ms / 6e4) % 60, "min"], [+(ms % 6e4 / SECOND).toFixed(6), "s"]];
  return parts.filter(([count]) => count).map((part) => part.join(" ")).join(" ") || "0 s";
}

function place(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

class Timeline {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.data = JSON.parse(this.find("script").textContent);
    const shapes = [...this.find(".work").children];
    this.work = this.data.work.map(([lane, start, end, tokens, title, facts, sight], index) => {
      const [base, ranges, textOnly, prompt, reply] = sight ?? [];
      const shape = shapes[index];
      return { index, lane, start, end, tokens, title, facts, shape, isCall: !!sight, base, ranges, textOnly, prompt, reply };
    });
    this.messages = [...root.querySelectorAll(".pool li")];
    // A trace may hold the replies, and not what each call was sent.
    this.knowsSight = this.work.some(({ ranges }) => ranges?.length);
    this.marks = this.messages.map(() => "");
    this.viewport = this.find(".viewport");
    this.lanes = this.find(".lanes > svg");
    this.zoom = 1;
    root.classList.add("live");
    this.listen();
    this.select(null);
    this.resized();
  }

  listen() {
    this.lanes.addEventListener("click", (event) => this.select(this.nearest(event)));
    this.lanes.addEventListener("keydown", (event) => this.pressed(event));
    this.lanes.addEventListener("mouseover", ({ target }) => {
      const work = this.work.find(({ shape }) => shape === target);
      if (work) this.viewport.title = `${work.title}\n${work.facts}`;
      else this.viewport.removeAttribute("title");
    });
    this.find(".pool").addEventListener("click", ({ target }) => {
      const id = this.messages.indexOf(target.closest("li"));
      const author = this.work.find(({ reply }) => reply === id);
      if (author && getSelection().isCollapsed) this.select(author, { scrollsPool: false });
    });
    this.find("input").addEventListener("change", () => this.select(this.selected));
    for (const button of this.root.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => this.zoomBy(+button.dataset.zoom));
    }
    this.viewport.addEventListener("scroll", () => this.drawTicks());
    addEventListener("resize", () => this.resized());
  }

  pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { work, selected } = this;
    const page = Math.ceil(work.length / 20);
    const moved = (by) => work[selected ? Math.max(0, Math.min(work.length - 1, selected.index + by)) : 0];
    const action = {
      ArrowRight: () => this.select(moved(1)),
      ArrowLeft: () => this.select(moved(-1)),
      PageDown: () => this.select(moved(page)),
      PageUp: () => this.select(moved(-page)),
      ArrowDown: () => this.select(this.inLaneBeside(1)),
      ArrowUp: () => this.select(this.inLaneBeside(-1)),
      Home: () => this.select(work[0]),
      End: () => this.select(work.at(-1)),
      Escape: () => this.select(null),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
      0: () => this.zoomBy(0),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  share(time) {
    const [low, high] = this.data.time;
    return (time - low) / (high - low);
  }

  closest(candidates, distance) {
    return candidates.reduce((best, work) => (best && distance(best) <= distance(work) ? best : work), null);
  }

  // Work can be thinner than a pixel, so a click beside it counts.
  nearest({ target, clientX, clientY }) {
    const hit = this.work.find(({ shape }) => shape === target);
    if (hit && !this.root.classList.contains("dense")) return hit;
    const lane = [...this.find(".lanes .side").children].findIndex((name) => name.getBoundingClientRect().bottom >= clientY);
    const { left, width } = this.lanes.getBoundingClientRect();
    const at = (clientX - left) / width;
    const distance = ({ start, end }) => Math.max(this.share(start) - at, at - this.share(end));
    return this.closest(this.work.filter((work) => work.lane === lane), distance);
  }

  inLaneBeside(direction) {
    if (!this.selected) return this.work[0];
    const { lane, start } = this.selected;
    const beside = this.work.filter((work) => work.lane === lane + direction);
    return this.closest(beside, (work) => Math.abs(work.start - start)) ?? this.selected;
  }

  // The messages that a call saw, in order. Each call lists only what it adds to an earlier one.
  seenBy(call) {
    const chain = [];
    for (let link = call; link; link = this.work[link.base]) chain.push(link);
    const seen = [];
    for (const { ranges, textOnly } of chain.reverse()) {
      const partial = new Set(textOnly);
      for (const [first, last] of ranges) {
        for (let id = first; id <= last; id++) seen.push({ id, isTextOnly: partial.has(id) });
      }
    }
    return seen;
  }

  select(work, { scrollsPool = true } = {}) {
    this.selected?.shape.removeAttribute("aria-selected");
    this.selected = work;
    const seen = work?.isCall ? this.seenBy(work) : [];
    this.root.classList.toggle("has-selection", !!work);
    this.root.classList.toggle("has-call", !!work?.isCall && this.knowsSight);
    this.root.classList.toggle("filtered", !!work?.isCall && this.find("input").checked);
    this.describe(work, seen);
    this.markMessages(seen, work?.reply);
    if (!work) return this.lanes.removeAttribute("aria-activedescendant");
    place(work.shape, { "aria-selected": true, "aria-label": work.title });
    work.shape.parentNode.append(work.shape);
    this.lanes.setAttribute("aria-activedescendant", work.shape.id);
    this.moveCursors(work);
    this.reveal(work);
    if (scrollsPool) this.scrollPoolTo(work.reply ?? seen.at(-1)?.id);
  }

  describe(work, seen) {
    const prompt = this.data.prompts[work?.prompt];
    const distinct = new Set(seen.map(({ id }) => id)).size;
    const repeats = seen.length > distinct ? `, and ${plural(seen.length - distinct, "repeat")}` : "";
    const sight = this.knowsSight
      ? `Saw ${distinct.toLocaleString("en")} of ${plural(this.messages.length, "message")}${repeats}.`
      : "This run does not record any message as seen.";
    this.find(".selection h3").textContent = work?.title ?? "Select a call";
    this.find(".facts").textContent = work?.facts ??
      "Click one to see its details and what it saw. Or tab to the timeline: the arrow keys move, + and − zoom, and Esc clears.";
    this.find(".sight").textContent = work?.isCall ? sight : "";
    this.find(".prompt").textContent = prompt ?? "";
    this.find("details").hidden = !prompt;
  }

  markMessages(seen, reply) {
    const marks = this.messages.map(() => "");
    const isInOrder = seen.every(({ id }, position) => !position || seen[position - 1].id < id);
    seen.forEach(({ id, isTextOnly }, position) => {
      const mark = (isInOrder ? "seen" : `seen as no. ${position + 1}`) + (isTextOnly ? ", text only" : "");
      marks[id] = marks[id] ? `${marks[id].replace(" and again", "")} and again` : mark;
    });
    if (reply != null) marks[reply] = "its reply";
    marks.forEach((mark, id) => {
      if (mark === this.marks[id]) return;
      if (mark) this.messages[id].dataset.mark = mark;
      else delete this.messages[id].dataset.mark;
    });
    this.marks = marks;
    for (const group of this.root.querySelectorAll(".pool ol")) {
      group.classList.toggle("unseen", !group.querySelector("[data-mark]"));
    }
  }

  scrollPoolTo(id) {
    const [pool, message] = [this.find(".pool"), this.messages[id]];
    if (!message) return;
    message.parentNode.style.contentVisibility = "visible";
    const align = () => {
      const [inner, outer] = [message, pool].map((element) => element.getBoundingClientRect());
      pool.scrollTop += Math.min(inner.top - outer.top, inner.bottom - outer.bottom + 48);
    };
    // The groups that come into view only then get their true heights.
    align();
    requestAnimationFrame(() => requestAnimationFrame(align));
  }

  moveCursors({ start, end, tokens }) {
    const x = `${this.share((start + end) / 2) * 100}%`;
    place(this.find(".lanes .cursor"), { x1: x, x2: x });
    const dot = this.find(".context .cursor");
    const cy = `${100 - (100 * tokens) / this.data.mostTokens}%`;
    if (dot) place(dot, { cx: x, cy, visibility: tokens == null ? "hidden" : "visible" });
  }

  // Scrolls the timeline, and not the page, until the work is clear of the names and the axes.
  reveal({ shape }, isCentred = false) {
    const edges = (selector) => this.find(selector).getBoundingClientRect();
    const box = shape.getBoundingClientRect();
    const [left, right] = [edges(".lanes .side").right, edges(".viewport").right];
    const [top, bottom] = [edges(".axis").bottom, edges(".context").top];
    if (isCentred || box.left < left || box.right > right) this.viewport.scrollLeft += (box.left + box.right - left - right) / 2;
    if (box.top < top || box.bottom > bottom) this.viewport.scrollTop += (box.top + box.bottom - top - bottom) / 2;
  }

  zoomBy(factor) {
    const { viewport } = this;
    const middle = (viewport.scrollLeft + viewport.clientWidth / 2) / viewport.scrollWidth;
    this.zoom = Math.max(1, Math.min(this.zoom * factor, WIDEST_SHEET / viewport.clientWidth));
    this.find(".sheet").style.width = `${this.zoom * 100}%`;
    viewport.scrollLeft = middle * viewport.scrollWidth - viewport.clientWidth / 2;
    if (this.selected) this.reveal(this.selected, true);
    this.resized();
  }

  resized() {
    const { width } = this.lanes.getBoundingClientRect();
    this.root.classList.toggle("dense", width / this.work.length < DENSE_PIXELS);
    const labels = [...this.root.querySelectorAll(".labels svg")];
    const fits = labels.map((label) => label.firstChild.getComputedTextLength() + 10 <= label.width.baseVal.value);
    labels.forEach((label, position) => label.classList.toggle("cramped", !fits[position]));
    this.drawTicks();
  }

  drawTicks() {
    if (this.data.untimed) return;
    const axis = this.find(".axis svg");
    const [low, high] = this.data.time;
    const perPixel = (high - low) / axis.getBoundingClientRect().width;
    const step = roundStep(TICK_PIXELS * perPixel * (this.zoom > 1 ? 1.3 : 0.7));
    const from = low + this.viewport.scrollLeft * perPixel;
    const to = Math.min(high, from + this.viewport.clientWidth * perPixel);
    const create = (name, attributes) => place(document.createElementNS(axis.namespaceURI, name), attributes);
    axis.replaceChildren();
    for (let count = Math.floor(from / step); count * step <= to; count++) {
      const [x, time] = [`${this.share(count * step) * 100}%`, clockTime(count * step)];
      const label = create("text", { x, dx: 4, y: 17 });
      label.textContent = (high - count * step) / perPixel > 6 * time.length ? time : "";
      axis.append(create("line", { x1: x, x2: x, y1: 6, y2: 24 }), label);
    }
  }
}

for (const root of document.querySelectorAll(".timeline")) new Timeline(root);
