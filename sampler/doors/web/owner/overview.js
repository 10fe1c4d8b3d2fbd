// How a project is getting on: its labels, rounds and workers.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {ago, count, decimal, percent, plural, sentence} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {badge, button, card, className, dialog, field, figures, form, hint, live, meter, select, table} from '../kit/widgets.js';
import {barrenCard} from './barren.js';
import {goalCard} from './goal.js';

const ROUNDS_SHOWN = 8;
const CLASSES_SHOWN = 12;

const statusFigures = (status) => figures(
  ['Items', count(status.items), status.duplicates > 0 && plural(status.duplicates, 'duplicate')],
  ['Labeled', count(status.labeled), `${percent(status.labeled / status.items)} of the items`],
  ['Annotators', count(status.annotators), `${plural(status.leased, 'item')} in their hands`],
  ['Disagreements', count(status.conflicts), plural(status.ties, 'tie')]);

function classBars({project, classes, counts}) {
  const sorted = [...classes].sort((a, b) => counts[b] - counts[a]);
  return [
    h('div.bars', sorted.slice(0, CLASSES_SHOWN).map((name) =>
      [className(name), meter(counts[name] / counts[sorted[0]], name), h('span.number', count(counts[name]))])),
    sorted.length === 0 && hint('None yet. Name them under Classes, or as you label.'),
    sorted.length > CLASSES_SHOWN && hint(h('a', {href: address(project, 'classes')}, `All ${count(sorted.length)} classes`)),
  ];
}

const sourcesCard = ({sources}) => Boolean(sources) && card('Suggestions', table([
  ['Source', ({source}) => quote('span', source)],
  ['Items', ({items}) => count(items), 'number'],
  ['Accuracy', ({accuracy, right, checked}) =>
    [percent(accuracy), hint(checked > 0 ? `${count(right)} of ${count(checked)}` : 'none checked')], 'number'],
], sources), hint('Measured on people\'s answers to random draws.'));

const flagsNote = ({project, flags}) => flags > 0 &&
  h('p.outcome', h('a', {href: address(project, 'review')}, plural(flags, 'flag')), ' from annotators to look at.');

function workerList(workers) {
  if (workers.length === 0) {
    return hint('None is connected, so rounds wait. Start one with ', h('code', 'cartal worker'), '.');
  }
  return table([
    ['Name', (worker) => worker.name],
    ['Doing', (worker) => (worker.job ? badge(worker.job, 'running') : badge('idle'))],
    ['Jobs', (worker) => count(worker.jobs_done), 'number'],
  ], workers);
}

async function showPicks(project, round) {
  const {picks, fallback} = await call('round_show', {project, round});
  dialog(`Round ${round}`, fallback && hint(sentence(fallback)), table([
    ['Rank', (pick) => pick.rank],
    ['Text', (pick) => quote('span', pick.text)],
    ['Score', (pick) => decimal(pick.score, 3), 'number'],
  ], picks));
}

function roundDetail({state, progress, error, strategy, picked, fallback}) {
  if (error) {
    return error.message;
  }
  if (progress) {
    return [progress.stage, meter(progress.done / progress.total, progress.stage)];
  }
  return state === 'done' && [`${count(picked)} by ${strategy}`, fallback && hint(sentence(fallback))];
}

function roundTable(project, rounds, refresh) {
  const action = ({round, state}) => {
    if (state === 'queued' || state === 'running') {
      return button('Cancel', () => call('round_cancel', {project, round}).then(refresh), 'quiet');
    }
    return state === 'done' && button('Picks', () => showPicks(project, round), 'quiet');
  };
  return rounds.length === 0 ? hint('No round yet. Until there is one, annotators get items in a scattered order.') : table([
    ['Round', (round) => round.round],
    ['State', (round) => badge(round.state)],
    ['Result', roundDetail],
    ['Queued', (round) => h('span.hint', `${ago(round.queued_at)}${round.automatic ? ', by new labels' : ''}`), 'minor'],
    ['Seconds', (round) => decimal(round.seconds && round.seconds.total), 'number minor'],
    ['', action, 'number'],
  ], [...rounds].reverse());
}

export async function overviewPage({project, settings, caller, signal}) {
  const parts = {status: h('div.stack'), rounds: h('div'), classes: h('div.stack'), workers: h('div'),
    barren: h('div.stack'), sources: h('div.stack')};
  // Workers serve all projects, so one project's admin does not see them.
  const seesWorkers = !caller.project;
  const load = () => Promise.all([
    call('status', {project}),
    call('rounds', {project, limit: ROUNDS_SHOWN}),
    seesWorkers ? call('workers') : {workers: []},
  ]);
  const refresh = await live(signal, load, ([status, {rounds}, {workers}]) => {
    fill(parts.status, statusFigures(status), flagsNote(status),
      status.goal ? goalCard(project, status.goal) :
        Boolean(status.advice) && h('p.outcome', h('b', 'Label more? '), `${sentence(status.advice)}.`));
    fill(parts.barren, barrenCard(rounds.find(({round}) => round === status.round)));
    fill(parts.rounds, roundTable(project, rounds, () => refresh()));
    fill(parts.classes, classBars(status));
    fill(parts.sources, sourcesCard(status));
    fill(parts.workers, workerList(workers));
  });

  const {strategies} = await call('strategies');
  const queue = (values) =>
    call('round_start', {project, keep_options: true, strategy: values.strategy, count: Number(values.count)})
      .then(refresh);
  const queueForm = form('row', 'Queue a round', queue,
    field('Strategy', select({name: 'strategy', value: settings.strategy}, strategies.map(({name}) => name))),
    field('Items to pick', h('input', {name: 'count', type: 'number', min: 1, value: settings.count, required: true})));
  return [
    parts.status,
    h('div.columns', card('Rounds', queueForm, parts.rounds),
      h('div.stack', settings.task !== 'regress' && card('Classes', parts.classes),
        parts.sources, parts.barren, seesWorkers && card('Workers', parts.workers))),
  ];
}
