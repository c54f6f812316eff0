// A trial of one choice against the clock.

import { html } from "./dom.js";
import { settings, words } from "./words.js";

/** The options are the children of `row`, each with one of `keys`. `reveal` may add to the chosen one. */
export async function chooseOne(stage, row, keys, reveal) {
  const options = [...row.children];
  stage.listen(options.map((element, at) => ({ element, keys: [keys[at]] })));
  await stage.fixate();
  await stage.show(row);
  const choice = await stage.press();
  stage.submit();
  if (choice === null) {
    await stage.show(html("p.message", words.too_slow));
  } else {
    row.classList.add("decided");
    options[choice].classList.add("chosen");
    reveal?.(options[choice], choice);
    await stage.show();
  }
  await stage.hold(settings.feedback_seconds);
}
