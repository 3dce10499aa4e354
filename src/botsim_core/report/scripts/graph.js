// The conversation graph. A large bot is shown a flow at a time, and a large flow around one node.

const NODES = new Map(DATA.graph.nodes.map((node) => [node.id, { ...node, findings: [] }]));
const GROUPS = new Map(DATA.graph.groups);
const FLOWS = new Map();
for (const node of NODES.values()) (FLOWS.get(node.dialog) ?? FLOWS.set(node.dialog, []).get(node.dialog)).push(node);
for (const finding of DATA.findings) NODES.get(finding.node)?.findings.push(finding);
const DRAWN_MOST = 60;
const EXITS_MOST = 2;
const TANGLED = 32;
const BUSIEST = [...GROUPS.values()].flat().reduce((most, route) => Math.max(most, route.real ?? 0), 1);

const flowName = (flow) => flow || "(top level)";
const shortName = ({ id, dialog }) => (dialog && id.startsWith(`${dialog}/`) ? id.slice(dialog.length + 1) : id);
const routesIn = (groups) => groups.flatMap((group) => GROUPS.get(group));
// Detours would join everything to everything.
const drawnRoutes = (node) => routesIn(node.direct).filter((route) => NODES.has(route.to));

function toneOf(nodes) {
  const open = nodes.flatMap((node) => node.findings).filter((finding) => finding.accepted == null);
  if (open.length) return open.some((finding) => finding.severity === "error") ? "failed" : "warned";
  return nodes.some((node) => node.reason) ? "untested" : "passed";
}

function coverageOf(nodes) {
  const own = nodes.filter((node) => !node.implicit);
  return own.length ? `${own.filter((node) => node.visits).length}/${own.length}` : "";
}

function nodeVertex(node) {
  const state = node.findings[0]?.title.toLowerCase() ?? (node.real ? counted(node.real, "real user") : node.reason ? "not covered" : counted(node.visits, "conversation"));
  return { label: clipped(shortName(node), 36), under: state, tone: toneOf([node]), node };
}

function flowVertex(flow, outside) {
  const nodes = FLOWS.get(flow);
  const under = outside ? `another ${FLOW[0]}` : coverageOf(nodes) && `${coverageOf(nodes)} ${NODE[1]} covered`;
  return { label: clipped(flowName(flow), 36), under, tone: outside ? "" : toneOf(nodes), flow };
}

// Link `nodes` by their routes. `vertexOf` gives a node's key and vertex, and `drawn` picks the routes.
function picture(nodes, vertexOf, drawn) {
  const vertices = new Map();
  function add(node) {
    const [name, vertex] = vertexOf(node);
    if (!vertices.has(name)) {
      vertices.set(name, { ...vertex, edges: [], more: [], height: 40, width: 18 + Math.max(7 * vertex.label.length, 6 * vertex.under.length) });
    }
    return vertices.get(name);
  }
  for (const node of nodes) {
    const from = add(node);
    for (const route of drawnRoutes(node).filter((route) => drawn(node, NODES.get(route.to)))) {
      const to = add(NODES.get(route.to));
      const edge = from.edges.find((edge) => edge.to === to);
      if (edge) edge.routes.push(route);
      else if (to !== from) from.edges.push({ from, to, routes: [route] });
    }
  }
  return [...vertices.values()];
}

const edgesOf = (vertices) => vertices.flatMap((vertex) => vertex.edges);

function nearest(nodes, centre) {
  const sides = new Map(nodes.map((node) => [node.id, []]));
  for (const node of nodes) {
    for (const { to } of drawnRoutes(node).filter((route) => sides.has(route.to))) {
      sides.get(node.id).push(to);
      sides.get(to).push(node.id);
    }
  }
  const found = new Set([centre.id]);
  for (const id of found) for (const next of sides.get(id)) if (found.size < DRAWN_MOST) found.add(next);
  return nodes.filter((node) => found.has(node.id));
}

