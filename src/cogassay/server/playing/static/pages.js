// Screens that are read at leisure: instructions, questions and notices.

import { html } from "./dom.js";
import { tenths } from "./stage.js";
import { fill, paragraphs, words } from "./words.js";

/** Show a card, and resolve to the position of the button that is clicked. Enter clicks the main one. */
export function card(display, content, buttons, signal) {
  const element = html("section.card", content, buttons.length > 0 && html("nav", buttons));
  display.replaceChildren(element);
  window.scrollTo(0, 0);
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.repeat && event.target === element)
      element.querySelector(".main")?.click();
  });
  return new Promise((resolve, reject) => {
    buttons.forEach((button, position) => button.addEventListener("click", () => resolve(position)));
    signal?.addEventListener("abort", () => reject(signal.reason));
  });
}

export function page(name, values, figure) {
  const { title, text } = words[name];
  return [html("h1", fill(title, values)), figure && html("figure", figure), ...paragraphs(text, values)];
}

export async function pages({ display, signal, run }, view, figures) {
  const began = performance.now();
  for (let at = 0; at < view.pages.length;) {
    const name = view.pages[at];
    const dots = view.pages.map((_, position) => html(position === at ? "i.here" : "i"));
    const content = [...page(name, view, figures[name]?.(view)), dots.length > 1 && html("div.dots", dots)];
    const onward = html("button.main", at + 1 < view.pages.length ? words.next : words.continue);
    const buttons = at ? [onward, html("button.quiet", words.back)] : [onward];
    at += (await card(display, content, buttons, signal)) ? -1 : 1;
  }
  run.send({ presses: [{ choice: 0, rt: tenths(performance.now() - began) }] });
}

export async function question({ display, signal, run }, view) {
  const began = performance.now();
  const asked = words[view.question];
  const options = view.order.map((name) => html("button.option", fill(asked[name])));
  const choice = await card(display, [html("h1", fill(asked.ask))], options, signal);
  run.send({ presses: [{ choice, rt: tenths(performance.now() - began) }] });
  const right = choice === view.right;
  const verdict = html(right ? "h1.right" : "h1", right ? words.correct : words.incorrect);
  const onward = html("button.main", right ? words.continue : words.try_again);
  await card(display, [verdict, ...paragraphs(asked.why)], [onward], signal);
}
