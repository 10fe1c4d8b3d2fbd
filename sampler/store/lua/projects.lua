-- Projects, their settings and their classes.

local MAX_CLASSES = 10000
local SETTINGS = { 'task', 'closed', 'overlap', 'consensus', 'retrain_every', 'lease_ttl' }

-- A record that is not yet saved. Without a task, the first labels that are imported decide it.
function store.new_project(name, task)
  local time = redis.call('TIME')
  local uid = string.sub(redis.sha1hex(name .. time[1] .. time[2]), 1, 16)
  return {
    format = FORMAT, name = name, uid = uid, prefix = project_key(name) .. ':' .. uid .. ':',
    created = now(),
    task = task or 'classify', task_is_open = not task or nil,
    closed = false, overlap = 1, consensus = 'majority',
    retrain_every = 1, lease_ttl = 600,
    imports = 0, shards = 0, items = 0, groups = 0, dimension = 0, runs = {},
    events = 0, labeled = 0, labeled_groups = 0, ties = 0, answered = 0, skips_indexed = true,
    queued = 0, ranking_cursor = 0, unranked = { first = 0, count = 0, step = 0 },
  }
end

function store.add_project(p)
  redis.call('SADD', PROJECTS, p.name)
  save_project(p)
end

-- nil while an import may still choose it.
function store.fixed_task(p)
  local open = p.task_is_open and p.events == 0 and p.consensus == 'majority'
    and redis.call('EXISTS', p.prefix .. 'declared') == 0
  return not open and p.task or nil
end

function store.has_classes(p)
  return p.task == 'classify' or p.task == 'multilabel'
end

-- Iterates over the class names in a label.
function store.classes_in(label)
  return string.gmatch(label, '[^\031]+')
end

