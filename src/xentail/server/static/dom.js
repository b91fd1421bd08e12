/** Creates an element. String children become text nodes, so they are never parsed as HTML. */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export const createButton = (label, onclick) =>
  createElement("button", { type: "button", onclick }, label);

export const getElement = (id) => document.getElementById(id);
