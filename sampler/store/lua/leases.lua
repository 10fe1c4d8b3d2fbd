-- Leases: who may answer a group until when.
--
-- leases        "group:annotator", by deadline, until it has passed
-- held          the same as "annotator NUL group", in byte order, to find one annotator's
-- state.leases  annotator -> deadline. One that has expired stays, which is how a late label is known
--
-- The operator's caps come with a call, as args.max_leases and args.max_ttl.

local function lease_name(group, annotator)
  return group .. ':' .. annotator
end

local function parse_lease(name)
  local group, annotator = string.match(name, '^(%d+):(.*)$')
  return tonumber(group), annotator
end

local function held_name(group, annotator)
  return annotator .. '\0' .. string.format('%010d', group)
end

local function unlist(p, group, annotator)
  redis.call('ZREM', p.prefix .. 'leases', lease_name(group, annotator))
  redis.call('ZREM', p.prefix .. 'held', held_name(group, annotator))
  spend(6)
end

-- In seconds.
function store.lease_ttl(p, args)
  return math.min(args.ttl or p.lease_ttl, args.max_ttl or math.huge)
end

-- To args.annotator. Saves the state.
function store.grant(p, state, args)
  local deadline = now() + math.ceil(1000 * store.lease_ttl(p, args))
  -- Only the leases that store.vacancies counts.
  local function must_stay(other)
    return other > now() and not store.is_question(p, state.group)
  end
  store.set_mark(p, state, 'leases', args.annotator, deadline, must_stay)
  p.soonest_deadline = math.min(p.soonest_deadline or math.huge, deadline)
  redis.call('ZADD', p.prefix .. 'leases', deadline, lease_name(state.group, args.annotator))
  redis.call('ZADD', p.prefix .. 'held', 0, held_name(state.group, args.annotator))
  spend(10)
  store.save_state(p, state)
end

function store.holds(p, state, annotator)
  return (store.mark_of(p, state, 'leases', annotator) or 0) > now()
end

-- Returns the lease's deadline, or nil if there was none. Save the state afterwards.
function store.end_lease(p, state, annotator)
  local deadline = store.remove_mark(p, state, 'leases', annotator)
  if deadline then
    unlist(p, state.group, annotator)
  end
  return deadline
end

-- Leases a group, vacant or not, and returns its item; nil if the annotator has answered it.
function store.lease(p, group, args)
  local state = store.state(p, group)
  if not store.has_answered(p, state, args.annotator) then
    store.grant(p, state, args)
    return store.shown(p, group)
  end
end

-- Returns whether any are left to do. No lease ends before p.soonest_deadline.
function store.requeue_expired(p)
  while (p.soonest_deadline or math.huge) <= now() do
    if not has_time() then
      return true
    end
    local first = redis.call('ZRANGE', p.prefix .. 'leases', 0, 0, 'WITHSCORES')
    p.soonest_deadline = tonumber(first[2])
    if first[1] and p.soonest_deadline <= now() then
      local group, annotator = parse_lease(first[1])
      unlist(p, group, annotator)
      store.save_state(p, store.state(p, group), true)
    end
  end
  return false
end

-- The first release kept no `held`. Returns whether some leases are still to be added to it.
local function index_holders(p)
  local leases, held = p.prefix .. 'leases', p.prefix .. 'held'
  if not p.held_cursor then
    if redis.call('ZCARD', held) == redis.call('ZCARD', leases) then
      return false
    end
    redis.call('UNLINK', held)
  end
  p.held_cursor = store.scan('ZSCAN', leases, p.held_cursor or 0, function(name)
    redis.call('ZADD', held, 0, held_name(parse_lease(name)))
    spend(6)
  end)
  return p.held_cursor ~= nil
end

-- Must have returned false in this call before the next two are asked. Until then, call again.
function store.tidy_leases(p)
  return store.requeue_expired(p) or index_holders(p)
end

function store.count_held(p, annotator)
  return redis.call('ZLEXCOUNT', p.prefix .. 'held', '[' .. annotator .. '\0', '(' .. annotator .. '\1')
end

-- The first group that the annotator holds, after the group `after` if that is given; or nil.
function store.next_held(p, annotator, after)
  local from = after and '(' .. held_name(after, annotator) or '[' .. annotator .. '\0'
  local name = redis.call('ZRANGE', p.prefix .. 'held', from, '(' .. annotator .. '\1', 'BYLEX',
    'LIMIT', 0, 1)[1]
  spend(3)
  return name and tonumber(string.sub(name, -10))
