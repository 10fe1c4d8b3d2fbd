-- Projects and their settings.
--
-- cartal:projects  the names
-- cartal:{NAME}    the record `p`, as store.new_project begins it. Most changes write it, so it holds
--                  only counts, cursors and small settings
-- guidelines       their text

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

local function has_labels(p)
  return p.events > 0 or store.is_casting(p)
end

-- nil while an import may still choose it.
function store.fixed_task(p)
  local open = p.task_is_open and not has_labels(p) and p.consensus == 'majority'
    and redis.call('EXISTS', p.prefix .. 'declared') == 0
  return not open and p.task or nil
end

-- Changes when labels that were checked earlier must be checked again.
function store.rules_version(p)
  return p.uid .. ':' .. p.task .. ':' .. (p.class_changes or 0)
end

local function describe(p, args)
  local result = { project = p.name, guidelines = redis.call('GET', p.prefix .. 'guidelines') or '' }
  for _, name in ipairs(SETTINGS) do
    result[name] = p[name]
  end
  emit('describe', p, result, args)
  return result
end

local function check_settings(p, args, declared)
  local widens = p.task == 'classify' and args.task == 'multilabel'
  if args.task and args.task ~= p.task and (has_labels(p) or p.scaling) and not widens then
    fail('conflict', "project '%s' has %s, so its task stays %s", p.name,
      p.scaling and 'tuples' or 'labels', p.task)
  end
  if (args.consensus or p.consensus) == 'dawid-skene' and (args.task or p.task) ~= 'classify' then
    fail('usage', 'dawid-skene needs the task classify')
  end
  if declared and #declared == 0 and (args.closed or args.closed == nil and p.closed) then
    fail('usage', 'a closed set of classes cannot be empty: name the classes')
  end
  emit('check_settings', p, args)
end

-- `present` lists the classes that a project has when it is closed without naming any.
local function configure(p, args, present)
  local declared = args.classes or (args.closed and not p.closed and present) or nil
  check_settings(p, args, declared)
  if args.consensus and args.consensus ~= p.consensus then
    p.estimated = nil
  end
  if args.overlap and args.overlap > p.overlap then
    p.requeue_cursor, p.requeue_scan = '0', nil
  end
  p.task_is_open = not args.task and p.task_is_open or nil
  for _, name in ipairs(SETTINGS) do
    if args[name] ~= nil then
      p[name] = args[name]
    end
  end
  if declared then
    store.declare_classes(p, declared)
    p.class_changes = (p.class_changes or 0) + 1
  end
  if args.guidelines then
    redis.call('SET', p.prefix .. 'guidelines', args.guidelines)
  end
  emit('configure', p, args)
  local result = describe(p, args)
  result.more = { fn = p.requeue_cursor and 'requeue' or 'classes' }
  return result
end

write('project_set', configure)

-- Where the overlap has grown, groups that had enough opinions want more. p.requeue_cursor says that
-- this is due, as it did to the first release, and p.requeue_scan how far it is.
write('requeue', function(p)
  local at = p.requeue_scan or {}
  local is_done = not p.requeue_cursor
    or store.scan_from(at, 'HSCAN', p.prefix .. 'states', function(group, stored)
      local state = store.decode_state(tonumber(group), stored)
      if not state.queued and store.vacancies(p, state) > 0 then
        store.save_state(p, state)
      end
    end)
  p.requeue_cursor, p.requeue_scan = not is_done and '0' or nil, not is_done and at or nil
  return is_done and { more = { fn = 'classes' } } or { again = true }
end)

read('project_show', function(p, args)
  return store.add_classes(p, describe(p, args), {})
end)

write_any('project_create', function(name, args)
  if load_project(name) then
    fail('conflict', "there is a project '%s' already", name)
  end
  local p = store.new_project(name, args.task)
  local result = configure(p, args, {})
  p.requeue_cursor, result.more = nil, { fn = 'classes' }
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

-- In no order, and a project may come twice. With args.only, just that one.
read_any('projects', function(_, args)
  local projects = {}
  local function add(name)
    local stored = redis.call('GET', project_key(name))
    local p = stored and cmsgpack.unpack(stored)
    projects[#projects + 1] = p and {
      project = name, task = p.task, items = p.items, labeled = p.labeled,
      created = store.timestamp(p.created), uid = p.uid, changes = p.changes or 0,
    } or nil
    spend(20)
  end
  if args.only then
    add(args.only)
    return { projects = list(projects) }
  end
  local cursor = store.scan('SSCAN', PROJECTS, args.cursor or 0, add)
  return { projects = list(projects), more = cursor and { cursor = cursor } }
end)

read('status', function(p)
  local result = {
    project = p.name, task = p.task, items = p.items, labeled = p.labeled,
    duplicates = p.items - p.groups, unlabeled = p.groups - p.labeled_groups - p.ties,
    leased = redis.call('ZCOUNT', p.prefix .. 'leases', '(' .. now(), '+inf'),
    conflicts = redis.call('ZCARD', p.prefix .. 'conflicts'), ties = p.ties,
    skipped = redis.call('SCARD', p.prefix .. 'skipped'),
    lacks_skip_index = store.lacks_skip_index(p),
    annotators = redis.call('HLEN', p.prefix .. 'answers'),
    dimension = p.dimension > 0 and p.dimension or nil, sparse_pairs = p.sparse_pairs,
  }
  emit('status', p, result)
  return store.add_classes(p, result, {})
end)

-- Milliseconds since 1970 in RFC 3339. Redis's Lua has no os.date. Years start in March here, so
-- that the leap day comes last, and repeat in eras of 400 years.
function store.timestamp(ms)
  local floor = math.floor
  ms = ms >= 0 and ms < 2 ^ 47 and ms or 0
  local days = floor(ms / 86400000) + 719468 -- since 1 March of the year 0
  local in_era = days % 146097
  local years = floor((in_era - floor(in_era / 1460) + floor(in_era / 36524) - floor(in_era / 146096)) / 365)
  local in_year = in_era - (365 * years + floor(years / 4) - floor(years / 100))
  local months = floor((5 * in_year + 2) / 153)
  local year = 400 * floor(days / 146097) + years + (months >= 10 and 1 or 0)
  local month, day = (months + 2) % 12 + 1, in_year - floor((153 * months + 2) / 5) + 1
  return string.format('%04d-%02d-%02dT%02d:%02d:%02d.%03dZ', year, month, day,
    floor(ms / 3600000) % 24, floor(ms / 60000) % 60, floor(ms / 1000) % 60, ms % 1000)
end
