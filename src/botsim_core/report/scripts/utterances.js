// The maps of probes and of training phrases: each text is drawn towards those that have similar words.

const MAP = { width: 1100, height: 600, points: new Map() };
// The palettes Category10 and Set2.
const MAP_COLOURS = [
  ...["#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf"],
  ...["#66c2a5", "#fc8d62", "#8da0cb", "#e78ac3", "#a6d854", "#ffd92f", "#e5c494", "#b3b3b3"],
];
const CROSS = "M-7.5-2.5h5v-5h5v5h5v5h-5v5h-5v-5h-5z";
const dot = (radius) => `M${radius} 0a${radius} ${radius} 0 1 1 ${-2 * radius} 0a${radius} ${radius} 0 1 1 ${2 * radius} 0`;

// The few points that lie far out get only a margin, so that the others have room.
function spreading(values, from, to) {
  const stops = [0, 0.02, 0.98, 1].map((share) => quantile(values, share));
  const places = [from, from + 25, to - 25, to];
  return (value) => {
    const n = value < stops[1] ? 0 : value <= stops[2] ? 1 : 2;
    const span = stops[n + 1] - stops[n];
    return places[n] + (places[n + 1] - places[n]) * (span ? (value - stops[n]) / span : 0.5);
  };
}

// Alike points pull each other, all push each other away, and the middle pulls them all. The
// forces fade until the points rest. They begin on a spiral, so the map is the same each time.
function settled(neighbours) {
  const points = neighbours.map((_, n) => {
    const [radius, angle] = [10 * Math.sqrt(n + 0.5), 2.39996 * n];
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), vx: 0, vy: 0, links: 0 };
  });
  const links = neighbours.flatMap((near, n) => near.map(([other, likeness]) => [points[n], points[other], likeness]));
  for (const [a, b] of links) for (const point of [a, b]) point.links++;
  for (let heat = 1; heat > 0.01; heat *= 0.97) {
    for (const [a, b, likeness] of links) pull(a, b, 6 + 20 * (1 - likeness), heat * 0.35 * likeness ** 1.3);
    pushApart(points, 10 * heat);
    for (const point of points) {
      point.x += point.vx = 0.6 * (point.vx - 0.05 * heat * point.x);
      point.y += point.vy = 0.6 * (point.vy - 0.09 * heat * point.y);
    }
  }
  return points;
}

// A spring of that `length`. The end with fewer links gives way more.
function pull(a, b, length, strength) {
  const [dx, dy] = [b.x + b.vx - a.x - a.vx, b.y + b.vy - a.y - a.vy];
  const force = (strength * (1 - length / (Math.sqrt(dx * dx + dy * dy) || length))) / (a.links + b.links);
  a.vx += dx * force * b.links;
  a.vy += dy * force * b.links;
  b.vx -= dx * force * a.links;
  b.vy -= dy * force * a.links;
}

// This takes every pair of points, so it works on arrays of numbers, which are much quicker.
function pushApart(points, strength) {
  const [xs, ys, vxs, vys] = ["x", "y", "vx", "vy"].map((name) => Float64Array.from(points, (point) => point[name]));
  for (let n = 0; n < xs.length; n++) {
    const x = xs[n], y = ys[n];
    let vx = 0, vy = 0;
    for (let m = 0; m < n; m++) {
      const dx = xs[m] - x, dy = ys[m] - y;
      const force = strength / (dx * dx + dy * dy + 1);
      vx -= dx * force;
      vy -= dy * force;
      vxs[m] += dx * force;
      vys[m] += dy * force;
    }
    vxs[n] += vx;
    vys[n] += vy;
  }
  points.forEach((point, n) => ([point.vx, point.vy] = [vxs[n], vys[n]]));
}

function placedPoints(texts, neighbours) {
  const points = settled(neighbours);
  const x = spreading(points.map((point) => point.x), 80, MAP.width - 80);
  const y = spreading(points.map((point) => point.y), 30, MAP.height - 15);
  return points.map((point, n) => ({ ...texts[n], x: x(point.x), y: y(point.y) }));
}

// Name each intent where its points are densest, unless another name is in the way.
function mapLabels(points, intents) {
  const labels = [];
  for (const intent of intents) {
    const own = points.filter((point) => point.intent === intent);
    const crowds = own.map((point) => sum(own.map((other) => 1 / (30 + Math.hypot(point.x - other.x, point.y - other.y)))));
    const { x, y } = own[crowds.indexOf(Math.max(...crowds))];
    const text = clipped(intent, 33);
    const clash = (other) => Math.abs(other.y - y) < 26 && Math.abs(other.x - x) < 3.8 * (other.text.length + text.length);
    if (!labels.some(clash)) labels.push({ x, y, text });
  }
  return labels;
}

// `listed` draws the points of the chosen intent, and `onchoose` is told its name.
function textMap(texts, neighbours, chosen, listed, onchoose) {
  if (!MAP.points.has(texts)) MAP.points.set(texts, placedPoints(texts, neighbours));
  const points = MAP.points.get(texts);
  const intents = [...new Set(points.map((point) => point.intent))].sort();
  const colour = (intent) => MAP_COLOURS[intents.indexOf(intent) % MAP_COLOURS.length];
  const swatch = (intent) => h("span", h("i", { style: `background: ${colour(intent)}` }), intent);
  const missed = (point) => point.taken !== point.intent;
  const mark = (p) =>
    shape(
      "path",
      {
        d: missed(p) ? CROSS : dot(points.length > 300 ? 3.8 : 5.4),
        transform: `translate(${p.x}, ${p.y}) rotate(45)`,
        fill: colour(p.intent),
        style: `stroke: var(${missed(p) ? "--ink" : "--card"})`,
      },
      shape("title", `${p.text}\n${p.intent}${missed(p) ? `, taken for ${p.taken || "the fallback"}` : ""}`),
    );
  const marks = new Map([...points].sort((a, b) => missed(a) - missed(b)).map((point) => [point, mark(point)]));
  const names = shape("g");
  const about = "A map of the texts. Choose an intent to list its own below.";
  const svg = shape("svg.map", { viewBox: `0 0 ${MAP.width} ${MAP.height}`, role: "img", "aria-label": about }, [...marks.values()], names);
  const list = h("div");

  function choose(intent) {
    for (const [point, path] of marks) path.setAttribute("opacity", !intent || point.intent === intent ? 0.9 : 0.12);
    const labels = mapLabels(points, intents.includes(intent) ? [intent] : intents);
    fill(names, labels.map(({ x, y, text }) => shape("text", { x, y: y - 14 }, text)));
    fill(list, intent && listed(points.filter((point) => point.intent === intent)));
    onchoose?.(intent);
  }

  choose(chosen);
  return [
    h("div.controls", picker("Intent", "All", intents, chosen, choose)),
    h("div.card.scroll", svg, intents.length <= MAP_COLOURS.length && h("p.legend", intents.map(swatch))),
    list,
  ];
}

VIEWS.set("utterances", (parameters) => {
  const [shown, judged] = [DATA.neighbours.length, DATA.metrics.all.overall.recall.total];
  if (!shown) return [heading("Utterances"), h("p.card", "No test phrase was judged.")];
  const sample = shown < judged ? `${shown} of ${counted(judged, "test phrase")}, with more than their share of misses` : counted(judged, "test phrase");
  return [
    heading("Utterances"),
    h("p.note", `${sample}. Those with similar words lie close, and colours are intents. A cross is one that was misunderstood.`),
    textMap(DATA.probes, DATA.neighbours, parameters.intent, (points) => probeTable(points), (intent) => remember("utterances", { intent })),
  ];
});