end

-- How many more leases args.annotator may take.
function store.lease_room(p, args)
  return args.max_leases and args.max_leases - store.count_held(p, args.annotator) or math.huge
end

-- Seconds until a lease ends whose group could go to this annotator, or nil. Among many leases, it
-- may answer too early.
function store.soonest_return(p, annotator)
  local leases = redis.call('ZRANGE', p.prefix .. 'leases', 0, 199, 'WITHSCORES')
  for i = 1, #leases, 2 do
    local state = store.state(p, (parse_lease(leases[i])))
    if i == 399 or not store.has_answered(p, state, annotator) and not store.is_question(p, state.group) then
      return (leases[i + 1] - now()) / 1000
    end
  end
end

-- Calls visit(state, id) for args.ids, or without them for all that the annotator holds, as far as
-- there is time. Returns the result, with what is left to do.
local function each_named(p, args, result, visit)
  if args.ids then
    result.taken = store.each_row(p, args.ids, function(row, id)
      visit(store.state(p, store.group(p, row)), id)
    end)
    return result
  end
  repeat
    args.after = store.next_held(p, args.annotator, args.after)
    if args.after then
      visit(store.state(p, args.after))
    end
  until not args.after or not has_time()
  result.more = args.after and args
  return result
end

-- An expired lease is renewed too, unless somebody else has taken its place.
local function is_renewable(p, state, args)
  local deadline = store.mark_of(p, state, 'leases', args.annotator)
  return deadline and (deadline > now()
    or (store.vacancies(p, state) > 0 or store.is_question(p, state.group)) and store.lease_room(p, args) > 0)
end

write('renew', function(p, args)
  if store.tidy_leases(p) then
    return { again = true }
  end
  local result, lost = { renewed = 0, ttl = store.lease_ttl(p, args) }, {}
  each_named(p, args, result, function(state, id)
    if is_renewable(p, state, args) then
      store.grant(p, state, args)
      result.renewed = result.renewed + 1
    else
      lost[#lost + 1] = id
    end
  end)
  result.lost = list(lost)
  return result
end)

-- Returns how many leases ended: 1 or 0.
local function release(p, state, annotator)
  if not store.end_lease(p, state, annotator) then
    unlist(p, state.group, annotator)
    return 0
  end
  store.save_state(p, state, true)
  return 1
end

local function release_holders(p, state)
  local released = 0
  for annotator, deadline in pairs(state.leases or {}) do
    released = released + (deadline > now() and release(p, state, annotator) or 0)
  end
  return released
end

local function release_pool(p, args)
  local released = 0
  repeat
    local name = redis.call('ZRANGE', p.prefix .. 'leases', 0, 0)[1]
    if not name then
      return { released = released }
    end
    local group, annotator = parse_lease(name)
    released = released + release(p, store.state(p, group), annotator)
  until not has_time()
  -- Leases that begin meanwhile must not keep it going.
  args.left = (args.left or redis.call('ZCARD', p.prefix .. 'leases') + released) - released
  return { released = released, more = args.left > 0 and args or nil }
end

write('release', function(p, args)
  if store.tidy_leases(p) then
    return { again = true }
  end
  local result = { released = 0 }
  return each_named(p, args, result, function(state)
    result.released = result.released + release(p, state, args.annotator)
  end)
end)

write('release_everyone', function(p, args)
  if store.tidy_leases(p) then
    return { again = true }
  elseif not args.ids then
    return release_pool(p, args)
  end
  local result = { released = 0 }
  return each_named(p, args, result, function(state)
    result.released = result.released + release_holders(p, state)
  end)
end)

-- Returns whether any are left to do.
function store.release_held(p, annotator)
  local function release_one(state)
    release(p, state, annotator)
  end
  return store.tidy_leases(p) or each_named(p, { annotator = annotator }, {}, release_one).more ~= nil
end

-- After a token is revoked, which works even when Redis is full. args.names holds its project.
define('release_annotator', { writes = true, frees = true }, function(_, args)
  local p = args.names[1] and load_project(args.names[1])
  if not p then
    return {}
  end
  local is_unfinished = store.release_held(p, args.annotator)
  save_project(p)
  return { again = is_unfinished or nil }
end)

write('second_opinion', function(p, args)
  local result = { queued = 0 }
  return each_named(p, args, result, function(state)
    local want = store.opinions(state) + 1
    if state.label and want > (state.want or 0) then
      state.want, result.queued = want, result.queued + 1
      store.save_state(p, state, true)
    end
  end)
end)
