// Intent health: a stand-in's estimate for each intent, and the map of the training phrases.

const ESTIMATE = "BotSIM's own intent model made these estimates from the training phrases alone. Your platform's model may do better or worse, and phrases that only reword each other make an estimate too low.";

const expected = ({ expected_error, low, high }) => [percent(expected_error, 0), " ", h("small", `${percent(low, 0)}–${percent(high, 0)}`)];
const rivalLinks = (health) => health.confused_with.map((name) => h("div", link("intents", { name }, breakable(name))));
const healthReasons = (health) => health.reasons.map((reason) => h("p", { dir: "auto" }, reason.text));

function healthOverview() {
  if (!DATA.health.length) return DATA.unstudied && h("p.card", `Intent health was not estimated: ${DATA.unstudied}.`);
  const rows = DATA.health.map((health) =>
    h(
      "tr",
      h("th", { scope: "row" }, link("intents", { name: health.intent }, breakable(health.intent)), health.language && h("small", ` in ${health.language}`)),
      h("td.n", expected(health)),
      h("td.n", health.phrases),
      h("td", rivalLinks(health)),
      h("td.why", healthReasons(health)),
    ),
  );
  const list = table(["Intent", h("th.n", "Requests misunderstood"), h("th.n", "Phrases"), "Confused with", "Why"], rows);
  list.classList.replace("full", "short");
  return [
    h("h2", "Which intents will fail with real users ", h("span.tag", "estimate")),
    h("p.note", `${ESTIMATE} The weakest come first, and ranges are 95% intervals.`),
    list,
    h("h2", "The training phrases"),
    h("p.note", "Phrases with similar words lie close, and colours are intents. A cross is a phrase that the model gets wrong when it is trained without it."),
    textMap(DATA.phrases, DATA.phraseNeighbours, undefined, (points) => phraseTable(points)),
  ];
}

function phraseTable(phrases) {
  const row = (p) => h("tr", h("td", { dir: "auto" }, p.text), h(p.taken === p.intent ? "td" : "td.bad", p.taken || "(fallback)"));
  return table(["Phrase", "Taken for, when it is left out of the training"], phrases.map(row));
}

function healthCards(name) {
  return DATA.health.filter((health) => health.intent === name).map((health) =>
    h(
      "div.card",
      h("p", h("b", `Requests of real users that will be misunderstood${health.language && ` in ${health.language}`}: `), expected(health), " ", h("span.tag", "estimate")),
      healthReasons(health),
      h("p.note", ESTIMATE),
    ),
  );
}
