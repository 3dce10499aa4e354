// The path explorer: the shortest ways between two nodes, whatever the conditions.

const PATHS_SHOWN = 20;
const PATH_STEPS = 2000;
const RESTS = new Set(DATA.graph.rests);

// Each node's next nodes, with the most travelled route to each, and the nodes that lead to it.
function network(groupsOf) {
  const stops = new Map([...NODES.keys(), DATA.graph.end].map((id) => [id, { next: new Map(), before: [] }]));
  for (const node of NODES.values()) {
    const { next } = stops.get(node.id);
    for (const route of routesIn(groupsOf(node)).sort((a, b) => a.visits - b.visits)) next.set(route.to, route);
    if (RESTS.has(node.id) && !next.has(DATA.graph.end)) next.set(DATA.graph.end, { ...next.get(DATA.graph.start), to: DATA.graph.end });
    for (const id of next.keys()) stops.get(id).before.push(node.id);
  }
  return stops;
}

const NETWORKS = {};
const directWays = () => (NETWORKS.direct ??= network((node) => node.direct));
const allWays = () => (NETWORKS.all ??= network((node) => [...node.direct, ...node.detours]));

// How many steps each node lies from `goal`, if it may not pass those in `avoided`.
function distancesTo(stops, goal, avoided) {
  const distances = new Map([[goal, 0]]);
  for (const [id, distance] of distances) {
    for (const source of stops.get(id).before) {
      if (!distances.has(source) && !avoided.has(source)) distances.set(source, distance + 1);
    }
  }
  return distances;
}

// Best first, as lists of routes. Distances avoid the path so far, so each one queued can be finished.
function shortestPaths(from, to) {
  const stops = distancesTo(directWays(), to, new Set()).has(from) ? directWays() : allWays();
  const queues = [[[]]];
  const found = [];
  for (let steps = 0; found.length < PATHS_SHOWN && steps < PATH_STEPS; steps++) {
    const path = queues.find((queue) => queue?.length)?.pop();
    if (!path) break;
    const here = path.at(-1)?.to ?? from;
    if (here === to) {
      found.push(path);
      continue;
    }
    const distances = distancesTo(stops, to, new Set([from, ...path.map((route) => route.to)]));
    for (const [next, route] of stops.get(here).next) {
      if (distances.has(next)) (queues[path.length + distances.get(next)] ??= []).push([...path, route]);
    }
  }
  return found;
}

function pathsThrough(from, via, to) {
  if (!via) return shortestPaths(from, to);
  const onwards = shortestPaths(via, to);
  const joined = shortestPaths(from, via).flatMap((first) => onwards.map((second) => [...first, ...second]));
  return joined.sort((a, b) => a.length - b.length).slice(0, PATHS_SHOWN);
}

function pathCard(from, routes) {
  const stop = (id) => (NODES.has(id) ? h(`a.tag.${toneOf([NODES.get(id)])}`, { href: address("graph", { node: id }) }, id) : h("span.tag", id));
  const untaken = routes.filter((route) => route.reason).length;
  return h(
    "div.card.way",
    stop(from),
    routes.map((route) => [h("small", route.when), stop(route.to)]),
    h("span.aside", counted(routes.length, "step"), untaken > 0 && `, ${untaken} not covered`),
  );
}

VIEWS.set("paths", (parameters) => {
  const known = (id) => (NODES.has(id) ? id : null);
  const state = { from: known(parameters.from), via: known(parameters.via), to: known(parameters.to) };
  const results = h("div", { "aria-live": "polite" });

  function update(changes) {
    const { from, via, to } = Object.assign(state, changes);
    const paths = pathsThrough(from ?? DATA.graph.start, via, to ?? DATA.graph.end);
    const count = paths.length < PATHS_SHOWN ? counted(paths.length, "path") : `The ${PATHS_SHOWN} shortest paths`;
    fill(results, paths.length ? [h("h2", count), paths.map((path) => pathCard(from ?? DATA.graph.start, path))] : h("p.card", "No path leads there. Choose another node to go to."));
    remember("paths", state);
  }

  // Some bots never end a task.
  const ends = directWays().get(DATA.graph.end).before.length > 0;
  const example = () => DATA.findings.find((finding) => finding.node)?.node ?? [...NODES.keys()].at(-1);
  update(ends || state.to ? {} : { to: example() });
  return [
    heading("Paths"),
    h("p.note", "The ways that the design allows, whatever its conditions. They change the topic only where they must. Nodes have the colours of the graph."),
    h(
      "div.controls",
      nodeField("From", state.from, (from) => update({ from }), DATA.graph.start),
      nodeField("Via", state.via, (via) => update({ via }), "anywhere"),
      nodeField("To", state.to, (to) => update({ to }), DATA.graph.end),
    ),
    results,
  ];
});
