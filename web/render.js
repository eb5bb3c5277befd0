// Brings the document up to date without replacing what is the same, so that clicks, focus and selected text last.
import { groupBy } from './collections.js';
import { present } from './dom.js';

/** @type {Map<Element, Child[]> | null} What waits while a button is held down, so that nothing moves under it. */
let waiting = null;

/** @type {(node: Node) => string} */
const keyOf = node => (node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key')}` : 'text');

/** @type {(old: Text, text: string) => void} A selection in the part that stays is kept. */
function retype(old, text) {
  const { data } = old;
  if (data === text) return;
  const most = Math.min(data.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && data[head] === text[head]) ++head;
  while (tail < most - head && data[data.length - 1 - tail] === text[text.length - 1 - tail]) ++tail;
  old.replaceData(head, data.length - head - tail, text.slice(head, text.length - tail));
}

/** @type {(old: ChildNode, fresh: Node) => ChildNode} */
function update(old, fresh) {
  if (old instanceof Text) {
    retype(old, fresh.textContent || '');
    return old;
  }
  const [target, model] = /** @type {HTMLElement[]} */ ([old, fresh]);
  for (const name of target.getAttributeNames()) if (!model.hasAttribute(name)) target.removeAttribute(name);
  for (const { name, value } of model.attributes)
    if (target.getAttribute(name) !== value) target.setAttribute(name, value);
  target.onclick = model.onclick;
  patch(target, [...model.childNodes]);
  return old;
}

/** @type {(parent: Element, wanted: Node[]) => void} */
function patch(parent, wanted) {
  const spare = groupBy([...parent.childNodes], keyOf);
  const nodes = wanted.map(fresh => {
    const old = (spare.get(keyOf(fresh)) || []).shift();
    return old ? update(old, fresh) : /** @type {ChildNode} */ (fresh);
  });
  for (const node of [...spare.values()].flat()) node.remove();
  if (nodes.length === 0) return;
  // A node that is moved loses its selection, so the others move around that one.
  const selected = (getSelection() || { anchorNode: null }).anchorNode;
  const fixed = Math.max(
    nodes.findIndex(node => node.contains(selected)),
    0,
  );
  if (nodes[fixed].parentNode !== parent) parent.prepend(nodes[fixed]);
  for (let i = fixed - 1; i >= 0; --i) if (nodes[i].nextSibling !== nodes[i + 1]) nodes[i + 1].before(nodes[i]);
  for (let i = fixed + 1; i < nodes.length; ++i)
    if (nodes[i].previousSibling !== nodes[i - 1]) nodes[i - 1].after(nodes[i]);
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function render(parent, ...children) {
  if (waiting) {
    waiting.set(parent, children);
    return;
  }
  const focused = document.activeElement;
  patch(
    parent,
    present(children).map(child => (typeof child === 'string' ? new Text(child) : child)),
  );
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function release() {
  const due = waiting || new Map();
  waiting = null;
  for (const [parent, children] of due) render(parent, ...children);
}

addEventListener('pointerdown', ({ button, target }) => {
  // Whoever drags the map or the slider wants to see the page follow.
  const isDrag = target instanceof HTMLCanvasElement || target instanceof HTMLInputElement;
  if (button === 0 && !isDrag && !(target instanceof HTMLSelectElement)) waiting = waiting || new Map();
});
// The click comes after this event.
addEventListener('pointerup', () => setTimeout(release));
addEventListener('pointercancel', release);
addEventListener('blur', release);
