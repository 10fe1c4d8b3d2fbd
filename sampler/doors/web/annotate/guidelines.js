// The panel with a project's guidelines and what its classes mean.
import {fill, h, quote} from '../kit/dom.js';
import {descriptionsOf} from '../kit/format.js';
import {renderedGuidelines} from '../kit/markdown.js';
import {className} from '../kit/widgets.js';

// Where it stands beside the item instead of covering it; as in annotate.css.
const hasRoom = () => window.matchMedia('(min-width: 1000px)').matches;

export class Guidelines {
  constructor(button) {
    this.button = button;
    this.body = h('div.stack');
    this.element = h('aside.card.guidelines', {hidden: true},
      h('header', h('h2', 'Guidelines'), h('button.quiet', {type: 'button', onclick: () => this.toggle()}, 'Close')),
      this.body);
  }

  get coversItem() {
    return !this.element.hidden && !hasRoom();
  }

  toggle(open = this.element.hidden) {
    this.element.hidden = !open || this.button.hidden;
    this.button.setAttribute('aria-expanded', !this.element.hidden);
  }

  async update(settings) {
    const source = JSON.stringify([settings.guidelines, settings.descriptions]);
    if (source === this.source) {
      return;
    }
    const meanings = [...descriptionsOf(settings)];
    const written = settings.guidelines !== '' && await renderedGuidelines(settings.project);
    fill(this.body, written, meanings.length > 0 &&
      h('dl.meanings', meanings.map(([name, meaning]) => [h('dt', className(name)), quote('dd', meaning)])));
    this.button.hidden = !written && meanings.length === 0;
    this.toggle(this.source ? !this.element.hidden : Boolean(written) && hasRoom());
    this.source = source;
  }
}
