// Laying a directed graph out in layers, after Sugiyama: rank, order, then place.

const GAP = { layers: 34, boxes: 16, lines: 10, arrow: 7, margin: 16 };
const SWEEPS = 12;

// Give each of `vertices`, which have a `width` and a `height`, its centre `x` and `y`. Give each
// of `edges`, which lead `from` one vertex `to` another, its line as an SVG `path`.
// Layers follow each other downwards, or `sideways`. Return the size of the whole.
function layOut(vertices, edges, sideways) {
  const [breadth, depth] = sideways ? ["height", "width"] : ["width", "height"];
  const cell = (rank, vertex) => ({ rank, vertex, breadth: vertex?.[breadth] ?? 0, depth: vertex?.[depth] ?? 0, before: [], after: [] });
  const ranks = ranksOf(vertices, edges);
  // A line has a cell of its own in each layer that it crosses, so no box stands in its way.
  const cells = new Map(vertices.map((vertex) => [vertex, cell(ranks.get(vertex), vertex)]));
  const chains = edges.map(({ from, to }) => {
    const [first, last] = [cells.get(from), cells.get(to)].sort((a, b) => a.rank - b.rank);
    const chain = [first, ...Array.from({ length: last.rank - first.rank - 1 }, (_, n) => cell(first.rank + n + 1)), last];
    for (let n = 1; n < chain.length; n++) {
      chain[n - 1].after.push(chain[n]);
      chain[n].before.push(chain[n - 1]);
    }
    return first.vertex === from ? chain : chain.reverse();
  });
  const layers = orderedLayers([...cells.values()]);
  const size = [placeAcross(layers), placeAlong(layers)];
  for (const [vertex, { across, along }] of cells) [vertex.x, vertex.y] = sideways ? [along, across] : [across, along];
  const ports = portsOf(chains);
  const point = (across, along) => (sideways ? `${along} ${across}` : `${across} ${along}`);
  edges.forEach((edge, n) => (edge.path = pathOf(chains[n], ports[n], point)));
  return { [breadth]: size[0], [depth]: size[1] };
}

// Each vertex ranks below all that lead to it, but for the edges that close a circle.
function ranksOf(vertices, edges) {
  const lists = () => new Map(vertices.map((vertex) => [vertex, []]));
  const [next, above, below] = [lists(), lists(), lists()];
  for (const { from, to } of edges) next.get(from).push(to);
  const [seen, finished] = [new Set(), new Set()];
  function visit(vertex) {
    if (seen.has(vertex)) return;
    seen.add(vertex);
    for (const to of next.get(vertex)) {
      visit(to);
      const [upper, lower] = finished.has(to) ? [vertex, to] : [to, vertex];
      below.get(upper).push(lower);
      above.get(lower).push(upper);
    }
    finished.add(vertex);
  }
  vertices.forEach(visit);
  const ranks = new Map();
  for (const vertex of [...finished].reverse()) ranks.set(vertex, Math.max(-1, ...above.get(vertex).map((upper) => ranks.get(upper))) + 1);
  // Where it shortens more lines than it lengthens, a vertex moves down to those that it leads to.
  for (const vertex of finished) {
    const lower = below.get(vertex).map((other) => ranks.get(other));
    if (lower.length > above.get(vertex).length) ranks.set(vertex, Math.min(...lower) - 1);
  }
  return ranks;
}

// Sort each layer by where its cells' neighbours stand, and keep the order with the fewest crossings.
function orderedLayers(boxes) {
  const layers = Array.from({ length: Math.max(...boxes.map((box) => box.rank)) + 1 }, () => []);
  const numbered = (layer) => layer.forEach((cell, n) => (cell.order = n));
  function visit(cell) {
    if (cell.order != null) return;
    cell.order = layers[cell.rank].push(cell) - 1;
    cell.after.forEach(visit);
  }
  boxes.forEach(visit);
  let best = { crossings: Infinity };
  for (let sweep = 0; sweep <= SWEEPS && best.crossings; sweep++) {
    const crossings = sum(layers.map(crossingsBelow));
    if (crossings < best.crossings) best = { crossings, layers: layers.map((layer) => [...layer]) };
    const [side, turn] = sweep % 2 ? ["after", [...layers].reverse()] : ["before", layers];
    for (const layer of turn) {
      // A cell with no neighbour on that side keeps its place.
      const linked = layer.filter((cell) => cell[side].length);
      const wish = new Map(linked.map((cell) => [cell, mean(cell[side].map((other) => other.order))]));
      const places = linked.map((cell) => cell.order);
      linked.sort((a, b) => wish.get(a) - wish.get(b)).forEach((cell, n) => (layer[places[n]] = cell));
      numbered(layer);
    }
  }
  return best.layers;
}

