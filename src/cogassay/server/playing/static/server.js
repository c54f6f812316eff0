// Calls to the study's server, which keep trying until they are answered.
//
// One answer at a time is held in the browser until the server has it. From the moment that a trial is seen,
// that answer is "interrupted", so a reload, a crash or a second tab cannot show the trial again.

const BASE = location.pathname;
const HELD = `cogassay:${BASE}`;
const TIMEOUT_MS = 10_000;
const MOST_DELAY_MS = 4000;
const TRY_AGAIN = (status) => status >= 500 || status === 408 || status === 429;

export class Refusal extends Error {
  constructor(status) {
    super(`The server answered ${status}.`);
    this.status = status;
  }
}

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // where storage is blocked, answers are still sent
  }
}

async function call(path, options) {
  for (let delay = 250; ; delay = Math.min(2 * delay, MOST_DELAY_MS)) {
    try {
      const reply = await fetch(`${BASE}/${path}`, { ...options, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
      if (reply.ok) return await reply.json();
      if (!TRY_AGAIN(reply.status)) throw new Refusal(reply.status);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, delay * (0.5 + Math.random())));
  }
}

export function hold(answer) {
  stored((storage) => storage.setItem(HELD, JSON.stringify(answer)));
}

/** Resolves to what is due next. */
export async function send(answer) {
  hold(answer);
  const body = JSON.stringify(answer);
  const headers = { "content-type": "application/json" };
  try {
    return await call("answer", { method: "POST", body, headers, keepalive: true });
  } finally {
    stored((storage) => storage.getItem(HELD) === body && storage.removeItem(HELD));
  }
}

/** What is due, once any answer left behind has been offered. */
export async function due() {
  const left = stored((storage) => JSON.parse(storage.getItem(HELD)));
  if (left) await send(left).catch(() => {}); // a refusal means that the run has moved on
  return call("scene");
}
