// Every class with its count: to add, rename, describe, merge, split and remove.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {classFinder} from '../kit/finder.js';
import {count, lines, plural} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {ask, button, className, field, hint, meter, select, table} from '../kit/widgets.js';
import {Changes} from './changes.js';

const ORDERS = {
  'As annotators see them': () => 0,
  'Largest first': (a, b) => b.items - a.items,
  'Smallest first': (a, b) => a.items - b.items,
  'By name': (a, b) => a.name.localeCompare(b.name),
};

const nameInput = (value) =>
  h('input', {name: 'name', value, required: true, pattern: '.*\\S.*', autofocus: true, autocomplete: 'off'});
const descriptionField = (value) =>
  field('Description', h('textarea', {name: 'description', rows: 3, dir: 'auto', value}), 'Annotators see it with the class.');
const namesOf = (classes) => quote('p', classes.map(({name, items}) => `${name} (${count(items)})`).join(', '));

function add(project, changes) {
  const save = async ({name, description}) => {
    const {classes} = await call('project_show', {project});
    if (classes.includes(name.trim())) {
      throw Object.assign(new Error('there is such a class already'), {code: 'input'});
    }
    await call('project_set', {project, classes: [...classes, name.trim()]});
    await changes.make('classes_describe', {class: name.trim(), description: description.trim()});
  };
  ask('Add a class', 'Add', save, field('Name', nameInput('')), descriptionField(''));
}

function edit({name, description = ''}, changes) {
  const save = async (values) => {
    if (values.description.trim() !== description) {
      await changes.make('classes_describe', {class: name, description: values.description.trim()});
    }
    if (values.name.trim() !== name) {
      await changes.make('classes_rename', {from: name, to: values.name.trim()});
    }
  };
  ask(['Edit ', quote('span', name)], 'Save', save,
    field('Name', nameInput(name), 'Votes, suggestions and history follow a new name.'), descriptionField(description));
}

function merge(chosen, changes) {
  const [largest] = [...chosen].sort(ORDERS['Largest first']);
  const save = ({name}) => changes.make('classes_merge', {classes: chosen.map((each) => each.name), into: name.trim()});
  ask(`Merge ${chosen.length} classes`, 'Merge', save, namesOf(chosen),
    field('Into', nameInput(largest.name), 'One of them, another class or a new name. You can undo this.'));
}

function split({name, items}, changes) {
  const save = ({into}) => changes.make('classes_split', {class: name, into: lines(into)});
  ask(['Split ', quote('span', name)], 'Split', save,
    hint(`Its ${plural(items, 'item')} go back to the annotators, before any others. You can undo this.`),
    field('Into', h('textarea', {name: 'into', rows: 4, required: true, autofocus: true}),
      'One class a line. Its own name may be one.'));
}

function remove(chosen, changes) {
  const save = () => changes.make('classes_remove', {classes: chosen.map((each) => each.name)});
  ask(`Remove ${chosen.length === 1 ? 'this class' : `${chosen.length} classes`}?`, 'Remove', save, namesOf(chosen),
    hint('The items stay, and their votes lose the class. You can undo this.'));
}

export async function classesPage({project}) {
  const state = {classes: [], chosen: new Set()};
  const [bar, list] = [h('div.selection'), h('div.stack.classes')];
  const search = h('input', {type: 'search', placeholder: 'Find a class', 'aria-label': 'Find a class', oninput: draw});
  const order = select({'aria-label': 'Order', onchange: draw}, Object.keys(ORDERS));
  const changes = new Changes(project, load);

  async function load() {
    const {classes} = await call('classes', {project});
    const find = classFinder(new Map(classes.map(({name, description}) => [name, description])));
    Object.assign(state, {classes, find, chosen: new Set()});
    draw();
  }

  function drawBar() {
    const chosen = [...state.chosen];
    const n = state.classes.length;
    const total = `${count(n)} ${n === 1 ? 'class' : 'classes'}. Select some to merge, split or remove.`;
    fill(bar, chosen.length === 0 ? h('span', total) : quote('b', chosen.map(({name}) => name).join(', ')), h('div.row',
      chosen.length > 1 && button('Merge…', () => merge(chosen, changes)),
      chosen.length === 1 && button('Split…', () => split(chosen[0], changes)),
      chosen.length > 0 && button('Remove…', () => remove(chosen, changes), 'danger'),
      chosen.length === 0 && button('Add…', () => add(project, changes))));
  }

  function draw() {
    const byName = new Map([...state.classes].sort(ORDERS[order.value]).map((each) => [each.name, each]));
    const names = [...byName.keys()];
    const shown = (search.value.trim() ? state.find(search.value, names) : names).map((name) => byName.get(name));
    const most = Math.max(...state.classes.map(({items}) => items));
    const choose = (each, isOn) => {
      state.chosen[isOn ? 'add' : 'delete'](each);
      drawBar();
    };
    drawBar();
    const none = hint(names.length > 0 ? 'No class matches.' : 'None yet. Add them here, or as you label.');
    fill(list, shown.length === 0 ? none : table([
      ['', (each) => h('input', {type: 'checkbox', 'aria-label': `Select ${each.name}`, checked: state.chosen.has(each),
        onchange: ({target}) => choose(each, target.checked)}), 'box'],
      ['Class', ({name, description}) => [className(name), Boolean(description) && quote('p.hint', description)], 'main'],
      ['', ({name, items}) => meter(items / most, name), 'share minor'],
      ['Items', ({name, items}) => h('a', {href: address(project, 'items', {label: name})}, count(items)), 'number'],
      ['', (each) => button('Edit…', () => edit(each, changes), 'quiet'), 'number'],
    ], shown));
  }

  await Promise.all([load(), changes.show()]);
  return h('section.card', h('div.filters', search, order), changes.element, bar, list);
}
