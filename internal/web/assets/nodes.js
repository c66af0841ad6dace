import { amount, api, capital, card, count, explainLink, fill, h, meter, note, paged, resourceName, stepper, swatch, whole } from "./dom.js";

const NAMED_QUEUES = 5;

// A redrawn map takes its size at once from the last one, or the page would jump at every cycle.
let lastWidth = 0;

const sum = (groups, field, r) => groups.reduce((total, group) => total + group[field][r], 0);
const fraction = (part, total) => (total > 0 ? part / total : 0);

/** Draws a cell for each node, with a bar for each resource. A canvas stays quick with thousands. */
function cells(group, resources, barWidth) {
  const size = { width: barWidth * resources.length + Math.ceil(barWidth / 2), height: Math.ceil(barWidth * 3.6) + 2 };
  const readout = h("p.faint.small.readout", { "aria-live": "polite" });
  let [at, perRow] = [-1, 1];
  const canvas = h("canvas", {
    width: 0, height: size.height, tabindex: 0, role: "img", "data-key": `${group.label} ${group.shape}`,
    "aria-label": `${count(group.nodes.length, "node")} of ${group.shape}. The arrow keys move between them.`,
    onkeydown: stepper(group.nodes.length, () => at, choose, () => perRow),
    onpointermove: (event) => choose(Math.floor(event.offsetY / size.height) * perRow + Math.floor(event.offsetX / size.width)),
  });

  function choose(i) {
    const node = group.nodes[i];
    if (!node || i === at) return;
    at = i;
    fill(readout, `${node.id}: `, resources.map((name, r) => `${amount(name, node.used[r])} of ${amount(name, node.total[r])}`).join(", "), node.stranded && "; the rest is stranded");
    paint();
  }

  function paint() {
    const rows = Math.ceil(group.nodes.length / perRow);
    [canvas.width, canvas.height] = [perRow * size.width * devicePixelRatio, rows * size.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    // The style sheet lends the theme's colours through properties that a canvas has no other use for.
    const { color: used, borderTopColor: stranded, textDecorationColor: free, caretColor: chosen } = getComputedStyle(canvas);
    const [bar, height] = [barWidth > 4 ? barWidth - 1 : barWidth, size.height - Math.ceil(barWidth / 2)];
    group.nodes.forEach((node, i) => {
      const [x, y] = [(i % perRow) * size.width, Math.floor(i / perRow) * size.height];
      node.total.forEach((total, r) => {
        const filled = Math.round(height * Math.min(1, fraction(node.used[r], total)));
        pen.fillStyle = node.stranded && total > 0 ? stranded : free;
        pen.fillRect(x + r * barWidth, y, bar, height - filled);
        pen.fillStyle = i === at ? chosen : used;
        pen.fillRect(x + r * barWidth, y + height - filled, bar, filled);
      });
    });
  }

  const box = h("div", canvas, readout);
  function fit(width) {
    perRow = Math.max(1, Math.min(group.nodes.length, Math.floor(width / size.width)));
    Object.assign(canvas.style, { width: `${perRow * size.width}px`, height: `${Math.ceil(group.nodes.length / perRow) * size.height}px` });
  }
  if (lastWidth) fit(lastWidth);
  let drawnFor;
  new ResizeObserver(([{ contentRect: { width } }], observer) => {
    if (!box.isConnected) return observer.disconnect();
    if (width === drawnFor) return;
    drawnFor = lastWidth = width;
    requestAnimationFrame(() => (fit(width), paint()));
  }).observe(box);
  return box;
}

function totals(groups, resources) {
  return resources.map((name, r) => {
    const [total, used, stranded] = ["total", "used", "stranded"].map((field) => sum(groups, field, r));
    return { name, total, stranded, usedPart: fraction(used, total), strandedPart: fraction(stranded, total) };
  });
}

function groupRow(group, resources, barWidth) {
  return h("div.group",
    h("div", h("h3", `${group.nodes.length.toLocaleString("en-US")} × ${group.shape}`),
      totals([group], resources).filter((t) => t.total > 0).map((t) =>
        note(`${capital(resourceName(t.name))}: ${whole(t.usedPart)} in use`, t.stranded > 0 && [", ", h("span.warn", `${whole(t.strandedPart)} stranded`)]))),
    cells(group, resources, barWidth));
}

export async function nodes(summary) {
  const [{ resources, groups, unavailable }, { queues }] = await Promise.all([api("nodes"), api("queues")]);
  const barWidth = Math.max(3, Math.min(13, Math.round(200 / Math.sqrt(summary.cluster.nodes))));
  const pools = [...Map.groupBy(groups, (group) => group.label)];
  const tiles = totals(groups, resources).map((t) => h("div.tile",
    h("h3", `Stranded ${resourceName(t.name)}`), h(`div.figure.${t.stranded > 0 ? "warn" : "faint"}`, amount(t.name, t.stranded)),
    meter([["stranded", t.usedPart + t.strandedPart], ["measured", t.usedPart]]),
    note(`Of ${amount(t.name, t.total)}, ${whole(t.usedPart)} is in use and ${whole(t.strandedPart)} is stranded.`)));
  const poolCard = ([label, members]) => {
    const homed = queues.filter((q) => q.leaf && q.target > 0 && (q.partition ?? "") === label);
    return card(h("div.spread", h("h2", label || "Default partition"), homed.length > 0 && note("Planned for ",
      homed.slice(0, NAMED_QUEUES).map((q, i) => [i > 0 && ", ", explainLink(q.name)]), homed.length > NAMED_QUEUES && ` and ${homed.length - NAMED_QUEUES} more`)),
    members.map((group) => groupRow(group, resources, barWidth)));
  };
  return [
    card(h("div.spread", h("h2", "Nodes by partition and shape"), h("div.legend.faint", swatch("block.measured", "In use"), swatch("block.stranded", "Stranded"), swatch("block.free", "Free"))),
      h("div.tiles", tiles),
      note(`Each node below has one bar for each resource: ${resources.map(resourceName).join(", ")}. What is free on a node is stranded when no waiting container fits in it.`,
        unavailable > 0 && ` Not shown: ${count(unavailable, "node")} out of service.`)),
    paged("pools", pools, (page) => page.map(poolCard)),
  ];
}
