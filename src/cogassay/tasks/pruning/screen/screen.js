// Trials in the maze: reaching a target, and collecting points.

import { captioned, html, signed, token } from "/playing/dom.js";
import { fill, settings, words } from "/playing/words.js";
import { Board, LETTERS, SIGNS, moveButtons } from "./board.js";

/** Show the board under a heading and a slot for each move. */
async function begin(stage, board, moves, planned = 0) {
  const buttons = moveButtons();
  const heading = html("p.heading");
  const slots = Array.from({ length: moves }, (_, move) => html(move < moves - planned ? "i" : "i.planned"));
  stage.listen(buttons.map((element, action) => ({ element, keys: [LETTERS[action].toLowerCase()] })));
  await stage.fixate();
  await stage.show(heading, html("div.slots", slots), board.element, html("div.moves", buttons));
  return {
    say: (text, values) => heading.replaceChildren(fill(text, values)),
    async choose() {
      const action = await stage.press();
      const slot = slots[stage.presses.length - 1];
      slot.append(LETTERS[action]);
      slot.classList.add(`move-${action}`);
      return action;
    },
  };
}

async function route(stage, { maze, start, target, moves, map }) {
  const board = new Board({ maze: map ? maze : undefined, start, target });
  const { say, choose } = await begin(stage, board, moves);
  say(words.reach, { target: target + 1 });
  while (board.state !== target && stage.presses.length < moves) {
    const action = await choose();
    board.moveTo(maze[board.state][action]);
  }
  stage.submit();
  say(board.state === target ? words.reached : words.not_reached);
  await stage.show();
  await stage.hold(settings.feedback_seconds);
}

async function trial(stage, { maze, outcomes, points, start, moves, planned }) {
  const board = new Board({ outcomes, start });
  const { say, choose } = await begin(stage, board, moves, planned);
  let total = 0;
  const move = (action) => {
    const reward = points[outcomes[board.state][action]];
    total += reward;
    board.moveTo(maze[board.state][action]);
    board.middle.replaceChildren(token(reward));
    return stage.show();
  };

  for (let left = moves; left > planned; left--) {
    say(words.moves_left, { left });
    await move(await choose());
    if (left > 1) stage.keep();
  }
  const plan = [];
  while (plan.length < planned) {
    say(words.plan, { planned });
    plan.push(await choose());
  }
  stage.submit();
  say("");
  for (const [index, action] of plan.entries()) {
    if (index) await stage.hold(settings.move_seconds);
    await move(action);
  }
  await stage.hold(settings.move_seconds);
  board.middle.replaceChildren(html("div.total", html("span", words.total), signed(total)));
  await stage.show();
  await stage.hold(settings.feedback_seconds);
}

const map = ({ maze }) => html("div.legend", new Board({ maze }).element, html("div.moves", moveButtons()));

export const scenes = { route, trial };
export const figures = {
  welcome: () => new Board({ start: 0 }).element,
  moves: map,
  targets: ({ maze }) => new Board({ maze, start: 0, target: 2 }).element,
  before_test: map,
  points: ({ points }) =>
    points.map((amount, outcome) => captioned(token(amount), html("b", SIGNS[outcome]))),
  signs: ({ outcomes }) => new Board({ outcomes, start: 0 }).element,
  planning: () =>
    html("div.slots", html("i.move-0", "U"), html("i.move-1", "I"), html("i.planned"), html("i.planned")),
};
