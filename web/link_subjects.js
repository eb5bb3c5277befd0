// A cable: its state, its counters over time, whom it carries and what has happened to it.
import { counted } from './dom.js';
import { isOfDeadSwitch, linkName } from './fabric.js';
import { focusOn } from './focus.js';
import { counterPlots } from './plot.js';
import { awaited, deviceRow, eventList, facts, jobRow, linkList, list, note, part, runText, stateOf } from './rows.js';
import { timeText } from './times.js';

const MOST_LINK_EVENTS = 20;

/** @type {(key: string, context: Context) => Record<string, Fields>} */
export function linkQuestions(key, { isLive, hasHistory, period, moment: { at, map } }) {
  if (!isLive) return {};
  return {
    ...(hasHistory && { 'link-history': { link: key, since: period.since, until: at, steps: 100 } }),
    ...(map && map.routing && { 'who-uses': { link: key, at } }),
    events: { guid: key.split(':')[0], until: at },
  };
}

/** @type {(links: Link[]) => Focus} */
const focusOnCables = links =>
  focusOn(
    links.flatMap(link => [link.a, link.b]),
    links,
  );

/** @type {(links: Link[], context: Context) => Subject} */
export const aboutCables = (links, context) => ({
  title: counted(links.length, 'cable'),
  body: [linkList(links, context)],
  focus: focusOnCables(links),
});

/** @type {(link: Link, events: FabricEvent[], context: Context) => Child[]} */
function eventsOf(link, events, context) {
  const own = events.filter(({ guids, ports }) =>
    guids.some((guid, i) => context.fabric.linkAt({ guid, port: ports[i] || 0 }) === link),
  );
  return [own.length > 0 && part('Its events', eventList(own.slice(-MOST_LINK_EVENTS), context))];
}

/** @type {(users: UsersReport, context: Context) => Child[]} */
function usersOf({ hosts, jobs = [], died }, context) {
  const devices = [...new Set(hosts.flatMap(host => context.fabric.byPortGuid.get(host.guid) || []))];
  const verb = died ? 'carried' : 'carries';
  const jobList = list(jobs, job => jobRow(job, died ? `started at ${timeText(job.started)}` : runText(job), context));
  const until = died ? `, until it went down at ${timeText(died)}` : '';
  return [
    jobs.length > 0 && part(`Jobs that it ${verb}`, jobList),
    part(
      `Hosts that it ${verb}`,
      note(`Routes from or to ${counted(hosts.length, 'host port')}${until}.`),
      list(devices, device => deviceRow(device, context)),
    ),
  ];
}

/** @type {(link: Link, answers: Answers, context: Context) => Child[]} */
function recordOf(link, answers, context) {
  const { events } = answers;
  const plots = context.hasHistory
    ? awaited(answers['link-history'], history => counterPlots(history, context.fabric))
    : [note('Plots need the history, which is off.')];
  const hasRoutes = context.moment.map && context.moment.map.routing;
  return [
    part('Counters', ...plots),
    ...(events && events.events ? eventsOf(link, events.events, context) : []),
    ...(hasRoutes ? awaited(answers['who-uses'], users => usersOf(users, context)) : []),
  ];
}

/** @type {(link: Link, answers: Answers, context: Context) => Subject} */
export function aboutLink(link, answers, context) {
  const load = link.loads.some(Boolean) ? `${link.loads[0]}% from ${link.a.label}, ${link.loads[1]}% back` : '';
  return {
    title: linkName(link),
    body: [
      facts([
        ['State', stateOf(link) + (isOfDeadSwitch(link) ? ', with its switch' : '')],
        ['Rate', link.rate],
        ['Load', load],
        ['Errors', link.errorText],
        ['Routes', link.routes ? `${counted(link.routes, 'host pair')} in the busier direction` : ''],
      ]),
      list([...new Set([link.a, link.b])], device => deviceRow(device, context)),
      ...(context.isLive ? recordOf(link, answers, context) : []),
    ],
    focus: focusOnCables([link]),
  };
}
