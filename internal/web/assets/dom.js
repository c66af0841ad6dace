// Building blocks. Text reaches the page only as text nodes and attribute values, so no name can become markup.

const SVG_TAGS = new Set(["svg", "path", "line", "text"]);

/** Shows characters that could hide or reorder text as escapes. */
const plain = (text) => String(text).replace(/[\p{Cc}\p{Cf}]/gu, (c) => `\\u${c.codePointAt(0).toString(16).padStart(4, "0")}`);

/** Makes an element from "tag.class.class", optional attributes, and children. Null and false are left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false).map((c) => (c instanceof Node ? c : plain(c))));
  return element;
}

/** Replaces an element's children, and gives the focus back to the one with the same data-key. */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.dataset.key ?? focused?.getAttribute("href");
  fill(element, children);
  if (!key) return;
  const heir = [...element.querySelectorAll("[data-key], a")].find((e) => (e.dataset.key ?? e.getAttribute("href")) === key);
  heir?.focus({ preventScroll: true });
  heir?.setSelectionRange?.(focused.selectionStart, focused.selectionEnd);
}

export const href = (view, params = {}) => `#${[view, new URLSearchParams(params).toString()].filter(Boolean).join("?")}`;
export const explainLink = (subject) => h("a", { href: href("queues", { subject }) }, subject);

const number = (n) => n.toLocaleString("en-US", { maximumFractionDigits: n < 100 ? 1 : 0 });
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const whole = (fraction) => (fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(100 * fraction)}%`);
export const share = (fraction) => (fraction === 0 ? "–" : `${fraction < 0.01 ? (100 * fraction).toPrecision(2) : (100 * fraction).toFixed(1)}%`);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const resourceName = (name) => (name === "memory-mb" ? "memory" : name);
const memory = (mb) => (mb < 10 * 2 ** 20 ? `${number(mb / 2 ** 10)} GiB` : `${number(mb / 2 ** 20)} TiB`);
export const amount = (name, n) => (name === "memory-mb" ? memory(n) : `${number(n)} ${name}`);
export const clock = (time, seconds) => new Date(time).toLocaleTimeString([], { hourCycle: "h23", hour: "2-digit", minute: "2-digit", second: seconds && "2-digit" });
export const moment = (time, seconds) => `${new Date(time).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" })}, ${clock(time, seconds)}`;

export const badge = (style, text) => h(`span.badge.${style}`, text);
export const note = (...text) => h("p.faint.small", text);
export const card = (title, ...body) => h("section.card", typeof title === "string" ? h("h2", title) : title, body);
export const list = (title, lines) => lines?.length > 0 && [h("h3", title), h("ul", lines.map((line) => h("li", line)))];
export const swatch = (style, ...text) => h("span", h(`i.${style}`), text);

const width = (fraction) => `${100 * Math.min(fraction, 1)}%`;

/** Draws [style, fraction] bars over each other, and a tick if given. */
export const meter = (bars, tick) =>
  h("span.meter", { "aria-hidden": true },
    bars.map(([style, fraction]) => h(`i.${style}`, { style: { width: width(fraction) } })),
    tick > 0 && h("b", { style: { left: width(tick) } }));

const PAGE = 200;
const shown = new Map();

/** Draws the first items, and a button for more. How many are shown outlasts a refresh. */
export function paged(key, items, draw) {
  const box = h("div.stack");
  const update = () => {
    const limit = shown.get(key) ?? PAGE;
    const more = () => (shown.set(key, limit * 3), update());
    refill(box, draw(items.slice(0, limit)),
      items.length > limit && h("button", { onclick: more, "data-key": `more ${key}` }, `Show more (${number(items.length - limit)} left)`));
  };
  update();
  return box;
}

/** Each column is [heading, cell(item), class]. */
export const table = (key, columns, items, { attributes = {}, row = () => ({}) } = {}) =>
  paged(key, items, (page) => h("div.scroll", h("table", attributes,
    h("thead", h("tr", columns.map(([heading, , style = ""]) => h(`th.${style}`, { scope: "col" }, heading)))),
    h("tbody", page.map((item) => h("tr", row(item), columns.map(([, cell, style = ""]) => h(`td.${style}`, cell(item)))))))));

/** Lets the arrow keys, Home and End move a position among length things. */
export function stepper(length, get, set, perRow = () => 0) {
  return (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow(), ArrowDown: perRow(), Home: -length, End: length }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    set(Math.max(0, Math.min(length - 1, get() + move)));
  };
}

export async function api(path, params = {}) {
  const reply = await fetch(`api/v1/${path}?${new URLSearchParams(params)}`, { signal: AbortSignal.timeout(60_000) });
  if (reply.ok) return reply.json();
  const body = await reply.json().catch(() => ({ error: reply.statusText }));
  throw new Error(body.error);
}
