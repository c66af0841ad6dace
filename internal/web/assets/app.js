// Polls the summary, and draws the view that the address names whenever the daemon has run another cycle.
import { changes, plan } from "./changes.js";
import { api, badge, capital, card, clock, count, fill, h, href, note, refill } from "./dom.js";
import { nodes } from "./nodes.js";
import { overview } from "./overview.js";
import { policies } from "./policies.js";
import { queues } from "./queues.js";
import { schedule } from "./schedule.js";

const POLL_MS = 3000;
const VIEWS = new Map(Object.entries({ overview, queues, nodes, plan, history: changes, policies, schedule }));
const MODES = { steering: ["good", "Steering"], "dry-run": ["warn", "Dry run"], starting: ["faint", "Starting"] };

const byId = (id) => document.getElementById(id);
let summary;
let paused = false;
let drawing = 0;

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  return [VIEWS.has(name) ? name : "overview", new URLSearchParams(query)];
}

function drawFrame(current) {
  const { cluster } = summary;
  fill(byId("status"), badge(...MODES[summary.mode]), summary.simulated && badge("faint", "Simulated cluster"),
    cluster && h("span.small", [count(cluster.nodes, "node"), count(cluster.queues, "queue"), summary.policy, `as of ${clock(summary.time, true)}`]
      .filter(Boolean).join(" · ")));
  const flags = { plan: summary.steps > 0 && badge("predicted", summary.steps), schedule: summary.deadlines_at_risk > 0 && badge("bad", summary.deadlines_at_risk) };
  refill(byId("tabs"), [...VIEWS.keys()].map((name) =>
    h("a", { href: href(name), "aria-current": name === current ? "page" : null }, capital(name), " ", flags[name])));
  fill(byId("banners"),
    summary.failed && h("p.bad", "The last cycle failed, so these figures may be out of date. fairlead's log has the cause."),
    summary.alerts?.map((alert) => h("p.warn", alert)));
  document.title = `${capital(current)} · fairlead`;
}

async function draw() {
  if (!summary) return;
  const turn = ++drawing;
  const [name, params] = route();
  drawFrame(name);
  byId("view").setAttribute("aria-busy", true);
  const content = await VIEWS.get(name)(summary, params).catch((error) => card("Nothing to show yet", note(`${capital(error.message)}.`)));
  if (turn !== drawing) return;
  refill(byId("view"), content);
  byId("view").dataset.view = name;
  byId("view").setAttribute("aria-busy", false);
}

async function poll() {
  if (!summary || (!paused && !document.hidden)) {
    try {
      const last = summary;
      summary = await api("summary");
      if (summary.cycle !== last?.cycle || summary.time !== last?.time) await draw();
    } catch {
      if (summary) summary.cycle = -1;
      fill(byId("banners"), h("p.bad", "fairlead does not answer, so these figures may be out of date. Still trying."));
    }
  }
  setTimeout(poll, POLL_MS);
}

const dark = () => (localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);

function applyTheme() {
  document.documentElement.dataset.theme = dark() ? "dark" : "light";
  fill(byId("theme"), dark() ? "Light theme" : "Dark theme");
  draw();
}

byId("theme").addEventListener("click", () => {
  localStorage.theme = dark() ? "light" : "dark";
  applyTheme();
});
byId("pause").addEventListener("click", () => byId("pause").setAttribute("aria-pressed", (paused = !paused)));
byId("skip").addEventListener("click", () => byId("view").focus());
byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = href("queues", { subject: byId("subject").value });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  byId("subject").select();
  byId("subject").focus();
});
addEventListener("hashchange", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
applyTheme();
poll();
