// The kinds of text on which a round found labeling to be wasted.
import {h, quote} from '../kit/dom.js';
import {count, percent} from '../kit/format.js';
import {card, hint} from '../kit/widgets.js';

function describe({cause, size, share, labeled, skipped, correctness, chance, words = [], examples}) {
  const evidence = cause === 'skipped' ? `People skipped ${count(skipped)} of ${count(skipped + labeled)}.` :
    `${percent(correctness)} of their ${count(labeled)} labels can be predicted, and guessing gets ${percent(chance)}.`;
  return h('div.detail',
    h('p', h('b', `About ${count(size)} texts (${percent(share)}). `), evidence),
    words.length > 0 && quote('p', words.join(' · ')),
    examples.map(({text}) => quote('p.hint', text)));
}

// `round` may be absent.
export const barrenCard = (round) => Boolean(round && round.barren) &&
  card('Where labeling is wasted', hint('Rounds now pick few texts like these.'), round.barren.map(describe));
