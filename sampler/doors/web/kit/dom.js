// Builds elements. A string child is always a text node, so users' text stays text.

const present = (child) => child !== null && child !== undefined && child !== false;

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(present));
  return parent;
}

// h('button.primary', {onclick, 'aria-label': 'Save'}, 'Save'). The properties may be left out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  const first = children[0];
  const properties = first && first.constructor === Object ? children.shift() : {};
  element.classList.add(...classes);
  // A select needs this before its options, and a value only after them.
  element.toggleAttribute('multiple', Boolean(properties.multiple));
  fill(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes('-') || name === 'role') {
      element.setAttribute(name, value);
    } else if (name === 'style') {
      Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    } else {
      element[name] = value;
    }
  }
  return element;
}

// Somebody's own text, in whichever direction its script runs.
export const quote = (selector, text) => h(`${selector}.quote`, {dir: 'auto'}, text);
