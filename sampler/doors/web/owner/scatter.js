// Draws a data map on a canvas, which stays quick with any number of points.
import {fill, h, quote} from '../kit/dom.js';

const MARGIN = {left: 52, right: 14, top: 12, bottom: 44};
const REACH = 14;

export class Scatter {
  constructor(points, onPick, signal) {
    Object.assign(this, {points, shown: points, selected: null});
    const widest = points.reduce((most, point) => Math.max(most, point.variability), 0.05);
    this.xStep = widest > 0.25 ? 0.1 : 0.05;
    this.xTicks = Math.ceil(widest / this.xStep);
    this.tip = h('div.tip', {hidden: true});
    this.canvas = h('canvas', {
      role: 'img',
      'aria-label': 'Confidence against variability. The list beside it has the same items.',
      onpointermove: (event) => this.hover(event),
      onpointerleave: () => Object.assign(this.tip, {hidden: true}),
      onclick: (event) => onPick(this.nearest(event)),
    });
    this.element = h('div.scatter', this.canvas, this.tip);
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.canvas);
    signal.addEventListener('abort', () => observer.disconnect());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.draw(), {signal});
  }

  // The other points stay, faintly.
  show(shown, selected) {
    Object.assign(this, {shown, selected}).draw();
  }

  place({variability, confidence}) {
    return [
      MARGIN.left + (this.width - MARGIN.left - MARGIN.right) * variability / (this.xTicks * this.xStep),
      MARGIN.top + (this.height - MARGIN.top - MARGIN.bottom) * (1 - confidence),
    ];
  }

  nearest({offsetX, offsetY}) {
    let best = {point: null, distance: REACH};
    for (const point of this.shown) {
      const [x, y] = this.place(point);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      best = distance < best.distance ? {point, distance} : best;
    }
    return best.point;
  }

  hover(event) {
    const point = this.nearest(event);
    this.tip.hidden = !point;
    this.canvas.classList.toggle('pointing', Boolean(point));
    if (point) {
      const [x, y] = this.place(point);
      fill(this.tip, quote('span', point.text));
      this.tip.style.left = `${Math.max(0, Math.min(x + 12, this.width - this.tip.offsetWidth))}px`;
      this.tip.style.top = `${y + 12}px`;
    }
  }

  drawAxes(pen, color) {
    Object.assign(pen, {font: '12px Inter, system-ui, sans-serif', textAlign: 'center', textBaseline: 'middle'});
    const [right, top] = this.place({variability: this.xTicks * this.xStep, confidence: 1});
    const [left, bottom] = this.place({variability: 0, confidence: 0});
    const tick = (line, text, x, y) => {
      pen.fillStyle = color('line');
      pen.fillRect(...line.map(Math.round));
      pen.fillStyle = color('soft');
      pen.fillText(text, x, y);
    };
    for (let i = 0; i <= this.xTicks; i++) {
      const x = left + (right - left) * i / this.xTicks;
      tick([x, top, 1, bottom - top], (i * this.xStep).toFixed(2), x, bottom + 14);
    }
    for (let i = 0; i <= 5; i++) {
      const y = bottom + (top - bottom) * i / 5;
      tick([left, y, right - left, 1], (i / 5).toFixed(1), left - 18, y);
    }
    pen.fillText('Variability', (left + right) / 2, bottom + 35);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText('Confidence', -(top + bottom) / 2, 8);
    pen.restore();
  }

  draw() {
    Object.assign(this, {width: this.canvas.clientWidth, height: this.canvas.clientHeight});
    Object.assign(this.canvas, {width: this.width * devicePixelRatio, height: this.height * devicePixelRatio});
    const pen = this.canvas.getContext('2d');
    const style = getComputedStyle(this.canvas);
    const color = (name) => style.getPropertyValue(`--${name}`);
    const colors = {easy: color('easy'), ambiguous: color('ambiguous'), hard: color('hard')};
    const dot = (point, radius, paint) => {
      pen.fillStyle = paint;
      pen.beginPath();
      pen.arc(...this.place(point), radius, 0, 2 * Math.PI);
      pen.fill();
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.drawAxes(pen, color);
    const radius = this.points.length > 3000 ? 2 : 3.5;
    if (this.shown.length < this.points.length) {
      const faint = color('line');
      this.points.forEach((point) => dot(point, radius, faint));
    }
    pen.globalAlpha = 0.72;
    this.shown.forEach((point) => dot(point, radius, colors[point.region]));
    pen.globalAlpha = 1;
    if (this.selected) {
      dot(this.selected, 10, color('ink'));
      dot(this.selected, 8, color('card'));
      dot(this.selected, 5, colors[this.selected.region]);
    }
  }
}
