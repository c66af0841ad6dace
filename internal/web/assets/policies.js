import { api, badge, capital, card, explainLink, h, meter, note, resourceName, share, table } from "./dom.js";

const AIMS = {
  drf: "Equal dominant shares, as if all nodes were one. May not fit the nodes.",
  "drf-per-node": "Equal dominant shares on each node by itself.",
  drfh: "Equal dominant shares across unlike nodes.",
  pf: "Proportional fairness: gives up some equality for more work done.",
  maxmin: "Equal shares of one resource.",
  residual: "Meets small demands, and spreads the shortfall over the rest.",
  asset: "Equal sums of the shares of all resources.",
};

export async function policies() {
  const { current, comparison } = await api("policies");
  if (!comparison) return card("Policies side by side", note("No queue is busy, so every policy gives the same."));
  const { resources, policies: all } = comparison;
  const gauge = (value) => [share(value), meter([["predicted", value]])];
  const first = all[0].queues;
  return [
    card(h("div.spread", h("h2", "Policies side by side"), badge("predicted", "Predicted")),
      note("The targets that each policy would set for today's demand in the default partition."),
      table("policies", [
        ["Policy", (p) => [h("strong", p.policy), " ", p.policy === current && badge("good", "in use"), note(AIMS[p.policy])]],
        ["Lowest share", (p) => gauge(p.lowest_share)],
        ...resources.map((name) => [`${capital(resourceName(name))} in use`, (p) => gauge(p.use[name])]),
        ["Demand met", (p) => gauge(p.demand_met)],
        ["Jain's index", (p) => p.jain_index.toFixed(3), "number"],
      ], all, { attributes: { class: "gauges" }, row: (p) => ({ class: p.policy === current ? "current" : null }) })),
    card("Each queue's dominant share", table("policy shares", [
      ["Queue", (i) => explainLink(first[i].name)],
      ...all.map((p) => [p.policy, (i) => share(p.queues[i].dominant_share), p.policy === current ? "number.current" : "number"]),
    ], [...first.keys()])),
  ];
}
