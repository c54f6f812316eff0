// Four boxes. The chosen one opens to show a gain, a loss, both or neither.

import { chooseOne } from "/playing/choice.js";
import { captioned, drawing, html, svg, token } from "/playing/dom.js";
import { words } from "/playing/words.js";

// Colours and emblems that suggest neither good nor bad. Practice has plain boxes, so nothing carries over.
const BOXES = [
  { colour: "#7fb2dd", emblem: "M50 39a12 12 0 1 0 .01 0Z" },
  { colour: "#e9bf62", emblem: "M50 36 64 61H36Z" },
  { colour: "#b69bd6", emblem: "M39 40H61V62H39Z" },
  { colour: "#76c3c4", emblem: "M50 36 64 51 50 66 36 51Z" },
];
const PLAIN = { colour: "#dccdb4", emblem: "M45 43H55V58H45Z" };

function box({ colour, emblem }) {
  return drawing(
    svg("path", { d: "M9 48V38Q9 18 29 18H71Q91 18 91 38V79Q91 83 87 83H13Q9 83 9 79Z", fill: colour }),
    svg("path", { d: "M21 19.5V83H30V18ZM79 19.5V83H70V18Z", fill: "white", "fill-opacity": 0.55 }),
    svg("path", { d: "M9 48H91" }),
    svg("path", { d: emblem, fill: "white" }),
  );
}

function boxes(practice) {
  return BOXES.map((look, arm) => html("div.box", box(practice ? PLAIN : look), html("kbd", arm + 1)));
}

function contents(gain, loss) {
  return html("div.contents", gain || loss ? [gain, loss].filter(Boolean).map(token) : token(0));
}

function trial(stage, { gain, loss, practice }) {
  const open = (chosen, arm) => chosen.append(contents(gain[arm], loss[arm]));
  return chooseOne(stage, html("div.boxes", boxes(practice)), ["1", "2", "3", "4"], open);
}

export const scenes = { trial };
export const figures = {
  welcome: () => html("div.boxes", BOXES.map(box)),
  outcomes: () => [
    captioned(contents(1, 0), words.a_win),
    captioned(contents(0, -1), words.a_loss),
    captioned(contents(1, -1), words.both),
    captioned(contents(0, 0), words.neither),
  ],
  controls: () => html("div.boxes", boxes(false)),
  before_practice: () =>
    html(
      "div.boxes",
      BOXES.map(() => box(PLAIN)),
    ),
  before_game: () => html("div.boxes", BOXES.map(box)),
};