function crossingsBelow(layer) {
  const ends = layer.flatMap((cell) => cell.after.map((other) => other.order).sort((a, b) => a - b));
  let count = 0;
  for (let n = 0; n < ends.length; n++) for (let m = 0; m < n; m++) if (ends[m] > ends[n]) count++;
  return count;
}

// Draw each cell towards its neighbours, again and again, and return the breadth that all take.
function placeAcross(layers) {
  const cells = layers.flat();
  for (const layer of layers) pack(layer, () => 0);
  for (let sweep = 0; sweep < 4 * SWEEPS; sweep++) {
    const [side, other, turn] = sweep % 2 ? ["after", "before", [...layers].reverse()] : ["before", "after", layers];
    const near = (cell) => [cell[side], cell[other], [cell]].find((some) => some.length);
    for (const layer of turn) pack(layer, (cell) => median(near(cell).map((neighbour) => neighbour.across)));
  }
  const least = cells.reduce((low, cell) => Math.min(low, cell.across - cell.breadth / 2), Infinity);
  for (const cell of cells) cell.across += GAP.margin - least;
  return cells.reduce((high, cell) => Math.max(high, cell.across + cell.breadth / 2), 0) + GAP.margin;
}

// Put a layer's cells as near to their `wish` as their order and breadths allow. Cells that would
// overlap form a block, which stands at the mean of their wishes. Lines weigh more, to stay straight.
function pack(layer, wish) {
  const [blocks, offsets] = [[], []];
  layer.forEach((cell, n) => {
    const left = layer[n - 1];
    offsets[n] = left ? offsets[n - 1] + (left.breadth + cell.breadth) / 2 + (left.vertex || cell.vertex ? GAP.boxes : GAP.lines) : 0;
    let block = { start: wish(cell) - offsets[n], weight: cell.vertex ? 1 : 4, count: 1 };
    while (blocks.at(-1)?.start > block.start) {
      const other = blocks.pop();
      const weight = block.weight + other.weight;
      block = { start: (block.start * block.weight + other.start * other.weight) / weight, weight, count: block.count + other.count };
    }
    blocks.push(block);
  });
  blocks.flatMap(({ start, count }) => Array(count).fill(start)).forEach((start, n) => (layer[n].across = start + offsets[n]));
}

// Return the depth that all layers take. Lines that run far across get more room to be told apart.
function placeAlong(layers) {
  let edge = GAP.margin;
  for (const layer of layers) {
    const slants = layer.flatMap((cell) => cell.before.map((other) => Math.abs(cell.across - other.across)));
    if (layer !== layers[0]) edge += GAP.layers + Math.min(Math.max(0, ...slants) / 12, 1.5 * GAP.layers);
    const room = Math.max(0, ...layer.map((cell) => cell.depth));
    for (const cell of layer) Object.assign(cell, { along: edge + room / 2, room });
    edge += room;
  }
  return edge + GAP.margin;
}

// Return where each line leaves its first box and enters its last. Those on one side of a box
// stand in the order of where they come from, so they do not cross there.
function portsOf(chains) {
  const ends = chains.map((chain) => [chain, [...chain].reverse()].map(([box, next]) => ({ box, next })));
  const sides = new Map();
  for (const end of ends.flat()) {
    const side = end.next.rank > end.box.rank ? end.box.after : end.box.before;
    (sides.get(side) ?? sides.set(side, []).get(side)).push(end);
  }
  for (const own of sides.values()) {
    const { across, breadth } = own[0].box;
    const step = Math.min(1.4 * GAP.lines, (0.6 * breadth) / own.length);
    own.sort((a, b) => a.next.across - b.next.across).forEach((end, n) => (end.across = across + step * (n - (own.length - 1) / 2)));
  }
  return ends.map((pair) => pair.map((end) => end.across));
}

// A line runs straight through each layer, and bends only in the gaps between them.
function pathOf(chain, [leaves, enters], point) {
  const way = Math.sign(chain[1].rank - chain[0].rank);
  const acrosses = [leaves, ...chain.slice(1, -1).map((cell) => cell.across), enters];
  const bends = chain.slice(1).map((cell, n) => {
    const from = chain[n].along + (way * chain[n].room) / 2;
    const to = cell.along - way * (cell.room / 2 + GAP.arrow);
    const [here, there, middle] = [acrosses[n], acrosses[n + 1], (from + to) / 2];
    return `L${point(here, from)}C${point(here, middle)} ${point(there, middle)} ${point(there, to)}`;
  });
  const [first, last] = [chain[0], chain.at(-1)];
  return `M${point(leaves, first.along + (way * first.depth) / 2)}${bends.join("")}L${point(enters, last.along - (way * last.depth) / 2)}`;
}
