// The jsPsych timeline: wait for what is due, then show it or a notice, until the run ends.

import { html } from "./dom.js";
import { card, page, pages, question } from "./pages.js";
import { Run } from "./run.js";
import { Stage } from "./stage.js";
import { back, fill, words } from "./words.js";

const SLOW_MS = 1500;
const READY_MS = 1200;

const screen = await import(`${location.pathname}/screen/screen.js`);
const scenes = { pages, question, ...screen.scenes };
const run = new Run();
const pauseButton = document.getElementById("pause");
pauseButton.addEventListener("click", () => run.interrupt("asked"));

function showProgress(share) {
  const bar = document.querySelector("progress");
  bar.classList.toggle("idle", share === null);
  bar.value = share;
}

async function arrive(display) {
  const opening = !document.body.dataset.position;
  const slow = setTimeout(() => {
    if (!opening) run.interrupt("slow"); // the next trial must not take anyone by surprise
    card(display, page("connecting"), []);
  }, SLOW_MS);
  await run.arrival();
  clearTimeout(slow);
  if (!run.scene) return;
  if (opening) run.notice = run.scene.trial ? "returned" : null;
  document.body.dataset.position = run.scene.position;
  document.getElementById("stage").textContent = words[run.scene.stage];
  showProgress(run.scene.progress);
}

async function play(display) {
  const { kind, view, trial } = run.scene;
  document.body.classList.toggle("trial", trial);
  pauseButton.disabled = false;
  await run.play(() => scenes[kind](new Stage(display, run.scene, run), view, screen.figures ?? {}));
  pauseButton.disabled = Boolean(run.notice);
  document.body.classList.remove("trial");
}

async function notify(display) {
  pauseButton.disabled = true;
  const reminder = run.scene?.stage === "game" || run.scene?.stage === "practice" ? fill(words.reminder) : "";
  const buttons = [html("button.main", words.continue), html("button.quiet", words.later)];
  if (run.notice === "closed" || (await card(display, page(run.notice, { reminder }), buttons)))
    return leave();
  const wait = run.scene?.trial ? READY_MS : 0;
  [run.scene, run.notice] = [null, null];
  run.refresh();
  display.replaceChildren(html("p.ready", wait > 0 && words.ready));
  await new Promise((resolve) => setTimeout(resolve, wait));
}

async function end(display) {
  pauseButton.disabled = true;
  showProgress(1);
  await card(display, page(run.ending), [html("button.main", words.continue)]);
  await leave();
}

function leave() {
  location.replace(back);
  return new Promise(() => {});
}

/** A timeline of one trial, whose plugin is an async function of the display. */
function when(condition, show) {
  class Plugin {
    static info = { name: show.name, version: "1", parameters: {}, data: {} };
    trial = (display) => show(display);
  }
  return { timeline: [{ type: Plugin, record_data: false }], conditional_function: condition };
}

const jsPsych = initJsPsych({ display_element: document.querySelector("main"), use_webaudio: false });
const timeline = [
  when(() => true, arrive),
  when(() => run.ending, end),
  when(() => run.notice, notify),
  when(() => run.scene, play),
];
await jsPsych.run([{ timeline, loop_function: () => true }]);
