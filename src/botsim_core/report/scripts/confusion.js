// The heat map of what was meant against what was taken.

const HEAT_WHOLE = 25;
const HEAT_MOST = 50;

VIEWS.set("confusion", (parameters) => {
  const { split } = parameters;
  const { confusion, clusters } = sectionOf(parameters);
  const rows = new Map(Object.entries(confusion).map(([meant, row]) => [meant, new Map(Object.entries(row))]));
  const top = [
    heading("Confusion"),
    h("p.note", "Each row is what the user meant, and each column what the bot took it for. Shades are shares of the row."),
    h("div.controls", splitSwitch("confusion", parameters)),
  ];
  if (!rows.size) return [top, h("p.card", "No test phrase was judged here.")];

  const errors = new Map([...rows.keys()].map((name) => [name, 0]));
  for (const [meant, row] of rows) {
    for (const [taken, count] of row) {
      if (taken === meant) continue;
      for (const name of [meant, taken].filter(Boolean)) errors.set(name, (errors.get(name) ?? 0) + count);
    }
  }
  const ranked = [...errors.keys()].sort((a, b) => errors.get(b) - errors.get(a));
  const erring = ranked.filter((name) => errors.get(name));
  const kept = ranked.length > HEAT_WHOLE && erring.length ? erring : ranked;
  const names = [...new Set([...clusters.flat(), ...kept])].slice(0, HEAT_MOST);
  const groups = clusters.map((group) =>
    h("li", h("span.tag", group.length), h("span", group.map((name, n) => [n > 0 && ", ", link("intents", { name, split }, name)]))),
  );
  return [
    top,
    names.length < ranked.length && h("p.note", `Of ${ranked.length} intents, ${erring.length} have errors. ${names.length < erring.length ? `The ${names.length} worst` : "Only those"} are shown.`),
    h("div.card.scroll", { tabindex: 0 }, heatMap(rows, names, split)),
    h("h2", "Clusters of confused intents"),
    groups.length ? h("ul.card.list", groups) : h("p.card", "No intent is often taken for another."),
  ];
});

function heatMap(rows, names, split) {
  const hidden = (taken) => taken && !names.includes(taken);
  const others = names.some((name) => [...(rows.get(name)?.keys() ?? [])].some(hidden));
  const columns = [...names, "", ...(others ? [null] : [])];
  const title = (taken) => (taken == null ? "(others)" : taken || "(fallback)");
  const shade = (share) => 12 + 63 * Math.sqrt(share);

  function cell(meant, taken, row) {
    const count = taken == null ? sum([...row].map(([name, n]) => (hidden(name) ? n : 0))) : row.get(taken);
    if (!count) return h("td");
    const tone = `var(--${taken === meant ? "passed" : "failed"}) ${shade(count / sum([...row.values()]))}%`;
    const label = `${meant} taken for ${title(taken)}: ${count}`;
    const href = address("transcripts", { intent: meant, taken, split });
    return h("td", { style: `background: color-mix(in srgb, ${tone}, transparent)` }, h("a", { href, title: label, "aria-label": label }, count));
  }

  const head = columns.map((taken) => h("th", { scope: "col", title: title(taken) }, h("span", clipped(title(taken), 28))));
  const body = names.map((meant) =>
    h(
      "tr",
      h("th", { scope: "row", title: meant }, link("intents", { name: meant, split }, clipped(meant, 40))),
      columns.map((taken) => cell(meant, taken, rows.get(meant) ?? new Map())),
    ),
  );
  return h("table.heat", { style: `--cell: ${Math.max(30, Math.min(60, 700 / columns.length))}px` }, h("thead", h("tr", h("th"), head)), h("tbody", body));
}
