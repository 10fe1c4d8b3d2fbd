// One item: its text and metadata to correct, and its history.
import {call, parseJson} from '../kit/api.js';
import {h, quote} from '../kit/dom.js';
import {ago, labelText, valueText} from '../kit/format.js';
import {ask, field, hint, table} from '../kit/widgets.js';

const EVENTS_SHOWN = 50;

// A number or a list stays one, as long as it reads as such. An empty field deletes its key.
function valueOf(text, before) {
  if (text === '') {
    return null;
  }
  try {
    return typeof before === 'string' ? text : parseJson(text);
  } catch (error) {
    return text;
  }
}

// A text area changes line ends, so it is compared with what it made of the first value.
function editor(value, rows) {
  const area = h('textarea', {value, rows, dir: 'auto'});
  const first = area.value;
  return {area, isChanged: () => area.value !== first};
}

const historyTable = (events) => table([
  ['Who', (event) => quote('span', event.annotator)],
  ['What', ({kind, label, final}) => quote('span', label === null ? kind : `${labelText(label)}${final ? ' (final)' : ''}`)],
  ['When', (event) => h('span.hint', ago(event.time)), 'number'],
], events.slice(-EVENTS_SHOWN));

export async function editItem(project, {id, text, metadata}, changes) {
  const {events} = await call('history', {project, id});
  const body = editor(text, 5);
  const values = Object.entries(metadata || {}).map(([key, value]) => ({key, value, ...editor(valueText(value), 1)}));
  const save = ({key: newKey, value: newValue}) => {
    const changed = values.filter((each) => each.isChanged()).map(({key, value, area}) => [key, valueOf(area.value, value)]);
    if (newKey.trim()) {
      changed.push([newKey.trim(), valueOf(newValue, '')]);
    }
    const edit = {
      ...(body.isChanged() && {text: body.area.value}),
      ...(changed.length > 0 && {metadata: Object.fromEntries(changed)}),
    };
    return Object.keys(edit).length > 0 && changes.make('items_edit', {items: [{id, ...edit}]});
  };
  const key = h('input', {name: 'key'});
  const box = ask(['Item ', quote('span', id)], 'Save', save,
    field('Text', body.area, 'Its votes stay.'),
    values.length > 0 && [h('div.fields', values.map((each) => field(quote('span', each.key), each.area))),
      hint('Empty a field to delete it.')],
    h('div.row', field('New metadata', key),
      field('Its value', h('input', {name: 'value', oninput: ({target}) => (key.required = target.value !== '')}))));
  box.append(events.length > 0 ? historyTable(events) : hint('Nobody has answered it yet.'));
}
