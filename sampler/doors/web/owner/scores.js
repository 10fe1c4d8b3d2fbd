// What a best-worst task has found so far, and who has judged.
import {call, saveAs} from '../kit/api.js';
import {h, quote} from '../kit/dom.js';
import {count, decimal, percent, plural} from '../kit/format.js';
import {address, go} from '../kit/routes.js';
import {badge, button, card, empty, figures, hint, table} from '../kit/widgets.js';
import {STANDINGS} from './standing.js';

const BINS = 8;
const LISTED_AT_EACH_END = 50;

async function loadScores(project) {
  const result = await call('bws_scores', {project});
  for (let page = result; page.scores.length > 0 && result.scores.length < result.total;) {
    page = await call('bws_scores', {project, offset: result.scores.length});
    result.scores.push(...page.scores);
  }
  return result;
}

// Scores run from -1 to 1.
const along = (score) => `${50 * (score + 1)}%`;

const interval = ({score, low, high}) =>
  h('div.interval', {title: `${decimal(low)} to ${decimal(high)}`,
    style: {'--low': along(low), '--high': along(high), '--at': along(score)}});

function histogram(scores) {
  const counts = new Array(BINS).fill(0);
  scores.forEach(({score}) => counts[Math.min(BINS - 1, Math.floor(BINS * (score + 1) / 2))]++);
  return [
    h('div.histogram', counts.map((n) =>
      h('div', h('small', count(n)), h('div', {style: {height: `${100 * n / Math.max(...counts)}px`}})))),
    h('div.axis', ['-1', '0', '1'].map((tick) => h('small', tick))),
  ];
}

function scoreList(project, scores) {
  const long = scores.length > 2 * LISTED_AT_EACH_END;
  const listed = long ? [...scores.slice(0, LISTED_AT_EACH_END), ...scores.slice(-LISTED_AT_EACH_END)] : scores;
  const save = () => saveAs(`${project}.jsonl`, new Blob(scores.map((row) => `${JSON.stringify(row)}\n`)));
  return h('section.card', h('header', h('h2', 'Scores'), button('Download', save)),
    long && hint(`The ${LISTED_AT_EACH_END} at each end. The download has them all.`),
    table([
      ['Text', (row) => quote('span', row.text), 'wide'],
      ['Score', (row) => decimal(row.score), 'number'],
      ['Interval', interval, 'minor'],
    ], listed));
}

function judges(project, status, {annotators}) {
  const agreement = new Map(annotators.map((each) => [each.annotator, each.agreement]));
  const overrule = ({annotator, standing}) => {
    const exclude = STANDINGS[standing] !== 'failed';
    const send = () => call('bws_admit', {project, annotator, exclude}).then(() => go());
    return button(exclude ? 'Exclude' : 'Admit', send, 'quiet');
  };
  return table([
    ['Name', (each) => [quote('p', each.annotator), badge(each.standing, STANDINGS[each.standing])]],
    ['Judged', (each) => count(each.judgments), 'number'],
    ['Agrees', (each) => percent(agreement.get(each.annotator)), 'number'],
    ['', overrule, 'number'],
  ], status.annotators);
}

export async function scoresPage({project}) {
  const [status, result] = await Promise.all([call('bws_status', {project}), loadScores(project)]);
  const {pearson, spearman} = result.reliability;
  const scored = result.scores.length > 0;
  return [
    figures(
      ['Texts', count(status.items), `${status.flip ? '-1' : '+1'} is ${status.quality ? `most ${status.quality}` : 'best'}`],
      ['Judgments', count(status.judgments), `of ${count(status.wanted)}, on ${plural(status.tuples, 'tuple')}`],
      ['Split-half Pearson', decimal(pearson), 'how well scores would repeat'],
      ['Split-half Spearman', decimal(spearman), 'and their order']),
    h('div.columns',
      scored ? scoreList(project, result.scores) :
        empty('No judgments yet', h('a', {href: address(project, 'people')}, 'Invite annotators')),
      h('div.stack', scored && card('Spread', histogram(result.scores)),
        status.annotators.length > 0 && card('Annotators', judges(project, status, result)))),
  ];
}
