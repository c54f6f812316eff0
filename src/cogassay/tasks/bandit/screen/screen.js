// Four boxes. The chosen one opens to show a gain, a loss, both or neither.

import { captioned, drawing, html, svg, token } from "/playing/dom.js";
import { settings, words } from "/playing/words.js";

// Colours and emblems that suggest neither good nor bad. Practice has plain boxes, so nothing carries over.
const BOXES = [
  { colour: "#7fb2dd", emblem: "M50 53a11 11 0 1 0 .01 0Z" },
  { colour: "#e9bf62", emblem: "M50 52 63 75H37Z" },
  { colour: "#b69bd6", emblem: "M40 54H60V74H40Z" },
  { colour: "#76c3c4", emblem: "M50 51 63 64 50 77 37 64Z" },
];
const PLAIN = { colour: "#cfd3d0" };

function box({ colour, emblem }) {
  return drawing(
    svg("rect", { x: 16, y: 42, width: 68, height: 44, rx: 5, fill: colour }),
    svg("rect", { x: 10, y: 26, width: 80, height: 17, rx: 5, fill: colour }),
    svg("path", { d: "M40 26v-4a4 4 0 0 1 4-4h12a4 4 0 0 1 4 4v4", fill: "none" }),
    emblem && svg("path", { d: emblem, fill: "white" }),
  );
}

function boxes(practice) {
  return BOXES.map((look, arm) => html("div.box", box(practice ? PLAIN : look), html("kbd", arm + 1)));
}

function contents(gain, loss) {
  return html("div.contents", gain || loss ? [gain, loss].filter(Boolean).map(token) : token(0));
}

async function trial(stage, { gain, loss, practice }) {
  const choices = boxes(practice);
  const row = html("div.boxes", choices);
  stage.listen(choices.map((element, arm) => ({ element, keys: [`${arm + 1}`] })));
  await stage.fixate();
  await stage.show(row);
  const arm = await stage.press();
  stage.submit();
  if (arm === null) {
    await stage.show(html("p.message", words.too_slow));
  } else {
    row.classList.add("decided");
    choices[arm].classList.add("chosen");
    choices[arm].append(contents(gain[arm], loss[arm]));
    await stage.show();
  }
  await stage.hold(settings.feedback_seconds);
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
  before_practice: () => html("div.boxes", BOXES.map(() => box(PLAIN))),
  before_game: () => html("div.boxes", BOXES.map(box)),
};
