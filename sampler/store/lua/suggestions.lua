-- Other models' labels. They are no votes, and no group's state knows of them.
--
-- sources            a source's name -> its number, which is never used again
-- source_sizes       that number -> the groups for which it has an answer
-- suggested:N:SHARD  group -> source N's label, a NUL, and its chances as suggestions.c writes them.
--                    An empty label says that the source was asked, and had no answer
-- checked:N, right:N the groups drawn at random that both people and source N have labeled, and those
--                    of them where the two agree
-- p.suggestions      { made, changes }: sources that were ever made, and a version of all the above

local MAX_SOURCES = 250 -- HINTS_MAX_SOURCES

local function shard_key(p, source, shard)
  return p.prefix .. 'suggested:' .. source .. ':' .. shard
end

local function group_key(p, source, group)
  return shard_key(p, source, math.floor(group / store.SHARD_ROWS))
end

local function label_in(stored)
  local label = stored and string.match(stored, '^%Z*')
  return label ~= '' and label or nil
end

function store.is_drawn(p, group)
  return redis.call('GETBIT', p.prefix .. 'drawn', group) == 1
end

-- `answer` is people's: a label, or else '', false or nil.
local function check(p, source, group, answer)
  local label = label_in(redis.call('HGET', group_key(p, source, group), group))
  local counts = label and answer and answer ~= ''
  redis.call(counts and 'SADD' or 'SREM', p.prefix .. 'checked:' .. source, group)
  redis.call(counts and label == answer and 'SADD' or 'SREM', p.prefix .. 'right:' .. source, group)
  spend(6)
end

on('answer', function(p, state, _, after)
  if p.suggestions and store.is_drawn(p, state.group) then
    for _, source in ipairs(redis.call('HVALS', p.prefix .. 'sources')) do
      check(p, source, state.group, after)
    end
  end
end)

local function size_of(p, source)
  return source and tonumber(redis.call('HGET', p.prefix .. 'source_sizes', source)) or 0
end

local function open_source(p, name)
  local source = redis.call('HGET', p.prefix .. 'sources', name)
  if source then
    return source
  elseif redis.call('HLEN', p.prefix .. 'sources') >= MAX_SOURCES then
    fail('limit', 'a project holds at most %d sources of suggestions: drop one', MAX_SOURCES)
  end
  p.suggestions = p.suggestions or { made = 0, changes = 0 }
  p.suggestions.made = p.suggestions.made + 1
  redis.call('HSET', p.prefix .. 'sources', name, p.suggestions.made)
  return p.suggestions.made
end

function store.suggestion_of(p, source, group)
  return redis.call('HGET', group_key(p, source, group), group)
end

