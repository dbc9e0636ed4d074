// Text from tools and callers reaches the page only through `append` and `textContent`, so it stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

/** A row of buttons of which one is pressed. */
export function showChoices(row, names, chosen, onChoose) {
  const choose = (name) => {
    for (const button of row.children) button.ariaPressed = String(button.textContent === name);
    onChoose(name);
  };
  row.replaceChildren(...names.map((name) => element("button", { onclick: () => choose(name) }, name)));
  if (names.length) choose(names.includes(chosen) ? chosen : names[0]);
}
