// The state of a run in this page: what is due, and whether it is paused.

import * as server from "./server.js";
import { settings } from "./words.js";

const OUT_OF_TURN = 409;
const CLOSED = [401, 403, 404, OUT_OF_TURN, 410];

function due() {
  return server.due().catch(({ status }) => ({ notice: CLOSED.includes(status) ? "closed" : "broken" }));
}

export class Run {
  scene = null;
  ending = null;
  notice = null; // the page to show before going on, or "closed" if the task is no longer open
  #next;
  #playing = null;

  constructor() {
    this.refresh();
    document.addEventListener("visibilitychange", () => document.hidden && this.interrupt("hidden"));
    window.addEventListener("pagehide", () => this.interrupt("hidden"));
    window.addEventListener("blur", () => this.interrupt("unfocused"));
    window.addEventListener("keydown", (event) => event.key === "Escape" && this.interrupt("asked"));
  }

  /** Ask afresh, as another window may have moved the run on. */
  refresh() {
    this.#next = due();
  }

  async arrival() {
    const { scene = null, ending = null, notice, settings: own } = await this.#next;
    Object.assign(settings, own);
    Object.assign(this, { scene, ending, notice: notice ?? this.notice });
  }

  /** Play the scene that is due, until it ends or is interrupted. */
  async play(show) {
    const playing = (this.#playing = new AbortController());
    try {
      await show();
    } catch (error) {
      if (!playing.signal.aborted) {
        this.notice = "broken";
        reportError(error);
      }
    }
    playing.abort();
    this.#playing = null;
  }

  get signal() {
    return this.#playing.signal;
  }

  /** Keys cannot reach a page without the focus, which matters only against the clock. */
  interrupt(cause) {
    const harmless = { hidden: !this.scene?.trial, unfocused: !this.scene?.seconds }[cause];
    if (this.#playing && harmless) return;
    this.notice ??= "paused";
    this.#playing?.abort();
  }

  hold(answer) {
    server.hold(this.#addressed(answer));
  }

  send(answer) {
    // After a refusal, a task that is still open has gone on without this page.
    const refused = ({ status }) => {
      this.notice = status === OUT_OF_TURN ? "elsewhere" : "broken";
      return due();
    };
    this.#next = server.send(this.#addressed(answer)).catch(refused);
  }

  #addressed(answer) {
    return { position: this.scene.position, check: this.scene.check, ...answer };
  }
}