-- Returns whether that changed anything.
function store.put_suggestion(p, source, group, value)
  local key = group_key(p, source, group)
  local was = redis.call('HGET', key, group)
  spend(8, #value)
  if was == value then
    return false
  end
  redis.call('HSET', key, group, value)
  local growth = (label_in(value) and 1 or 0) - (label_in(was) and 1 or 0)
  if not p.revision or store.group(p, group) == group then
    redis.call('HINCRBY', p.prefix .. 'source_sizes', source, growth)
  end
  if store.is_drawn(p, group) then
    check(p, source, group, redis.call('HGET', p.prefix .. 'labels', group))
  end
  p.suggestions.changes = p.suggestions.changes + 1
  return true
end

-- A stored suggestion, with translate(name) for each class, as for store.recast. Classes that become
-- one add up their chances, unless an item may have both.
function store.recast_suggestion(p, value, translate)
  local label, chances = string.match(value, '^(%Z*)%z(.*)$')
  local new_label, names, sums = store.recast(p, label, translate) or '', {}, {}
  local is_changed = new_label ~= label
  for chance, name in string.gmatch(chances, '([^ \031]+) ([^\031]+)') do
    local new = translate(name)
    is_changed = is_changed or new ~= name
    if new then
      local before = sums[new] or 0
      names[#names + 1] = not sums[new] and new or nil
      sums[new] = p.task == 'multilabel' and math.max(before, tonumber(chance)) or before + chance
    end
    spend(2)
  end
  for i, name in ipairs(names) do
    names[i] = string.format('%.4g %s', math.min(sums[name], 1), name)
  end
  return is_changed and new_label .. '\0' .. (new_label ~= '' and table.concat(names, '\031') or '') or value
end

-- Calls visit(source, group, value) for some, from the place `at` on. Returns `at`,
-- or nil after the last.
function store.scan_suggestions(p, at, visit)
  at.source, at.shard = at.source or 1, at.shard or 0
  if not p.suggestions or at.source > p.suggestions.made then
    return nil
  end
  local is_through = store.scan_from(at, 'HSCAN', shard_key(p, at.source, at.shard), function(group, value)
    visit(at.source, tonumber(group), value)
  end)
  at.shard = at.shard + (is_through and 1 or 0)
  if at.shard >= p.shards then
    at.source, at.shard = at.source + 1, 0
  end
  return at
end

-- For a row that has become the first of a group, or no longer is.
function store.count_suggestions(p, row, change)
  for _, source in ipairs(p.suggestions and redis.call('HVALS', p.prefix .. 'sources') or {}) do
    if label_in(store.suggestion_of(p, source, row)) then
      redis.call('HINCRBY', p.prefix .. 'source_sizes', source, change)
    end
    spend(4)
  end
end

-- To a row that has become the first of a group.
function store.copy_suggestions(p, from, to)
  for _, source in ipairs(p.suggestions and redis.call('HVALS', p.prefix .. 'sources') or {}) do
    local value = store.suggestion_of(p, source, from)
    if value then
      store.put_suggestion(p, source, to, value)
    end
  end
end

-- args.entries are of [id, label, chances], and their ids have been checked.
write('suggest', function(p, args)
  local source, taken, changed = open_source(p, args.source), 0, 0
  repeat
    taken = taken + 1
    local id, label, chances = unpack(args.entries[taken])
    local group = store.group(p, store.need_row(p, id))
    local value = label .. '\0' .. chances
    value = p.has_retired and store.recast_suggestion(p, value, function(name)
      return store.current_class(p, name)
    end) or value
    changed = changed + (store.put_suggestion(p, source, group, value) and 1 or 0)
  until taken == #args.entries or not has_time()
  return { taken = taken, changed = changed }
end)

local function ask_for_round(p)
  if p.retrain_every > 0 and p.items > 0 then
    emit('retrain', p)
  end
end

write('suggest_end', function(p, args)
  if args.changed > 0 then
    ask_for_round(p)
  end
  return { items = size_of(p, redis.call('HGET', p.prefix .. 'sources', args.source)) }
end)

-- The name goes last, so that a drop that was cut short can be asked for again.
define('suggest_drop', { project = true, writes = true, frees = true }, function(p, args)
  local source = redis.call('HGET', p.prefix .. 'sources', args.source)
    or fail('not_found', "project '%s' has no source '%s'", p.name, args.source)
  local result = { changed = size_of(p, source), items = 0 }
  p.suggestions.changes, args.shard = p.suggestions.changes + 1, args.shard or 0
  while args.shard < p.shards and has_time() do
    redis.call('UNLINK', shard_key(p, source, args.shard))
    args.shard = args.shard + 1
    spend(10)
  end
  if args.shard < p.shards then
    result.more = args
    return result
  end
  redis.call('UNLINK', p.prefix .. 'checked:' .. source, p.prefix .. 'right:' .. source)
  redis.call('HDEL', p.prefix .. 'source_sizes', source)
  redis.call('HDEL', p.prefix .. 'sources', args.source)
  ask_for_round(p)
  return result
end)

-- Oldest first.
local function list_sources(p)
  local stored, sources = p.suggestions and redis.call('HGETALL', p.prefix .. 'sources') or {}, {}
  for i = 1, #stored, 2 do
    sources[#sources + 1] = { source = stored[i], number = tonumber(stored[i + 1]) }
  end
  table.sort(sources, function(a, b)
    return a.number < b.number
  end)
  return sources
end

read('sources', function(p)
  return {
    task = p.task, sources = list(list_sources(p)), changes = p.suggestions and p.suggestions.changes,
    declares = redis.call('EXISTS', p.prefix .. 'declared') == 1,
  }
end)

-- One source's, as blobs of a u32 group and its value, which a NUL ends. A group may come twice.
read('suggested', function(p, args)
  local found = {}
  while args.shard < p.shards and has_time() do
    args.cursor = store.scan('HSCAN', shard_key(p, args.number, args.shard), args.cursor or 0,
      function(group, value)
        found[#found + 1] = struct.pack('<I4', tonumber(group)) .. value .. '\0'
        spend(1, #value)
      end)
    args.shard = args.shard + (args.cursor and 0 or 1)
  end
  return { more = args.shard < p.shards and args or nil }, { table.concat(found) }
end)

on('status', function(p, result)
  local sources = list_sources(p)
  for i, one in ipairs(sources) do
    local checked = redis.call('SCARD', p.prefix .. 'checked:' .. one.number)
    local right = redis.call('SCARD', p.prefix .. 'right:' .. one.number)
    sources[i] = {
      source = one.source, items = size_of(p, one.number), checked = checked, right = right,
      accuracy = checked > 0 and math.floor(1e4 * right / checked + 0.5) / 1e4 or cjson.null,
    }
  end
  result.sources = #sources > 0 and sources or nil
end)

read('groups_of_ids', function(p, args)
  local groups = {}
  for i, id in ipairs(args.ids) do
    groups[i] = store.group(p, store.need_row(p, id))
  end
  return { groups = list(groups) }
end)