// Flows often lead to each other every way, so only the links that lead away from the start are drawn.
function graphOfFlows() {
  const nextFlows = (flow) => new Set(FLOWS.get(flow).flatMap(drawnRoutes).map(({ to }) => NODES.get(to).dialog));
  // Flows that the start does not reach are drawn from the one that leads to the most.
  const roots = [...FLOWS.keys()].map((flow) => [flow, nextFlows(flow).size]).sort((a, b) => b[1] - a[1]);
  const depths = new Map();
  for (const [root] of [[NODES.get(DATA.graph.start).dialog], ...roots]) {
    const queue = [[root, 0]];
    for (const [flow, depth] of queue) {
      if (depths.has(flow)) continue;
      depths.set(flow, depth);
      queue.push(...[...nextFlows(flow)].map((next) => [next, depth + 1]));
    }
  }
  const vertexOf = (node) => [`flow ${node.dialog}`, flowVertex(node.dialog)];
  const vertices = picture(NODES.values(), vertexOf, (from, to) => depths.get(to.dialog) > depths.get(from.dialog));
  return { vertices, sideways: true, note: `The shortest paths from the start to each ${FLOW[0]}. Choose one to see its ${NODE[1]}.` };
}

// Keep the first link that reaches each node. The others go to their node's `more`.
function untangle(vertices) {
  const targets = new Set(edgesOf(vertices).map((edge) => edge.to));
  const reached = new Set();
  for (const root of [vertices[0], ...vertices.filter((vertex) => !targets.has(vertex)), ...vertices]) {
    const queue = reached.has(root) ? [] : [root];
    reached.add(root);
    for (const from of queue) {
      from.more = from.edges.filter((edge) => reached.has(edge.to));
      from.edges = from.edges.filter((edge) => !reached.has(edge.to));
      for (const { to } of from.edges) {
        reached.add(to);
        queue.push(to);
      }
    }
  }
}

function graphOf(flow, chosen) {
  const members = FLOWS.get(flow) ?? [...NODES.values()];
  const centre = chosen ?? members.find((node) => node.findings.length) ?? members[0];
  const shown = new Set(members.length > DRAWN_MOST ? nearest(members, centre) : members);
  const exits = new Set([...shown].flatMap(drawnRoutes).map((route) => NODES.get(route.to).dialog));
  exits.delete(centre.dialog);
  function vertexOf(node) {
    if (shown.has(node)) return [`node ${node.id}`, nodeVertex(node)];
    if (exits.size <= EXITS_MOST) return [`flow ${node.dialog}`, flowVertex(node.dialog, true)];
    return ["others", { label: `Other ${FLOW[1]}`, under: counted(exits.size, ...FLOW), tone: "" }];
  }
  const vertices = picture(shown, vertexOf, (_, to) => shown.has(to) || to.dialog !== centre.dialog);
  const tangled = edgesOf(vertices).length > Math.max(TANGLED, vertices.length);
  if (tangled) untangle(vertices);
  const part = `These are the ${shown.size} of ${members.length} ${NODE[1]} that lie nearest to "${shortName(centre)}". Find another to see those around it.`;
  const thinned = `Only the shortest path to each ${NODE[0]} is drawn. Choose one to see its other ${ROUTE[1]}.`;
  return { vertices, sideways: false, note: [shown.size < members.length && part, tangled && thinned].filter(Boolean).join(" ") };
}

function drawEdge({ path, routes }, kind = "") {
  const real = routes.reduce((sum, route) => sum + (route.real ?? 0), 0);
  const title = shape("title", [...new Set(routes.map((route) => route.when)), real && counted(real, "real user")].filter(Boolean).join("\n"));
  if (real) return shape(`path.edge.real.${kind}`, { d: path, style: `stroke-width: ${1.5 + 5 * Math.min(1, real / BUSIEST)}` }, title);
  return shape(`path.edge.${kind}.${routes.some((route) => route.visits) ? "" : "untested"}`, { d: path }, title);
}

