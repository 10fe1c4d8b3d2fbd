// How far annotators agree, and the items on which they do not.
import {call} from '../kit/api.js';
import {h, quote} from '../kit/dom.js';
import {count, decimal, labelText, percent} from '../kit/format.js';
import {go} from '../kit/routes.js';
import {badge, card, figures, hint, table} from '../kit/widgets.js';
import {fixForm} from './fix.js';

const MOST_LISTED = 50;

const conflictEntry = (settings, conflict) =>
  h('div.conflict', quote('p', conflict.text),
    h('div.row', conflict.tie && badge('tie', 'hard'),
      conflict.votes.map((vote) => badge(`${vote.annotator}: ${labelText(vote.label)}`, vote.final ? 'done' : 'plain'))),
    fixForm(settings, conflict, () => go()));

export async function agreementPage({project, settings}) {
  const [agreement, {conflicts}] = await Promise.all([call('agreement', {project}), call('conflicts', {project})]);
  const open = conflicts.filter((conflict) => !conflict.votes.some((vote) => vote.final));
  open.sort((a, b) => b.tie - a.tie);
  const people = table([
    ['Name', (person) => quote('span', person.annotator)],
    ['Votes', (person) => count(person.votes), 'number'],
    ['Agrees', (person) => percent(person.agreement), 'number'],
    ['Quality', (person) => decimal(person.quality), 'number'],
  ], agreement.annotators);
  return [
    figures(
      ['Krippendorff\'s alpha', decimal(agreement.alpha), '1 is perfect, 0 is chance'],
      ['Labeled by several', count(agreement.shared), `overlap is ${settings.overlap}`],
      ['Disagreements', count(agreement.conflicts), `settled by ${agreement.consensus}`],
      ['Ties', count(agreement.ties), 'not trained on']),
    h('div.columns',
      card('To settle',
        open.slice(0, MOST_LISTED).map((conflict) => conflictEntry(settings, conflict)),
        open.length > MOST_LISTED && hint('More will follow as you settle these.'),
        open.length === 0 && hint(agreement.shared > 0 ? 'Nothing is in dispute.' :
          'No item has two opinions yet. Raise the overlap under Settings to get them.')),
      card('Annotators', agreement.annotators.length > 0 ? people : hint('Nobody has labeled yet.'))),
  ];
}
