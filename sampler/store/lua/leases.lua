-- Handing out work. `next` takes from the queue of groups that want another opinion, then from the
-- latest ranking, then from the rest of the pool in a scattered order.

local MAX_STEPS = 10000 -- groups that one call looks at, before it lets other calls in
local MAX_REPLY_BYTES = 2 ^ 20
local STRIDE = 1000003 -- a prime above any shard's size, so its multiples visit every row

local function lease_name(group, annotator)
  return group .. ':' .. annotator
end

local function parse_lease(name)
  local group, annotator = string.match(name, '^(%d+):(.*)$')
  return tonumber(group), annotator
end

local function deadline_for(p, ttl)
  return now() + math.ceil(1000 * (ttl or p.lease_ttl))
end

local function grant(p, state, annotator, ttl)
  state.leases = state.leases or {}
  state.leases[annotator] = deadline_for(p, ttl)
  p.soonest_deadline = math.min(p.soonest_deadline or math.huge, state.leases[annotator])
  redis.call('ZADD', p.prefix .. 'leases', state.leases[annotator],
    lease_name(state.group, annotator))
  store.save_state(p, state)
end

-- Returns the lease's deadline, or nil if there was none. One that has expired stays in the state
-- until now, which is how a late label is known. Save the state afterwards.
function store.end_lease(p, state, annotator)
  local deadline = state.leases and state.leases[annotator]
  if deadline then
    state.leases[annotator] = nil
    state.leases = next(state.leases) and state.leases or nil
    redis.call('ZREM', p.prefix .. 'leases', lease_name(state.group, annotator))
  end
  return deadline
end

local function has_answered(state, annotator)
  return store.has_voted(state, annotator) or state.skips and state.skips[annotator]
end

-- Leases a group, vacant or not, and returns its item; nil if the annotator has answered it.
function store.lease(p, group, annotator, ttl)
  local state = store.state(p, group)
  if not has_answered(state, annotator) then
    grant(p, state, annotator, ttl)
    return store.shown(p, group)
  end
end

function store.set_ranking(p, round, rows)
  redis.call('SET', p.prefix .. 'ranking', rows)
  p.ranking_round, p.ranking_cursor = round, 0
end

-- Returns whether any are left to do. No lease ends before p.soonest_deadline.
local function requeue_expired(p)
  if (p.soonest_deadline or math.huge) > now() then
    return false
  end
  local expired = redis.call('ZRANGE', p.prefix .. 'leases', 0, now(), 'BYSCORE', 'LIMIT', 0, 1000)
  for _, name in ipairs(expired) do
    redis.call('ZREM', p.prefix .. 'leases', name)
    store.save_state(p, store.state(p, (parse_lease(name))), true)
  end
  p.soonest_deadline = tonumber(redis.call('ZRANGE', p.prefix .. 'leases', 0, 0, 'WITHSCORES')[2])
  return #expired == 1000
end

