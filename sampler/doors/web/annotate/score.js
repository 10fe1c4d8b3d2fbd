// Asks for an item's score.
import {h, quote} from '../kit/dom.js';
import {field, form} from '../kit/widgets.js';

export function scoreQuestion({item, answer, previous}) {
  const input = h('input.numeric', {name: 'score', value: previous.join(''), required: true, autofocus: true,
    autocomplete: 'off', pattern: '\\s*[+\\-]?(\\d+([.,]\\d+)?|[.,]\\d+)\\s*', title: 'A number, such as 3 or -0.5'});
  const save = ({score}) => {
    const value = Number(score.replace(',', '.'));
    return answer({label: value}, String(value));
  };
  return {content: [quote('p.item', item.text), form('row', 'Save', save, field('Score', input))], keys: {}};
}