-- Lua's own `<` follows the locale that Redis was started in.
function store.in_byte_order(a, b)
  for i = 1, math.min(#a, #b) do
    if string.byte(a, i) ~= string.byte(b, i) then
      return string.byte(a, i) < string.byte(b, i)
    end
  end
  return #a < #b
end

-- Those that were declared, in their order, then the others that are in use; and the counts.
local function classes(p)
  local names, counts, others = redis.call('ZRANGE', p.prefix .. 'declared', 0, -1), {}, {}
  for _, name in ipairs(names) do
    counts[name] = 0
  end
  local used = redis.call('HGETALL', p.prefix .. 'classes')
  for i = 1, #used, 2 do
    others[#others + 1] = not counts[used[i]] and used[i] or nil
    counts[used[i]] = tonumber(used[i + 1])
  end
  table.sort(others, store.in_byte_order)
  for _, name in ipairs(others) do
    names[#names + 1] = name
  end
  return names, counts
end

-- `unsaved` counts the new classes that the same change brings.
function store.class_problem(p, name, unsaved)
  if redis.call('ZSCORE', p.prefix .. 'declared', name) then
    return nil
  elseif p.closed then
    local known = table.concat(redis.call('ZRANGE', p.prefix .. 'declared', 0, 19), ', ')
    return string.format("'%s' is not one of the project's classes (%s)", name, known)
  elseif redis.call('HLEN', p.prefix .. 'classes') + unsaved >= MAX_CLASSES then
    return string.format('a project holds at most %d classes; scores need the task regress',
      MAX_CLASSES)
  end
end

local function describe(p, args)
  local result = { project = p.name, classes = list((classes(p))) }
  for _, name in ipairs(SETTINGS) do
    result[name] = p[name]
  end
  result.guidelines = redis.call('GET', p.prefix .. 'guidelines') or ''
  emit('describe', p, result, args)
  return result
end

local function check_settings(p, args, declared)
  local widens = p.task == 'classify' and args.task == 'multilabel'
  if args.task and args.task ~= p.task and (p.events > 0 or p.scaling) and not widens then
    fail('conflict', "project '%s' has %s, so its task stays %s", p.name,
      p.scaling and 'tuples' or 'labels', p.task)
  end
  local task = args.task or p.task
  if (args.consensus or p.consensus) == 'dawid-skene' and task ~= 'classify' then
    fail('usage', 'dawid-skene needs the task classify')
  end
  for _, name in ipairs(declared or {}) do
    if not string.find(name, '^[^%s%c][^%c]*$') or string.find(name, '%s$') or #name > 1024 then
      fail('usage', "'%s' cannot name a class", name)
    end
  end
  if declared and #declared == 0 and (args.closed or args.closed == nil and p.closed) then
    fail('usage', 'a closed set of classes cannot be empty: name the classes')
  end
end

local function configure(p, args)
  local declared = args.classes or (args.closed and not p.closed and classes(p)) or nil
  check_settings(p, args, declared)
  emit('check_settings', p, args)
  if args.consensus and args.consensus ~= p.consensus then
    p.estimated = nil
  end
  if args.overlap and args.overlap > p.overlap then
    p.requeue_cursor = '0'
  end
  p.task_is_open = not args.task and p.task_is_open or nil
  for _, name in ipairs(SETTINGS) do
    if args[name] ~= nil then
      p[name] = args[name]
    end
  end
  if declared then
    redis.call('DEL', p.prefix .. 'declared')
    for i, name in ipairs(declared) do
      redis.call('ZADD', p.prefix .. 'declared', 'NX', i, name)
    end
  end
  if args.guidelines then
    redis.call('SET', p.prefix .. 'guidelines', args.guidelines)
  end
  emit('configure', p, args)
  return describe(p, args)
end

-- Where the overlap has grown, groups that had enough opinions want more. Returns whether some
-- are still to be looked at.
local function requeue_some(p)
  local page = redis.call('HSCAN', p.prefix .. 'states', p.requeue_cursor, 'COUNT', 500)
  for i = 1, #page[2], 2 do
    local state = store.decode_state(tonumber(page[2][i]), page[2][i + 1])
    if not state.queued and store.vacancies(p, state) > 0 then
      store.save_state(p, state)
    end
  end
  p.requeue_cursor = page[1] ~= '0' and page[1] or nil
  return p.requeue_cursor ~= nil
end

write('project_set', function(p, args)
  local result = configure(p, args)
  return p.requeue_cursor and requeue_some(p) and { again = true } or result
end)

read('project_show', describe)

write_any('project_create', function(name, args)
  if load_project(name) then
    fail('conflict', "there is a project '%s' already", name)
  end
  local p = store.new_project(name, args.task)
  local result = configure(p, args)
  p.requeue_cursor = nil
  store.add_project(p)
  return result
end)

define('project_delete', { writes = true, frees = true }, function(name)
  local p = need_project(name)
  emit('delete', p)
  store.discard(p.prefix)
  redis.call('SREM', PROJECTS, name)
  redis.call('SREM', IMPORTING, name)
  redis.call('DEL', project_key(name))
  forget_requests(name)
  return { project = name, items = p.items, labeled = p.labeled }
end)

read_any('projects', function(_, args)
  local names, projects = redis.call('SMEMBERS', PROJECTS), {}
  table.sort(names, store.in_byte_order)
  for _, name in ipairs(names) do
    if (args.only or name) == name then
      local p = cmsgpack.unpack(redis.call('GET', project_key(name)))
      projects[#projects + 1] = {
        project = name, task = p.task, items = p.items, labeled = p.labeled,
        created = store.timestamp(p.created),
      }
    end
  end
  return { projects = list(projects) }
end)

read('status', function(p)
  local names, counts = classes(p)
  local result = {
    project = p.name, task = p.task, items = p.items, labeled = p.labeled,
    duplicates = p.items - p.groups, unlabeled = p.groups - p.labeled_groups - p.ties,
    leased = redis.call('ZCOUNT', p.prefix .. 'leases', '(' .. now(), '+inf'),
    conflicts = redis.call('ZCARD', p.prefix .. 'conflicts'), ties = p.ties,
    skipped = redis.call('SCARD', p.prefix .. 'skipped'),
    annotators = redis.call('HLEN', p.prefix .. 'answers'),
    classes = list(names), counts = counts, dimension = p.dimension > 0 and p.dimension or nil,
    sparse_pairs = p.sparse_pairs,
  }
  emit('status', p, result)
  return result
end)

-- Milliseconds since 1970 in RFC 3339. Redis's Lua has no os.date.
function store.timestamp(ms)
  local floor = math.floor
  local day, month, year = floor(ms / 86400000), 1, 1970
  local function is_leap()
    return year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0)
  end
  while day >= (is_leap() and 366 or 365) do
    day, year = day - (is_leap() and 366 or 365), year + 1
  end
  local lengths = { 31, is_leap() and 29 or 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }
  while day >= lengths[month] do
    day, month = day - lengths[month], month + 1
  end
  return string.format('%04d-%02d-%02dT%02d:%02d:%02d.%03dZ', year, month, day + 1,
    floor(ms / 3600000) % 24, floor(ms / 60000) % 60, floor(ms / 1000) % 60, ms % 1000)
end
