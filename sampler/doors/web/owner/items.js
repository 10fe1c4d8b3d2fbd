// The table of a project's items, to search and to change. The address holds the filters.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {count, hasClasses, labelText, percent, plural} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {ownerName} from '../kit/session.js';
import {button, className, dialog, hint, metadataList, select, table} from '../kit/widgets.js';
import {Changes} from './changes.js';
import {exportForm} from './data.js';
import {askLabel} from './fix.js';
import {editItem} from './item.js';
import {asLabel, selectionActions} from './selection.js';

const PAGE = 50;
const MOST_RELOADED = 1000;
const TYPING_MS = 250;
const LISTS = ['label', 'predicted', 'where'];
const STATES = [['', 'Any state'], ['labeled', 'Labeled'], ['unlabeled', 'Unlabeled'], ['skipped', 'Skipped'],
  ['disputed', 'Votes differ'], ['tied', 'Tied'], ['removed', 'Removed']];

// For an operation. `like` only orders what they keep.
const filtersOf = (query) => Object.fromEntries(Object.entries(query).filter(([name]) => name !== 'like')
  .map(([name, value]) => [name, LISTS.includes(name) ? [value] : value]));

class ItemTable {
  constructor(settings, annotators, query) {
    Object.assign(this, {settings, annotators, query, project: settings.project, items: [], loads: 0});
    Object.assign(this, {chosen: new Set(), hasChosenAll: false, shownQuery: {}});
    this.changes = new Changes(this.project, () => this.reload());
    this.controls = h('div.filters', {role: 'search'});
    this.bar = h('div.selection');
    this.list = h('div.stack.items');
    this.element = h('section.card', this.controls, this.changes.element, this.bar, this.list);
  }

  drawControls() {
    const typed = (name, placeholder, title) => h('input', {type: 'search', name, placeholder, title, 'aria-label': title,
      value: this.query[name] || '', oninput: ({target}) => this.filter(name, target.value.trim(), TYPING_MS)});
    const chosen = (name, options) => {
      const value = this.query[name] || '';
      const isListed = options.some((option) => [option].flat()[0] === value);
      return select({name, value, 'aria-label': options[0][1], onchange: ({target}) => this.filter(name, target.value)},
        isListed ? options : [...options, value]);
    };
    const {classes} = this.settings;
    fill(this.controls, typed('search', 'Search the texts', 'Words, or a "phrase"'), chosen('state', STATES),
      hasClasses(this.settings) &&
        [chosen('label', [['', 'Any label'], ...classes]), chosen('predicted', [['', 'Any prediction'], ...classes])],
      chosen('by', [['', 'Any annotator'], ...this.annotators]), typed('where', 'key=value', 'Metadata, as key=value'));
  }

