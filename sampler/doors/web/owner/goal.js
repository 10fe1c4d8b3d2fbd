// How far a project is from its goal.
import {h} from '../kit/dom.js';
import {count, plural, sentence} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {badge, figures, hint} from '../kit/widgets.js';

const PHASES = {learning: ['Learning', 'queued'], auditing: ['Auditing', 'running'], met: ['Met', 'done']};
const [WIDTH, HEIGHT, MARGIN] = [600, 150, 6];

// Rounded down, so that a bound stays one.
const share = (x) => (Number.isFinite(x) ? `${(Math.floor(1000 * x + 1e-6) / 10).toFixed(1)}%` : '–');

function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach((entry) => element.setAttribute(...entry));
  element.append(...children);
  return element;
}

function learningCurve({curve, wanted, kind}) {
  const most = Math.max(1, ...curve.map((point) => point.answers));
  const lowest = Math.floor(10 * Math.min(wanted - 0.01, ...curve.map((point) => point.estimate))) / 10;
  const x = (answers) => WIDTH * answers / most;
  const y = (estimate) => MARGIN + (HEIGHT - 2 * MARGIN) * (1 - estimate) / (1 - lowest);
  const points = curve.map((point) => `${x(point.answers)},${y(point.estimate)}`).join(' ');
  const label = `The estimated ${kind} from ${share(lowest)} to 100%. The dashed line is the goal.`;
  return h('div.curve',
    svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label},
      svg('line', {x1: 0, x2: WIDTH, y1: y(wanted), y2: y(wanted)}), svg('polyline', {points})),
    h('div.axis', hint('0'), hint(label), hint(plural(most, 'answer'))));
}

export function goalCard(project, goal) {
  // Before there is a model, there is nothing to estimate.
  const curve = goal.curve.filter((point) => point.estimate > 0);
  const audit = goal.audited !== undefined && `${count(goal.audited)} drawn, ${count(goal.misses)} missed`;
  return h('section.card.goal',
    h('header', h('h2', `Goal: ${share(goal.wanted)} ${goal.kind}`), badge(...PHASES[goal.phase])),
    figures(
      ['Estimate', share(goal.estimate), goal.phase === 'learning' ? 'by the model itself' : 'from the audit'],
      ['At least', share(goal.low), `with ${Math.round(100 * goal.confidence)}% confidence`],
      ['Answers to go', goal.remaining === undefined ? '–' : count(goal.remaining), !goal.met && 'roughly'],
      ['Audits', count(goal.audits), audit]),
    curve.length > 1 && learningCurve({...goal, curve}),
    goal.note && hint(`${sentence(goal.note)}.`),
    goal.met && h('p.outcome', 'Labeling is done. ', h('a', {href: address(project, 'data')}, 'Export the finished set'), '.'));
}
