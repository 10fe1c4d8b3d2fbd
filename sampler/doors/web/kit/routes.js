// A page's address is #/PROJECT/PAGE.

export const address = (project, page) => `#/${encodeURIComponent(project)}/${page}`;

export function currentRoute() {
  const [, project, page] = location.hash.split('/');
  return {project: project ? decodeURIComponent(project) : null, page};
}

// Draws the page anew even where the address stays the same.
export function go(hash = location.hash) {
  history[hash === location.hash ? 'replaceState' : 'pushState'](null, '', hash || '#/');
  window.dispatchEvent(new HashChangeEvent('hashchange'));
}
