// Every head of every layer as a small picture, and the chosen one enlarged.

import {
  attentionNames,
  chooseHead,
  chosenHead,
  model,
  range,
  rowsOf,
  state,
  update,
  watch,
} from "./data.js";
import { heatMap, pixels, smallLines, tokenLines } from "./charts.js";
import { legend, weightScale } from "./colour.js";
import { figure, html, live, option, picker } from "./dom.js";

const purposes = {
  encoder: "Every token sees the whole input.",
  decoder: "No token sees those after it.",
  cross: "The decoder looks at the input.",
};

function thumbnail(attention, head, scale) {
  const index = model.attention.indexOf(attention);
  const weights = rowsOf(attention.weights, head);
  const picture = state.lines
    ? smallLines(weights, scale)
    : pixels(weights, scale, rowsOf(attention.hidden));
  const checked = index === state.attention && head === state.head;
  const choice = option(
    "head",
    `${index}-${head}`,
    checked,
    () => chooseHead(index, head),
    picture,
  );
  choice.title = choice.firstChild.ariaLabel = `layer ${attention.layer}, head ${head}`;
  return choice;
}

// A row for each layer, a column for each head.
function headGrid(kind, scale) {
  const layers = model.attention.filter((attention) => attention.kind === kind);
  if (layers.length === 0) return false;
  const heads = Math.max(...layers.map((attention) => attention.weights.shape[0]));
  const rows = layers.map((attention) => [
    html("span.side", {}, `layer ${attention.layer}`),
    range(attention.weights.shape[0]).map((head) => thumbnail(attention, head, scale)),
  ]);
  const top = range(heads).map((head) => html("span.top", {}, heads > 4 ? head : `head ${head}`));
  const corner = html("span.side", {}, heads > 4 ? "head" : "");
  const grid = html("div.heads", { style: `--heads: ${heads}` }, corner, top, rows);
  const result = figure(attentionNames[kind], purposes[kind], grid);
  result.style.flexBasis = `${3 + 3.2 * Math.max(heads, 3)}rem`;
  return result;
}

function overview() {
  const scale = weightScale();
  const choose = (i) => update({ lines: i === 1 });
  return [
    html(
      "div.controls",
      {},
      picker("style", "Draw as", ["heat maps", "lines"], Number(state.lines), choose),
      !state.lines && legend(scale, "weight"),
    ),
    html("div.overview", {}, Object.keys(purposes).map((kind) => headGrid(kind, scale))),
  ];
}

function enlarged() {
  const { attention, name, queries, keys, rows } = chosenHead();
  const choose = (query, key = -1) => update({ query, key });
  const hidden = rowsOf(attention.hidden);
  const options = { labels: queries, columns: keys, hidden, chosen: state.query, choose };
  const rowsAre = attention.kind === "cross"
    ? "A row is a place in the decoder, named by the token it is about to write."
    : "A row is a token that looks.";
  return figure(
    name,
    `${rowsAre} A column is a token that it looks at.`,
    html(
      "div.pair",
      {},
      heatMap(rows("weights"), weightScale(), options),
      tokenLines(rows("weights"), queries, keys, state.query, choose),
    ),
  );
}

export function attentionPanel() {
  const grids = live(["lines", "dark"], overview);
  watch(["attention", "head"], () => {
    grids.querySelector(`#head-${state.attention}-${state.head}`).checked = true;
  });
  return [
    grids,
    html("div", { id: "head" }, live(["attention", "head", "query", "dark"], enlarged)),
  ];
}
