// Two wheels: a gamble with two equal halves, and a sure amount.

import { chooseOne } from "/playing/choice.js";
import { drawing, html, signed, svg, valence } from "/playing/dom.js";
import { words } from "/playing/words.js";

const CAPS = ["←", "→"];
const WHOLE = "M50 3a47 47 0 1 0 .01 0Z";
const TOP = "M3 50a47 47 0 0 1 94 0Z";
const BOTTOM = "M3 50a47 47 0 0 0 94 0Z";

function part(d, y, amount) {
  return svg("g", { class: valence(amount) }, svg("path", { d }), svg("text", { x: 50, y }, signed(amount)));
}

function wheels({ gain, loss, sure, gamble_side }, withKeys = true) {
  const options = [
    [drawing(part(TOP, 29, gain), part(BOTTOM, 71, -loss)), html("span", words.gamble)],
    [drawing(part(WHOLE, 50, sure)), html("span", words.sure)],
  ];
  if (gamble_side) options.reverse();
  return options.map((option, side) => html("div.wheel", option, withKeys && html("kbd", CAPS[side])));
}

function trial(stage, offer) {
  return chooseOne(stage, html("div.wheels", wheels(offer)), ["arrowleft", "arrowright"]);
}

const MIXED = { gain: 10, loss: 6, sure: 0, gamble_side: 0 };
const GAIN_ONLY = { gain: 12, loss: 0, sure: 5, gamble_side: 1 };

export const scenes = { trial };
export const figures = {
  welcome: () => html("div.wheels", wheels({ ...MIXED, gain: 8, loss: 4 }, false)),
  mixed: () => html("div.wheels", wheels(MIXED, false)),
  gain_only: () => html("div.wheels", wheels(GAIN_ONLY, false)),
  controls: () => html("div.wheels", wheels(MIXED)),
};
