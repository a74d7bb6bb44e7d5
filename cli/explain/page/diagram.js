// The model as a column of boxes with their real shapes. It is the page's navigation.

import { chooseHead, chooseLayer, model, state, update } from "./data.js";
import { html, live, picker, shapeText } from "./dom.js";

export function blockName(block) {
  const name = block.path.split(".").at(-1);
  const known = {
    self_attention: "Self-attention",
    cross_attention: "Encoder-decoder attention",
    feed_forward: "Feed-forward",
  };
  return known[name] ?? name;
}

// A link to the panel `section`, which first makes that panel show this part.
function box(id, kind, section, name, shape, prepare = () => {}) {
  const onclick = () => {
    prepare();
    update({ part: id });
  };
  return html(
    `a.box.${kind}`,
    { id, href: `#${section}`, onclick, "aria-current": state.part === id && "true" },
    html("span", {}, name),
    html("code", {}, shape),
  );
}

const attentionAt = (path) => model.attention.findIndex((attention) => attention.path === path);

function blockBox(block, stackIndex) {
  const id = `part-${block.path}`;
  const index = attentionAt(block.path);
  if (index < 0) {
    const show = () => update({ stack: stackIndex });
    return box(id, "dense", "layer", blockName(block), shapeText(block.output.shape), show);
  }
  const { kind, weights } = model.attention[index];
  const show = () => chooseHead(index, state.head);
  return box(id, `attend.${kind}`, "head", blockName(block), shapeText(weights.shape), show);
}

// Moves to another layer, and takes the chosen head along if it lies in this stack.
export function moveToLayer(stackIndex, layerIndex) {
  chooseLayer(stackIndex, layerIndex);
  const { number } = model.stacks[stackIndex].layers[layerIndex];
  const current = model.attention[state.attention];
  const index = model.attention.findIndex(({ stack, kind, layer }) =>
    stack === stackIndex && kind === current.kind && layer === number
  );
  if (index >= 0) chooseHead(index, state.head);
}

function layerBoxes(stack, index) {
  const numbers = stack.layers.map((layer) => String(layer.number));
  const move = (layer) => moveToLayer(index, layer);
  return html(
    "div.layers",
    {},
    picker(`diagram-${stack.name}`, "Layer", numbers, state.layers[index], move),
    stack.layers[state.layers[index]].blocks.map((block) => blockBox(block, index)),
  );
}

// Layers with no blocks inside, such as recurrent ones, and the attention that follows them.
function plainBoxes(stack, index) {
  const layers = model.gradient_paths.filter((path) => path.startsWith(`${stack.name}.layers.`));
  return [
    ...layers.map((path) =>
      box(`part-${path}`, "dense", "backward", `Layer ${path.split(".").at(-1)}`, "")
    ),
    ...model.attention.filter((one) => one.stack === index).map((one) => blockBox(one, index)),
  ];
}

function tower(stack, index) {
  const show = () => update({ embedding: index });
  const embedded = stack.embedding.at(-1);
  const length = stack.ids.length;
  const last = index === model.stacks.length - 1;
  const logits = shapeText([length, model.vocabulary]);
  return html(
    "div.tower",
    {},
    html("h3", {}, stack.name),
    box(`part-${stack.name}-tokens`, "plain", "tokens", "Tokens", shapeText([length])),
    embedded !== undefined && box(
      `part-${stack.name}-embedding`,
      "embed",
      "embedding",
      stack.embedding.length > 1 ? "Embedding + position" : "Embedding",
      shapeText(embedded.output.shape),
      show,
    ),
    stack.layers.length > 0 ? layerBoxes(stack, index) : plainBoxes(stack, index),
    last && box("part-output", "output", "decoding", "Output distribution", logits),
  );
}

export function diagram() {
  return live(["part", "layers"], () => [
    ...model.stacks.map(tower),
    html("p.shapes", {}, "Shapes are [tokens, width]; for attention, [heads, queries, keys]."),
    html(
      "div.more",
      {},
      model.attention.length > 0 && html("a", { href: "#attention" }, "All heads"),
      model.gradient_paths.length > 0 && html("a", { href: "#backward" }, "Backward"),
      model.snapshots.length > 0 && html("a", { href: "#training" }, "Training"),
    ),
  ]);
}
