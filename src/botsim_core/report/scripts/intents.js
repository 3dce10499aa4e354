// The table of intents, and a page for each.

const INTENT_COLUMNS = {
  passed: "Passed",
  completed: "Tasks finished",
  intent_errors: "Requests misunderstood",
  entity_errors: "Answers refused or misread",
  other_errors: "Other faults",
  precision: "Precision",
  recall: "Recall",
  f1: "F1",
};

VIEWS.set("intents", (parameters) => (parameters.name == null ? intentTable(parameters) : intentPage(parameters)));

function intentTable(parameters) {
  const sort = Object.hasOwn(INTENT_COLUMNS, parameters.sort) ? parameters.sort : "passed";
  const descending = sort.endsWith("errors");
  const merit = ([, figures]) => (figures[sort].total ? figures[sort].value * (descending ? -1 : 1) : 2);
  const intents = Object.entries(sectionOf(parameters).intents).sort((a, b) => merit(a) - merit(b));
  const titles = Object.entries(INTENT_COLUMNS).map(([column, title]) =>
    h(
      "th.n",
      { "aria-sort": column === sort && (descending ? "descending" : "ascending") },
      link("intents", { ...parameters, sort: column }, title),
      column === sort && (descending ? "\u00a0↓" : "\u00a0↑"),
    ),
  );
  const rows = intents.map(([name, figures]) =>
    h(
      "tr.stacked",
      h("th", { scope: "row" }, link("intents", { name, split: parameters.split }, breakable(name))),
      h("td", bar(figures.episodes), h("small", counted(figures.episodes.total, "conversation"))),
      Object.keys(INTENT_COLUMNS).map((column) => h("td.n", rate(figures[column]))),
    ),
  );
  return [
    heading("Intents"),
    healthOverview(),
    h("h2", "In this run's conversations"),
    h("p.note", "The worst come first. A column's title sorts by it. Ranges are 95% intervals. Recall is the share of an intent's test phrases that were understood, precision how often the bot was right when it chose the intent, and F1 combines the two."),
    h("div.controls", splitSwitch("intents", parameters)),
    rows.length ? table(["Intent", "Outcomes", ...titles], rows) : h("p.card", "No conversation here is about an intent."),
  ];
}

function intentPage(parameters) {
  const { name, split } = parameters;
  const { intents, confusion } = sectionOf(parameters);
  const top = [
    h("p", link("intents", { split }, "← All intents")),
    heading(name),
    healthCards(name),
    h("div.controls", splitSwitch("intents", parameters), link("transcripts", { intent: name, split }, "Its transcripts")),
  ];
  if (!Object.hasOwn(intents, name)) return [top, h("p.card", "No conversation here is about this intent.")];
  const figures = intents[name];
  const { episodes, latency } = figures;
  const tiles = Object.entries(INTENT_COLUMNS).map(([column, title]) => tile(title, rate(figures[column])));
  const own = DATA.transcripts.filter((transcript) => transcript.intent === name);
  const seen = new Set(own.flatMap((transcript) => transcript.findings));
  const findings = DATA.findings.filter((finding) => seen.has(finding.id) || finding.element === `intent:${name}`);
  const fixes = DATA.suggestions.filter(([element]) => element === `intent:${name}`);
  const misses = DATA.probes.filter((p) => p.intent === name && p.taken !== name && (!split || p.split === split));
  const outcomes = h(
    "div.card",
    h("div.tall", bar(episodes)),
    h("p.legend", OUTCOMES.map((outcome) => episodes[outcome] > 0 && key(outcome, `${episodes[outcome]} ${DATA.outcomes[outcome]}`))),
    h("p.note", `${figures.turns} turns in a conversation, on average.`, latency && ` A reply takes ${Number((latency.p50 * 1000).toPrecision(2))} ms.`),
  );
  const taken = Object.hasOwn(confusion, name) && takenAs(name, confusion[name], split);
  const found = findings.length ? h("ul.card.list", findings.map(findingLink)) : h("p.card", "None.");
  const mends = fixes.map(([, text, reach, tried]) => h("p.card", text, " ", h("small", `${capital(reach)}. `, tried)));
  return [
    top,
    h("div.tiles", tiles.slice(0, 5)),
    h("div.tiles", { style: "margin: 0" }, tiles.slice(5)),
    h(
      "div.columns",
      h("div", h("h2", "Outcomes"), outcomes, taken),
      h("div", h("h2", "Findings"), found, mends.length > 0 && [h("h2", "Fixes"), mends]),
    ),
    misses.length > 0 && [h("h2", "Test phrases that were misunderstood"), probeTable(misses, figures.recall.total - figures.recall.count)],
  ];
}

function takenAs(name, row, split) {
  const total = sum(Object.values(row));
  const rows = Object.entries(row).sort((a, b) => b[1] - a[1]).slice(0, 10).map(([taken, count]) =>
    h(
      "tr",
      h("th", { scope: "row" }, taken ? link("intents", { name: taken, split }, taken) : "(fallback)"),
      h("td", h("span.bar", h(taken === name ? "i.passed" : "i.failed", { style: `flex: ${count}` }), h("i", { style: `flex: ${total - count}` }))),
      h("td.n", count),
    ),
  );
  return [h("h2", "What the bot took its test phrases for"), h("div.card", h("table.plain", rows))];
}

// Paraphrases of one training phrase stand together.
function probeTable(probes, total = probes.length) {
  const origin = (probe) => probe.seed || { design: "a training phrase", real: "a real user" }[probe.source];
  const rows = [...probes].sort((a, b) => origin(a).localeCompare(origin(b), "en")).map((probe) =>
    h(
      "tr",
      h("td", { dir: "auto" }, probe.text),
      h(probe.taken === probe.intent ? "td" : "td.bad", probe.taken || "(fallback)"),
      h("td", h("small", probe.seed ? `rewords “${probe.seed}”` : origin(probe))),
      h("td", h("small", SPLITS[probe.split])),
    ),
  );
  const more = total > probes.length && h("p.note", `${total - probes.length} more are ${DATA.app ? "in the app, under Transcripts" : "in episodes.jsonl"}.`);
  return [table(["The user said", "Taken for", "Source", "Set"], rows), more];
}
