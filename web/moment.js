// Fetches all that the page shows of one moment, so that it can be shown at once.
import { NoAnswer } from './daemon.js';

const MOST_EVENTS = 200;

/** @type {Moment} */
export const NO_MOMENT = {
  at: null,
  map: null,
  received: 0,
  shape: null,
  events: [],
  cursor: null,
  jobs: null,
  refusal: '',
};

/** @type {(error: Error) => Error} For `catch`, where a refusal is an answer too. */
export function refusalIn(error) {
  if (error instanceof NoAnswer) throw error;
  return error;
}

/** @type {(map: MapReport | null) => string} The same for two maps with the same cables between the same switches. */
function cablingOf(map) {
  if (!map || !map.nodes || !map.links) return '';
  const missing = map.missing || { nodes: [], links: [] };
  const nodes = [...map.nodes, ...missing.nodes];
  const trunks = [...map.links, ...missing.links]
    .filter(([a, , b]) => nodes[a][2] === 'switch' && nodes[b][2] === 'switch')
    .map(([a, , b]) => [nodes[a][1], nodes[b][1]].sort().join());
  const switches = nodes.filter(([, , kind]) => kind === 'switch').map(([, guid]) => guid);
  return `${switches.sort()} ${trunks.sort()}`;
}

/** @type {(source: Source, at: string | null, last: Moment) => Promise<Pick<Moment, 'events' | 'cursor'>>} */
async function eventsUntil(source, at, last) {
  const cursor = at === null ? last.cursor : null;
  /** @type {EventsReport} */
  const answer = await source.ask('events', { most: MOST_EVENTS, until: at, ...cursor });
  const earlier = cursor && answer.events.length < MOST_EVENTS ? last.events : [];
  return {
    events: [...earlier, ...answer.events].slice(-MOST_EVENTS),
    cursor: at === null ? { after: answer.last, run: answer.run } : null,
  };
}

/**
 * @param {Source} source
 * @param {string | null} at
 * @param {Moment} last What it has that is still true is not sent again.
 * @param {Fields | null} jobFields Null if the jobs are not wanted.
 * @returns {Promise<Moment>}
 */
export async function fetchMoment(source, at, last, jobFields) {
  try {
    /** @type {MapReport} */
    const answer = await source.ask('map', { at, known: last.map && last.map.version });
    const received = Date.now();
    const isKnown = last.map !== null && last.map.version === answer.version;
    const map = isKnown ? { ...last.map, ...answer } : answer;
    let { shape } = last;
    const cabling = isKnown ? '' : cablingOf(map);
    if (cabling && !(shape && shape.cabling === cabling)) shape = { ...(await source.ask('shape', { at })), cabling };
    const events = source.isLive ? await eventsUntil(source, at, last) : NO_MOMENT;
    const jobs = jobFields && (await source.ask('jobs', { ...jobFields, at }).catch(refusalIn));
    return { at, map, received, shape, events: events.events, cursor: events.cursor, jobs, refusal: '' };
  } catch (error) {
    return { ...NO_MOMENT, at, shape: last.shape, refusal: refusalIn(/** @type {Error} */ (error)).message };
  }
}

/** @type {(moment: Moment) => number} The time that it shows, by the daemon's clock. */
export const timeOf = ({ map }) => (map ? map.at || map.time : NaN);
