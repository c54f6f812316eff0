// A picture, which stays for the whole time whether or not it is pressed, so that pressing saves no time.

import { captioned, html, token } from "/playing/dom.js";
import { settings, words } from "/playing/words.js";
import { picture, shape } from "./pictures.js";

async function trial(stage, view) {
  const cue = html("div.cue", (view.practice ? shape : picture)(view.picture));
  stage.listen([{ element: stage.display, keys: [" "] }]);
  await stage.fixate();
  await stage.show(cue);
  const pressed = (await stage.press()) !== null;
  cue.classList.toggle("pressed", pressed);
  await stage.hold(stage.scene.seconds);
  stage.submit();
  await stage.show(html("div.outcome", token(view.outcome[Number(pressed)])));
  await stage.hold(settings.feedback_seconds);
}

const pressOrWait = () => [
  captioned(html("div.cue.pressed", shape(0)), words.pressing),
  captioned(html("div.cue", shape(0)), words.waiting),
];

export const scenes = { trial };
export const figures = {
  welcome: pressOrWait,
  outcomes: () => [
    captioned(token(1), words.a_win),
    captioned(token(0), words.neither),
    captioned(token(-1), words.a_loss),
  ],
  controls: () => [html("div.cue.pressed", shape(0)), html("kbd.space", words.space)],
  before_practice: () => [0, 1, 2, 3].map((number) => html("div.sample", shape(number))),
};
