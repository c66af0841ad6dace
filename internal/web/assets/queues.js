import { chart } from "./chart.js";
import { api, badge, capital, card, h, href, list, meter, note, refill, share, swatch, table, whole } from "./dom.js";

// With more rows than this, the tree starts with only its first level open.
const OPEN_UP_TO = 60;

const opened = new Map();
let filter = "";
let cursor;

const keyOf = (q) => JSON.stringify([q.partition, q.name]);

export const meterLegend = () => h("div.legend.faint", swatch("block.measured", "Share"), swatch("block.demand", "Demand"), h("span", h("strong.tick", "| "), "Target"));

/** The columns of figures. Among many queues each bar has a scale of its own, or none would show. */
export function figureColumns(rows) {
  const extent = (q) => 1.25 * Math.max(q.share, q.target, 1e-9);
  const common = rows.length <= OPEN_UP_TO && Math.min(1, Math.max(...rows.map(extent)));
  const bar = (q, scale = common || extent(q)) => meter([["demand", q.demand / scale], ["measured", q.share / scale]], q.target / scale);
  return [
    ...["entitlement", "demand", "share", "target"].map((name) => [capital(name), (q) => share(q[name]), "number"]),
    ["Share against target", bar],
  ];
}

function tree(rows, subject) {
  const box = h("div");
  const isOpen = (q) => filter !== "" || (opened.get(keyOf(q)) ?? (q.depth === 0 || rows.length <= OPEN_UP_TO || subject?.startsWith(`${q.name}.`) === true));
  const explain = (q) => (location.hash = href("queues", { subject: q.name }));
  const toggle = (q) => (opened.set(keyOf(q), !isOpen(q)), update());

  function visible() {
    if (filter) return rows.filter((q) => q.name.toLowerCase().includes(filter.toLowerCase()));
    let hiddenBelow = Infinity;
    return rows.filter((q) => {
      if (q.depth > hiddenBelow) return false;
      hiddenBelow = q.leaf || isOpen(q) ? Infinity : q.depth;
      return true;
    });
  }

  function onKey(event, q) {
    const row = event.currentTarget;
    const all = [...row.parentNode.children];
    const parent = () => all.slice(0, all.indexOf(row)).findLast((other) => +other.ariaLevel < +row.ariaLevel);
    const action = {
      ArrowDown: () => row.nextElementSibling?.focus(),
      ArrowUp: () => row.previousElementSibling?.focus(),
      Home: () => all[0].focus(),
      End: () => all.at(-1).focus(),
      ArrowRight: () => (row.ariaExpanded === "false" ? toggle(q) : row.ariaExpanded && row.nextElementSibling?.focus()),
      ArrowLeft: () => (row.ariaExpanded === "true" ? toggle(q) : parent()?.focus()),
      Enter: () => explain(q),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }

  function rove(event, q) {
    box.querySelector('tr[tabindex="0"]')?.setAttribute("tabindex", -1);
    event.currentTarget.tabIndex = 0;
    cursor = keyOf(q);
  }

  const name = (q) => h("div", { style: { paddingLeft: `${filter ? 0 : q.depth}rem` } },
    h("span.twisty", { "aria-hidden": true, onclick: (event) => q.leaf || (event.stopPropagation(), toggle(q)) }),
    filter ? q.name : q.name.split(".").at(-1), " ", q.partition && (filter !== "" || q.depth === 0) && badge("faint", q.partition));
  const row = (q) => ({
    "data-key": keyOf(q), tabindex: keyOf(q) === cursor ? 0 : -1, "aria-level": q.depth + 1, "aria-selected": q.name === subject,
    "aria-expanded": q.leaf || filter ? null : isOpen(q),
    onclick: () => explain(q), onkeydown: (event) => onKey(event, q), onfocus: (event) => rove(event, q),
  });
  const columns = [["Queue", name], ...figureColumns(rows)];
  function update() {
    const shown = visible();
    refill(box, shown.length ? table("tree", columns, shown, { attributes: { role: "treegrid", "aria-label": "Queues" }, row }) : note("No queue matches."));
    if (!box.querySelector('tr[tabindex="0"]')) box.querySelector("tbody tr")?.setAttribute("tabindex", 0);
  }
  update();

  const search = h("input", {
    type: "search", value: filter, placeholder: "Filter by name", "aria-label": "Filter queues by name", "data-key": "filter",
    oninput: (event) => ((filter = event.target.value), update()),
  });
  return card(h("div.spread", h("h2", "Queues"), meterLegend(), search), box,
    note("Every figure is a dominant share: the largest fraction that the queue has of any one resource."));
}

async function partCard(part) {
  const { name, partition = "", leaf } = part.queue;
  const timeline = leaf && (await api("timeline", { queue: name, partition }));
  return card(h("div.spread", h("span.faint", "What binds it"), badge("faint", part.binding)), h("h2", part.headline),
    list("Why", part.reasons), list("What would change it", part.remedies),
    list("Where its containers fit best", part.preferred_shapes?.map((s) => `${whole(s.fraction)} on nodes of ${s.shape}`)),
    timeline && [h("h3", `${name} over time`), chart(`Share in ${partition || "the cluster"}`, timeline.samples, [
      { name: "Share", style: "measured", values: timeline.queues[0].share },
      { name: "Target", style: "faint", dashed: true, values: timeline.queues[0].target },
    ])]);
}

export async function queues(_, params) {
  const { queues: rows } = await api("queues");
  let subject = params.get("subject");
  let panel = card("Why does a queue get what it gets?", note("Choose a queue, or type an application's id in the box at the top. In the tree, the arrow keys move and Enter explains."));
  if (subject) {
    try {
      const answer = await api("explain", { subject });
      subject = answer.parts[0].queue.name;
      panel = await Promise.all(answer.parts.map(partCard));
    } catch (error) {
      panel = card("No explanation", h("p", `${capital(error.message)}.`));
    }
  }
  return h("div.split", tree(rows, subject), h("aside.stack", { "aria-label": "Explanation" }, panel));
}
