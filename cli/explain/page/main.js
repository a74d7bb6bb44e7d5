// Puts the page together: the heading, the diagram, and a panel in each section of page.html.

import { chooseHead, model, state, update, watch } from "./data.js";
import { arithmeticPanel } from "./arithmetic.js";
import { attentionPanel } from "./attention.js";
import { diagram } from "./diagram.js";
import { html, token } from "./dom.js";
import { backwardPanel, decodingPanel } from "./output.js";
import { trainingPanel } from "./training.js";
import { embeddingPanel, layerPanel, tokensPanel } from "./vectors.js";

const byId = (id) => document.getElementById(id);

function writeHeading() {
  document.title = `${model.title} · Gradus`;
  byId("title").textContent = model.title;
  byId("facts").textContent = model.facts;
  const input = model.stacks[0].labels.slice(0, model.stacks[0].given);
  byId("sentence").append(
    html("span.caption", {}, "In"),
    html("p.context", {}, input.map(token)),
    html("span.caption", {}, "Out"),
    html("p.context.written", {}, model.choices.map((choice) => token(choice.token.label))),
  );
}

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => update({ dark: system.matches }));
  byId("theme").addEventListener("click", () => update({ dark: !state.dark }));
  watch(["dark"], () => {
    document.documentElement.style.colorScheme = state.dark ? "dark" : "light";
    byId("theme").textContent = state.dark ? "Light theme" : "Dark theme";
  });
}

// Some of the text in page.html is only true of one kind of model.
function removeOtherModelsText() {
  const [first, ...others] = model.stacks[0].embedding;
  const origin = first?.path.endsWith(".tokens") ? "learned-positions" : "fixed-positions";
  const traits = [model.kind, ...(others.length > 0 ? ["positions", origin] : ["no-positions"])];
  if (model.kind !== "encoder-only") traits.push("writes");
  for (const text of document.querySelectorAll("[data-for]")) {
    if (!traits.includes(text.getAttribute("data-for"))) text.remove();
  }
}

// Fills a section, or removes it if this model has nothing to show there.
function showPanel(id, wanted, build) {
  const section = byId(id);
  if (!wanted) return section.remove();
  section.querySelector(".view").replaceWith(html("div.view", {}, build()));
}

writeHeading();
followTheme();
removeOtherModelsText();
const attends = model.attention.length > 0;
if (attends) chooseHead(model.focus.attention, model.focus.head);
byId("diagram").append(diagram());
showPanel("tokens", true, tokensPanel);
showPanel("embedding", model.stacks.some((stack) => stack.embedding.length > 0), embeddingPanel);
showPanel("attention", attends, attentionPanel);
showPanel("arithmetic", attends && model.attention.every(({ scaled }) => scaled), arithmeticPanel);
showPanel("layer", model.stacks.some((stack) => stack.layers.length > 0), layerPanel);
showPanel("decoding", true, decodingPanel);
showPanel("backward", model.gradient_paths.length > 0, backwardPanel);
showPanel("training", model.snapshots.length > 0, trainingPanel);
