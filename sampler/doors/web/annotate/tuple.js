// Asks which of a few texts has the most of some quality, and which the least.
import {fill, h, quote} from '../kit/dom.js';
import {sentence} from '../kit/format.js';

export function tupleQuestion({item, batch, answer}) {
  const words = batch.quality ? {best: 'most', worst: 'least'} : {best: 'best', worst: 'worst'};
  const marks = {best: null, worst: null};
  const prompt = h('h2', {'aria-live': 'polite'});
  const list = h('ol.tuple');
  const markOf = (position) => Object.keys(marks).find((end) => marks[end] === position);

  function mark(end, position) {
    const had = markOf(position);
    if (had) {
      marks[had] = null;
    }
    if (had !== end) {
      marks[end] = position;
    }
    draw();
    const complete = marks.best !== null && marks.worst !== null;
    return complete && answer(marks, `${marks.best + 1} as ${words.best}, ${marks.worst + 1} as ${words.worst}`);
  }

  const wanted = () => (marks.best === null ? 'best' : 'worst');

  function draw() {
    fill(prompt, 'Which is the ', h(`span.${wanted()}`, `${words[wanted()]} ${batch.quality || ''}`.trim()), '?');
    fill(list, item.texts.map((text, position) =>
      h('li', {className: markOf(position) || ''}, h('kbd', position + 1), quote('p', text),
        Object.keys(marks).map((end) =>
          h(`button.${end}`, {type: 'button', 'aria-pressed': marks[end] === position,
            onclick: () => mark(end, position)}, sentence(words[end]))))));
  }

  draw();
  const keys = Object.fromEntries(item.texts.map((text, position) =>
    [position + 1, () => mark(markOf(position) || wanted(), position)]));
  return {content: [prompt, list], keys};
}
