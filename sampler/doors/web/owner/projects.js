// The list of projects, and the way to a new one.
import {call} from '../kit/api.js';
import {fill, h} from '../kit/dom.js';
import {ago, count} from '../kit/format.js';
import {address, go} from '../kit/routes.js';
import {badge, button, card, empty, field, hint, meter, select} from '../kit/widgets.js';
import {uploadForm} from './upload.js';

const TASKS = {classify: 'One class', multilabel: 'Several classes', regress: 'A score'};

async function projectCard({project, task, items, labeled, created}) {
  const scaling = task === 'scaling' && await call('bws_status', {project});
  const [done, all, word] = scaling ? [scaling.judgments, scaling.wanted, 'judgments'] : [labeled, items, 'labeled'];
  return h('a.card.project-card', {href: address(project, '')},
    h('header', h('h2', project), badge(scaling ? 'Best and worst' : TASKS[task], 'plain')),
    meter(done / all, 'Progress'),
    hint(`${count(done)} of ${count(all)} ${word} · started ${ago(created)}`));
}

export async function projectsPage() {
  const list = h('div.project-list');
  let taken = [];
  const refresh = async () => {
    const {projects} = await call('projects');
    taken = projects.map(({project}) => project);
    fill(list, projects.length > 0 ? await Promise.all(projects.map(projectCard)) :
      empty('No projects yet', hint('Upload a file of texts. Rows that have a label become the seed, ' +
        'and cartal tells you which of the others to label next.')));
  };
  await refresh();

  // The upload would add to that project.
  const checkName = () => name.setCustomValidity(taken.includes(name.value) ? 'There is such a project already.' : '');
  const name = h('input', {name: 'project', required: true, maxLength: 64, oninput: checkName});
  const onChosen = (file) => {
    name.value = name.value || file.name.split('.')[0].replace(/[^\p{L}\p{N}_-]+/gu, '-');
    checkName();
  };
  const onDone = (project) => {
    refresh().then(checkName);
    return button(`Open ${project}`, () => go(address(project, '')));
  };
  const task = select({name: 'task'}, [['', 'As in the file'], ...Object.entries(TASKS)]);
  const fields = h('div.row', field('Name', name), field('Each item gets', task));
  return [
    h('h1', 'Projects'),
    h('div.columns', list, card('New project', uploadForm({submitLabel: 'Create', fields, onChosen, onDone}))),
  ];
}
