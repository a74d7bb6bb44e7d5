// The pictures that several panels share: heat maps, and lines between tokens.

import { range } from "./data.js";
import { legend } from "./colour.js";
import { html, significant, svg, token } from "./dom.js";

// One pixel a number; CSS enlarges it. Where `hidden` is set, the hatching behind shows through.
export function pixels(rows, scale, hidden = null) {
  const [width, height] = [rows[0].length, rows.length];
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      image.data.set(scale.colour(rows[y][x]), 4 * (y * width + x));
      image.data[4 * (y * width + x) + 3] = hidden?.[y][x] ? 0 : 255;
    }
  }
  const canvas = html("canvas.pixels", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function cellAt(canvas, event) {
  const box = canvas.getBoundingClientRect();
  const index = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
  return [
    index((event.clientY - box.top) / box.height, canvas.height),
    index((event.clientX - box.left) / box.width, canvas.width),
  ];
}

// A vector as a strip of colour. Pointing at it tells the number.
export function strip(vector, scale) {
  const canvas = pixels([vector], scale);
  canvas.addEventListener("pointermove", (event) => {
    const [, i] = cellAt(canvas, event);
    canvas.title = `[${i}] = ${significant(vector[i])}`;
  });
  return html("span.strip", {}, canvas);
}

// With `columns` for labels its cells are square; without, the columns are a vector's dimensions.
export function heatMap(rows, scale, options) {
  const { labels, columns = null, hidden = null, chosen = -1, choose = null } = options;
  const canvas = pixels(rows, scale, hidden);
  const readout = html("span.readout");
  canvas.addEventListener("pointermove", (event) => {
    const [y, x] = cellAt(canvas, event);
    const value = hidden?.[y][x] ? "masked" : significant(rows[y][x]);
    const column = columns ? token(columns[x]) : `dimension ${x}`;
    readout.replaceChildren(token(labels[y]), ", ", column, `: ${value}`);
  });
  canvas.addEventListener("pointerleave", () => readout.replaceChildren());
  if (choose) canvas.addEventListener("click", (event) => choose(...cellAt(canvas, event)));

  const upright = columns?.length <= 14 && columns.every((label) => label.length <= 2);
  const form = columns ? "square" : rows[0].length > 128 ? "long-vectors" : "vectors";
  const masked = hidden?.some((row) => row.includes(1)) ?? false;
  return html(
    `div.heat-map.${form}`,
    { style: `--rows: ${rows.length}; --columns: ${rows[0].length}` },
    html(
      "div.grid",
      {},
      columns ? html(`div.columns.${upright ? "upright" : "turned"}`, {}, columns.map(token)) : "",
      html("div.rows", {}, labels.map(token)),
      html(
        "div.cells",
        { role: "img", "aria-label": `A heat map of ${rows.length} by ${rows[0].length} numbers` },
        canvas,
        chosen >= 0 && html("i.chosen", { style: `--row: ${chosen}` }),
      ),
    ),
    html("div.under", {}, legend(scale), masked && html("span.masked", {}, "masked"), readout),
  );
}

// Calls draw(from, to, weight, query) for each weight worth a line, with heights from 0 to 1.
function eachLine(weights, draw) {
  for (const [query, row] of weights.entries()) {
    for (const [key, weight] of row.entries()) {
      if (weight < 0.02) continue;
      draw((query + 0.5) / weights.length, (key + 0.5) / row.length, weight, query);
    }
  }
}

export function smallLines(weights, scale) {
  const size = 128;
  const canvas = html("canvas", { width: size, height: size });
  const pen = canvas.getContext("2d");
  pen.strokeStyle = `rgb(${scale.colour(0.8)})`;
  pen.lineWidth = weights.length > 16 ? 1.5 : 3;
  eachLine(weights, (from, to, weight) => {
    pen.globalAlpha = weight;
    pen.beginPath();
    pen.moveTo(0, from * size);
    pen.lineTo(size, to * size);
    pen.stroke();
  });
  return canvas;
}

// Queries on the left, keys on the right; the chosen query's lines stand out.
export function tokenLines(weights, queries, keys, chosen, choose) {
  const paths = [];
  eachLine(weights, (from, to, weight, query) => {
    paths.push(svg("path", {
      d: `M0 ${from} C0.4 ${from} 0.6 ${to} 1 ${to}`,
      class: query === chosen ? "chosen" : "",
      "stroke-width": 1 + 3 * weight,
      opacity: query === chosen ? 0.25 + 0.75 * weight : 0.6 * weight,
    }));
  });
  const left = range(queries.length).map((i) =>
    html(i === chosen ? "span.chosen" : "span", { onclick: () => choose(i) }, token(queries[i]))
  );
  return html(
    "div.lines",
    { style: `--rows: ${Math.max(queries.length, keys.length)}` },
    html("div.queries", {}, left),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, paths),
    html("div.keys", {}, keys.map((label) => html("span", {}, token(label)))),
  );
}
