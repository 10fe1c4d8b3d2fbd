// Finds out who is here, and shows the page that the address names.
//
// A page is async ({project, settings, caller, query, signal}) => its content. `signal` aborts when the
// user leaves it.
import {deskPage} from './annotate/desk.js';
import {call} from './kit/api.js';
import {fill, h} from './kit/dom.js';
import {hasClasses, sentence} from './kit/format.js';
import {address, currentRoute, go} from './kit/routes.js';
import {acceptInvitation, setToken, token} from './kit/session.js';
import {button, empty, field, form, hint, toast} from './kit/widgets.js';
import {agreementPage} from './owner/agreement.js';
import {classesPage} from './owner/classes.js';
import {dataPage} from './owner/data.js';
import {itemsPage} from './owner/items.js';
import {mapPage} from './owner/map.js';
import {overviewPage} from './owner/overview.js';
import {peoplePage} from './owner/people.js';
import {projectsPage} from './owner/projects.js';
import {reviewPage} from './owner/review.js';
import {scoresPage} from './owner/scores.js';
import {settingsPage} from './owner/settings.js';

const LABELING_PAGES = {
  overview: ['Overview', overviewPage],
  annotate: ['Label', deskPage],
  items: ['Items', itemsPage],
  classes: ['Classes', classesPage],
  review: ['Review', reviewPage],
  map: ['Data map', mapPage],
  agreement: ['Agreement', agreementPage],
  people: ['People', peoplePage],
  data: ['Data', dataPage],
  settings: ['Settings', settingsPage],
};

const SCALING_PAGES = {
  scores: ['Scores', scoresPage],
  annotate: ['Judge', deskPage],
  review: ['Flags', reviewPage],
  people: ['People', peoplePage],
  settings: ['Settings', settingsPage],
};

function pagesFor(caller, settings) {
  const pages = {...settings.task === 'scaling' ? SCALING_PAGES : LABELING_PAGES};
  if (!hasClasses(settings)) {
    delete pages.classes;
  }
  return caller.role === 'admin' ? pages : {annotate: pages.annotate};
}

function switchTo(secret) {
  setToken(secret);
  go();
}

function bar(caller, project, tabs) {
  return [
    h('a.brand', {href: '#/'}, h('img', {src: 'icon.svg', alt: ''}), h('span', 'cartal')),
    project && h('strong.project', project),
    tabs && tabs.length > 1 && h('nav', tabs),
    caller && token() && h('div.account',
      h('span', caller.annotator || caller.role), button('Sign out', () => switchTo(''), 'quiet')),
  ];
}

function signIn(error) {
  const input = h('input', {name: 'secret', type: 'password', required: true, pattern: '\\s*\\w+\\s*'});
  return h('section.card.narrow',
    h('h1', 'Sign in'),
    token() && h('p.problem', `${sentence(error.message)}.`),
    hint('Open the link that you were invited with, or paste a token. Whoever runs this server ' +
      'makes the first one with ', h('code', 'cartal token create --role admin'), '.'),
    form('stack', 'Sign in', ({secret}) => switchTo(secret.trim()), field('Token', input)),
    token() && button('Forget my token', () => switchTo(''), 'quiet'));
}

async function build(signal) {
  const caller = await call('whoami');
  const route = currentRoute();
  const project = caller.project || route.project;
  if (!project) {
    return {title: 'Projects', header: bar(caller), content: await projectsPage()};
  }
  const settings = await call('project_show', {project});
  const pages = pagesFor(caller, settings);
  const names = Object.keys(pages);
  const shown = names.includes(route.page) ? route.page : names[0];
  const tabs = names.map((name) =>
    h('a', {href: address(project, name), 'aria-current': name === shown && 'page'}, pages[name][0]));
  const [title, page] = pages[shown];
  const content = await page({project, settings, caller, query: route.query, signal}).catch(failurePage);
  return {title: `${title} · ${project}`, header: bar(caller, project, tabs), content};
}

function failurePage(error) {
  if (error.code === 'unauthorized' || error.code === 'denied') {
    return signIn(error);
  }
  return empty('That did not work', hint(`${sentence(error.message)}.`), button('Try again', () => go()));
}

let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const {signal} = visit;
  const view = document.getElementById('view');
  view.setAttribute('aria-busy', true);
  document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
  acceptInvitation();
  const {title, header, content} = await build(signal).catch((error) =>
    ({title: 'cartal', header: bar(), content: failurePage(error)}));
  if (signal.aborted) {
    return;
  }
  if (title !== document.title) {
    window.scrollTo(0, 0);
  }
  document.title = title;
  fill(document.getElementById('bar'), header);
  document.querySelectorAll('[aria-current=page]').forEach((tab) => tab.scrollIntoView({block: 'end', inline: 'center'}));
  fill(view, content).setAttribute('aria-busy', false);
  view.querySelectorAll('[autofocus]').forEach((control) => control.focus());
}

window.addEventListener('hashchange', show);
window.addEventListener('unhandledrejection', (event) => {
  if (event.reason.code === 'unauthorized') {
    go();
  } else {
    toast(event.reason.message, 'bad');
  }
  // The server's refusals have been shown. Anything else is a bug, and belongs in the console too.
  if (typeof event.reason.code === 'string') {
    event.preventDefault();
  }
});
show();
