// Colour scales. Each runs steadily from the page's background to its strongest colour, and signs
// are blue against orange, so they can be read with any kind of colour blindness.

import { largest, range, state } from "./data.js";
import { html, significant } from "./dom.js";

const stops = {
  light: {
    weights: ["f3f5f4", "a5dbcf", "3fa7c0", "2463ab", "17205e"],
    signed: ["164a8c", "6ba7d9", "f5f4f1", "eda25c", "9c3d0a"],
  },
  dark: {
    weights: ["20252f", "28527f", "2b94a5", "84d3a0", "f8f5b4"],
    signed: ["a5d3ff", "3a78bd", "20252f", "b8682a", "ffd09a"],
  },
};

// A scale's colour(value) is [red, green, blue].
function colourScale(name, low, high, bend = (share) => share) {
  const colours = stops[state.dark ? "dark" : "light"][name].map((hex) =>
    [0, 2, 4].map((i) => parseInt(hex.slice(i, i + 2), 16))
  );
  const shades = range(257).map((shade) => {
    const at = shade / 256 * (colours.length - 1);
    const [from, to] = [colours[Math.floor(at)], colours[Math.ceil(at)]];
    return from.map((channel, i) => Math.round(channel + (to[i] - channel) * (at % 1)));
  });
  const colour = (value) => {
    const share = Math.min(1, Math.max(0, (value - low) / (high - low)));
    return shades[Math.round(256 * bend(share))] ?? [128, 128, 128]; // NaN is grey
  };
  return { low, high, colour, clipped: false };
}

// Most weights are small, so the small ones get more of the colours. The legend shows the bend.
export const weightScale = () => colourScale("weights", 0, 1, (share) => share ** 0.7);

// Zero is in the middle. Large models have a few huge activations, which would leave all the rest
// blank, so the scale ends at the 99th percentile if the largest is far beyond it.
export function signedScale(rows) {
  const sizes = Float32Array.from(rows.flatMap((row) => [...row]), Math.abs).sort();
  const most = sizes[Math.floor(0.99 * (sizes.length - 1))];
  const clipped = most > 0 && largest(sizes) > 2 * most;
  const reach = (clipped ? most : largest(sizes)) || 1;
  return { ...colourScale("signed", -reach, reach), clipped };
}

export function legend(scale, caption = "") {
  const samples = range(21).map((i) => scale.low + (scale.high - scale.low) * i / 20);
  const gradient = samples.map((value) => `rgb(${scale.colour(value)})`).join();
  return html(
    "span.legend",
    {},
    caption && html("span", {}, caption),
    `${scale.clipped ? "≤ " : ""}${significant(scale.low)}`,
    html("i", { style: `background: linear-gradient(to right, ${gradient})` }),
    `${scale.clipped ? "≥ " : ""}${significant(scale.high)}`,
  );
}
