-- What is known about one group, and everything that follows from it.
--
-- states     group -> its state:
--              votes, own, crowd, skips, leases, marks   see ballots.lua
--              want      opinions that `second-opinion` asks for
--              estimate  Dawid and Skene's label
--              last      its latest event
--              label, shares, conflict, queued           what the keys below were told
-- labels     group -> its consensus, or '' for a tie
-- conflicts  the groups whose votes differ
-- skipped    the groups that have skips and no label
-- queue      the groups that want another opinion, by p.queued at the time

local add_count = store.add_count

-- The group's label; '' for a tie; false if people have only skipped it; nil otherwise.
function store.answer_of(state)
  if state.label or not store.has_skips(state) then
    return state.label
  end
  return false
end

function store.decode_state(group, stored)
  local state = stored and cmsgpack.unpack(stored) or { votes = {} }
  state.group, state.saved_answer = group, store.answer_of(state)
  spend(5, stored and 3 * #stored)
  return state
end

function store.state(p, group)
  return store.decode_state(group, redis.call('HGET', p.prefix .. 'states', group))
end

-- One row's label or nil, and whether it is inherited. A label that was given stays as given.
function store.row_label(p, state, row)
  local own = state.own and store.own_label(p, state, row)
  if not state.own and row == state.group then
    own = state.label
  end
  local label = own or state.label
  return label ~= '' and label or nil, not own and label ~= '' and label ~= nil
end

-- How many of the group's ids have each label, with '' for none.
local function shares_of(p, state, label)
  local shares, rest = {}, store.group_size(p, state.group)
  if state.own then
    add_count(shares, store.own_label(p, state, state.group), 1)
    for own, count in pairs(state.own) do
      add_count(shares, own, count)
    end
    for _, count in pairs(shares) do
      rest = rest - count
    end
  end
  add_count(shares, label, rest)
  return shares
end

local function count_ids(p, shares_before, shares)
  local changes = {}
  for label, count in pairs(shares or {}) do
    changes[label] = count
  end
  for label, count in pairs(shares_before or {}) do
    add_count(changes, label, -count)
  end
  changes[''] = nil
  for label, change in pairs(changes) do
    p.labeled = p.labeled + change
    for name in store.classes_in(store.has_classes(p) and label or '') do
      if redis.call('HINCRBY', p.prefix .. 'classes', name, change) == 0 then
        redis.call('HDEL', p.prefix .. 'classes', name)
      end
      spend(3, #name)
    end
  end
end

local function count_group(p, label, change)
  if label then
    local counter = label == '' and 'ties' or 'labeled_groups'
    p[counter] = p[counter] + change
  end
end

local function set_label(p, state, label)
  count_group(p, state.label, -1)
  count_group(p, label, 1)
  if label then
    redis.call('HSET', p.prefix .. 'labels', state.group, label)
  else
    redis.call('HDEL', p.prefix .. 'labels', state.group)
  end
  state.label = label
end

local function has_other_than(shares, label)
  local first = next(shares)
  return first ~= label or next(shares, first) ~= nil
end

-- After a change to the votes, the estimate or the group's size. Save the state afterwards.
function store.settle(p, state)
  local crowd = state.crowd and state.crowd.all
  local label, disputed, final = store.consensus(p, state.votes, crowd, state.estimate)
  local shares = label and shares_of(p, state, label)
  count_ids(p, state.shares, shares)
  if label ~= state.label then
    set_label(p, state, label)
  end
  -- Annotators chose different classes, or duplicates were labeled differently.
  local conflict = label and not final and (disputed or has_other_than(shares, label)) or nil
  if conflict and not state.conflict then
    redis.call('ZADD', p.prefix .. 'conflicts', state.group, state.group)
  elseif state.conflict and not conflict then
    redis.call('ZREM', p.prefix .. 'conflicts', state.group)
  end
  state.shares, state.conflict = shares, conflict
end

-- How many more annotators may lease the group.
function store.vacancies(p, state)
  if state.group < (p.reserved or 0) then
    return 0
  end
  local taken, closed = store.opinions(state)
  for _, deadline in pairs(state.leases or {}) do
    taken = taken + (deadline > now() and 1 or 0)
  end
  return math.max(state.want or 0, closed and 0 or p.overlap) - taken
end

local function announce_answer(p, state, before, answer)
  if answer == false or before == false then
    redis.call(answer == false and 'SADD' or 'SREM', p.prefix .. 'skipped', state.group)
  end
  emit('answer', p, state, before, answer)
end

-- Each annotator walks the queue once. With `returned`, the group goes to the queue's end, where
-- those who passed it by see it again.
function store.save_state(p, state, returned)
  local group, answer = state.group, store.answer_of(state)
  if answer ~= state.saved_answer then
    announce_answer(p, state, state.saved_answer, answer)
  end
  local vacant = store.vacancies(p, state) > 0
  if vacant and (returned or not state.queued) then
    p.queued = p.queued + 1
    redis.call('ZADD', p.prefix .. 'queue', p.queued, group)
  elseif state.queued and not vacant then
    redis.call('ZREM', p.prefix .. 'queue', group)
  end
  state.queued, state.group, state.saved_answer = vacant or nil, nil, nil
  local stored = cmsgpack.pack(state)
  redis.call('HSET', p.prefix .. 'states', group, stored)
  state.group, state.saved_answer = group, answer
  spend(10, 3 * #stored)
end

-- The first release had no key `skipped`.
function store.lacks_skip_index(p)
  return not p.skips_indexed and redis.call('EXISTS', p.prefix .. 'skips') == 1
end

write('index_skips', function(p)
  if p.skips_indexed then
    return {}
  end
  local at = p.skips_scan or {}
  local is_done = store.scan_from(at, 'HSCAN', p.prefix .. 'states', function(group, stored)
    if store.decode_state(group, stored).saved_answer == false then
      redis.call('SADD', p.prefix .. 'skipped', group)
    end
  end)
  p.skips_indexed, p.skips_scan = is_done or nil, not is_done and at or nil
  return { again = not p.skips_indexed or nil }
end)
