-- A project's classes. label_rules.c checks the form of a label. What is left for here depends on
-- the moment: whether its class is open, and whether there is room for one more.
--
-- declared  the classes that `project set` named, by their position
-- classes   each class in use -> the ids that have it
-- retired   a class that an edit has ended -> the one that it went into, or ''. Labels may still come
--           with that name, from a page that was open or from an old file
-- former    likewise -> a list of { edit, order, events, heir }, by which the log's events are read

local MAX_CLASSES = 4096 -- TARGETS_MAX_WIDTH, which a round can train on
local PAGE = 64
local NONE_APPLIES = '\031'

store.MAX_CLASSES = MAX_CLASSES

function store.has_classes(p)
  return p.task == 'classify' or p.task == 'multilabel'
end

-- Iterates over the class names in a label.
function store.classes_in(label)
  return string.gmatch(label, '[^\031]+')
end

-- Finds the common start by halving, since names may share a long one.
local function in_byte_order(a, b)
  local same, most = 0, math.min(#a, #b)
  while same < most do
    local middle = math.ceil((same + most) / 2)
    if string.sub(a, same + 1, middle) == string.sub(b, same + 1, middle) then
      same = middle
    else
      most = middle - 1
    end
  end
  return (string.byte(a, same + 1) or -1) < (string.byte(b, same + 1) or -1)
end

-- In byte order. Lua's own `<` is far quicker, but follows the locale that Redis was started in.
function store.sort_classes(names)
  table.sort(names)
  for i = 2, #names do
    if not in_byte_order(names[i - 1], names[i]) then
      table.sort(names, in_byte_order)
      break
    end
  end
  spend(5 * #names)
end

-- The label with translate(name) for each of its classes, which drops those that it gives nil for.
function store.recast(p, label, translate)
  local names, seen, is_changed = {}, {}, false
  for name in store.classes_in(label) do
    local new = translate(name)
    is_changed = is_changed or new ~= name
    if new and not seen[new] then
      names[#names + 1], seen[new] = new, true
    end
    spend(2)
  end
  if not is_changed then
    return label
  elseif #names == 0 then
    return p.task == 'multilabel' and NONE_APPLIES or nil
  end
  store.sort_classes(names)
  return table.concat(names, '\031')
end

function store.retire_class(p, name, heir)
  p.has_retired = true
  redis.call('HSET', p.prefix .. 'retired', name, heir or '')
end

-- Returns what it had gone into, or nil if it was not retired.
function store.revive_class(p, name)
  local heir = redis.call('HGET', p.prefix .. 'retired', name)
  redis.call('HDEL', p.prefix .. 'retired', name)
  return heir or nil
end

-- nil for a class that was removed.
local function current_class(p, name)
  for _ = 1, p.has_retired and (p.edits or 0) + 1 or 0 do
    local heir = redis.call('HGET', p.prefix .. 'retired', name)
    if not heir or heir == '' then
      return not heir and name or nil
    end
    name = heir
  end
  return name
end

store.current_class = current_class

-- A label that comes in, with today's names. The caller is told of a change.
function store.current_label(p, label)
  if not label or not p.has_retired then
    return label
  end
  return store.recast(p, label, function(name)
    local current = current_class(p, name)
    if current and current ~= name then
      store.notice(string.format("the class '%s' is now '%s', and was recorded as that", name, current))
    end
    return current
  end)
end

local function former_changes(p, name)
  local stored = redis.call('HGET', p.prefix .. 'former', name)
  return stored and cmsgpack.unpack(stored) or {}
end

function store.add_former_class(p, name, heir)
  local changes = former_changes(p, name)
  changes[#changes + 1] = { edit = p.edit.number, order = p.class_changes, events = p.events, heir = heir }
  redis.call('HSET', p.prefix .. 'former', name, cmsgpack.pack(changes))
end

function store.drop_former_class(p, name, edit)
  local kept = {}
  for _, change in ipairs(former_changes(p, name)) do
    kept[#kept + 1] = change.edit ~= edit and change or nil
  end
  redis.call('HSET', p.prefix .. 'former', name, cmsgpack.pack(kept))
end

local function class_since(p, name, number, order)
  for _, change in ipairs(former_changes(p, name)) do
    if change.events >= number and change.order > order then
      return change.heir and class_since(p, change.heir, number, change.order) or name
    end
  end
  return name
end

-- Gives the labels of an event the names that renames and merges have led to since. Returns it.
function store.follow_classes(p, number, event)
  for _, field in ipairs(p.has_retired and { 'value', 'was' } or {}) do
    event[field] = event[field] and store.recast(p, event[field], function(name)
      return class_since(p, name, number, 0)
    end)
  end
  return event
end

-- Why the class cannot be taken, or nil; and whether it is not yet in use. `fresh` counts the
-- others of that kind in the same change.
local function class_problem(p, name, fresh)
  spend(4, #name)
  local given = name
  name = current_class(p, given)
  if not name then
    return string.format("the class '%s' was removed or split; list it in --classes to use it again", given)
  elseif p.closed and not redis.call('ZSCORE', p.prefix .. 'declared', name) then
    local known = table.concat(redis.call('ZRANGE', p.prefix .. 'declared', 0, 19), ', ')
    return string.format("'%s' is not one of the project's classes (%s)", name, known)
  elseif redis.call('HEXISTS', p.prefix .. 'classes', name) == 1 then
    return nil, false
  elseif not store.has_room_for_classes(p, fresh + 1) then
    return string.format('a project holds at most %d classes; scores need the task regress', MAX_CLASSES)
  end
  return nil, true
end

function store.has_room_for_classes(p, n)
  return n == 0 or redis.call('HLEN', p.prefix .. 'classes') + n <= MAX_CLASSES
end

-- Why the project cannot take the classes of this label, or nil. `seen` is {} for each change.
function store.label_problem(p, value, seen)
  for name in store.classes_in(store.has_classes(p) and value or '') do
    if not seen[name] then
      local problem, is_fresh = class_problem(p, name, #seen)
      if problem then
        return problem
      end
      seen[name] = true
      seen[#seen + 1] = is_fresh and name or nil
    end
  end
  emit('check_label', p, value)
end

-- For a change too large for one call. Takes args.names as far as there is time, and adds those that
-- are not in use to args.fresh. The project need not exist yet.
read_any('check_classes', function(name, args)
  local p, fresh, taken = load_project(name) or store.new_project(name), args.fresh, 0
  repeat
    local problem, is_fresh = class_problem(p, args.names[taken + 1], fresh)
    if problem then
      return { taken = taken, problem = problem }
    end
    fresh, taken = fresh + (is_fresh and 1 or 0), taken + 1
  until taken == #args.names or not has_time()
  return { taken = taken, fresh = fresh }
end)

-- Whether a name that is left out was renamed cannot be guessed.
local function note_left_out(p, names)
  local listed = {}
  for _, name in ipairs(names) do
    listed[name] = true
  end
  for _, name in ipairs(names[1] and redis.call('ZRANGE', p.prefix .. 'declared', 0, -1) or {}) do
    if not listed[name] and redis.call('HEXISTS', p.prefix .. 'classes', name) == 1 then
      return store.notice(string.format("'%s' is not in the list, and stays because items have it: "
        .. 'rename, merge or remove it with `cartal classes`', name))
    end
  end
end

function store.declare_classes(p, names)
  note_left_out(p, names)
  redis.call('UNLINK', p.prefix .. 'declared')
  for first = 1, #names, PAGE do
    local members = {}
    for i = first, math.min(first + PAGE - 1, #names) do
      members[#members + 1] = i
      members[#members + 1] = names[i]
    end
    redis.call('ZADD', p.prefix .. 'declared', 'NX', unpack(members))
    if p.has_retired then
      redis.call('HDEL', p.prefix .. 'retired', unpack(names, first, first + #members / 2 - 1))
    end
  end
end

-- Adds to a result a page of `declared`, and of `used`: names and counts in turn. classes.c puts
-- them in order.
function store.add_classes(p, result, args)
  local declared, used, position, cursor = {}, {}, args.position or 0, args.cursor or 0
  local n_declared = redis.call('ZCARD', p.prefix .. 'declared')
  while position < n_declared and has_time() do
    for _, name in ipairs(redis.call('ZRANGE', p.prefix .. 'declared', position, position + PAGE - 1)) do
      declared[#declared + 1] = name
      spend(1, #name)
    end
    position = position + PAGE
  end
  if position >= n_declared then
    cursor = store.scan('HSCAN', p.prefix .. 'classes', cursor, function(name, count)
      used[#used + 1] = name
      used[#used + 1] = tonumber(count)
      spend(2, #name)
    end)
  end
  result.declared, result.used = list(declared), list(used)
  result.more = cursor and { fn = 'classes', position = position, cursor = cursor }
  return result
end

read('classes', function(p, args)
  return store.add_classes(p, {}, args)
end)
