/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>}
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    lookUp(groups, key).push(item);
  }
  return groups;
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key One that is known to be there.
 * @returns {Value}
 */
export const lookUp = (map, key) => /** @type {Value} */ (map.get(key));

/** @type {(numbers: number[]) => number} */
export const sum = numbers => numbers.reduce((a, b) => a + b, 0);

/** @type {(numbers: number[]) => number} 0 for none. */
export const greatest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
