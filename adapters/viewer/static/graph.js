// A run's graph, in rows from the start down, with the path that it took.

import { get } from "./api.js";
import { h, refill, svg } from "./dom.js";
import * as p from "./parts.js";

const [START, END] = ["__start__", "__end__"];
const [HEIGHT, ROW, GAP, MARGIN, BEND] = [34, 72, 28, 24, 44];

function title({ name, calls }) {
  if (name === START || name === END) return name.slice(2, -2);
  return calls > 1 ? `${name} ×${p.count(calls)}` : name;
}

/** Each node goes one row below all that lead to it, not counting edges that close a loop. */
function rows(nodes, edges) {
  const leaving = Map.groupBy(edges, (edge) => edge.source);
  const [order, seen] = [[], new Set()];
  const visit = (name) => {
    if (seen.has(name)) return;
    seen.add(name);
    leaving.get(name)?.forEach((edge) => visit(edge.target));
    order.unshift(name);
  };
  nodes.forEach((node) => visit(node.name));
  const rank = new Map(order.map((name) => [name, name === START ? 0 : 1]));
  const placed = new Set();
  for (const name of order) {
    placed.add(name);
    for (const { target } of leaving.get(name) ?? []) {
      if (!placed.has(target)) rank.set(target, Math.max(rank.get(target), rank.get(name) + 1));
    }
  }
  rank.delete(END);
  rank.set(END, Math.max(...rank.values()) + 1);
  const grouped = Map.groupBy(nodes, (node) => rank.get(node.name));
  return [...grouped].sort(([a], [b]) => a - b).map(([, row]) => row);
}

function place(nodes, edges) {
  const boxes = new Map();
  rows(nodes, edges).forEach((row, level) => {
    const widths = row.map((node) => 36 + 7.6 * title(node).length);
    const half = (widths.reduce((sum, width) => sum + width + GAP, 0) - GAP) / 2;
    let left = -half;
    row.forEach((node, index) => {
      const width = widths[index];
      boxes.set(node.name, { ...node, level, half, width, x: left + width / 2, y: level * ROW });
      left += width + GAP;
    });
  });
  return boxes;
}

/** An edge between neighbouring rows goes straight, and any other goes round the side. */
function curve(from, to, boxes, hasTwin) {
  const rise = to.level - from.level;
  if (rise === 1 || (rise === -1 && hasTwin)) {
    const shift = hasTwin ? -9 * rise : 0;
    const spread = (box, other) =>
      box.x + Math.max(-1, Math.min(1, (other.x - box.x) / 200)) * (box.width / 2 - 20);
    const [x1, x2] = [spread(from, to) + shift, spread(to, from) + shift];
    const [y1, y2] = [from.y + (rise * HEIGHT) / 2, to.y - rise * (HEIGHT / 2 + 2)];
    return `M${x1} ${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`;
  }
  const side = rise > 0 ? -1 : 1;
  const [x1, x2] = [from.x + (side * from.width) / 2, to.x + side * (to.width / 2 + 2)];
  if (from === to) return `M${x1} ${from.y - 8}c${BEND} -18 ${BEND} 34 2 16`;
  const passed = [...boxes.values()].filter(
    (box) => (box.level - from.level) * (box.level - to.level) <= 0,
  );
  const out = side * (Math.max(...passed.map((box) => box.half)) * 1.3 + BEND);
  return `M${x1} ${from.y}C${out} ${from.y} ${out} ${to.y} ${x2} ${to.y}`;
}

function drawing({ nodes, edges }) {
  const boxes = place(nodes, edges);
  const all = [...boxes.values()];
  const width = 2 * (Math.max(...all.map((box) => box.half)) * 1.3 + BEND);
  const height = Math.max(...all.map((box) => box.y)) + 2 * MARGIN;
  const pairs = new Set(edges.map((edge) => `${edge.source}\n${edge.target}`));
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  return svg(
    "svg.graph",
    {
      width,
      height,
      viewBox: `${-width / 2} ${-MARGIN} ${width} ${height}`,
      role: "img",
      "aria-label": "The graph",
      "--width": `${width}px`,
    },
    svg("marker", { ...arrow, ...size }, svg("path", { d: "M0 0L8 4L0 8z" })),
    edges.map(({ source, target, kind, taken }) =>
      svg(
        "path.edge",
        {
          d: curve(boxes.get(source), boxes.get(target), boxes, pairs.has(`${target}\n${source}`)),
          "marker-end": "url(#arrow)",
          "data-taken": taken > 0,
          "data-maybe": kind === "conditional",
        },
        svg("title", `${source} to ${target}: taken ${taken} times`),
      ),
    ),
    all.map((box) =>
      svg(
        "g.node",
        { transform: `translate(${box.x} ${box.y})`, "data-state": box.state },
        svg("rect", {
          x: -box.width / 2,
          y: -HEIGHT / 2,
          width: box.width,
          height: HEIGHT,
          rx: box.name === START || box.name === END ? HEIGHT / 2 : 8,
        }),
        svg("text", title(box)),
      ),
    ),
  );
}

export function graph(panel, go) {
  const step = ({ number, version, nodes }) =>
    h(
      "li",
      { value: number },
      h(
        "button.quiet",
        { "data-item": "", onclick: () => go(version) },
        Object.entries(nodes)
          .map(([name, calls]) => title({ name, calls }))
          .join(", "),
      ),
    );
  return async ({ id, version }, isLatest) => {
    const found = await get("graph", { id, at: !isLatest && version });
    refill(
      panel,
      h(
        "div.drawn",
        h("div.card.padded.scrolls", drawing(found)),
        h("div.card.padded", h("h2", "The path"), h("ol.path", found.steps.map(step))),
      ),
    );
  };
}
