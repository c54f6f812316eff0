// Saves each answer as it is given. The form also works without this, and is then saved when handed in.

const form = document.getElementById("questions");
const support = document.querySelector("dialog");
const offline = document.getElementById("offline");
const answered = document.getElementById("answered");
const RETRY_MS = 2000;
const TIMEOUT_MS = 15000;

// One at a time and in order: an answer that is changed at once must still raise its alert.
let saving = Promise.resolve();
let unsaved = 0;

async function save(answer) {
  for (;;) {
    const response = await fetch(`${form.getAttribute("action")}/answers`, {
      method: "POST",
      body: answer,
      keepalive: true,
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    }).catch(() => null);
    offline.hidden = response !== null && response.status < 500;
    if (offline.hidden) {
      unsaved -= 1;
      if ([404, 409].includes(response.status) && !support.open) location.assign(form.getAttribute("action"));
      return;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function count() {
  const given = [...new FormData(form).values()].filter(Boolean).length;
  answered.textContent = answered.dataset.phrase.replace("{count}", given);
}

form.addEventListener("change", ({ target }) => {
  const answer = new URLSearchParams({ [target.name]: target.value });
  unsaved += 1;
  saving = saving.then(() => save(answer));
  target.closest("fieldset").classList.remove("missing");
  count();
  if ("support" in target.dataset) support.showModal();
});

form.addEventListener("submit", async (event) => {
  if (!unsaved) return;
  event.preventDefault();
  await saving;
  // A form ignores a submission that is asked for while it is still handling one.
  setTimeout(() => form.requestSubmit(event.submitter));
});

addEventListener("beforeunload", (event) => {
  if (!offline.hidden) event.preventDefault();
});

count();
