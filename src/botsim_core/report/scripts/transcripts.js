// Searchable transcripts, with the failing turn marked.

const LISTED = 100;
const FILTERS = {
  outcome: (transcript, value) => transcript.outcome === value,
  intent: (transcript, value) => transcript.intent === value,
  language: (transcript, value) => transcript.language === value,
  split: (transcript, value) => transcript.split === value,
  taken: (transcript, value) => transcript.taken === value,
  finding: (transcript, value) => transcript.findings.includes(value),
  node: (transcript, value) => transcript.nodes.includes(value),
  search: (transcript, value) => {
    transcript.text ??= [transcript.id, transcript.cause, ...transcript.lines.map((line) => line.text)].join("\n").toLowerCase();
    return holdsAll(transcript.text, termsOf(value));
  },
};

function filterTitle(name, value) {
  const titles = { split: SPLITS[value], finding: FINDINGS.get(value)?.title, taken: `Taken for ${value || "the fallback"}` };
  return typeof titles[name] === "string" ? titles[name] : value;
}

function chat(transcript) {
  const spoken = { dir: "auto", lang: transcript.language };
  const lines = transcript.lines.map((line) =>
    h(
      `li.${line.speaker}${line.failing ? ".failing" : ""}`,
      h("p", spoken, line.text),
      line.buttons?.map((button) => h("kbd", spoken, button)),
      line.note && h("em", h("b", "Failing turn. "), line.note),
    ),
  );
  const intent = transcript.intent && link("intents", { name: transcript.intent }, transcript.intent);
  return h(
    "div.card",
    h("header", h(`span.tag.${transcript.outcome}`, DATA.outcomes[transcript.outcome]), transcript.cause && h("b", capital(transcript.cause)), h("code", transcript.id), h("span.aside", intent)),
    transcript.detail && h("p.note", transcript.detail),
    h("ol.chat", lines),
    h("div.list", transcript.findings.filter((id) => FINDINGS.has(id)).map((id) => findingLink(FINDINGS.get(id)))),
  );
}

VIEWS.set("transcripts", (parameters) => {
  const state = { ...parameters };
  const count = h("span.note", { "aria-live": "polite" });
  const menu = h("div.card.menu.scroll.full");
  const reader = h("div.reader", { tabindex: -1, role: "region", "aria-label": "The chosen transcript" });
  const current = () => menu.querySelector("[aria-current]");

  // Only the chosen entry is a stop for Tab, which so goes on to the links of its transcript.
  function choose(element, transcript) {
    current()?.setAttribute("tabindex", -1);
    current()?.removeAttribute("aria-current");
    element?.setAttribute("tabindex", 0);
    element?.setAttribute("aria-current", true);
    fill(reader, transcript && [h("button.back", { onclick: back }, "↑ Back to the list"), chat(transcript)]);
    for (const line of reader.querySelectorAll(".chat p")) markHits(line, termsOf(state.search));
  }

  function back() {
    menu.scrollIntoView();
    current().focus();
  }

  function entry(transcript) {
    const opening = transcript.lines.find((line) => line.speaker === "user") ?? transcript.lines[0];
    const element = h(
      "a",
      { href: address("transcripts", { ...state, id: transcript.id }), tabindex: -1 },
      h(`i.dot.${transcript.outcome}`, { role: "img", "aria-label": DATA.outcomes[transcript.outcome] }),
      h("span", { dir: "auto", lang: transcript.language }, opening?.text),
      h("span.aside", transcript.intent),
    );
    element.onfocus = () => {
      if (element !== current()) choose(element, transcript);
      remember("transcripts", Object.assign(state, { id: transcript.id }));
    };
    element.onclick = (event) => {
      event.preventDefault();
      element.onfocus();
      // On a narrow screen the transcript stands below the list.
      if (reader.offsetLeft > menu.offsetLeft) return;
      reader.focus({ preventScroll: true });
      reader.scrollIntoView();
    };
    return element;
  }

  function update(changes, listed = LISTED) {
    Object.assign(state, changes);
    const tests = Object.entries(FILTERS).filter(([name]) => state[name] != null);
    const found = DATA.transcripts.filter((transcript) => tests.every(([name, test]) => test(transcript, state[name])));
    const at = Math.max(0, found.findIndex((transcript) => transcript.id === state.id));
    const entries = found.slice(0, Math.max(listed, at + 1)).map(entry);
    function more() {
      update({}, entries.length + LISTED);
      menu.children[entries.length].focus();
    }
    fill(menu, entries.length ? entries : h("p.note", DATA.transcripts.length ? "No transcript matches." : "No conversation was held."), found.length > entries.length && h("button", { onclick: more }, "Show more"));
    choose(entries[at], found[at]);
    fill(count, counted(found.length, "transcript"));
    remember("transcripts", state);
  }

  menu.onkeydown = (event) => {
    const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  const search = h("input", { type: "search", value: state.search, oninput: () => update({ search: search.value || null }) });
  const intents = [...new Set(DATA.transcripts.map((transcript) => transcript.intent).filter(Boolean))].sort();
  const languages = [...new Set(DATA.transcripts.map((transcript) => transcript.language))].sort();
  const chips = ["split", "taken", "finding", "node"].filter((name) => state[name] != null).map((name) => {
    const chip = h("button", { title: "Remove this filter" }, `${clipped(filterTitle(name, state[name]), 30)} ×`);
    chip.onclick = () => {
      chip.remove();
      update({ [name]: null });
    };
    return chip;
  });
  update({});
  return [
    heading("Transcripts"),
    h("p.note", document.getElementById("left-out").textContent),
    h(
      "div.controls",
      h("label", "Search ", search),
      picker("Outcome", "Any", OUTCOMES, state.outcome, (outcome) => update({ outcome }), DATA.outcomes),
      picker("Intent", "Any", intents, state.intent, (intent) => update({ intent })),
      languages.length > 1 && picker("Language", "Any", languages, state.language, (language) => update({ language })),
      chips,
      count,
    ),
    h("div.columns.wide-right", menu, reader),
  ];
});
