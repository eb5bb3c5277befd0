// Names come from whoever owns a host or a job, so they enter the document only here, and only as text.

/** @type {(children: Child[]) => (Node | string)[]} */
export const present = children => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

/** @type {<Made extends Element>(made: Made, attributes: Record<string, string | number>) => Made} */
export const withAttributes = (made, attributes) => {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
};

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
export function drawing(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  made.append(...present(children));
  return withAttributes(made, attributes);
}

/** @type {(key: string, made: HTMLElement) => HTMLElement} A refresh keeps the element that has the same key. */
export const keyed = (key, made) => withAttributes(made, { 'data-key': key });

/** @type {(id: string) => HTMLElement} */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(form: string, name: string) => HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (byId(form).querySelector(`[name=${name}]`));

/** @type {(form: string, action: () => void) => void} */
export const onSubmit = (form, action) =>
  byId(form).addEventListener('submit', event => {
    event.preventDefault();
    action();
  });

/** @type {(action: () => void, ...children: Child[]) => HTMLElement} */
export function button(action, ...children) {
  const made = element('button', '', ...children);
  made.onclick = action;
  return made;
}

/** @type {(colour: string) => HTMLElement} The colour is an attribute, since the page may have no inline styles. */
export const swatch = colour =>
  element('span', 'swatch', drawing('svg', {}, drawing('rect', { width: 14, height: 4, rx: 2, fill: colour })));

/** @type {(number: number) => string} */
export const numeral = number => number.toLocaleString('en');

/** @type {(number: number, one: string, many?: string) => string} */
export const counted = (number, one, many = `${one}s`) => `${numeral(number)} ${number === 1 ? one : many}`;
