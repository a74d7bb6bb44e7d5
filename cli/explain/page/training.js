// The loss curve, and the chosen head as it was at each snapshot of the weights.

import { chosenHead, largest, model, range, rowsOf, state, update } from "./data.js";
import { heatMap } from "./charts.js";
import { weightScale } from "./colour.js";
import { figure, html, live, significant, slider, svg, token } from "./dom.js";

// The loss on a log scale, with a dot at each snapshot.
function lossCurve() {
  const [width, height, left, right, top, bottom] = [400, 260, 46, 16, 10, 26];
  const steps = model.loss_curve.map(([step]) => step);
  const powers = model.loss_curve.map(([, loss]) => Math.log10(loss));
  const high = Math.ceil(2 * largest(powers)) / 2;
  const low = Math.min(high - 1, Math.floor(-largest(powers.map((power) => -power))));
  const lastStep = Math.max(steps.at(-1), model.snapshots.at(-1).step, 1);
  const x = (step) => left + (width - left - right) * step / lastStep;
  const y = (power) => top + (height - top - bottom) * (high - power) / (high - low);

  const rules = range(Math.floor(high) - low + 1).map((i) => [
    svg("line", { class: "rule", x1: left, x2: x(lastStep), y1: y(low + i), y2: y(low + i) }),
    svg("text", { x: left - 6, y: y(low + i) + 4, "text-anchor": "end" }, [
      significant(10 ** (low + i)).replace(".00e", "e"),
    ]),
  ]);
  const ticks = [0, Math.round(lastStep / 2), lastStep].map((step) =>
    svg("text", { x: x(step), y: height - 6, "text-anchor": "middle" }, String(step))
  );
  const points = steps.map((step, i) => `${x(step).toFixed(1)},${y(powers[i]).toFixed(1)}`);
  const now = x(model.snapshots[state.snapshot].step);
  const chart = svg("svg", { class: "curve", viewBox: `0 0 ${width} ${height}`, role: "img" }, [
    svg("title", {}, "The loss at each step of training"),
    [rules, ticks, svg("polyline", { points: points.join(" ") })],
    model.snapshots.map(({ step }) => svg("circle", { cx: x(step), cy: y(low), r: 2 })),
    svg("line", { class: "now", x1: now, x2: now, y1: top, y2: y(low) }),
  ]);
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    const clicked = (event.clientX - box.left) / box.width * width;
    const distances = model.snapshots.map(({ step }) => Math.abs(x(step) - clicked));
    update({ snapshot: distances.indexOf(Math.min(...distances)) });
  });
  return figure("Training loss", "On a log scale. Dots mark the snapshots.", chart);
}

function headThen(snapshot) {
  const { attention, name, queries, keys } = chosenHead();
  const weights = rowsOf(snapshot.weights[state.attention], state.head);
  const options = { labels: queries, columns: keys, hidden: rowsOf(attention.hidden) };
  return figure(`Step ${snapshot.step}`, name, heatMap(weights, weightScale(), options));
}

function answerThen(snapshot) {
  const mark = (label, i) =>
    html(label === model.choices[i]?.token.label ? "span" : "del", {}, token(label));
  const differs = snapshot.answer.some((label, i) => label !== model.choices[i]?.token.label);
  return figure(
    "Its answer then",
    differs ? "Struck out where it differs from the final answer." : "",
    html("p.context", { id: "answer-then" }, snapshot.answer.map(mark)),
  );
}

export function trainingPanel() {
  return [
    slider("snapshot", "Step", model.snapshots.map(({ step }) => String(step))),
    live(["snapshot", "attention", "head", "dark"], () => {
      const snapshot = model.snapshots[state.snapshot];
      return html("div.pair", {}, [
        html("div.view", {}, model.loss_curve.length > 0 && lossCurve(), answerThen(snapshot)),
        model.attention.length > 0 && headThen(snapshot),
      ]);
    }),
  ];
}
