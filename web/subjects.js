// What an operator can ask about. A topic is what the URL says. With the daemon's answers it gives a subject, which
// is a text for the side panel and a focus for the map, and is worked out again whenever the page changes.
import { byState } from './colouring.js';
import { counted, element, keyed } from './dom.js';
import { isHost, linkKey, neighbours, otherEnd, portAt } from './fabric.js';
import { focusOn } from './focus.js';
import { aboutHosts, aboutJob, jobQuestions } from './job_subjects.js';
import { aboutCables, aboutLink, linkQuestions } from './link_subjects.js';
import { aboutRoute } from './route_subject.js';
import { absenceOf, colourOf, deviceRow, facts, linkRow, list, note, remarkOn, row } from './rows.js';
import { asOperand, search } from './search.js';

/** @type {(port: VirtualPortRow) => HTMLElement} */
const virtualPortRow = ([name, guid, lid, index, isActive]) =>
  keyed(
    guid,
    element(
      'li',
      'virtual',
      `virtual port ${index}: ${name}`,
      element('small', '', `${guid}, ${isActive ? `LID ${lid}` : 'waiting'}`),
    ),
  );

/** @type {(device: Device) => [string, string][]} */
const addressesOf = ({ ports, lid, portGuid, guid }) =>
  ports.length > 0
    ? ports.map(port => [`Port ${port.number}`, `${port.guid}, LID ${port.lid}`])
    : [
        ['Port GUID', portGuid === guid ? '' : portGuid],
        ['LID', lid ? String(lid) : ''],
      ];

/** @type {(device: Device, context: Context) => Subject} */
function aboutDevice(device, context) {
  const ports = [...device.links].sort(([p, a], [q, b]) => byState.weight(b) - byState.weight(a) || p - q);
  const hosts = device.kind === 'switch' ? neighbours(device).filter(isHost).length : 0;
  /** @type {(entry: [number, Link]) => HTMLElement} */
  const portRow = ([port, link]) => {
    const far = otherEnd(link, device);
    // A cable may lead back to its own switch.
    const farPort = port === portAt(link, far) && far === device ? link.bPort : portAt(link, far);
    const title = `port ${port} ↔ ${far.label}:${farPort}`;
    return row(String(port), colourOf(link), title, remarkOn(link), () => context.open({ link: linkKey(link) }));
  };
  return {
    title: device.title,
    body: [
      facts([
        ['Kind', device.kind],
        ['State', device.absent && element('span', 'bad', absenceOf(device))],
        ['GUID', device.guid],
        ...addressesOf(device),
        ['Hosts', hosts ? String(hosts) : ''],
      ]),
      list(ports, portRow),
      device.virtualPorts.length > 0 && list(device.virtualPorts, virtualPortRow),
    ],
    focus: focusOn([device], [...device.links.values()]),
  };
}

/** @type {(text: string, context: Context) => Subject} */
function aboutMatches(text, context) {
  const found = search(context.fabric, text);
  const closeUp = { ...context, open: context.closeInOn };
  return {
    title: counted(found.length, 'match', 'matches'),
    body: [list(found, each => ('guid' in each ? deviceRow(each, closeUp) : linkRow(each, closeUp)))],
    focus: focusOn(
      found.flatMap(each => ('guid' in each ? [each] : [each.a, each.b])),
      found.flatMap(each => ('guid' in each ? [] : [each])),
    ),
  };
}

/** @type {(map: MapReport) => string} Why this manager cannot tell where packets go. */
export function withoutRoutes({ state, other_master: master, summary }) {
  if (state !== 'standby') return `No routes are known: ${summary}.`;
  const whose = master ? `The master, ${master.name},` : 'The master';
  return `This manager is a standby. ${whose} shows routes, load and errors on its own page.`;
}

/** @type {(topic: Topic, context: Context) => Record<string, Fields>} By report. */
export function questionsOn(topic, context) {
  const { map, at } = context.moment;
  if (!map) return {};
  if (topic.link) return linkQuestions(topic.link, context);
  if (topic.job) return jobQuestions(topic, context);
  if (!map.routing) return {};
  if (topic.from && topic.to) return { path: { from: asOperand(topic.from), to: asOperand(topic.to), at } };
  return topic.hosts ? { contention: { hosts: topic.hosts, at } } : {};
}

/** @type {(topic: Topic, answers: Answers, context: Context) => Subject} */
export function subjectOf(topic, answers, context) {
  const { fabric, moment } = context;
  /** @type {(title: string, text: string, mood?: string) => Subject} */
  const message = (title, text, mood = 'quiet') => ({ title, body: [element('p', mood, text)], focus: null });
  /** @type {(answer: any, describe: (answer: any, context: Context) => Subject) => Subject} */
  const answered = (answer, describe) => {
    if (answer instanceof Error) return message('No answer', answer.message, 'bad');
    return answer ? describe(answer, context) : { title: 'Loading…', body: [note('')], focus: null };
  };
  if (!moment.map) return message('No answer', moment.refusal || 'Loading…');
  if (topic.find) return aboutMatches(topic.find, context);
  if (topic.job) return answered(answers.job, aboutJob);
  if ((topic.from && topic.to) || topic.hosts) {
    if (!moment.map.routing) return message('No routes here', withoutRoutes(moment.map));
    return topic.hosts ? answered(answers.contention, aboutHosts) : answered(answers.path, aboutRoute);
  }
  const device = fabric.devices.get(topic.node);
  if (device) return aboutDevice(device, context);
  const link = fabric.linkByKey(topic.link || topic.cables || '');
  if (link) return topic.link ? aboutLink(link, answers, context) : aboutCables(context.drawnWith(link), context);
  return message('Not found', `At this moment the fabric has no ${Object.values(topic).join(' ')}.`);
}
