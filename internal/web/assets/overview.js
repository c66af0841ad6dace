import { chart } from "./chart.js";
import { api, badge, capital, card, clock, count, explainLink, h, href, meter, moment, note, resourceName, table, whole } from "./dom.js";
import { figureColumns, meterLegend } from "./queues.js";
import { deadlineTable, inTrouble } from "./schedule.js";

const LISTED = 6;

function tile(title, kind, value, caption, baseline) {
  const points = Math.round(100 * value) - Math.round(100 * baseline);
  return h(`div.tile.${kind === "predicted" ? "modelled" : ""}`,
    h("div.spread", h("h3", title), badge(kind, capital(kind))),
    h(`div.figure.${kind}`, whole(value), Math.abs(points) > 0 && h(`small.${points > 0 ? "good" : "bad"}`, `${points > 0 ? "+" : "−"}${count(Math.abs(points), "point")}`)),
    meter([[kind, value]]), note(caption));
}

function gainCard({ gain, mode }) {
  const { measured_now: now, measured_before: before, predicted_stock: stock, predicted_plan: planned } = gain;
  const tiles = now && [
    tile("Without fairlead", "predicted", stock, "Your own settings, same load"),
    before && tile("Before steering", "measured", before.attainment, `Under the load at ${clock(before.time)}`),
    tile(gain.steered ? "With fairlead" : "Now", "measured", now.attainment,
      now.cycles > 1 ? `Mean of the last ${now.cycles} cycles` : "The last cycle", before?.attainment),
    // The plan is credited only with what it adds to both the measurement and the model.
    planned != null && tile("With the plan", "predicted", planned, mode === "dry-run" ? "Not applied: this is a dry run" : "Once containers have turned over", Math.max(now.attainment, stock)),
    Object.entries(now.use).slice(0, 2).map(([name, use]) =>
      tile(`${capital(resourceName(name))} in use`, "measured", use, before ? `${whole(before.use[name] ?? 0)} before steering` : "Allocated on running nodes", before?.use[name])),
  ];
  return card(h("p.faint", gain.steered ? "What has fairlead gained?" : "What would fairlead gain?"), h("h1", gain.headline), tiles && h("div.tiles", tiles));
}

function charts({ samples, queues }) {
  const titled = (title, text, lines) => card(h("div", h("h2", title), note(text)), chart(title, samples, lines));
  return h("div.columns",
    titled("Worst-off queue", "Its share as a part of its target.", [
      { name: "Measured", style: "measured", values: samples.map((s) => s.attainment?.now) },
      { name: "Predicted without fairlead", style: "predicted", dashed: true, values: samples.map((s) => s.attainment?.stock) },
    ]),
    titled("Shares", "Measured for the largest queues. Targets are dashed.", queues.flatMap((q, i) => [
      { style: `series${i}`, dashed: true, values: q.target },
      { style: `series${i}`, name: q.name.replace(/^root\./, "") + (q.partition ? ` [${q.partition}]` : ""), values: q.share },
    ])),
    titled("Resources in use", "Measured on running nodes.", Object.keys(samples.at(-1).use).map((name, i) =>
      ({ name: capital(resourceName(name)), style: `series${i % 6}`, values: samples.map((s) => s.use[name]) }))));
}

function decision(summary, windows) {
  const next = windows.find((w) => Date.parse(w.start) > Date.parse(summary.time));
  return card(h("div.spread", h("h2", "Latest decision"), badge("faint", summary.verdict)),
    h("p", summary.reason),
    summary.plugin && note(summary.plugin),
    summary.read_only && h("p.warn", `fairlead cannot write here: ${summary.read_only}`),
    summary.windows && note(`In force: ${summary.windows.join(", ")}.`),
    next && note(`Next window: ${next.name}, from ${moment(next.start)}.`),
    h("a", { href: href("plan") }, summary.steps > 0 ? `See the plan's ${count(summary.steps, "step")}` : "See the plan"));
}

export async function overview(summary) {
  const [timeline, { queues }, { windows, deadlines }] = await Promise.all([api("timeline"), api("queues"), api("schedule")]);
  const neediest = queues.filter((q) => q.leaf && q.target > 0).sort((a, b) => a.share / a.target - b.share / b.target).slice(0, LISTED);
  const troubled = deadlines.filter(inTrouble).slice(0, LISTED);
  return [
    gainCard(summary),
    charts(timeline),
    h("div.split",
      card(h("div.spread", h("h2", "Queues furthest from their targets"), meterLegend()),
        neediest.length ? table("neediest", [["Queue", (q) => explainLink(q.name)], ...figureColumns(neediest)], neediest) : note("No queue has a target.")),
      decision(summary, windows)),
    troubled.length > 0 && card("Deadlines at risk", deadlineTable("troubled", troubled)),
  ];
}
