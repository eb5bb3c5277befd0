// Asks the daemon that served the page.
const PATIENCE_MS = 30000;

/** Unlike a refusal, this says nothing about what was asked. */
export class NoAnswer extends Error {}

/** @type {Source} */
export const daemon = {
  isLive: true,
  async ask(report, fields) {
    const given = Object.entries(fields).flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
    const abandon = new AbortController();
    const timer = setTimeout(() => abandon.abort(), PATIENCE_MS);
    const answer = await fetch(`api/v1/${report}?${new URLSearchParams(given)}`, { signal: abandon.signal })
      .then(response => response.json())
      .catch(() => null);
    clearTimeout(timer);
    if (!answer) throw new NoAnswer('weftd does not answer');
    if (answer.error) throw new Error(answer.error);
    return answer.result;
  },
};
