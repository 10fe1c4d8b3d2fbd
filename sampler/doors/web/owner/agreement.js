// How far annotators agree, and the items on which they do not.
import {call} from '../kit/api.js';
import {h, quote} from '../kit/dom.js';
import {count, decimal, labelText, percent, sentence} from '../kit/format.js';
import {go} from '../kit/routes.js';
import {badge, button, card, className, figures, hint, table} from '../kit/widgets.js';
import {askLabel, rule} from './fix.js';

const MOST_LISTED = 50;
const MOST_PAIRS = 10;

// Those without a ruling, ties first. The ones that were settled stay in the list, and may fill pages.
async function loadOpen(project, ties) {
  const [open, page] = [[], {}];
  const hasEnough = () => open.length > MOST_LISTED && open.filter(({tie}) => tie).length >= Math.min(ties, MOST_LISTED);
  do {
    const {conflicts, cursor} = await call('conflicts', {project, cursor: page.cursor});
    open.push(...conflicts.filter(({votes}) => !votes.some((vote) => vote.final)));
    page.cursor = cursor;
  } while (page.cursor && !hasEnough());
  return open.sort((a, b) => b.tie - a.tie);
}

function conflictEntry(settings, {id, text, tie, votes}) {
  const settle = (label) => rule(settings.project, id, label).then(() => go());
  const sides = new Map();
  votes.forEach((vote) => sides.set(JSON.stringify(vote.label), [...sides.get(JSON.stringify(vote.label)) || [], vote]));
  const side = (same) => {
    const [{label}] = same;
    const name = Array.isArray(label) && label.length === 0 ? 'none applies' : labelText(label);
    return button([className(name), quote('small', same.map((vote) => vote.annotator).join(', '))], () => settle(label), 'vote');
  };
  return h('div.case.conflict', quote('p', text),
    h('div.row', tie && badge('tie', 'hard'), [...sides.values()].sort((a, b) => b.length - a.length).map(side),
      button('Other…', () => askLabel('Label this item', settings, null, settle), 'quiet')));
}

const peopleTable = (annotators) => table([
  ['Name', (person) => quote('span', person.annotator)],
  ['Votes', (person) => count(person.votes), 'number'],
  ['Agrees', (person) => percent(person.agreement), 'number'],
  ['Quality', (person) => decimal(person.quality), 'number'],
], annotators);

const confusedTable = (confused) => table([
  ['One says', (pair) => className(labelText(pair.first))],
  ['Another', (pair) => className(labelText(pair.second))],
  ['Texts', (pair) => count(pair.texts), 'number'],
], confused.slice(0, MOST_PAIRS));

export async function agreementPage({project, settings}) {
  const agreement = await call('agreement', {project});
  const open = await loadOpen(project, agreement.ties);
  const others = [['Ordinal alpha', agreement.ordinal_alpha], ['Cohen\'s kappa', agreement.cohen_kappa],
    ['Fleiss\' kappa', agreement.fleiss_kappa]].filter(([, value]) => Number.isFinite(value));
  const {confused = []} = agreement;
  return [
    figures(
      ['Krippendorff\'s alpha', decimal(agreement.alpha), '1 is perfect, 0 is chance'],
      ...others.map(([name, value]) => [name, decimal(value)]),
      ['Labeled by several', count(agreement.shared), `overlap is ${settings.overlap}`],
      ['Disagreements', count(agreement.conflicts), `settled by ${agreement.consensus}`],
      ['Ties', count(agreement.ties), 'not trained on']),
    Boolean(agreement.note) && hint(`${sentence(agreement.note)}.`),
    h('div.columns',
      card('To settle', open.length > 0 && hint('Click the vote that is right.'),
        open.slice(0, MOST_LISTED).map((conflict) => conflictEntry(settings, conflict)),
        open.length > MOST_LISTED && hint('More will follow as you settle these.'),
        open.length === 0 && hint(agreement.shared > 0 ? 'Nothing is in dispute.' :
          'No item has two opinions yet. Raise the overlap under Settings to get them.')),
      h('div.stack',
        card('Annotators', agreement.annotators.length > 0 ? peopleTable(agreement.annotators) : hint('Nobody has labeled yet.')),
        confused.length > 0 && card('Most confused', confusedTable(confused)))),
  ];
}