local function held_by(p, annotator)
  local groups = {}
  for _, name in ipairs(redis.call('ZRANGE', p.prefix .. 'leases', '(' .. now(), '+inf', 'BYSCORE')) do
    local group, holder = parse_lease(name)
    groups[#groups + 1] = holder == annotator and group or nil
  end
  return groups
end

store.held_by = held_by

-- Each source gives a state to lease, false for a step that found none, or nil at its end.

local function from_held(p, annotator)
  local groups, i = held_by(p, annotator), 0
  return function()
    i = i + 1
    return groups[i] and store.state(p, groups[i])
  end
end

local function from_queue(p, annotator)
  local cursor = p.queued > 0 and redis.call('HGET', p.prefix .. 'cursors', annotator) or 0
  return function()
    local found = tonumber(cursor) < p.queued
      and redis.call('ZRANGE', p.prefix .. 'queue', '(' .. cursor, '+inf', 'BYSCORE', 'LIMIT', 0, 1,
        'WITHSCORES')
    if not found or not found[1] then
      return nil
    end
    cursor = found[2]
    redis.call('HSET', p.prefix .. 'cursors', annotator, cursor)
    local state = store.state(p, tonumber(found[1]))
    return store.vacancies(p, state) > 0 and not store.holds(state, annotator)
      and not has_answered(state, annotator) and state
  end
end

-- A group that has a state and a vacancy is in the queue, so these two take only new ones.
local function untouched(p, group)
  return group >= (p.reserved or 0) and redis.call('HEXISTS', p.prefix .. 'states', group) == 0
    and store.decode_state(group)
end

store.untouched = untouched

-- goals.lua replaces these two.
function store.goal_is_met()
  return false
end

function store.mix_audit(_, source)
  return source
end

local function from_ranking(p)
  return function()
    local at = 4 * p.ranking_cursor
    local bytes = p.ranking_round and redis.call('GETRANGE', p.prefix .. 'ranking', at, at + 3)
    if not bytes or #bytes < 4 then
      return nil
    end
    p.ranking_cursor = p.ranking_cursor + 1
    return untouched(p, (struct.unpack('<I4', bytes)))
  end
end

-- Deals from a stretch of shards in turn, and then starts on those that were imported since.
-- Tuples are served in their order.
local function from_pool(p)
  local walk, in_order = p.unranked, p.task == 'scaling'
  return function()
    if walk.count == 0 or walk.step > 0 and math.floor(walk.step / walk.count) >= walk.depth then
      walk.first = walk.first + walk.count
      walk.count, walk.step, walk.depth = p.shards - walk.first, 0, 1
      walk.count = in_order and math.min(walk.count, 1) or walk.count
      if walk.count == 0 then
        return nil
      end
    end
    local shard, k = walk.first + walk.step % walk.count, math.floor(walk.step / walk.count)
    local size = store.shard_size(p, shard)
    walk.step, walk.depth = walk.step + 1, math.max(walk.depth, size)
    if k >= size then
      return false
    end
    local row = shard * store.SHARD_ROWS + (in_order and k or (k + shard + 1) * STRIDE) % size
    local state = store.group(p, row) == row and untouched(p, row)
    if state then
      emit('drawn', p, row)
    end
    return state
  end
end

-- Groups that nobody has had yet.
local function from_new(p)
  if store.goal_is_met(p) then
    return nil
  end
  local ranking, pool = from_ranking(p), from_pool(p)
  return store.mix_audit(p, function()
    local state = ranking and ranking()
    if state == nil then
      ranking = nil
      return pool()
    end
    return state
  end)
end

-- Seconds until a lease ends whose group could go to this annotator, or nil.
local function soonest_return(p, annotator)
  local leases = redis.call('ZRANGE', p.prefix .. 'leases', 0, 199, 'WITHSCORES')
  for i = 1, #leases, 2 do
    if i == 399 or not has_answered(store.state(p, (parse_lease(leases[i]))), annotator) then
      return (leases[i + 1] - now()) / 1000
    end
  end
end

function store.next(p, args)
  if requeue_expired(p) then
    return { again = true }
  end
  local items, steps, bytes = {}, 0, 0
  for _, source in ipairs({ args.resume and from_held or false, from_queue, from_new }) do
    local take = source and source(p, args.annotator)
    while take and #items < args.n and steps < MAX_STEPS and bytes < MAX_REPLY_BYTES do
      local state = take()
      if state then
        grant(p, state, args.annotator, args.ttl)
        items[#items + 1] = store.shown(p, state.group)
        bytes = bytes + #items[#items].text
      end
      take, steps = state ~= nil and take, steps + (state and 0 or 1)
    end
  end
  if #items > 0 then
    return { status = 'ok', items = items, ttl = args.ttl or p.lease_ttl, round = p.ranking_round }
  elseif steps >= MAX_STEPS then
    return { again = true }
  end
  if store.goal_is_met(p) then
    return { status = 'exhausted', items = list(items), goal_met = true }
  end
  local wait = soonest_return(p, args.annotator)
  return { status = wait and 'leased' or 'exhausted', items = list(items), retry_after = wait }
end

write('next', function(p, args)
  store.refuse_scaling(p, 'next')
  return store.next(p, args)
end)

-- The groups of args.ids, or without them all that the annotator holds.
local function named_groups(p, args)
  local groups = args.ids and {} or held_by(p, args.annotator)
  for i, id in ipairs(args.ids or {}) do
    groups[i] = store.group(p, store.need_row(p, id))
  end
  return groups
end

-- An expired lease is renewed too, unless somebody else has taken its place.
write('renew', function(p, args)
  local renewed, lost = 0, {}
  for i, group in ipairs(named_groups(p, args)) do
    local state = store.state(p, group)
    if store.holds(state, args.annotator)
      or state.leases and state.leases[args.annotator] and store.vacancies(p, state) > 0 then
      grant(p, state, args.annotator, args.ttl)
      renewed = renewed + 1
    else
      lost[#lost + 1] = args.ids[i]
    end
  end
  return { renewed = renewed, lost = list(lost), ttl = args.ttl or p.lease_ttl }
end)

write('release', function(p, args)
  local released = 0
  for _, group in ipairs(named_groups(p, args)) do
    local state = store.state(p, group)
    if store.end_lease(p, state, args.annotator) then
      store.save_state(p, state, true)
      released = released + 1
    end
  end
  return { released = released }
end)

write('second_opinion', function(p, args)
  local queued = 0
  for _, group in ipairs(named_groups(p, args)) do
    local state = store.state(p, group)
    local want = store.opinions(state) + 1
    if #state.votes > 0 and want > (state.want or 0) then
      state.want, queued = want, queued + 1
      store.save_state(p, state, true)
    end
  end
  return { queued = queued }
end)
