// What the operator types and presses becomes a change of the URL.
import { byId, field, onSubmit } from './dom.js';
import { linkKey } from './fabric.js';
import { search } from './search.js';

/** The form and field of each key of a topic that is typed. */
const FIELDS = { find: ['search', 'text'], from: ['route', 'from'], to: ['route', 'to'], hosts: ['job', 'hosts'] };

/** @type {(target: Device | Link[]) => Topic} */
export function topicOf(target) {
  if (!Array.isArray(target)) return { node: target.guid };
  return { [target.length > 1 ? 'cables' : 'link']: linkKey(target[0]) };
}

/** @param {Topic | null} topic */
export function fillForms(topic) {
  for (const [key, [form, name]] of Object.entries(FIELDS))
    if (topic && topic[key]) field(form, name).value = topic[key];
}

/**
 * @param {import('./address.js').Address} address
 * @param {() => Context} context
 * @param {import('./viewport.js').Viewport} viewport
 */
export function listenToForms(address, context, viewport) {
  /** @type {(form: string, name: string) => string} */
  const typed = (form, name) => field(form, name).value.trim();
  field('search', 'text').oninput = () => {
    const find = typed('search', 'text');
    const { topic } = address.view;
    if (topic && topic.find) address.amend({ topic: find ? { find } : null });
    else if (find) address.go({ topic: { find } });
  };
  onSubmit('search', () => {
    const text = typed('search', 'text');
    const [best] = text ? search(context().fabric, text) : [];
    if (best) context().closeInOn(topicOf('guid' in best ? best : [best]));
  });
  onSubmit('route', () => context().closeInOn({ from: typed('route', 'from'), to: typed('route', 'to') }));
  onSubmit('job', () => context().closeInOn({ hosts: typed('job', 'hosts') }));
  onSubmit('job-id', () => context().closeInOn({ job: typed('job-id', 'id') }));
  for (const choice of byId('modes').querySelectorAll('button'))
    choice.onclick = () => address.go({ mode: choice.dataset.mode });
  for (const tab of byId('tabs').querySelectorAll('button'))
    tab.onclick = () => {
      const [lists, attention] = [byId('lists'), byId('attention')];
      address.amend({ list: tab.dataset.list });
      // After the list has been filled in.
      if (2 * attention.offsetHeight > lists.clientHeight) setTimeout(() => lists.scrollTo(0, attention.offsetHeight));
    };
  byId('fit').onclick = () => viewport.showAll();
  addEventListener('keydown', event => {
    if (event.key === 'Escape') address.go({ topic: null });
  });
}
