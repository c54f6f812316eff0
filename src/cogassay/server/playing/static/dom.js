// Building elements. Text always goes in as text.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** As in html("div.card.wide", "text", child). */
export function html(description, ...children) {
  const [tag, ...classes] = description.split(".");
  return filled(document.createElement(tag), { class: classes.join(" ") }, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A drawing on a square of 100 units. */
export function drawing(...children) {
  return svg("svg", { viewBox: "0 0 100 100", class: "drawing", "aria-hidden": true }, ...children);
}

export function signed(amount) {
  return amount > 0 ? `+${amount}` : amount < 0 ? `−${-amount}` : "0";
}

export function valence(amount) {
  return amount > 0 ? "gain" : amount < 0 ? "loss" : "neutral";
}

/** Points, which differ in shape and sign as well as in colour. */
export function token(amount) {
  return html(`span.token.${valence(amount)}`, signed(amount));
}

export function captioned(picture, caption) {
  return html("div.captioned", picture, html("span", caption));
}

export function fixation() {
  return html("div.fixation", drawing(svg("path", { d: "M50 10V90M10 50H90" })));
}
