import { api, badge, card, explainLink, h, moment, note, table } from "./dom.js";

const OUTLOOKS = { late: "bad", "at-risk": "warn", "on-time": "good" };
const NAMED_QUEUES = 4;

export const inTrouble = (deadline) => deadline.outlook === "late" || deadline.outlook === "at-risk";

export const deadlineTable = (key, deadlines) => table(key, [
  ["Outlook", (d) => badge(OUTLOOKS[d.outlook] ?? "faint", d.outlook)],
  ["Due", (d) => (d.due ? moment(d.due) : "–"), "nowrap"],
  ["Predicted finish", (d) => (d.finish ? moment(d.finish) : "unknown"), "nowrap"],
  ["Application", (d) => [explainLink(d.app), [d.job, d.note].filter(Boolean).map((text) => note(text))]],
  ["Queue and user", (d) => [explainLink(d.queue), note(d.user)]],
], deadlines);

function effect({ freeze, policy, queues = [] }) {
  const more = queues.length > NAMED_QUEUES ? ` and ${queues.length - NAMED_QUEUES} more` : "";
  return [freeze && "No writes", policy && `Policy ${policy}`, queues.length > 0 && `Other terms for ${queues.slice(0, NAMED_QUEUES).join(", ")}${more}`]
    .filter(Boolean).join("; ");
}

export async function schedule() {
  const { time, windows, deadlines } = await api("schedule");
  return [
    card("Deadlines", deadlines.length ? deadlineTable("deadlines", deadlines) : note("No live application carries a deadline or workflow tag.")),
    card("Windows in the next seven days", windows.length ? table("windows", [
      ["Window", (w) => [h("strong", w.name), " ", Date.parse(w.start) <= Date.parse(time) && badge("good", "in force")]],
      ["From", (w) => moment(w.start), "nowrap"],
      ["To", (w) => moment(w.end), "nowrap"],
      ["Effect", effect],
    ], windows) : note("None. Windows in fairlead.yaml change entitlements or the policy by the time of day, or freeze all writes."),
    windows.length > 0 && note(`Times are in your browser's zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`)),
  ];
}
