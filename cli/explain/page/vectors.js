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

// Chooses between the encoder and the decoder, for the state's `key`.
function stackPicker(key) {
  const names = model.stacks.map((stack) => stack.name);
  const choose = (index) => update({ [key]: index });
  return names.length > 1 && picker(`choose-${key}`, "In the", names, state[key], choose);
}

function vectorsFigure(title, { path, output }, labels) {
  const rows = rowsOf(output);
  const picture = heatMap(rows, signedScale(rows), { labels });
  return figure(title, html("code", {}, `${path} ${shapeText(output.shape)}`), picture);
}

export function embeddingPanel() {
  const titles = { tokens: "Token", scaled: "Token", positions: "+ position" };
  const title = ({ path }) => titles[path.split(".").at(-1)] ?? "→ into the first layer";
  return live(["embedding", "dark"], () => {
    const { embedding, labels } = model.stacks[state.embedding];
    const figures = embedding.map((part) => vectorsFigure(title(part), part, labels));
    return [stackPicker("embedding"), html("div.row", {}, figures)];
  });
}

export function layerPanel() {
  return live(["stack", "layers", "dark"], () => {
    const { layers, labels } = model.stacks[state.stack];
    if (layers.length === 0) return stackPicker("stack");
    const chosen = state.layers[state.stack];
    const numbers = layers.map((layer) => String(layer.number));
    const move = (layer) => moveToLayer(state.stack, layer);
    const added = (block) => vectorsFigure(`${blockName(block)} adds`, block, labels);
    return [
      html("div.controls", {}, [
        stackPicker("stack"),
        picker("choose-layer", "Layer", numbers, chosen, move),
      ]),
      html("div.row", {}, [
        layers[chosen].blocks.map(added),
        vectorsFigure("The layer’s output", layers[chosen], labels),
      ]),
    ];
  });
}
