// The data map, to explore and to fix labels from.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {classesOf, count, decimal, labelText, percent} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {badge, empty, hint, select} from '../kit/widgets.js';
import {barrenCard} from './barren.js';
import {fixForm} from './fix.js';
import {Scatter} from './scatter.js';

const REGIONS = {
  easy: 'The model learns these at once.',
  ambiguous: 'The model wavers on these.',
  hard: 'The model does not learn these. Wrong labels gather here.',
};
const MOST_LISTED = 100;
const MOST_ERRORS = 1000;

async function loadMap(project) {
  const map = await call('round_map', {project});
  for (let page = map; page.cursor;) {
    page = await call('round_map', {project, round: map.round, cursor: page.cursor});
    map.items.push(...page.items);
  }
  return map;
}

// Of the labels as they are now. Without two different ones there are none.
async function loadErrors(project) {
  const {items} = await call('label_errors', {project, count: MOST_ERRORS}).catch((error) =>
    (error.code === 'input' ? {items: []} : Promise.reject(error)));
  return new Map(items.map((item) => [item.id, item]));
}

function detail(settings, point, suspect, onFixed) {
  return h('div.detail',
    h('div.row', badge(point.region), h('small', point.id)),
    quote('p', point.text),
    hint(`Confidence ${decimal(point.confidence)} · variability ${decimal(point.variability)} · ` +
      `${percent(point.correctness)} right`),
    suspect && h('p.suggestion', 'Likely wrong. Suggested: ', quote('b', labelText(suspect.suggested))),
    fixForm(settings, point, onFixed));
}

function explorer(settings, {round, items: points}, signal) {
  const state = {region: null, selected: null, errors: new Map(), onlyErrors: false};
  const search = h('input', {type: 'search', placeholder: 'Search the texts', 'aria-label': 'Search', oninput: draw});
  const classes = select({'aria-label': 'Class', hidden: settings.task === 'regress', onchange: draw},
    [['', 'All classes'], ...settings.classes]);
  const [legend, chosen, heading, list] = [h('div.legend'), h('div.stack'), h('h2'), h('div.points')];
  const scatter = new Scatter(points, pick, signal);

  function update(change) {
    Object.assign(state, change);
    draw();
  }

  // The map has the labels that its round trained on, which may have changed since.
  async function pick(point) {
    if (point) {
      const {items: [{label}]} = await call('items', {project: settings.project, ids: [point.id]});
      point.label = label;
    }
    update({selected: point});
    chosen.querySelectorAll('select, input').forEach((control) => control.focus());
  }

  const passes = (point) =>
    (state.region || point.region) === point.region && (!state.onlyErrors || state.errors.has(point.id)) &&
    (!classes.value || classesOf(point.label).includes(classes.value)) &&
    point.text.toLowerCase().includes(search.value.trim().toLowerCase());

  const regionButton = (region) =>
    h('button', {type: 'button', title: REGIONS[region], 'data-tone': region, 'aria-pressed': state.region === region,
      onclick: () => update({region: state.region === region ? null : region})},
    region, h('small', count(points.filter((point) => point.region === region).length)));

  const errorButton = () =>
    h('button', {type: 'button', title: 'Labels that the model and similar items both dispute.', 'data-tone': 'failed',
      'aria-pressed': state.onlyErrors, onclick: () => update({onlyErrors: !state.onlyErrors})},
    'likely errors', h('small', count(points.filter((point) => state.errors.has(point.id)).length)));

  const labelShown = ({id, label}) =>
    labelText(label) + (state.errors.has(id) ? ` → ${labelText(state.errors.get(id).suggested)}` : '');

  function fixed(point, label) {
    point.label = label;
    state.errors.delete(point.id);
    draw();
  }

  const pointButton = (point) =>
    h('button', {type: 'button', 'data-tone': point.region, 'aria-pressed': point === state.selected,
      onclick: () => pick(point)}, quote('span', point.text), h('small', labelShown(point)));

  function draw() {
    const shown = points.filter(passes);
    const {selected} = state;
    scatter.show(shown, selected);
    fill(legend, Object.keys(REGIONS).map(regionButton), state.errors.size > 0 && errorButton());
    fill(chosen, selected && detail(settings, selected, state.errors.get(selected.id), (label) => fixed(selected, label)));
    fill(heading, 'Least confident first ', h('small', `${count(shown.length)} of ${count(points.length)}`));
    fill(list, shown.slice(0, MOST_LISTED).map(pointButton));
  }

  points.sort((a, b) => a.confidence - b.confidence);
  draw();
  // They take a training of their own, which the map need not wait for.
  loadErrors(settings.project).then((errors) => signal.aborted || update({errors}));
  return h('div.columns.map',
    h('section.card', h('header', h('h2', 'Data map ', h('small', `round ${round}`)), legend), scatter.element,
      hint('Each point is a labeled item. Wrong labels gather at the bottom: pick a point to read it and fix it.')),
    h('section.card.browser', chosen, heading, h('div.row', search, classes), list));
}

export async function mapPage({project, settings, signal}) {
  try {
    const map = await loadMap(project);
    return [explorer(settings, map, signal), barrenCard(await call('round_show', {project, round: map.round}))];
  } catch (error) {
    if (error.code !== 'not_found') {
      throw error;
    }
    return empty('No data map yet', hint('A round draws it, once there are two different labels.'),
      h('a', {href: address(project, 'overview')}, 'Queue a round'));
  }
}
