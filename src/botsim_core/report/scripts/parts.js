// What all views share. Text enters the page only as text nodes and attribute values.

const DATA = JSON.parse(document.getElementById("data").textContent);
const OUTCOMES = ["passed", "failed", "warned", "inconclusive", "error"];
const FINDINGS = new Map(DATA.findings.map((finding) => [finding.id, finding]));
// Each view's name, with a function from the address's parameters to its content.
const VIEWS = new Map();

// Build an element from "tag.class.class", its attributes if it has any, and its children.
const h = (name, ...children) => build("http://www.w3.org/1999/xhtml", name, children);
// The same, for an element of a drawing.
const shape = (name, ...children) => build("http://www.w3.org/2000/svg", name, children);

function build(namespace, name, children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith("on")) element[key] = value;
      else if (value != null && value !== false) element.setAttribute(key, value);
    }
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function address(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  return `#${view}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

// Keep a view's state in its address, without drawing the view again.
function remember(view, parameters) {
  history.replaceState(null, "", address(view, parameters));
}

const link = (view, parameters, ...content) => h("a", { href: address(view, parameters) }, content);
const heading = (text) => h("h1", { tabindex: -1 }, text);
const counted = (n, noun, plural = `${noun}s`) => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
// The platform's own words, each in the singular and the plural.
const { node: NODE, transition: ROUTE, dialog: FLOW } = DATA.nouns;
const SPLITS = { dev: "Practice phrases", eval: "Held-back phrases" };
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most / 3)}…${text.slice((-2 * most) / 3 + 1)}` : text);
const tile = (name, ...value) => h("div", h("span", name), h("strong", value));
const key = (tone, text) => h("span", h(`i.${tone}`), text);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const median = (values) => quantile(values, 0.5);
// A half is rounded to the even digit, as in Python, which writes the other figures of the page.
const percent = (share, digits) => `${(100 * share).toLocaleString("en", { maximumFractionDigits: digits, roundingMode: "halfEven" })}%`;

function quantile(values, share) {
  const [sorted, place] = [[...values].sort((a, b) => a - b), share * (values.length - 1)];
  const [low, high] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return low + (high - low) * (place % 1);
}

// Let a long name wrap between its words, as in `order.track_parcel` and `TrackParcel`.
const breakable = (name) => name.split(/(?<=[_./])(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/u).flatMap((word, n) => [n > 0 && h("wbr"), word]);

function rate({ count, total, low, high }) {
  if (!total) return "–";
  return [percent(count < total ? Math.min(count / total, 0.999) : 1, 1), " ", h("small", `${percent(low, 0)}–${percent(high, 0)}`)];
}

function bar(counts) {
  const present = OUTCOMES.filter((name) => counts[name]);
  const label = (name) => `${counts[name]} ${DATA.outcomes[name]}`;
  return h(
    "span.bar",
    { role: "img", "aria-label": present.map(label).join(", ") },
    present.map((name) => h(`i.${name}`, { style: `flex: ${counts[name]}`, title: label(name) })),
  );
}

// `onchange` gets the chosen name, or null for the first option.
function picker(label, anything, names, chosen, onchange, titles = {}) {
  const options = names.map((name) => h("option", { value: name, selected: name === chosen }, Object.hasOwn(titles, name) ? titles[name] : name));
  const select = h("select", h("option", { value: "" }, anything), options);
  select.setAttribute("aria-label", label);
  select.onchange = () => onchange(select.value || null);
  return h("label", label, " ", select);
}

const sectionOf = (parameters) => DATA.metrics[["dev", "eval"].includes(parameters.split) ? parameters.split : "all"];

function splitSwitch(view, parameters) {
  const choices = [[undefined, "All"], ...Object.entries(SPLITS)].map(([split, label]) =>
    h("a", { href: address(view, { ...parameters, split }), "aria-current": split === parameters.split }, label),
  );
  const estimate = [h("span.tag", "estimate"), " BotSIM's own intent model sorted these phrases, not your platform's."];
  const about = { dev: "Fixes are made from these.", eval: "No fix is made from these, so they measure your fixes." }[parameters.split];
  return [h("span.switch", choices), typeof about === "string" && h("span.note", about), sectionOf(parameters).estimated && h("span.note", estimate)];
}

function findingLink(finding) {
  const label = finding.accepted == null ? finding.severity : "accepted";
  const anchor = h("a", { href: `#finding-${finding.id}` }, finding.title, finding.part && `, at ${finding.part}`);
  return h("li", h(`span.tag.is-${label}`, label), anchor);
}

function table(titles, rows) {
  const head = h("thead", h("tr", titles.map((title) => (title instanceof Node ? title : h("th", title)))));
  return h("div.card.scroll.full", { tabindex: 0 }, h("table", head, h("tbody", rows)));
}
