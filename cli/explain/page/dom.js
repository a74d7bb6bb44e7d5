// Building blocks for the panels. Text only ever enters the page as text nodes and attribute
// values, never as markup, so a token such as <img onerror=…> is just a token.

import { state, update, watch } from "./data.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false));
  return element;
}

// html("p.note", { id: "x" }, "text", child, [more, children], condition && child)
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A part of the page that is built anew when one of the state's `keys` changes.
export function live(keys, build) {
  const box = html("div.live");
  watch(keys, () => box.replaceChildren(...[build()].flat().filter(Boolean)));
  return box;
}

// The marks round a word, ␣ for a space and → for "about to write", are drawn faintly.
export function token(label) {
  const [, marks, word] = label.match(/^((?:→ )?␣?)(.+)$/s) ?? ["", "", ""];
  return html("bdi.token", { title: label }, marks && html("span.marks", {}, marks), word);
}

export const shapeText = (shape) => `[${shape.join(", ")}]`;

export function fixed(value, decimals = 2) {
  return value.toFixed(decimals).replace("-", "−").replace("Infinity", "∞");
}

export function significant(value) {
  if (value === 0) return "0";
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e5;
  return (plain ? String(Number(value.toPrecision(3))) : value.toExponential(2)).replace(/-/g, "−");
}

export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share < 1 && share > 0.9995 ? ">99.9%" : `${fixed(100 * share, 1)}%`;
}

// One choice of a group. It is a real radio button, so Tab and the arrow keys work.
export function option(group, value, checked, choose, ...content) {
  const input = html("input", { type: "radio", name: group, id: `${group}-${value}`, checked });
  input.addEventListener("change", choose);
  return html("label.option", {}, input, html("span.face", {}, content));
}

export function picker(group, caption, choices, chosen, choose) {
  const options = choices.map((content, i) =>
    option(group, i, i === chosen, () => choose(i), content)
  );
  return html(
    "div.control",
    { role: "radiogroup", "aria-label": caption },
    html("span.caption", {}, caption),
    html("div.options", {}, options),
  );
}

export function toggle(key, ...content) {
  const input = html("input", { type: "checkbox", role: "switch", id: key, checked: state[key] });
  input.addEventListener("change", () => update({ [key]: input.checked }));
  return html("label.toggle", {}, input, html("span", {}, content));
}

// A slider over `readings`, which sets the state's `key` to an index into them.
export function slider(key, caption, readings) {
  const input = html("input", { type: "range", id: key, min: 0, max: readings.length - 1 });
  const output = html("output");
  input.addEventListener("input", () => update({ [key]: Number(input.value) }));
  watch([key], () => {
    input.value = state[key];
    input.ariaValueText = output.textContent = readings[state[key]];
  });
  return html("label.control.slider", {}, html("span.caption", {}, caption), input, output);
}

export function figure(title, detail, ...content) {
  const caption = html("figcaption", {}, html("b", {}, title), " ", html("span", {}, detail));
  return html("figure", {}, caption, content);
}

export function table(id, headings, rows, footer = []) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  const parts = [html("thead", {}, head), html("tbody", {}, rows), html("tfoot", {}, footer)];
  return html("div.scroll", {}, html("table", { id }, parts));
}

// A bar that fills `share` of its track, and its number.
export function meter(share, text) {
  const bar = html("i", { style: `width: ${100 * share}%` });
  return html("span.meter", {}, html("span.track", {}, bar), html("span.number", {}, text));
}
