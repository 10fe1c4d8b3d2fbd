-- What every other file of the library uses. See docs/store.md.
--
-- An error does not undo earlier writes, so a function checks everything before it changes anything.
--
-- While a function runs, Redis serves nobody else. So a loop whose length the data decides goes on
-- only while has_time(), and its result says what is left (pages.h drives the last two):
--   again = true  call it again as it was; this result does not count
--   taken = N     it has dealt with the first N of the list that it was given
--   more = ARGS   call it, or the function ARGS.fn, with these, and add that result to this one

local FORMAT = 1
local EXTENDED_FORMAT = 1.1
local EDITED_FORMAT = 1.2
local PROJECTS = 'cartal:projects'
local TRASH = 'cartal:trash'
local IMPORTING = 'cartal:importing'
local REQUEST_MEMORY_MS = 3600 * 1000
local BUDGET = 1000 -- microseconds of work, after which a loop lets other calls in
local BYTES_A_MICROSECOND = 100

local function redis_api()
  return redis
end

-- Stands for Redis's own table, which cannot be changed, so that snapshots.lua can see each command.
local redis = {}

-- `call` takes the place of redis.call for the rest of this function call.
local function intercept(call)
  redis.call = call
end

local store = {} -- helpers that one file offers to the others
-- Lists of functions, by which a file joins in another's work. Each gets the project's record first.
local hooks = {
  check_settings = {}, -- (p, args) may refuse project_create or project_set, and writes nothing
  configure = {}, -- (p, args) stores its settings
  describe = {}, -- (p, result, args) adds them to project_show's result
  status = {}, -- (p, result)
  check_label = {}, -- (p, value)
  shown = {}, -- (p, row, item, metadata) may change what an annotator sees
  answer = {}, -- (p, state, before, after) store.answer_of has changed; the state is saved next
  drawn = {}, -- (p, group) `next` takes it from the scattered order
  grown = {}, -- (p) an import has added rows
  claim = {}, -- (p, claimed) may add to what a round's server is told
  published = {}, -- (p, round, args, blobs) a round is about to be marked done
  retrain = {}, -- (p) enough leases were answered
  editing = {}, -- (p) an edit of classes or rows begins, so what a model is working on is void
  retarget = {}, -- (p, from, to) the class that is searched for has a new name
  delete = {}, -- (p)
  restore = {}, -- (p)
}

local function fail(code, message, ...)
  error({ err = 'CARTAL ' .. code .. ' ' .. string.format(message, ...) })
end