// A route that the layout left out is drawn over it.
function drawFurtherEdge({ from, to, routes }) {
  const [leave, enter] = [to.y < from.y ? -1 : 1, to.y > from.y ? -1 : 1];
  const point = ({ x, y }, dy) => `${x + 12} ${y + dy}`;
  const path = `M${point(from, 20 * leave)}C${point(from, 55 * leave)} ${point(to, 55 * enter)} ${point(to, 20 * enter)}`;
  return drawEdge({ path, routes }, "more");
}

function drawVertex(vertex, choose) {
  const { x, y, width, node, label, under, tone } = vertex;
  function onkeydown(event) {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    choose(vertex);
  }
  return shape(
    `g.vertex.${tone}`,
    { transform: `translate(${x}, ${y})`, tabindex: 0, role: "button", "aria-label": `${node?.id ?? label}, ${under}`, onclick: () => choose(vertex), onkeydown },
    shape("rect", { x: -width / 2, y: -20, width, height: 40, rx: node ? 6 : 20 }),
    shape("text", { y: under ? -7 : 0 }, label),
    shape("text.under", { y: 9 }, under),
  );
}

// Return the drawing, its size, its vertices in reading order, and a function that marks a node as chosen.
function drawGraph({ vertices, sideways }, choose) {
  const { width, height } = layOut(vertices, edgesOf(vertices), sideways);
  const ordered = [...vertices].sort((a, b) => (sideways ? a.x - b.x : 0) || a.y - b.y || a.x - b.x);
  const boxes = new Map(ordered.map((vertex) => [vertex, drawVertex(vertex, choose)]));
  const arrow = shape("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" }, shape("path", { d: "M0 0L8 4L0 8z" }));
  const further = shape("g");
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "group" }, arrow, edgesOf(vertices).map((edge) => drawEdge(edge)), [...boxes.values()], further);
  function mark(node) {
    const chosen = node && ordered.find((vertex) => vertex.node === node);
    for (const [vertex, box] of boxes) box.classList.toggle("chosen", vertex === chosen);
    fill(further, chosen?.more.map(drawFurtherEdge));
  }
  return { svg, width, height, ordered, mark };
}

function nodePanel(node) {
  const row = (route) =>
    h(
      "tr",
      h("td", route.when || "then"),
      h("td", NODES.has(route.to) ? link("graph", { node: route.to }, route.to) : (route.to ?? "(stays here)")),
      h("td", route.reason ? h("small", `Not covered: ${route.reason}`) : counted(route.visits, "conversation")),
    );
  const routes = (groups) => groups.length > 0 && table(["When", "It goes to", "Taken in"], routesIn(groups).map(row));
  const links = [link("transcripts", { node: node.id }, "Its transcripts"), link("paths", { to: node.id }, "Paths to it")];
  const facts = h(
    "div.card",
    h("header", h("b", node.id), h("code", node.where), h("span.aside", counted(node.visits, "conversation"))),
    node.says && h("p", `“${node.says}”`),
    node.reason && h("p", `Not covered: ${node.reason}.`),
    h("div.list", node.findings.map(findingLink)),
    h("p.links", links),
  );
  const detours = node.detours.length > 0 && h("details", h("summary", "Changes of topic, and ways back"), routes(node.detours));
  return [facts, routes(node.direct), detours];
}

// The node that some letters stand for: by its whole name, its own name, or any part of that.
function nodeNamed(text) {
  const [wanted, nodes] = [text.trim().toLowerCase(), [...NODES.values()].sort((a, b) => a.implicit - b.implicit || a.id.length - b.id.length)];
  const tests = [(id) => id === wanted, (_, own) => own === wanted, (_, own) => own.startsWith(wanted), (id) => holdsAll(id, termsOf(wanted))];
  return tests.map((test) => nodes.find((node) => test(node.id.toLowerCase(), shortName(node).toLowerCase()))).find(Boolean)?.id;
}

