// The text around the map.
import { byState } from './colouring.js';
import { button, byId, element, numeral, swatch } from './dom.js';
import { isHost } from './fabric.js';
import { linkList } from './subjects.js';

const MOST_EVENTS = 200;

/** @typedef {import('./fabric.js').Fabric} Fabric */

/** @type {(text: string, mood: string) => void} */
export function showState(text, mood) {
  Object.assign(byId('state'), { textContent: text, className: mood });
  document.title = `Weft: ${text}`;
}

/** @type {(report: MapReport, fabric: Fabric) => void} */
export function showFigures({ routing }, fabric) {
  const present = [...fabric.devices.values()].filter(device => !device.absent);
  const links = [...fabric.links];
  const troubled = links.filter(byState.colour).length;
  const figures = [
    ['Switches', numeral(present.filter(device => device.kind === 'switch').length)],
    ['Host adapters', numeral(present.filter(isHost).length)],
    ['Links', numeral(links.filter(link => link.state !== 'down').length)],
    ['Links to look at', numeral(troubled), troubled ? 'warning' : ''],
    ...(routing
      ? [
          ['Engine', routing.engine, '', routing.explanation],
          [
            'Proof',
            ...(routing.credit_loop ? ['credit loop', 'bad', routing.credit_loop] : ['no credit loop', 'good']),
          ],
        ]
      : []),
  ];
  byId('figures').replaceChildren(
    ...figures.map(([name, value, mood = '', title = '']) =>
      Object.assign(element('div', '', element('dt', '', name), element('dd', mood, value)), { title }),
    ),
  );
}

/** @type {(report: MapReport, fabric: Fabric, open: import('./subjects.js').Open) => void} */
export function showAttention(report, fabric, open) {
  const troubled = [...fabric.links].filter(byState.colour);
  const problems = report.subnet_up ? report.problems : [report.summary, ...report.problems];
  byId('attention').replaceChildren(
    element('h2', '', 'Needs attention'),
    ...problems.map(problem => element('p', 'warning', problem)),
    troubled.length + problems.length > 0 ? linkList(troubled, open) : element('p', 'quiet', 'Nothing.'),
  );
}

/** @type {(subject: import('./subjects.js').Subject | null, close: () => void) => void} */
export function showDetails(subject, close) {
  byId('details').hidden = !subject;
  byId('details').replaceChildren(
    ...(subject ? [element('h2', '', button(close, 'Close'), subject.title), ...subject.body] : []),
  );
}

/** @type {(mode: string, colouring: Colouring, hasCounters: boolean) => void} */
export function showMode(mode, colouring, hasCounters) {
  for (const choice of byId('modes').querySelectorAll('button')) {
    choice.setAttribute('aria-pressed', String(choice.dataset.mode === mode));
    choice.disabled = !hasCounters && ['load', 'errors'].includes(choice.dataset.mode || '');
    choice.title = choice.disabled ? 'This needs a master with perfmgr on' : '';
  }
  byId('legend').replaceChildren(
    ...colouring.legend.map(([colour, meaning]) => element('span', '', swatch(colour), meaning)),
  );
}

/**
 * @param {EventsReport['events']} events Oldest first.
 * @param {boolean} areAll They replace those that are shown.
 */
export function addEvents(events, areAll) {
  const log = byId('events');
  if (areAll) log.replaceChildren();
  for (const { time, level, text } of events.slice(-MOST_EVENTS)) {
    const clock = new Date(time * 1000).toLocaleTimeString('en-GB');
    log.prepend(element('li', '', element('time', '', clock), element('span', level, text)));
  }
  while (log.children.length > MOST_EVENTS) log.children[MOST_EVENTS].remove();
}