local function on(hook, fn)
  hooks[hook][#hooks[hook] + 1] = fn
end

local function emit(hook, ...)
  for _, fn in ipairs(hooks[hook]) do
    fn(...)
  end
end

local clock -- milliseconds since 1970, read once a call
local function now()
  if not clock then
    local time = redis.call('TIME')
    clock = time[1] * 1000 + math.floor(time[2] / 1000)
  end
  return clock
end

-- Work is estimated and not timed, because Redis's clock may stand still within a call.
local spent

local function spend(microseconds, bytes)
  spent = spent + microseconds + (bytes or 0) / BYTES_A_MICROSECOND
end

local function has_time()
  return spent < BUDGET
end

-- Gives the call this many times the usual budget.
function store.set_effort(effort)
  spent = BUDGET * (1 - effort)
end

-- Calls visit(member, value) for some of a hash, a set or a sorted set, as far as there is time.
-- Returns the cursor from which to go on, or nil at the end.
function store.scan(command, key, cursor, visit)
  local step = command == 'SSCAN' and 1 or 2
  repeat
    local page = redis.call(command, key, cursor, 'COUNT', 10)
    for i = 1, #page[2], step do
      visit(page[2][i], page[2][i + 1])
    end
    cursor = page[1]
    spend(10)
  until cursor == '0' or not has_time()
  return cursor ~= '0' and tonumber(cursor) or nil
end

-- Names this run of this Redis. A scan's cursor means nothing to another, whose tables are in another
-- order, so one that is stored must be stored under this.
local lifetime
function store.lifetime()
  lifetime = lifetime or table.concat(redis.call('TIME'), '.')
  return lifetime
end

-- store.scan for a place `at` that is stored between calls. After a restart it begins again. Returns
-- whether it has reached the end.
function store.scan_from(at, command, key, visit)
  at.cursors = at.cursors or {}
  local cursor = store.scan(command, key, at.cursors[store.lifetime()] or 0, visit)
  at.cursors[store.lifetime()] = cursor
  at.cursors = cursor and at.cursors
  return not cursor
end

local may_write -- whether the call's function may
local request_key -- of the call, or nil
local awaited -- the name of the project whose edit (edits.lua) the call must wait for, or nil

-- These see nothing of a project that an edit changes, or are its own.
local GOES_ON_DURING_EDITS = {
  edit_steps = true, project_delete = true, round_beat = true, round_release = true,
}

local notice -- what the call's result tells its caller in passing, or nil
function store.notice(text)
  notice = text
end

function store.current_notice()
  return notice
end

local fragments -- of JSON text, which raw() has set aside
-- Stands for JSON text in a result. No string from outside holds a NUL, so none looks like this.
local function raw(json)
  fragments[#fragments + 1] = json
  return '\0' .. #fragments
end

-- cjson writes an empty table as an object: pass a result's arrays through this.
local function list(values)
  return #values > 0 and values or raw('[]')
end

-- By plain search, because a pattern would take longer than the encoding.
local function encode(result)
  local json = cjson.encode(result)
  if #fragments == 0 then
    return json
  end
  local parts, at = {}, 1
  while true do
    local first, last = string.find(json, '"\\u0000', at, true)
    if not first then
      break
    end
    local number, after = string.match(json, '^(%d+)"()', last + 1)
    local fragment = number and fragments[tonumber(number)]
    parts[#parts + 1] = string.sub(json, at, fragment and first - 1 or last)
    parts[#parts + 1] = fragment
    at = fragment and after or last + 1
  end
  parts[#parts + 1] = string.sub(json, at)
  return table.concat(parts)
end

local function project_key(name)
  return 'cartal:{' .. name .. '}'
end

-- The record that was saved last, and its bytes. A run of calls on one project decodes it once.
local last_saved, last_bytes

-- The project's record, or nil. All its other keys start with its `prefix`.
local function load_project(name)
  local stored = redis.call('GET', project_key(name))
  if not stored then
    return nil
  end
  -- The caller may change it and then fail, so it serves only once.
  local p = stored == last_bytes and last_saved or cmsgpack.unpack(stored)
  last_saved, last_bytes = nil, nil
  if p.format ~= FORMAT and p.format ~= EXTENDED_FORMAT and p.format ~= EDITED_FORMAT then
    fail('conflict', "project '%s' is stored in format %s, and this cartal reads format %d", name,
      tostring(p.format), FORMAT)
  elseif p.edit and name == awaited then
    store.wait_for_edit(p)
  elseif p.snapshots and may_write then
    store.guard_snapshots(p)
  end
  return p
end

-- Before storing what the first release would miscount. It then refuses this project, and goes on
-- serving the others.
function store.extend_format(p, format)
  p.format = math.max(p.format, format or EXTENDED_FORMAT)
end

local function need_project(name)
  return load_project(name) or fail('not_found', "there is no project '%s'", name)
end

-- Returns the bytes. MessagePack, because most changes write it, and JSON's numbers are slow.
-- p.changes lets a backup tell that a project is as it was.
local function save_project(p, is_unchanged)
  p.changes = (p.changes or 0) + (is_unchanged and 0 or 1)
  local bytes = cmsgpack.pack(p)
  redis.call('SET', project_key(p.name), bytes)
  return bytes
end

-- The hashes of this hour's request keys and of the last hour's. It lasts a second, so that a run
-- of calls names them, and sets their expiry, once.
local memory = {}

local function request_memory(name)
  local second = math.floor(now() / 1000)
  if memory.name ~= name or memory.second ~= second then
    local period, stem = math.floor(now() / REQUEST_MEMORY_MS), project_key(name) .. ':requests:'
    memory = { name = name, second = second, recent = stem .. period, older = stem .. (period - 1),
      expiry = (period + 2) * REQUEST_MEMORY_MS }
  end
  return memory
end

function store.request_keys(name)
  return { request_memory(name).recent, memory.older }
end

function store.remembered_reply(entry)
  return string.sub(entry, 9)
end

local function forget_requests(name)
  redis.call('UNLINK', unpack(store.request_keys(name)))
  memory = {}
end

local function remember(name, key, entry)
  redis.call('HSET', request_memory(name).recent, key, entry)
  if memory.expiry then
    redis.call('PEXPIREAT', memory.recent, memory.expiry)
    memory.expiry = nil
  end
end

local function run(spec, fn, name, args, blobs)
  local p = spec.project and need_project(name)
  -- The server does not know the project's task, so it sends its verdict on labels for each.
  if p and args.refusals and args.refusals[p.task] then
    fail('input', '%s', args.refusals[p.task])
  end
  local result, output = fn(p or name, args, blobs)
  if p and spec.writes then
    last_saved, last_bytes = p, save_project(p)
  end
  result, output = result or {}, output or {}
  result.notice = result.notice or notice
  table.insert(output, 1, encode(result))
  return output, result.again
end

-- Runs a change once for a key, and afterwards gives its first result.
local function run_once(key, request, spec, fn, name, args, blobs)
  local digest = string.sub(redis.sha1hex(request), 1, 8)
  local seen = redis.call('HGET', request_memory(name).recent, key)
    or redis.call('HGET', memory.older, key)
  if seen and string.sub(seen, 1, 8) ~= digest then
    fail('conflict', 'the request key was already used with other parameters')
  elseif seen then
    remember(name, key, seen) -- a write, so that waiting for replicas covers the first attempt too
    return { store.remembered_reply(seen) }
  end
  local reply, unfinished = run(spec, fn, name, args, blobs)
  if not unfinished and #reply == 1 then
    remember(name, key, digest .. reply[1])
  end
  return reply
end

-- A call's arguments are the project's name, the request key, the JSON arguments and the blobs.
local function serve(function_name, spec, fn, argv)
  local name, key, json = argv[1], argv[2], argv[3]
  local args, blobs = cjson.decode(json), {}
  for i = 4, #argv do
    blobs[i - 3] = argv[i]
  end
  if key == '' or not spec.writes then
    return (run(spec, fn, name, args, blobs))
  end
  return run_once((args.annotator or '') .. '\0' .. key, function_name .. json, spec, fn, name, args,
    blobs)
end

local function begin_call(spec, key)
  local api = redis_api()
  if not redis.call then
    setmetatable(redis, { __index = api })
  end
  redis.call = api.call
  clock, notice, fragments, spent, may_write = nil, nil, {}, 0, spec.writes
  request_key = string.match(key, '^[^\031]+') -- without the page's number
end

local function define(function_name, spec, fn)
  redis_api().register_function({
    function_name = FUNCTION_PREFIX .. function_name,
    flags = spec.writes and { spec.frees and 'allow-oom' or nil } or { 'no-writes' },
    callback = function(_, argv)
      begin_call(spec, argv[2])
      awaited = not GOES_ON_DURING_EDITS[function_name] and argv[1] or nil
      local ok, reply = pcall(serve, function_name, spec, fn, argv)
      if ok then
        reply[#reply + 1] = spec.writes and 1 or nil
        return reply
      end
      local problem = type(reply) == 'table' and reply.err or tostring(reply)
      return problem == 'CARTAL again ' and { '{"again":true}' } or redis.error_reply(problem)
    end,
  })
end

-- Four ways to define a function. Each `fn` returns a table for the result, and perhaps a list of
-- blobs.

-- fn(p, args, blobs). After `write`, changes to the record `p` are saved.
local function read(name, fn)
  define(name, { project = true }, fn)
end

local function write(name, fn)
  define(name, { project = true, writes = true }, fn)
end

-- fn(name, args, blobs), where the project's name may be '' or that of no project.
local function read_any(name, fn)
  define(name, {}, fn)
end

local function write_any(name, fn)
  define(name, { writes = true }, fn)
end
