// Attention for one query, worked out key by key. With both switches on, the scores and weights
// are the model's own; with one off, softmax is redone here to show what the head would do.

import { argmax, chosenHead, largest, range, rowsOf, state, total, update } from "./data.js";
import { strip } from "./charts.js";
import { legend, signedScale } from "./colour.js";
import {
  fixed,
  html,
  live,
  meter,
  percent,
  picker,
  significant,
  table,
  toggle,
  token,
} from "./dom.js";

function softmax(scores) {
  const top = largest(scores);
  const powers = scores.map((score) => Math.exp(score - top));
  const sum = total(powers);
  return powers.map((power) => (top === -Infinity ? 0 : power / sum));
}

function workOut(head) {
  const row = (name) => [...head.rows(name)[state.query]];
  const hidden = rowsOf(head.attention.hidden)[state.query];
  const scaled = row(state.scale ? "scaled" : "scores");
  const masked = scaled.map((score, key) => (state.mask && hidden[key] ? -Infinity : score));
  const weights = state.scale && state.mask ? row("weights") : softmax(masked);
  const shares = head.rows("value").map((value, key) => value.map((x) => x * weights[key]));
  const output = shares[0].map((_, i) => total(shares.map((share) => share[i])));
  return {
    query: row("query"),
    scores: row("scores"),
    hidden,
    scaled,
    masked,
    weights,
    shares,
    output,
  };
}

// In words: what the head does with this token, and what a switch changed.
function verdict(head, { weights, hidden }) {
  const real = head.rows("weights")[state.query];
  const most = (row) => [percent(largest(row)), " to ", token(head.keys[argmax(row)])];
  if (state.scale && state.mask) return ["This token gives ", most(real), ", its highest weight."];
  const leaked = total(weights.filter((_, key) => hidden[key]));
  return [
    !state.mask &&
    (hidden.includes(1)
      ? `Without the mask, ${percent(leaked)} goes to tokens that it must not see. `
      : "The mask hides nothing from this token. "),
    ["The head would give ", most(weights), "; in the real model it gives ", most(real), "."],
  ];
}

// The first terms of one dot product, written out.
function dotProduct(query, key, label, score) {
  const factor = (x) => (x < 0 ? `(${fixed(x)})` : fixed(x));
  const shown = Math.min(query.length, 4);
  const terms = range(shown).map((i) => `${factor(query[i])} × ${factor(key[i])}`);
  if (shown < query.length) terms.push(`… ${query.length - shown} more`);
  const sum = ` = ${terms.join(" + ")} = `;
  return html("p.sum", {}, "query · key of ", token(label), sum, html("b", {}, fixed(score)));
}

function worksheet() {
  const head = chosenHead();
  const work = workOut(head);
  const [keys, values] = [head.rows("key"), head.rows("value")];
  const [keyScale, valueScale] = [signedScale([work.query, ...keys]), signedScale(values)];
  const chosen = state.key >= 0 ? state.key : argmax(work.weights);
  const number = (name, value, on = true) =>
    html(`td.number.${name}.${on ? "on" : "off"}`, {}, fixed(value));
  const rows = head.keys.map((label, key) =>
    html(
      `tr.${work.masked[key] === -Infinity ? "hidden" : "seen"}`,
      { "aria-current": key === chosen && "true" },
      html("th", { scope: "row" }, [
        html("button", { id: `key-${key}`, onclick: () => update({ key }) }, token(label)),
      ]),
      html("td.wide", {}, strip(keys[key], keyScale)),
      number("score", work.scores[key]),
      number("scaled", work.scaled[key], state.scale),
      number("after-mask", work.masked[key], state.mask),
      html("td.weight", {}, meter(work.weights[key], fixed(work.weights[key], 3))),
      html("td.wide", {}, strip(values[key], valueScale)),
      html("td.wide", {}, strip(work.shares[key], valueScale)),
    )
  );
  const divisor = state.scale ? `÷ ${significant(Math.sqrt(work.query.length))}` : "not scaled";
  const mask = state.mask ? "mask" : "no mask";
  const headings = ["token", "key", "score", divisor, mask, "softmax", "value", "× weight"];
  const sum = html("tr", {}, [
    html("th", { scope: "row" }, "sum"),
    [html("td.wide"), html("td"), html("td"), html("td")],
    html("td.number", {}, fixed(total(work.weights), 3)),
    html("td.wide.number", {}, "output"),
    html("td.wide", {}, strip(work.output, valueScale)),
  ]);
  const vector = (id, name, numbers, scale) =>
    html("div.vector", { id }, html("b", {}, name), strip(numbers, scale), [
      html("code", {}, [...numbers.slice(0, 4)].map((x) => fixed(x)).join(", ")),
      numbers.length > 4 && html("code", {}, `… (${numbers.length} numbers)`),
    ]);
  return [
    html("p.verdict", { id: "verdict" }, verdict(head, work)),
    vector("query", "query", work.query, keyScale),
    table("worksheet", headings, rows, sum),
    vector("output", "output", work.output, valueScale),
    dotProduct(work.query, keys[chosen], head.keys[chosen], work.scores[chosen]),
    html("div.under", {}, legend(keyScale, "query, keys"), legend(valueScale, "values")),
  ];
}

export function arithmeticPanel() {
  const choose = (query) => update({ query, key: -1 });
  return [
    live(["attention", "head", "query"], () => {
      const { name, queries } = chosenHead();
      return [
        html("h3", {}, name),
        picker("query", "Token", queries.map(token), state.query, choose),
      ];
    }),
    html(
      "div.controls",
      {},
      toggle("scale", "Divide by √", html("var", {}, "d", html("sub", {}, "k"))),
      toggle("mask", "Apply the mask"),
    ),
    live(["attention", "head", "query", "key", "scale", "mask", "dark"], worksheet),
  ];
}
