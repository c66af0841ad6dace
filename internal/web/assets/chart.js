import { clock, count, fill, h, share, stepper, swatch } from "./dom.js";

const BOX = { width: 400, height: 178, left: 42, right: 392, top: 14, bottom: 156 };

function axisTop(highest) {
  const power = 10 ** Math.floor(Math.log10(highest || 1));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= highest * 0.999);
}

function pathOf(values, x, y) {
  return values.map((value, i) => {
    if (value == null) return "";
    const point = `${x(i).toFixed(1)} ${y(value).toFixed(1)}`;
    return values[i - 1] == null ? `M${point}h0` : `L${point}`;
  }).join("");
}

/**
 * Plots fractions over the timeline's samples, with a mark at each change.
 * A line is {values, style, dashed, name}; one without a name stays out of the legend.
 */
export function chart(title, samples, lines) {
  const times = samples.map((s) => Date.parse(s.time));
  const last = times.length - 1;
  const span = times[last] - times[0];
  const top = axisTop(Math.max(0, ...lines.flatMap((line) => line.values.map((value) => value ?? 0))));
  const x = (i) => (span ? BOX.left + ((BOX.right - BOX.left) * (times[i] - times[0])) / span : BOX.right);
  const y = (value) => BOX.bottom - ((BOX.bottom - BOX.top) * value) / top;

  const cursor = h("line.cursor", { y1: BOX.top, y2: BOX.bottom });
  const legend = h("div.legend");
  const caption = h("p.faint.small.readout");
  const marks = `▼ ${count(samples.filter((s) => s.change).length, "change")} in this time`;
  let at = last;
  function point(i, visible = true) {
    at = i;
    cursor.setAttribute("transform", `translate(${x(i)})`);
    cursor.setAttribute("visibility", visible ? "visible" : "hidden");
    fill(legend, lines.filter((line) => line.name).map((line) =>
      swatch(`${line.style}.${line.dashed ? "dashed" : ""}`, line.name, " ", h("strong", share(line.values[i] ?? 0)))));
    fill(caption, visible ? [clock(times[i], true), samples[i].change && `, then: ${samples[i].change}`] : marks);
  }
  function follow(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const away = (i) => Math.abs(x(i) - ((event.clientX - box.left) / box.width) * BOX.width);
    point(times.reduce((best, _, i) => (away(i) < away(best) ? i : best), 0));
  }
  const rest = () => point(last, false);
  rest();

  const svg = h("svg", {
    viewBox: `0 0 ${BOX.width} ${BOX.height}`, tabindex: 0, role: "img", "data-key": title, "aria-label": `${title}. The arrow keys move through time.`,
    onpointermove: follow, onpointerleave: rest, onblur: rest, onkeydown: stepper(times.length, () => at, point),
  },
  [0, top / 2, top].map((value) => [
    h("line.grid", { x1: BOX.left, x2: BOX.right, y1: y(value), y2: y(value) }),
    h("text", { x: BOX.left - 6, y: y(value) + 4, "text-anchor": "end" }, `${+(100 * value).toPrecision(3)}%`),
  ]),
  span > 0 && h("text", { x: BOX.left, y: BOX.height - 5 }, clock(times[0])),
  h("text", { x: BOX.right, y: BOX.height - 5, "text-anchor": "end" }, clock(times[last])),
  samples.map((s, i) => s.change != null && h("path.mark", { d: `M${x(i)} ${BOX.bottom}V9l-3.5 -7h7l-3.5 7` })),
  lines.map((line) => h(`path.line.${line.style}.${line.dashed ? "dashed" : ""}`, { d: pathOf(line.values, x, y) })),
  cursor);
  return h("div.chart", svg, h("div", { "aria-live": "polite" }, legend, caption));
}
