// The path explorer: the shortest ways between two nodes. It searches as `analyze/paths.py` does.

const PATHS_SHOWN = 20;
const PATH_STEPS = 3000;
const RESTS = new Set(DATA.graph.rests);
const ENDING = [{ to: DATA.graph.end }];

// A set of prerequisites is a number with a bit for each.
const bits = (numbers = []) => numbers.reduce((all, n) => all | (1n << BigInt(n)), 0n);
const union = (routes, key) => routes.reduce((all, route) => all | bits(route[key]), 0n);
const listAt = (map, key) => map.get(key) ?? map.set(key, []).get(key);

// Each node's groups of routes, each group's nodes, and the routes that end at each node.
function network(groupsOf) {
  const [own, users, into] = [new Map(), new Map(), new Map()];
  for (const node of NODES.values()) {
    own.set(node.id, [...groupsOf(node).map((name) => GROUPS.get(name)), ...(RESTS.has(node.id) ? [ENDING] : [])]);
    for (const group of own.get(node.id)) listAt(users, group).push(node.id);
  }
  for (const [group, ids] of users) {
    for (const route of group) for (const id of route.to ? [route.to] : ids) listAt(into, id).push({ group, route });
  }
  return { own, users, into };
}

const NETWORKS = {};
const directWays = () => (NETWORKS.direct ??= network((node) => node.direct));
const allWays = () => (NETWORKS.all ??= network((node) => [...node.direct, ...node.detours]));

function distancesTo({ users, into }, goals) {
  const [distances, passed] = [new Map(goals.map((id) => [id, 0])), new Set()];
  for (const [id, distance] of distances) {
    for (const { group, route } of into.get(id) ?? []) {
      if (!route.to || passed.has(group)) continue;
      passed.add(group);
      for (const user of users.get(group)) if (!distances.has(user)) distances.set(user, distance + 1);
    }
  }
  return distances;
}

// All routes that end at a node from which a task goes on to one of the goals.
const routesTowards = (goals) => [...distancesTo(directWays(), goals).keys()].flatMap((id) => allWays().into.get(id) ?? []).map(({ route }) => route);

// The prerequisites of the ways to the goals, and of the ways to what meets them.
function needsOf(goals) {
  for (let needs = 0n; ; ) {
    const meeting = [...allWays().into].filter(([, own]) => own.some(({ route }) => needs & bits(route.meets))).map(([id]) => id);
    const more = needs | union(routesTowards([...goals, ...meeting]), "needs");
    if (more === needs) return needs;
    needs = more;
  }
}

// Where each open route ends, with what is met there. Of two alike, the more travelled is shown.
function stepsFrom({ own }, id, met, wanted) {
  const steps = new Map();
  for (const route of (own.get(id) ?? []).flat()) {
    if (wanted != null && bits(route.needs) & ~met) continue;
    const after = wanted == null ? met : ((met & ~bits(route.undoes)) | bits(route.meets)) & wanted;
    const name = `${after} ${route.to ?? id}`;
    if (!steps.has(name) || route.visits > steps.get(name).route.visits) steps.set(name, { route, to: route.to ?? id, after });
  }
  return [...steps.values()];
}

// Best first, as lists of routes. With `again`, a node may come twice if more is met by then.
function searchPaths(ways, stops, known, wanted, again) {
  const distances = stops.map((stop) => distancesTo(ways, [stop]));
  const legs = stops.slice(0, -1).map((stop, n) => distances[n + 1].get(stop));
  if (legs.includes(undefined)) return [];
  const [found, visits, first] = [new Map(), new Map(), known & (wanted ?? 0n)];
  const queues = [[{ path: [], leg: 1, met: first, passed: [[stops[0], first]] }]];
  for (let steps = 0; found.size < PATHS_SHOWN && steps < PATH_STEPS && queues.some((queue) => queue.length); steps++) {
    let { path, leg, met, passed } = queues.find((queue) => queue?.length).pop();
    const here = path.at(-1)?.to ?? stops[0];
    while (here === stops[leg]) [leg, passed] = [leg + 1, passed.slice(-1)];
    if (leg === stops.length) {
      found.set(JSON.stringify(path.map((route) => route.to)), path);
      continue;
    }
    const state = `${leg} ${met} ${here}`;
    if (visits.set(state, (visits.get(state) ?? 0) + 1).get(state) > PATHS_SHOWN) continue;
    for (const { route, to, after } of stepsFrom(ways, here, met, wanted).reverse()) {
      const earlier = passed.filter(([id]) => id === to);
      const isNew = !earlier.length || ((again || to === here) && earlier.every(([, then]) => after & ~then));
      if (!isNew || !distances[leg].has(to)) continue;
      const longer = to === here ? path : [...path, route];
      (queues[longer.length + distances[leg].get(to) + sum(legs.slice(leg))] ??= []).push({ path: longer, leg, met: after, passed: [...passed, [to, after]] });
    }
  }
  return [...found.values()];
}

// `doubtful` paths need something that nothing on them sets.
function pathsThrough(stops) {
  const met = bits(NODES.get(stops[0]).meets) | (stops[0] === DATA.graph.start ? 0n : union(routesTowards([stops[0]]), "meets"));
  const needs = needsOf(stops.slice(1));
  const attempts = [directWays(), allWays()].flatMap((ways) => [false, true].map((again) => [ways, needs, again]));
  for (const [ways, wanted, again] of [...attempts, [directWays(), null, false], [allWays(), null, false]]) {
    const paths = searchPaths(ways, stops, met, wanted, again);
    if (paths.length) return { paths, doubtful: wanted == null };
  }
  return { paths: [] };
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
    const { paths, doubtful } = pathsThrough([from ?? DATA.graph.start, ...(via ? [via] : []), to ?? DATA.graph.end]);
    const doubt = doubtful && h("p.note", "Each of these needs a value that nothing on the way sets. A user can take it only if a webhook or the caller sets that value.");
    const count = paths.length < PATHS_SHOWN ? counted(paths.length, "path") : `The ${PATHS_SHOWN} shortest paths`;
    fill(results, paths.length ? [h("h2", count), doubt, paths.map((path) => pathCard(from ?? DATA.graph.start, path))] : h("p.card", `No path leads there. Choose another ${NODE[0]} to go to.`));
    remember("paths", state);
  }

  // Some bots never end a task.
  const ends = directWays().into.has(DATA.graph.end);
  const example = () => DATA.findings.find((finding) => finding.node)?.node ?? [...NODES.keys()].at(-1);
  update(ends || state.to ? {} : { to: example() });
  return [
    heading("Paths"),
    h("p.note", `The shortest paths that the design allows. What needs a context or a flag comes after the part that sets it, and the topic changes only where it must. ${capital(NODE[1])} have the colours of the graph.`),
    h(
      "div.controls",
      nodeField("From", state.from, (from) => update({ from }), DATA.graph.start),
      nodeField("Via", state.via, (via) => update({ via }), "anywhere"),
      nodeField("To", state.to, (to) => update({ to }), DATA.graph.end),
    ),
    results,
  ];
});
