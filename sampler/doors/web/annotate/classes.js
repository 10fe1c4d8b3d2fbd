// Asks for an item's class, or its classes.
//
// A few classes each keep their number key. Among many, the keys go to the model's likeliest and then
// to those that this annotator gives most, and typing finds any other.
import {fill, h, quote} from '../kit/dom.js';
import {classFinder, isSameName} from '../kit/finder.js';
import {descriptionsOf} from '../kit/format.js';
import {className, hint} from '../kit/widgets.js';
import {reading} from './reading.js';

const DIGITS = [...'1234567890'];
const KEYED_AMONG_MANY = 9;
const DRAWN_AT_ONCE = 200; // more follow as the list is scrolled

class ClassQuestion {
  constructor({item, settings, answer, previous, given}) {
    Object.assign(this, {item, answer, given, at: 0, several: settings.task === 'multilabel'});
    this.chosen = new Set(previous);
    const prompt = settings.closed ? 'Find a class' : 'Find or add a class';
    this.input = h('input', {placeholder: prompt, 'aria-label': prompt, autocomplete: 'off', autocapitalize: 'off',
      spellcheck: false, enterKeyHint: 'done', autofocus: settings.classes.length === 0,
      oninput: () => this.draw(), onkeydown: (event) => this.pressInFinder(event)});
    this.finder = h('label.finder', h('kbd', '/'), this.input);
    this.offer = h('div.offer', {role: 'group', 'aria-label': 'Classes', onscroll: () => this.drawMore()});
    this.chips = h('div.chosen');
    this.saveButton = h('button.primary', {type: 'button', onclick: () => this.save()}, 'Save', h('kbd', 'Enter'));
    const none = () => answer({label: []}, 'none applies');
    const footer = h('div.saving', this.chips,
      h('button', {type: 'button', onclick: none}, 'None applies', h('kbd', 'N')), this.saveButton);
    this.content = [reading(item), this.finder, this.offer, this.several && footer];
    this.keys = {'/': () => this.input.focus(), ...(this.several && {enter: () => this.save(), n: none})};
    DIGITS.forEach((digit, i) => {
      this.keys[digit] = () => i < this.keyed.length && this.choose(this.keyed[i]);
    });
    this.update(settings);
  }

  // Also when the classes change while the item is shown.
  update(settings) {
    const before = this.classes || [];
    const isGone = (name) => before.includes(name) && !settings.classes.includes(name);
    this.chosen = new Set([...this.chosen].filter((name) => !isGone(name)));
    this.closed = settings.closed;
    this.classes = [...new Set([...settings.classes, ...this.chosen])];
    // Where a project has no classes of its own yet, the model knows those that were suggested.
    this.likeliest = (this.likeliest || this.item.likeliest || []).filter((name) =>
      this.classes.includes(name) || !(this.closed || isGone(name) || settings.former.has(name)));
    this.descriptions = descriptionsOf(settings);
    this.find = classFinder(this.descriptions);
    const names = [...new Set([...this.classes, ...this.likeliest])];
    const uses = (name) => this.given.get(name) || 0;
    this.isMany = names.length > DIGITS.length;
    this.order = this.isMany ? [...new Set([...this.likeliest, ...names.sort((a, b) => uses(b) - uses(a))])] : names;
    this.finder.hidden = this.closed && !this.isMany;
    this.offer.classList.toggle('many', this.isMany);
    this.offer.classList.toggle('described', this.descriptions.size > 0);
    this.draw();
  }

  tile(name, key) {
    const description = this.descriptions.get(name) || '';
    const onclick = (event) => {
      // After a click, Enter is to save, and not to press this again.
      if (event.detail > 0) {
        event.currentTarget.blur();
      }
      this.choose(name);
    };
    // To mark three of a few classes would say little.
    const isLikely = this.isMany ? this.likeliest.includes(name) : this.likeliest[0] === name;
    return h(isLikely ? 'button.choice.likely' : 'button.choice',
      {type: 'button', value: name, onclick, title: description, 'aria-pressed': this.chosen.has(name)},
      key && h('kbd', key),
      h('span', className(name), name === this.fresh ? h('small', 'Add as a new class') : description !== '' &&
        quote('small', description)));
  }

