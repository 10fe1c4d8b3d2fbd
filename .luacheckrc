-- The store's Lua runs inside Redis. library.c joins the files, so each sees the locals of core.lua.
std = 'lua51'
max_line_length = 110
read_globals = { 'redis', 'cjson', 'cmsgpack', 'struct', 'FUNCTION_PREFIX' }

files['sampler/store/lua'] = {
  globals = { 'store' },
  read_globals = {
    'FORMAT', 'EDITED_FORMAT', 'PROJECTS', 'TRASH', 'IMPORTING',
    'define', 'read', 'write', 'read_any', 'write_any',
    'on', 'emit', 'fail', 'now', 'raw', 'list', 'request_key', 'spend', 'has_time', 'intercept',
    'project_key', 'load_project', 'need_project', 'save_project', 'forget_requests',
  },
}
-- Its locals are used by the other files.
files['sampler/store/lua/core.lua'] = { ignore = { '211', '231', '241' } }
