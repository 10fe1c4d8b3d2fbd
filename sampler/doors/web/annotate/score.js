// Asks for an item's score.
import {h} from '../kit/dom.js';
import {field, form} from '../kit/widgets.js';
import {reading} from './reading.js';

export function scoreQuestion({item, answer, previous}) {
  const input = h('input.numeric', {name: 'score', value: previous.join(''), required: true, autofocus: true,
    autocomplete: 'off', pattern: '\\s*[+\\-]?(\\d+([.,]\\d+)?|[.,]\\d+)\\s*', title: 'A number, such as 3 or -0.5'});
  const save = ({score}) => {
    const value = Number(score.replace(',', '.'));
    answer({label: value}, String(value));
  };
  return {content: [reading(item), form('row', 'Save', save, field('Score', input))], keys: {}};
}
