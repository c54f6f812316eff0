// The maze: six rooms in a ring, perhaps with the map's arrows or the signs of each room's two outcomes.

import { html, svg } from "/playing/dom.js";

export const LETTERS = ["U", "I"];
export const SIGNS = ["++", "+", "−", "−−"]; // of the four outcomes, as the server numbers them
const RING = 128;
const ROOM = 39;

function centre(state) {
  const angle = ((60 * state - 120) * Math.PI) / 180;
  return [RING * Math.cos(angle), RING * Math.sin(angle)];
}

/** `aside` keeps apart two arrows that join the same rooms. */
function arrow(from, to, action, aside) {
  const [[x, y], [toX, toY]] = [centre(from), centre(to)];
  const tip = Math.hypot(toX - x, toY - y) - ROOM - 4;
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return svg(
    "g",
    {
      class: `arrow move-${action}`,
      transform: `translate(${x} ${y}) rotate(${degrees}) translate(0 ${aside})`,
    },
    svg("line", { x1: ROOM + 3, x2: tip - 12 }),
    svg("path", { d: `M${tip} 0l-15-8v16Z` }),
  );
}

/** Drawn, as minus signs run together in many fonts. Sorted, so as not to tell which move is which. */
function signs(outcomes) {
  const [first, second] = [...outcomes].sort().map((outcome) => [...SIGNS[outcome]]);
  const marks = [...first, "|", ...second];
  const strokes = {
    "+": ["gain", "M-4.5 0H4.5M0-4.5V4.5"],
    "−": ["loss", "M-4 0H4"],
    "|": ["between", "M0-8V8"],
  };
  return marks.map((mark, index) => {
    const [kind, d] = strokes[mark];
    return svg("path", {
      class: `sign ${kind}`,
      d,
      transform: `translate(${14 * index - 7 * (marks.length - 1)} 14)`,
    });
  });
}

function room(state, outcomes) {
  return svg(
    "g",
    { class: "room", transform: `translate(${centre(state)})` },
    svg("circle", { class: "ring", r: ROOM + 5 }),
    svg("circle", { r: ROOM }),
    svg("text", { class: "number", y: outcomes ? -13 : 0 }, state + 1),
    outcomes && signs(outcomes[state]),
    svg("path", { class: "flag", d: "M27-22V-54L52-45 27-36" }),
  );
}

export class Board {
  constructor({ maze, outcomes, start, target }) {
    const arrows = maze?.flatMap((ends, from) =>
      ends.map((to, action) => arrow(from, to, action, maze[to].includes(from) ? 9 : 0)),
    );
    this.rooms = Array.from({ length: 6 }, (_, state) => room(state, outcomes));
    this.rooms[target]?.classList.add("target");
    this.middle = html("div.middle");
    this.element = html(
      "div.board",
      svg("svg", { viewBox: "-184 -168 368 328" }, arrows, this.rooms),
      this.middle,
    );
    this.moveTo(start);
  }

  moveTo(state) {
    this.state = state;
    this.rooms.forEach((room, index) => room.classList.toggle("here", index === state));
  }
}

/** The two moves, drawn as their arrows are. They stay on a touch screen, where they are the buttons. */
export function moveButtons() {
  const sample = (action) =>
    svg("svg", { viewBox: "0 -10 56 20", class: `arrow move-${action}` }, [
      svg("line", { x1: 2, x2: 42 }),
      svg("path", { d: "M55 0l-15-8v16Z" }),
    ]);
  return LETTERS.map((letter, action) => html(`div.move.move-${action}`, letter, sample(action)));
}
