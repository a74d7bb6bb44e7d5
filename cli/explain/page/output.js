// The two panels about one output token: how it was chosen, and the gradient that flows from it.

import { largest, model, state, total, update } from "./data.js";
import {
  figure,
  fixed,
  html,
  live,
  meter,
  percent,
  picker,
  significant,
  slider,
  table,
  token,
} from "./dom.js";

function choicePicker(group) {
  const tokens = model.choices.map((choice) => token(choice.token.label));
  const choose = (choice) => update({ choice });
  return live(["choice"], () => picker(group, "Output", tokens, state.choice, choose));
}

// What the model had before it when it made this choice.
function context(choice) {
  const labels = model.stacks.at(-1).labels;
  const blank = html("span.blank", {}, "?");
  const parts = model.kind === "encoder-only"
    ? labels.map((label, i) => (i === choice.position ? blank : token(label)))
    : [...labels.slice(0, choice.position + 1).map(token), blank];
  return html("p.context", {}, parts);
}

function candidates() {
  const choice = model.choices[state.choice];
  const temperature = model.temperatures[state.temperature];
  // log Σ exp(logit / temperature) was taken over the whole vocabulary, not just these few.
  const normaliser = choice.normalisers[state.temperature];
  const shares = choice.candidates.map(({ logit }) => Math.exp(logit / temperature - normaliser));
  const row = (name, logit, share, chosen) =>
    html("tr", { "aria-current": chosen && "true" }, [
      html("th", { scope: "row" }, name),
      html("td.number", {}, logit),
      html("td.probability", {}, meter(share, percent(share))),
    ]);
  const rows = choice.candidates.map(({ id, label, logit }, i) =>
    row(token(label), fixed(logit), shares[i], id === choice.token.id)
  );
  const others = model.vocabulary - shares.length;
  const rest = Math.max(0, 1 - total(shares));
  const footer = others > 0 && row(`${others.toLocaleString("en")} others`, "", rest, false);
  const overruled = choice.candidates[0].id !== choice.token.id;
  return [
    context(choice),
    table("candidates", ["candidate", "logit", "probability"], rows, footer),
    overruled && html("p.note", {}, "The decoding settings passed over the likeliest token here."),
  ];
}

export function decodingPanel() {
  return [
    choicePicker("decoding-choice"),
    slider("temperature", "Temperature", model.temperatures.map((value) => fixed(value, 1))),
    live(["choice", "temperature"], candidates),
  ];
}

// A column over each input token, as high as the gradient at its embedding is long.
function dependence(choice) {
  const top = largest(choice.dependence.flat());
  return model.stacks.map(({ name, labels }, index) => {
    const seen = name === "decoder" ? choice.position + 1 : labels.length;
    const columns = choice.dependence[index].slice(0, seen).map((size, position) =>
      html("li", {}, [
        html("span.track", {}, html("i", { style: `height: ${100 * size / top || 0}%` })),
        token(labels[position]),
        html("code", {}, significant(size)),
      ])
    );
    return columns.length > 0 && figure(
      `On what the ${name} had read`,
      "The length of the gradient at each token’s embedding.",
      html("ol.columns-chart", { id: `dependence-${index}` }, columns),
    );
  });
}

function layerByLayer(choice) {
  const top = largest(choice.gradient_sizes);
  const rows = model.gradient_paths.map((path, i) =>
    html("tr", {}, [
      html("th", { scope: "row" }, html("code", {}, path)),
      html(
        "td.size",
        {},
        meter(choice.gradient_sizes[i] / top || 0, significant(choice.gradient_sizes[i])),
      ),
    ])
  );
  return figure(
    "Layer by layer",
    "In the order that the backward pass reaches them.",
    table("gradients", ["output of", "length of its gradient"], rows.reverse()),
  );
}

export function backwardPanel() {
  return [
    choicePicker("backward-choice"),
    live(["choice"], () => {
      const choice = model.choices[state.choice];
      const sure = choice.loss < 0.01
        ? " The model is sure of it, so the gradients are small."
        : "";
      return [
        html(
          "p.verdict",
          {},
          "The loss of ",
          token(choice.token.label),
          ` is ${significant(choice.loss)}.`,
          sure,
        ),
        ...dependence(choice),
        layerByLayer(choice),
      ];
    }),
  ];
}
