// What the C++ recorded (page.cpp writes it), and what the reader has chosen to look at.

export const model = JSON.parse(document.getElementById("data").textContent);

// A tensor arrives as its shape and its float32 bytes in base64, and is decoded on first use.
function valuesOf(tensor) {
  if (!tensor.values) {
    const text = atob(tensor.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    tensor.values = new Float32Array(bytes.buffer);
  }
  return tensor.values;
}

// The rows of a [rows, columns] tensor, or of one head of a [heads, rows, columns] tensor.
export function rowsOf(tensor, head = 0) {
  const [rows, columns] = tensor.shape.slice(-2);
  const start = (row) => (head * rows + row) * columns;
  return range(rows).map((row) => valuesOf(tensor).subarray(start(row), start(row + 1)));
}

export const range = (count) => Array.from({ length: count }, (_, i) => i);
export const total = (values) => values.reduce((sum, value) => sum + value, 0);
export const largest = (values) => values.reduce((a, b) => (b > a ? b : a), -Infinity);
export const argmax = (values) => Math.max(0, values.indexOf(largest(values)));

export const attentionNames = {
  encoder: "Encoder self-attention",
  decoder: "Decoder self-attention",
  cross: "Encoder-decoder attention",
};

// The head on show, with the labels of its queries and keys.
export function chosenHead() {
  const attention = model.attention[state.attention];
  return {
    attention,
    name: `${attentionNames[attention.kind]}, layer ${attention.layer}, head ${state.head}`,
    queries: attention.query_labels,
    keys: attention.key_labels,
    rows: (name) => rowsOf(attention[name], state.head),
  };
}

export const state = {
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
  part: "", // the id of the diagram's current box
  embedding: 0, // the stack whose embedding is on show
  stack: 0, // and the one whose layer is
  layers: model.stacks.map(() => 0), // the layer on show in each stack
  attention: 0,
  head: 0,
  query: model.focus.query,
  key: -1, // -1 follows the highest weight
  lines: false,
  scale: true,
  mask: true,
  choice: model.focus.choice, // which token of the output
  temperature: model.temperatures.indexOf(1),
  snapshot: model.snapshots.length - 1,
};

const watchers = [];

// Calls `draw` now, and again whenever one of the state's `keys` changes.
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  const focused = document.activeElement.id;
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
  // Drawing may have replaced the control that had the keyboard.
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Shows one layer everywhere: in the diagram and in the layer's own panel.
export function chooseLayer(stack, layer) {
  update({ stack, layers: state.layers.with(stack, layer) });
}

export function chooseHead(index, head) {
  const attention = model.attention[index];
  const [heads, queries] = attention.weights.shape;
  const query = Math.min(state.query, queries - 1);
  update({ attention: index, head: Math.min(head, heads - 1), query, key: -1 });
  const { layers } = model.stacks[attention.stack];
  const layer = layers.findIndex(({ number }) => number === attention.layer);
  if (layer >= 0) chooseLayer(attention.stack, layer);
}
