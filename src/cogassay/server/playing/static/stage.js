// What a trial is shown on. Displays change, and durations are counted, in whole frames.

import { fixation } from "./dom.js";
import { settings } from "./words.js";

const EARLY_MS = 4; // frame times jitter, and must not cost a whole frame
const STALL_MS = 500; // a gap between frames that is this long means that the trial was not seen as meant

let frameTime = 0;
let inFrame = false; // whether changes made now are painted in the frame of frameTime

export class Stage {
  presses = [];
  #events = [];
  #onset = 0;
  #lastPress = 0;
  #firstSeen = null;
  #input = null;
  #held = null;

  /** `run` is told of answers, and its signal aborts every wait. */
  constructor(display, scene, run) {
    Object.assign(this, { display, scene, run, signal: run.signal });
    this.signal.addEventListener("abort", () => this.#held && run.send(this.#held));
  }

  /** Put these on the screen. With no arguments, mark the moment at which changes to them appear. */
  async show(...elements) {
    if (elements.length) this.display.replaceChildren(...elements);
    if (!inFrame) await this.#frame();
    this.#onset = frameTime;
  }

  /** Wait until the last `show` has lasted this long. */
  async hold(seconds) {
    while (!this.#lasted(seconds)) await this.#frame();
  }

  async fixate() {
    await this.show(fixation());
    await this.hold(settings.fixation_seconds);
  }

  /** Buttons are {element, keys}, in the order of their choices. */
  listen(buttons) {
    const options = { signal: this.signal };
    const note = (choice, event, input) => {
      event.preventDefault();
      if (!event.repeat) this.#events.push({ choice, input, time: event.timeStamp });
    };
    buttons.forEach(({ element }, choice) => {
      element.addEventListener(
        "pointerdown",
        (e) => e.button || note(choice, e, e.pointerType || null),
        options,
      );
    });
    const onKey = (event) => {
      // By its letter, or else by its place, as a keyboard may have other letters.
      const names = [event.key, event.code.replace(/^(Key|Digit|Numpad)/, "")].map((n) => n.toLowerCase());
      const choice = names.map((name) => buttons.findIndex((b) => b.keys.includes(name))).find((i) => i >= 0);
      if (choice >= 0 && !(event.ctrlKey || event.metaKey || event.altKey)) note(choice, event, "keyboard");
    };
    window.addEventListener("keydown", onKey, options);
  }

  /** The next choice, or null when the scene's time is up. It is timed from the last `show` or press. */
  async press() {
    const { seconds } = this.scene;
    const since = Math.max(this.#onset, this.#lastPress);
    const inTime = ({ time }) => time >= since && !(seconds && time - since > 1000 * seconds);
    this.#firstSeen ??= this.#onset;
    if (!this.#held) this.keep();
    this.display.dataset.awaiting = this.presses.length;
    try {
      for (let gap = 0; ;) {
        this.#events = this.#events.filter(inTime);
        if (this.#events.length) return this.#accept(this.#events.shift(), since);
        if (seconds && gap > STALL_MS) this.run.interrupt("stalled");
        else if (seconds && this.#lasted(seconds)) return null;
        const before = frameTime;
        await this.#frame();
        gap = frameTime - before;
      }
    } finally {
      delete this.display.dataset.awaiting;
    }
  }

  /** The presses so far stand, should the trial be interrupted. */
  keep() {
    this.#held = { ...this.#answer(), interrupted: true };
    this.run.hold(this.#held);
  }

  /** Save the trial. It is not waited for, so call this as the feedback appears. */
  submit() {
    this.#held = null;
    this.run.send({ ...this.#answer(), shown_ms: tenths(frameTime - this.#firstSeen) });
  }

  #answer() {
    return { presses: [...this.presses], input: this.#input };
  }

  #accept({ choice, input, time }, since) {
    this.presses.push({ choice, rt: tenths(time - since) });
    [this.#lastPress, this.#input] = [time, input];
    return choice;
  }

  #lasted(seconds) {
    return frameTime - this.#onset >= 1000 * seconds - EARLY_MS;
  }

  #frame() {
    const { signal } = this;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = () => reject(signal.reason); // a hidden page gets no more frames
      signal.addEventListener("abort", abort);
      requestAnimationFrame((time) => {
        signal.removeEventListener("abort", abort);
        [frameTime, inFrame] = [time, true];
        setTimeout(() => (inFrame = false));
        resolve();
      });
    });
  }
}

export function tenths(milliseconds) {
  return Math.round(10 * milliseconds) / 10;
}
