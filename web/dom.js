// Names come from whoever owns a host, so they enter the document only here, and only as text.

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(form: string, name: string) => HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (byId(form).querySelector(`[name=${name}]`));

/** @type {(action: () => void, ...children: (Node | string)[]) => HTMLElement} */
export function button(action, ...children) {
  const made = element('button', '', ...children);
  made.onclick = action;
  return made;
}

/** @type {(colour: string) => HTMLElement} */
export function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = colour;
  return made;
}

/** @type {(number: number) => string} */
export const numeral = number => number.toLocaleString('en');

/** @type {(number: number, one: string, many?: string) => string} */
export const counted = (number, one, many = `${one}s`) => `${numeral(number)} ${number === 1 ? one : many}`;
