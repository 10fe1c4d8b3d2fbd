-- Handing out work. `next` takes from the queue of groups that want another opinion, then from the
-- latest ranking, then from the rest of the pool in a scattered order.
--
-- cursors     annotator -> how far they have walked the queue
-- ranking     a u32 for each group, best first. p.ranking_cursor of them were handed out
-- p.unranked  { first, count, step, depth }: the walk through the pool
--
-- A source is a function that gives a state to lease, false for a step that found none, or nil at
-- its end.

local MAX_REPLY_BYTES = 2 ^ 20
local STRIDE = 1000003 -- a prime above any shard's size, so its multiples visit every row

function store.set_ranking(p, round, rows)
  redis.call('SET', p.prefix .. 'ranking', rows)
  p.ranking_round, p.ranking_cursor = round, 0
end

-- Keeps its place in args, for the next page.
local function from_held(p, args)
  return function()
    args.after = args.resume and store.next_held(p, args.annotator, args.after) or nil
    args.resume = args.after ~= nil
    return args.after and store.state(p, args.after)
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
    return store.vacancies(p, state) > 0 and not store.holds(p, state, annotator)
      and not store.has_answered(p, state, annotator) and state
  end
end

-- A group that has a state and a vacancy is in the queue, so the other sources take only new ones.
function store.untouched(p, group)
  return group >= (p.reserved or 0) and redis.call('HEXISTS', p.prefix .. 'states', group) == 0
    and (not p.revision or store.group(p, group) == group) and store.decode_state(group)
end

local function from_ranking(p)
  return function()
    local at = 4 * p.ranking_cursor
    local bytes = p.ranking_round and redis.call('GETRANGE', p.prefix .. 'ranking', at, at + 3)
    if not bytes or #bytes < 4 then
      return nil
    end
    p.ranking_cursor = p.ranking_cursor + 1
    return store.untouched(p, (struct.unpack('<I4', bytes)))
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
    local state = store.group(p, row) == row and store.untouched(p, row)
    if state then
      emit('drawn', p, row)
    end
    return state
  end
end

local function one_after_another(first, second)
  return function()
    local state = first and first()
    if state == nil then
      first = nil
      return second()
    end
    return state
  end
end

-- The goal is asked only once the queue is empty.
local function from_new(p)
  local source
  return function()
    if not source and not store.goal_is_met(p) then
      source = store.mix_audit(p, one_after_another(from_ranking(p), from_pool(p)))
    end
    return source and source()
  end
end

-- Only the test's questions while that lasts, and then a hidden check now and again.
local function with_questions(p, args, is_testing, work)
  local exam = store.exam(p)
  return function()
    if is_testing then
      return store.due_question(p, exam, args, true)
    end
    return not store.goal_is_met(p) and store.due_question(p, exam, args) or work()
  end
end

-- Returns the items, and whether it was time that ran out. args.bytes counts their texts.
local function deal(p, args, is_testing)
  local held, others = from_held(p, args), one_after_another(from_queue(p, args.annotator), from_new(p))
  others = store.is_examined(p, args.annotator) and with_questions(p, args, is_testing, others) or others
  local items, room = {}, store.lease_room(p, args)
  repeat
    local state = held()
    if not state and room > 0 then
      state = others()
      room = room - (state and 1 or 0)
    end
    if state then
      store.grant(p, state, args)
      items[#items + 1] = store.shown(p, state.group)
      args.bytes = (args.bytes or 0) + store.shown_size(items[#items])
    end
    if state == nil or #items == args.n or (args.bytes or 0) >= MAX_REPLY_BYTES then
      return items, false
    end
    spend(6)
  until not has_time()
  return items, true
end

-- For an annotator who holds as many as the operator allows, or all that is left of the test.
function store.capped(p, args)
  local state = store.state(p, store.next_held(p, args.annotator))
  local deadline = store.mark_of(p, state, 'leases', args.annotator) or now()
  return {
    status = 'leased', items = list({}), retry_after = (deadline - now()) / 1000,
    max_leases = args.max_leases,
  }
end

local function explain_no_items(p, args, is_testing)
  if store.lease_room(p, args) <= 0 then
    return store.capped(p, args)
  elseif is_testing then
    return store.capped(p, { annotator = args.annotator })
  elseif store.goal_is_met(p) then
    return { status = 'exhausted', items = list({}), goal_met = true }
  end
  local wait = store.soonest_return(p, args.annotator)
  return { status = wait and 'leased' or 'exhausted', items = list({}), retry_after = wait,
    notice = not wait and store.audit_obstacle(p) or nil }
end

function store.next(p, args, is_testing)
  local tidy = (args.resume or args.max_leases or p.has_exam) and store.tidy_leases or store.requeue_expired
  if tidy(p) then
    return { again = true }
  end
  local items, is_cut_short = deal(p, args, is_testing)
  if #items == 0 then
    return is_cut_short and { again = true } or explain_no_items(p, args, is_testing)
  end
  args.n = args.n - #items
  return {
    status = 'ok', items = items, ttl = store.lease_ttl(p, args), round = p.ranking_round,
    more = is_cut_short and args or nil,
  }
end

write('next', function(p, args)
  store.refuse_scaling(p, 'next')
  -- Marking reads every question, so later pages go by the first one's verdict.
  local standing, test_left = args.standing, nil
  if not standing then
    standing, test_left = store.review(p, args.annotator)
    args.standing = standing
  end
  if store.is_shut_out(standing) then
    return {
      status = 'exhausted', items = list({}), excluded = true, more = store.then_recount(p, args.annotator),
    }
  end
  local result = store.next(p, args, standing == 'testing')
  result.test_left = test_left
  return result
end)
