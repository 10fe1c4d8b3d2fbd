// Asks for an item's class, or its classes. Typing finds one among many, or brings a new one.
import {fill, h, quote} from '../kit/dom.js';

const DIGITS = [...'1234567890'];
const MOST_SHOWN = 100;

export function classQuestion({item, settings, answer, previous}) {
  const several = settings.task === 'multilabel';
  const classes = [...new Set([...settings.classes, ...previous])];
  const chosen = new Set(previous);
  const descriptions = new Map(Object.entries(settings.descriptions || {}));
  const list = h('div.choices', {role: 'group', 'aria-label': 'Classes'});
  const prompt = settings.closed ? 'Find a class' : 'Find or add a class';
  const finder = h('input', {placeholder: prompt, 'aria-label': prompt, autocomplete: 'off',
    autofocus: classes.length === 0, oninput: draw, onkeydown: pressInFinder});
  const submit = () => chosen.size > 0 && answer({label: [...chosen]}, [...chosen].join(', '));
  const submitButton = h('button.primary', {type: 'button', onclick: submit}, 'Save', h('kbd', 'Enter'));

  const answerNone = () => answer({label: []}, 'none applies');
  const noneButton = h('button', {type: 'button', onclick: answerNone}, 'None applies', h('kbd', 'N'));

  // The best match first, and last whatever was typed, as a new class.
  function offered() {
    const typed = finder.value.trim();
    const same = (name) => name.toLowerCase() === typed.toLowerCase();
    const found = classes.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
    const fresh = typed && !settings.closed && !found.some(same) ? [typed] : [];
    return [...found.filter(same), ...found.filter((name) => !same(name))].slice(0, MOST_SHOWN).concat(fresh);
  }

  function choose(name) {
    if (!several) {
      return answer({label: name}, name);
    }
    if (!classes.includes(name)) {
      classes.push(name);
    }
    if (!chosen.delete(name)) {
      chosen.add(name);
    }
    finder.value = '';
    finder.blur();
    return draw();
  }

  function draw() {
    const keyOf = (i) => (finder.value.trim() ? i === 0 && 'Enter' : DIGITS[i]);
    fill(list, offered().map((name, i) =>
      h('button.choice', {type: 'button', onclick: () => choose(name), 'aria-pressed': chosen.has(name),
        title: descriptions.get(name) || ''},
        keyOf(i) && h('kbd', keyOf(i)), quote('span', name), !classes.includes(name) && h('small', 'new'))));
    submitButton.disabled = chosen.size === 0;
  }

  function pressInFinder(event) {
    if (event.key === 'Escape') {
      finder.value = '';
      finder.blur();
      draw();
    } else if (event.key === 'Enter' && !event.isComposing && finder.value.trim() && offered().length > 0) {
      choose(offered()[0]);
    }
  }

  draw();
  const searchable = !settings.closed || classes.length > DIGITS.length;
  const keys = {'/': () => finder.focus(), ...(several && {enter: submit, n: answerNone})};
  DIGITS.forEach((digit, i) => {
    keys[digit] = () => i < offered().length && choose(offered()[i]);
  });
  const footer = h('div.row', searchable && h('label.finder', h('kbd', '/'), finder), several && [noneButton, submitButton]);
  return {content: [quote('p.item', item.text), list, footer], keys};
}
