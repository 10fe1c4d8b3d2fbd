// What waits for the owner's eye: items that annotators have flagged, and labels that are likely wrong.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {ago, count, labelText, plural} from '../kit/format.js';
import {ownerName} from '../kit/session.js';
import {button, card, className, hint, table} from '../kit/widgets.js';
import {Changes} from './changes.js';
import {askLabel, rule} from './fix.js';
import {editItem} from './item.js';

const MOST_FLAGS = 200;
const MOST_ERRORS = 200;

async function loadFlags(project) {
  const [byItem, page] = [new Map(), {}];
  do {
    const {flags, cursor} = await call('flags', {project, cursor: page.cursor});
    flags.forEach((flag) => byItem.set(flag.id, [...byItem.get(flag.id) || [], flag]));
    page.cursor = cursor;
  } while (page.cursor && byItem.size < MOST_FLAGS);
  return {flagged: [...byItem.values()], hasMore: Boolean(page.cursor)};
}

function flagEntry(settings, flags, changes, redraw) {
  const [{id, text}] = flags;
  const {project} = settings;
  const resolve = () => call('flags_resolve', {project, ids: [id]}).then(redraw);
  const item = async () => (await call('items', {project, ids: [id]})).items[0];
  const relabel = async () =>
    askLabel('Label this item', settings, (await item()).label, (label) => rule(project, id, label).then(resolve));
  return h('div.case', quote('p', text),
    flags.map(({annotator, comment, time}) =>
      h('p.comment', quote('b', annotator), h('small', ` ${ago(time)} `), Boolean(comment) && quote('span', comment))),
    h('div.row', button('Resolve', resolve), settings.task !== 'scaling' && [
      button('Label…', relabel, 'quiet'),
      button('Correct…', async () => editItem(project, await item(), changes), 'quiet'),
      button('Remove', () => changes.make('items_remove', {ids: [id]}), 'quiet'),
    ]));
}

function errorList({items, errors, labeled}, accept) {
  const chosen = new Set();
  const boxes = new Map(items.map((item) => [item,
    h('input', {type: 'checkbox', 'aria-label': `Select ${item.id}`, onchange: ({target}) => choose([item], target.checked)})]));
  const all = h('input', {type: 'checkbox', 'aria-label': 'Select all', onchange: () => choose(items, all.checked)});
  const action = h('div.row');
  function choose(some, isOn) {
    some.forEach((item) => {
      chosen[isOn ? 'add' : 'delete'](item);
      boxes.get(item).checked = isOn;
    });
    all.checked = chosen.size === items.length;
    fill(action, chosen.size > 0 && button(`Accept ${plural(chosen.size, 'correction')}`, () => accept([...chosen]), 'primary'));
  }
  return items.length === 0 ? hint(`None among ${plural(labeled, 'label')}.`) : [
    h('div.selection', h('label.check', all, `${count(errors)} of ${plural(labeled, 'label')}, the most doubtful first`), action),
    table([
      ['', (item) => boxes.get(item), 'box'],
      ['Text, its label and the suggestion', ({text, label, suggested}) =>
        [quote('p', text), hint(className(labelText(label)), ' → ', h('b', className(labelText(suggested))))], 'main'],
    ], items),
  ];
}

export async function reviewPage({project, settings, signal}) {
  const [flags, errors] = [h('div.stack.flags'), h('div.stack.errors')];
  const trains = settings.task !== 'scaling';
  const changes = new Changes(project, () => {
    findErrors();
    return showFlags();
  });
  const accept = (items) =>
    changes.make('items_label', {annotator: ownerName(), labels: items.map(({id, suggested}) => ({id, label: suggested}))});

  async function showFlags() {
    const {flagged, hasMore} = await loadFlags(project);
    fill(flags, flagged.map((each) => flagEntry(settings, each, changes, showFlags)),
      hasMore && hint('More will follow as you resolve these.'),
      flagged.length === 0 && hint('None. Annotators flag an item with F.'));
  }

  // They take a training of their own, which the page need not wait for.
  async function findErrors() {
    const waiting = hint('A model is going through the labels…');
    fill(errors, waiting);
    const content = await call('label_errors', {project, count: MOST_ERRORS}).then((found) => errorList(found, accept), (error) =>
      [hint(`Not now: ${error.message}.`), button('Try again', findErrors)]);
    return signal.aborted || !errors.contains(waiting) || fill(errors, content);
  }

  if (trains) {
    findErrors();
  }
  await Promise.all([showFlags(), trains && changes.show()]);
  const flagsCard = card('Flags', flags);
  return trains ? [changes.element, h('div.columns.even', flagsCard, card('Likely wrong labels', errors))] : flagsCard;
}
