// What the page shows is in its URL, as in #load&at=1798772400&link=0x0002c90300001000:5, so Back and reload work.

const MODES = ['load', 'errors', 'routes'];
const TOPIC_KEYS = ['node', 'link', 'cables', 'find', 'from', 'to', 'hosts', 'job', 'started'];
/** Browsers refuse a page that rewrites its URL many times a second. */
const REWRITE_MS = 300;

/** @returns {View} */
function read() {
  const words = new URLSearchParams(location.hash.slice(1));
  const topic = [...words].filter(([key]) => TOPIC_KEYS.includes(key));
  return {
    mode: MODES.find(mode => words.has(mode)) || 'state',
    at: words.get('at') || null,
    list: words.get('list') || 'events',
    topic: topic.length > 0 ? Object.fromEntries(topic) : null,
  };
}

/** @type {(view: View) => string} */
function hashOf({ mode, at, list, topic }) {
  const pairs = new URLSearchParams({ ...(at && { at }), ...(list !== 'events' && { list }), ...topic });
  return `#${[mode !== 'state' && mode, String(pairs).replace(/%3A/g, ':')].filter(Boolean).join('&')}`;
}

export class Address {
  /** @param {(isFromOutside: boolean) => void} onChange */
  constructor(onChange) {
    this.view = read();
    this.onChange = onChange;
    this.rewrite = 0;
    addEventListener('popstate', () => {
      clearTimeout(this.rewrite);
      this.view = read();
      onChange(true);
    });
  }

  /** @param {Partial<View>} changes Back undoes them. */
  go(changes) {
    const view = { ...this.view, ...changes };
    if (hashOf(view) === hashOf(this.view)) return;
    this.write();
    this.view = view;
    history.pushState(null, '', hashOf(view));
    this.onChange(false);
  }

  /** @param {Partial<View>} changes They belong to the last step, as each letter of a search does. */
  amend(changes) {
    this.view = { ...this.view, ...changes };
    clearTimeout(this.rewrite);
    this.rewrite = setTimeout(() => this.write(), REWRITE_MS);
    this.onChange(false);
  }

  write() {
    clearTimeout(this.rewrite);
    if (hashOf(read()) !== hashOf(this.view)) history.replaceState(null, '', hashOf(this.view));
  }
}