  draw() {
    const typed = this.input.value.trim();
    this.found = typed ? this.find(typed, this.order) : [];
    this.fresh = typed && !this.closed && !this.found.some((name) => isSameName(name, typed)) ? typed : null;
    this.at = 0;
    if (typed) {
      this.drawFound();
    } else {
      this.drawAll();
    }
    this.offer.scrollTop = 0;
    this.drawMore();
    this.markChosen();
  }

  drawAll() {
    this.keyed = this.order.slice(0, this.isMany ? KEYED_AMONG_MANY : DIGITS.length);
    this.undrawn = this.isMany ? [...this.classes] : [];
    this.rest = h('div.choices.all');
    fill(this.offer, h('div.choices', this.keyed.map((name, i) => this.tile(name, DIGITS[i]))),
      this.isMany && [hint(`All ${this.classes.length.toLocaleString('en')} classes`), this.rest]);
  }

  drawFound() {
    // A digit is typed wherever it may be part of a name.
    const mayBeTyped = !this.isMany || this.found.some((name) => /\d/.test(name)) ||
      (!this.closed && /[\s_-]$/.test(this.input.value));
    this.keyed = mayBeTyped ? [] : this.found.slice(0, KEYED_AMONG_MANY);
    this.found = [...this.found, ...(this.fresh ? [this.fresh] : [])];
    this.undrawn = this.found.slice(KEYED_AMONG_MANY);
    const keyOf = (i) => (i === 0 ? 'Enter' : i < this.keyed.length && DIGITS[i]);
    this.rest = h('div.choices.found', this.found.slice(0, KEYED_AMONG_MANY).map((name, i) => this.tile(name, keyOf(i))));
    fill(this.offer, this.rest, this.found.length === 0 && hint('No class matches.'));
    this.point(0);
  }

  drawMore() {
    const {scrollTop, scrollHeight, clientHeight} = this.offer;
    if (scrollHeight - scrollTop <= 3 * clientHeight || this.rest.children.length < DRAWN_AT_ONCE) {
      this.rest.append(...this.undrawn.splice(0, DRAWN_AT_ONCE).map((name) => this.tile(name)));
    }
  }

  // Moves the match that Enter takes.
  point(at) {
    const tiles = [...this.rest.children];
    this.at = (at + tiles.length) % tiles.length || 0;
    tiles.forEach((tile, i) => tile.classList.toggle('pointed', i === this.at));
    this.rest.querySelectorAll('kbd').forEach((key) => key.textContent === 'Enter' && (key.hidden = this.at > 0));
    tiles[this.at]?.scrollIntoView({block: 'nearest'});
  }

  markChosen() {
    this.offer.querySelectorAll('.choice').forEach((tile) => tile.setAttribute('aria-pressed', this.chosen.has(tile.value)));
    fill(this.chips, [...this.chosen].map((name) =>
      h('button.chip', {type: 'button', title: 'Remove', onclick: () => this.choose(name)}, quote('span', name), '×')));
    this.saveButton.disabled = this.chosen.size === 0;
  }

  choose(name) {
    if (!this.several) {
      this.answer({label: name}, name);
      return;
    }
    if (!this.chosen.delete(name)) {
      this.chosen.add(name);
    }
    if (!this.order.includes(name)) {
      this.order.push(name);
    }
    if (this.input.value === '') {
      this.markChosen();
    } else {
      this.leaveFinder();
    }
  }

  save() {
    return this.chosen.size > 0 && this.answer({label: [...this.chosen]}, [...this.chosen].join(', '));
  }

  leaveFinder() {
    this.input.value = '';
    this.input.blur();
    this.draw();
  }

  pressInFinder(event) {
    const isFinding = this.found.length > 0;
    const numbered = DIGITS.indexOf(event.key);
    const actions = {
      Escape: () => this.leaveFinder(),
      ...(isFinding && {
        Enter: () => event.repeat || this.choose(this.found[this.at]),
        ArrowDown: () => this.point(this.at + 1),
        ArrowUp: () => this.point(this.at - 1),
      }),
      ...(isFinding && numbered > 0 && numbered < this.keyed.length && {[event.key]: () => this.choose(this.keyed[numbered])}),
    };
    if (actions[event.key] && !event.isComposing) {
      event.preventDefault();
      actions[event.key]();
    }
  }
}

export const classQuestion = (context) => new ClassQuestion(context);