// A field that completes the names of nodes. `onchange` gets a node's id, or null once it is emptied.
function nodeField(label, value, onchange, placeholder = "") {
  const list = `nodes-${label.replaceAll(" ", "-")}`;
  const input = h("input", { type: "search", list, value, placeholder, "aria-label": label });
  const problem = h("span.bad", { role: "status" });
  input.oninput = () => {
    fill(problem);
    if (!input.value || NODES.has(input.value)) onchange(input.value || null);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const found = ["", placeholder].includes(input.value.trim()) && !NODES.has(input.value) ? "" : nodeNamed(input.value);
    if (found == null) return fill(problem, `No ${NODE[0]} has such a name.`);
    input.value = found;
    input.oninput();
  };
  return [h("label", label, " ", input, h("datalist", { id: list }, [...NODES.keys()].map((id) => h("option", { value: id })))), problem];
}

VIEWS.set("graph", (parameters) => {
  const chosen = NODES.get(parameters.node);
  const flow = chosen?.dialog ?? (FLOWS.has(parameters.flow) ? parameters.flow : null);
  const graph = flow == null && FLOWS.size > 1 ? graphOfFlows() : graphOf(flow, chosen);
  const panel = h("div", { "aria-live": "polite" }, chosen && nodePanel(chosen));
  const { svg, width, height, ordered, mark } = drawGraph(graph, ({ node, flow }) => {
    if (!node) return (location.hash = address("graph", { flow }));
    mark(node);
    fill(panel, nodePanel(node));
    panel.firstChild.scrollIntoView({ block: "nearest" });
    remember("graph", { node: node.id });
  });
  const canvas = h("div.card.scroll.canvas", { tabindex: 0 }, svg);
  let scale;
  function zoom(to) {
    scale = Math.max(0.1, Math.min(to, 2));
    svg.setAttribute("width", width * scale);
    svg.setAttribute("height", height * scale);
  }
  const fitting = () => Math.min((canvas.clientWidth - 2) / width, (0.64 * innerHeight) / height, 1.15);
  mark(chosen);
  zoom(1);
  // The canvas has a size once it is in the page. Below this scale, names cannot be read.
  queueMicrotask(() => {
    zoom(fitting() > 0.68 ? fitting() : 0.85);
    const { x, y } = (chosen && ordered.find((vertex) => vertex.node === chosen)) ?? ordered.find((vertex) => vertex.tone === "failed") ?? ordered[0];
    canvas.scrollTo(x * scale - canvas.clientWidth / 2, y * scale - canvas.clientHeight / 2);
  });

  const entry = (name, nodes, label) =>
    h("a", { href: address("graph", { flow: name }), "aria-current": name === flow, title: label }, h(`i.dot.${toneOf(nodes)}`), h("span", label), h("span.aside", coverageOf(nodes)));
  const menu = [entry(null, [...NODES.values()], `All ${FLOW[1]}`), FLOWS.size > 1 && [...FLOWS].map(([name, nodes]) => entry(name, nodes, flowName(name)))];
  const controls = h(
    "div.controls",
    nodeField("Find", null, (node) => node && (location.hash = address("graph", { node })), `${capital(NODE[0])} by name`),
    h("button", { onclick: () => zoom(scale * 1.25), "aria-label": "Zoom in" }, "+"),
    h("button", { onclick: () => zoom(scale / 1.25), "aria-label": "Zoom out" }, "−"),
    h("button", { onclick: () => zoom(fitting()) }, "Fit"),
    h("span.legend", key("failed", "error"), key("warned", "warning"), key("passed", "covered"), key("untested", "not covered (dashed)")),
  );
  return [heading("Graph"), controls, h("div.columns.sidebar", h("div.card.menu.scroll.full", menu), h("div", graph.note && h("p.note", graph.note), canvas, panel))];
});
