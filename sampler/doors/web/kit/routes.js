// A page's address is #/PROJECT/PAGE, and perhaps ?NAME=VALUE.

export function address(project, page, query = {}) {
  const search = String(new URLSearchParams(query));
  return `#/${encodeURIComponent(project)}/${page}${search && `?${search}`}`;
}

export function currentRoute() {
  const [path, search] = location.hash.split('?');
  const [, project, page] = path.split('/');
  return {project: project ? decodeURIComponent(project) : null, page, query: Object.fromEntries(new URLSearchParams(search))};
}

// Draws the page anew even where the address stays the same.
export function go(hash = location.hash) {
  history[hash === location.hash ? 'replaceState' : 'pushState'](null, '', hash || '#/');
  window.dispatchEvent(new HashChangeEvent('hashchange'));
}
