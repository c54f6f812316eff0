// The wording file's text, with its {gaps} filled, its **emphasis** and its paragraphs.

import { html } from "./dom.js";

export const { words, back } = JSON.parse(document.getElementById("setup").textContent);
export const settings = {}; // the run's own, filled in before its first scene

export function fill(text, values = {}) {
  return text.replace(/\{(\w+)\}/g, (gap, name) => values[name] ?? settings[name] ?? gap);
}

export function paragraphs(text, values) {
  const emphasised = (part, index) => (index % 2 ? html("strong", part) : part);
  return fill(text, values)
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim())
    .map((paragraph) => html("p", paragraph.split("**").map(emphasised)));
}
