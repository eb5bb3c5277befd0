// Asks the daemon that served the page.
const PATIENCE_MS = 30000;

/**
 * @param {string} report
 * @param {Record<string, string>} parameters
 * @returns {Promise<any>}
 */
async function ask(report, parameters = {}) {
  const abandon = new AbortController();
  const timer = setTimeout(() => abandon.abort(), PATIENCE_MS);
  const answer = await fetch(`api/v1/${report}?${new URLSearchParams(parameters)}`, { signal: abandon.signal })
    .then(response => response.json())
    .catch(() => ({ error: 'weftd does not answer' }));
  clearTimeout(timer);
  if (answer.error) throw new Error(answer.error);
  return answer.result;
}

/** @type {Source} */
export const daemon = {
  isLive: true,
  map: known => ask('map', { known }),
  shape: () => ask('shape'),
  path: (from, to) => ask('path', { from, to }),
  job: hosts => ask('contention', { hosts }),
  events: after => ask('events', { after: String(after) }),
};
