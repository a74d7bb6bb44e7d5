// The panels that show the sentence itself on its way: as tokens, as embeddings, after each layer.

import { model, rowsOf, state, update } from "./data.js";
import { heatMap } from "./charts.js";
import { signedScale } from "./colour.js";
import { blockName, moveToLayer } from "./diagram.js";
import { figure, html, live, picker, shapeText, token } from "./dom.js";

export function tokensPanel() {
  const card = ({ given, labels }) => (id, i) =>
    html(i < given ? "li" : "li.written", {}, token(labels[i]), html("code", {}, id));
  const spaces = model.stacks.some((stack) => stack.labels.some((text) => text.includes("␣")));
  return [
    model.stacks.map((stack) =>
      figure(
        `The ${stack.name} reads`,
        stack.given < stack.ids.length ? "It wrote the tinted ones itself." : "",
        html("ol.cards", {}, stack.ids.map(card(stack))),
      )
    ),
    spaces && html("p.note", {}, "␣ stands for a space that belongs to the token."),
  ];
}

function stackPicker(group) {
  const names = model.stacks.map((stack) => stack.name);
  return names.length > 1 &&
    picker(group, "In the", names, state.stack, (i) => update({ stack: i }));
}

function vectorsFigure(title, { path, output }) {
  const rows = rowsOf(output);
  const picture = heatMap(rows, signedScale(rows), { labels: model.stacks[state.stack].labels });
  return figure(title, html("code", {}, `${path} ${shapeText(output.shape)}`), picture);
}

export function embeddingPanel() {
  const titles = { tokens: "Token", scaled: "Token", positions: "+ position" };
  const title = ({ path }) => titles[path.split(".").at(-1)] ?? "→ into the first layer";
  return live(["stack", "dark"], () => [
    stackPicker("embedding-stack"),
    html(
      "div.row",
      {},
      model.stacks[state.stack].embedding.map((part) => vectorsFigure(title(part), part)),
    ),
  ]);
}

export function layerPanel() {
  return live(["stack", "layers", "dark"], () => {
    const { layers } = model.stacks[state.stack];
    const chosen = state.layers[state.stack];
    if (layers.length === 0) return [stackPicker("layer-stack")];
    const numbers = layers.map((layer) => String(layer.number));
    const move = (layer) => moveToLayer(state.stack, layer);
    return [
      html("div.controls", {}, [
        stackPicker("layer-stack"),
        picker("layer-number", "Layer", numbers, chosen, move),
      ]),
      html(
        "div.row",
        {},
        layers[chosen].blocks.map((block) => vectorsFigure(`${blockName(block)} adds`, block)),
        vectorsFigure("The layer’s output", layers[chosen]),
      ),
    ];
  });
}
