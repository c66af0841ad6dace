// The plan, and the history of the plans that were made.
import { api, badge, capital, card, count, explainLink, h, href, list, moment, note, paged, share, table, whole } from "./dom.js";

const LINE_STYLES = [[/^ *\d+\. /, "step"], [/^ +\+ /, "good"], [/^ +- /, "bad"], [/^ +~ /, "warn"], [/^ +(\(|\.\.\.)/, "faint"]];
const MOVERS = 5;

const detail = (params) => (params.has("all") ? { all: "" } : {});

function diff(view, params, lines) {
  const { all, ...others } = Object.fromEntries(params);
  const styleOf = (line) => LINE_STYLES.find(([pattern]) => pattern.test(line))?.[1] ?? "";
  return [
    paged(`diff ${view}`, lines, (page) => h("pre.diff", page.map((line) => h(`span.${styleOf(line)}`, line)))),
    h("a", { href: href(view, all == null ? { ...others, all: "" } : others), "data-key": "all" }, all == null ? "Show every setting, mark and node (--all)" : "Show less"),
  ];
}

function movers(queues) {
  const most = (sign) => queues.map((q) => [q, sign * (q.predicted - q.share)]).filter(([, by]) => by > 0)
    .sort((a, b) => b[1] - a[1]).slice(0, MOVERS).map(([q]) => q);
  const rows = [...most(1), ...most(-1).reverse()];
  return rows.length > 0 && card("Who gains and who loses most", table("movers", [
    ["Queue", (q) => explainLink(q.name)],
    ["Measured", (q) => share(q.share), "number"],
    ["Predicted", (q) => (q.predicted < q.share ? h("span.bad", "▼ ", share(q.predicted)) : h("span.good", "▲ ", share(q.predicted))), "number"],
  ], rows));
}

export async function plan(summary, params) {
  const { plan: p, summary: brief, diff: lines } = await api("plan", detail(params));
  const fate = summary.mode === "dry-run" ? "Pending: this is a dry run, so nothing was written." : summary.failed ? "The cycle failed, so this may not have been written." : "The daemon has written this.";
  return h("div.split",
    card(h("div.spread", h("h2", brief ? capital(brief) : "No change is pending"), badge("faint", p.verdict)), h("p", p.reason),
      brief !== "" ? [note(fate), diff("plan", params, lines)] : h("a", { href: href("history") }, "See earlier changes"),
      list("Still draining", p.draining), list("Notes", p.notes)),
    h("div.stack", ["steer", "revert"].includes(p.verdict) && p.attainment.predicted > 0 && movers(p.queues ?? [])));
}

const outcome = (change) => badge(change.result === "applied" ? "good" : "bad", change.result);

async function changeCard(id, params) {
  const { change, steps, steps_made: made, diff: lines } = await api(`history/${id}`, detail(params));
  return card(h("div.spread", h("h2", `Change ${change.id}: ${change.summary}`), outcome(change)), h("p", change.reason),
    note(`By ${change.command} on ${moment(change.time, true)}; ${made} of ${count(steps.length, "step")} made. `, h("code", `fairlead history ${change.id}`), " has the whole record."),
    diff("history", params, lines));
}

export async function changes(_, params) {
  const { changes: all } = await api("history");
  if (all.length === 0) return card("History", note("The journal in this state folder has no changes."));
  const chosen = all.find((change) => change.id === +params.get("id")) ?? all[0];
  return h("div.split.flipped",
    card("History", table("history", [
      ["Change", (c) => [h("a", { href: href("history", { id: c.id }) }, `${c.id}. ${capital(c.summary)}`),
        note(moment(c.time, true), c.attainment.predicted > 0 && ` · ${whole(c.attainment.now)} measured, ${whole(c.attainment.predicted)} predicted`)]],
      ["Result", outcome],
    ], all, { row: (c) => ({ class: c === chosen ? "current" : null }) })),
    await changeCard(chosen.id, params));
}
