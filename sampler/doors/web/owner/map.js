// The data map, to explore and to fix labels from.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {classesOf, count, decimal, labelText, percent} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {badge, empty, hint, select} from '../kit/widgets.js';
import {fixForm} from './fix.js';
import {Scatter} from './scatter.js';

const REGIONS = {
  easy: 'The model learns these at once.',
  ambiguous: 'The model wavers on these.',
  hard: 'The model does not learn these. Wrong labels gather here.',
};
const MOST_LISTED = 100;

async function loadMap(project) {
  const map = await call('round_map', {project});
  for (let page = map; page.cursor;) {
    page = await call('round_map', {project, round: map.round, cursor: page.cursor});
    map.items.push(...page.items);
  }
  return map;
}

function detail(settings, point, onFixed) {
  return h('div.detail',
    h('div.row', badge(point.region), h('small', point.id)),
    quote('p', point.text),
    hint(`Confidence ${decimal(point.confidence)} · variability ${decimal(point.variability)} · ` +
      `${percent(point.correctness)} right`),
    fixForm(settings, point, onFixed));
}

function explorer(settings, {round, items: points}, signal) {
  const state = {region: null, selected: null};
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
    (state.region || point.region) === point.region &&
    (!classes.value || classesOf(point.label).includes(classes.value)) &&
    point.text.toLowerCase().includes(search.value.trim().toLowerCase());

  const regionButton = (region) =>
    h('button', {type: 'button', title: REGIONS[region], 'data-tone': region, 'aria-pressed': state.region === region,
      onclick: () => update({region: state.region === region ? null : region})},
    region, h('small', count(points.filter((point) => point.region === region).length)));

  const pointButton = (point) =>
    h('button', {type: 'button', 'data-tone': point.region, 'aria-pressed': point === state.selected,
      onclick: () => pick(point)}, quote('span', point.text), h('small', labelText(point.label)));

  function draw() {
    const shown = points.filter(passes);
    const {selected} = state;
    scatter.show(shown, selected);
    fill(legend, Object.keys(REGIONS).map(regionButton));
    fill(chosen, selected && detail(settings, selected, (label) => Object.assign(selected, {label}) && draw()));
    fill(heading, 'Least confident first ', h('small', `${count(shown.length)} of ${count(points.length)}`));
    fill(list, shown.slice(0, MOST_LISTED).map(pointButton));
  }

  points.sort((a, b) => a.confidence - b.confidence);
  draw();
  return h('div.columns.map',
    h('section.card', h('header', h('h2', 'Data map ', h('small', `round ${round}`)), legend), scatter.element,
      hint('Each point is a labeled item. Wrong labels gather at the bottom: pick a point to read it and fix it.')),
    h('section.card.browser', chosen, heading, h('div.row', search, classes), list));
}

export async function mapPage({project, settings, signal}) {
  try {
    return explorer(settings, await loadMap(project), signal);
  } catch (error) {
    if (error.code !== 'not_found') {
      throw error;
    }
    return empty('No data map yet', hint('A round draws it, once there are two different labels.'),
      h('a', {href: address(project, 'overview')}, 'Queue a round'));
  }
}