  filter(name, value, delay = 0) {
    this.query = Object.fromEntries(Object.entries({...this.query, [name]: value}).filter((entry) => entry[1] !== ''));
    history.replaceState(null, '', address(this.project, 'items', this.query));
    this.list.setAttribute('aria-busy', true);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.load(PAGE), delay);
  }

  fetch(query, params) {
    return call('items_list', {project: this.project, ...filtersOf(query), ...params});
  }

  async reload() {
    this.settings = await call('project_show', {project: this.project});
    this.drawControls();
    await this.load(Math.min(Math.max(PAGE, this.items.length), MOST_RELOADED));
  }

  // Of loads that overlap, only the last counts.
  async load(limit) {
    const [turn, query] = [++this.loads, this.query];
    const page = await this.fetch(query, {limit, like: query.like}).catch((error) =>
      (error.code === 'unauthorized' ? Promise.reject(error) : {items: [], problem: error.message}));
    if (turn !== this.loads) {
      return;
    }
    Object.assign(this, {items: page.items, cursor: page.cursor, problem: page.problem, shownQuery: query});
    Object.assign(this, {total: page.cursor ? null : page.items.length, chosen: new Set(), hasChosenAll: false});
    this.draw();
    this.list.setAttribute('aria-busy', query !== this.query);
    if (page.cursor) {
      this.countAll(turn);
    }
  }

  // This reads the whole pool, which the first page need not wait for.
  async countAll(turn) {
    const {total} = await this.fetch(this.shownQuery, {limit: 1, count: true});
    if (turn === this.loads) {
      this.total = total;
      this.drawBar();
    }
  }

  async more() {
    const turn = this.loads;
    const {items, cursor} = await this.fetch(this.shownQuery, {limit: PAGE, cursor: this.cursor});
    if (turn === this.loads) {
      Object.assign(this, {items: [...this.items, ...items], cursor});
      this.choose(this.hasChosenAll ? items : [], true);
      this.draw();
    }
  }

  choose(items, isOn) {
    items.forEach((item) => this.chosen[isOn ? 'add' : 'delete'](item));
    this.hasChosenAll = this.hasChosenAll && isOn;
    this.list.querySelectorAll('td input').forEach((box, i) => (box.checked = this.chosen.has(this.items[i])));
    this.drawBar();
  }

  drawBar() {
    const {like, ...given} = this.shownQuery;
    const {items, total, chosen, hasChosenAll} = this;
    const size = hasChosenAll ? total : chosen.size;
    const isPageChosen = size > 0 && chosen.size === items.length;
    const all = h('input', {type: 'checkbox', 'aria-label': 'Select all that are shown', checked: isPageChosen,
      indeterminate: size > 0 && !isPageChosen, onchange: () => this.choose(items, all.checked)});
    const chooseAll = () => {
      this.hasChosenAll = true;
      this.drawBar();
    };
    const save = async () => dialog('Export these items', await exportForm(this.project, given));
    const found = total === null ? `${count(items.length)} items and more` : plural(total, 'item');
    const selection = {filters: filtersOf(given), size, items: hasChosenAll ? null : [...chosen]};
    fill(this.bar, h('label.check', all, size > 0 ? h('b', `${count(size)} selected`) : found),
      Boolean(like) &&
        h('button.chip', {type: 'button', onclick: () => this.filter('like', '')}, 'like ', quote('span', like), '×'),
      isPageChosen && total > size && button(`Select all ${count(total)}`, chooseAll, 'quiet'),
      h('div.row', size > 0 ? selectionActions(this.settings, selection, this.changes) :
        !like && items.length > 0 && button('Export…', save, 'quiet')));
  }

  labelButton(item) {
    const change = (label) => this.changes.make('items_label', {ids: [item.id], ...asLabel(label), annotator: ownerName()});
    const text = Array.isArray(item.label) && item.label.length === 0 ? 'none applies' : labelText(item.label);
    return h('button.cell', {type: 'button', title: item.inherited ? 'From a duplicate of its text' : 'Change the label',
      onclick: () => askLabel('Label this item', this.settings, item.label, change)}, className(text));
  }

  draw() {
    const {like, predicted, state} = this.shownQuery;
    const isRemoved = state === 'removed';
    const box = (item) => h('input', {type: 'checkbox', 'aria-label': `Select ${item.id}`, checked: this.chosen.has(item),
      onchange: ({target}) => this.choose([item], target.checked)});
    const text = (item) => [
      h('button.cell.text', {type: 'button', title: 'Read and correct', disabled: isRemoved,
        onclick: () => editItem(this.project, item, this.changes)}, quote('span', item.text)),
      metadataList(item.metadata),
    ];
    const similar = ({id}) => !isRemoved && h('a', {href: address(this.project, 'items', {like: id})}, 'Similar');
    const columns = [
      ['', box, 'box'],
      ['Text', text, 'main'],
      !isRemoved && ['Label', (item) => this.labelButton(item), 'label'],
      Boolean(predicted) && ['Confidence', (item) => percent(item.confidence), 'number minor'],
      Boolean(like) && ['Alike', (item) => percent(item.similarity), 'number minor'],
      ['Id', (item) => quote('span.hint', item.id), 'id minor'],
      ['', similar, 'number'],
    ];
    this.drawBar();
    fill(this.list, this.problem ? h('p.problem', this.problem) :
      this.items.length === 0 ? hint('No item matches.') : table(columns.filter(Boolean), this.items),
    Boolean(this.cursor) && button('Show more', () => this.more()));
  }
}

export async function itemsPage({project, settings, query}) {
  const {annotators} = await call('annotators', {project});
  const items = new ItemTable(settings, annotators.map(({annotator}) => annotator), query);
  items.drawControls();
  await Promise.all([items.load(PAGE), items.changes.show()]);
  return items.element;
}
