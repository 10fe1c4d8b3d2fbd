-- A project's goal and its audits. sampler/scheduler/goals decides, once a round; this file keeps
-- what was decided, serves the audit, and notices what a certificate no longer covers.
--
--   learning --a round freezes and draws--> auditing --a round passes it--> met
--      ^------------ a round fails it ---------'  ^-- an answer it rests on changes --'
--   New items, another goal or an annotator's exclusion lead back to learning from anywhere.
--
-- p.goal       { kind, wanted, phase, note, and the counts below }
--   epoch        rises with each way back, so that a round from before it decides nothing
--   changes      answers that were changed or withdrawn; a verdict is met only if it saw them all
--   news         answers since a round was last asked for
--   cursor       draws that were handed out; served counts those and the picks between them
--   awaited      a group without whose answer more draws are of no use; none are served meanwhile
-- p.audits     how many were begun. They share the risk, so it outlives the goal
-- goal:target  the class of a recall goal
-- goal:state   JSON of the latest figures, as the round wrote it
-- audit:draws  a u32 for each group, in the order of drawing; audit:details has the rest
-- audit:settled, audit:drawn  a bit for each group that had an answer then, or was drawn
-- frozen:N     the model's labels for shard N

local CONFIDENCE = 0.95
local ANSWERS_TO_TEST = 20
local PICK_EVERY = 10 -- during an audit, so that nobody can be sure which items are its own

local function parse(text)
  local kind, share = string.match(text, '^%s*(%a+)%s*=%s*([%d.]+%%?)%s*$')
  local percent = share and string.match(share, '^(.*)%%$')
  local wanted = percent and tonumber(percent) and tonumber(percent) / 100 or tonumber(share)
  if (kind ~= 'accuracy' and kind ~= 'recall') or not wanted or wanted <= 0 or wanted > 1 then
    fail('usage', 'a goal is accuracy=SHARE, recall=SHARE or none, with a share such as 0.95')
  end
  return kind, wanted
end

local function target_of(p)
  return p.goal and p.goal.kind == 'recall' and redis.call('GET', p.prefix .. 'goal:target') or nil
end

store.goal_target = target_of

on('retarget', function(p, from, to)
  if target_of(p) == from then
    redis.call('SET', p.prefix .. 'goal:target', to)
  end
end)

-- The kind, share and class of the goal that a change of the settings leads to.
local function goal_after(p, args)
  local kind, wanted = p.goal and p.goal.kind, p.goal and p.goal.wanted
  if args.goal == 'none' then
    return nil
  elseif args.goal then
    kind, wanted = parse(args.goal)
  end
  if kind ~= 'recall' then
    return kind, wanted
  end
  local given = args.options and cjson.decode(args.options).target
  return kind, wanted, given or target_of(p) or store.round_options(p).target
end

on('check_settings', function(p, args)
  local kind, _, target = goal_after(p, args)
  if kind and not store.has_classes({ task = args.task or p.task }) then
    fail('usage', 'a goal needs classes; for scores, `export --complete` estimates the error')
  elseif kind == 'recall' and not target then
    fail('usage', 'a recall goal needs the class to find: give --target')
  elseif target and not store.may_have_class(p, args, target) then
    fail('usage', "the target '%s' is not one of the project's classes", target)
  end
end)

local function ask_for_round(p)
  p.goal.news = 0
  if p.items > 0 then
    emit('retrain', p)
  end
end

-- Tells the caller now, and `status` until the next certificate.
local function announce(p, text)
  p.goal.note = text
  store.notice(text)
end

local function start_over(p, cause)
  if p.goal.phase ~= 'learning' then
    announce(p, string.format('the %s is void, because %s',
      p.goal.phase == 'met' and 'certificate' or 'audit', cause))
  end
  p.goal.phase, p.goal.epoch, p.goal.awaited = 'learning', p.goal.epoch + 1, nil
end

-- Without the figures of the last audit, or of another kind of goal.
local function keep_curve(p, is_same_measure)
  local stored = is_same_measure and redis.call('GET', p.prefix .. 'goal:state')
  local curve = stored and cjson.decode(stored).curve or {}
  redis.call('SET', p.prefix .. 'goal:state', #curve > 0 and cjson.encode({ curve = curve }) or '{}')
end

on('configure', function(p, args)
  local kind, wanted, target = goal_after(p, args)
  if not kind and not p.goal then
    return
  end
  -- The time makes the epoch differ from that of any earlier goal.
  p.goal = p.goal or { phase = 'learning', epoch = now(), changes = 0 }
  local is_same_measure = kind == p.goal.kind and target == target_of(p)
  if not is_same_measure or wanted ~= p.goal.wanted then
    start_over(p, 'the goal has changed')
    keep_curve(p, is_same_measure)
    p.goal.kind, p.goal.wanted = kind, wanted
    redis.call('SET', p.prefix .. 'goal:target', target or '')
  end
  if not kind then
    p.goal = nil
  elseif p.goal.phase == 'learning' then
    ask_for_round(p)
  end
end)

on('describe', function(p, result)
  result.goal = p.goal and string.format('%s=%.6g', p.goal.kind, p.goal.wanted)
end)

-- Ends any certificate or audit. `cause` follows "because".
function store.void_goal(p, cause)
  if p.goal then
    start_over(p, cause)
    keep_curve(p, true)
    ask_for_round(p)
  end
end

on('grown', function(p)
  store.void_goal(p, 'items were added that it does not cover')
end)

local function has_bit(p, name, group)
  return redis.call('GETBIT', p.prefix .. name, group) == 1
end

-- A corrected label is as right as the one before, unless the audit or the count of finds used it.
local function rests_on(p, group, after)
  local is_withdrawn = after == nil or after == ''
  return has_bit(p, 'audit:drawn', group)
    or (is_withdrawn or p.goal.kind == 'recall') and has_bit(p, 'audit:settled', group)
end

local function is_round_due(p)
  local goal = p.goal
  return goal.phase == 'auditing' or goal.news >= p.retrain_every
    or p.groups - p.labeled_groups - redis.call('SCARD', p.prefix .. 'skipped') <= p.ties
end

on('answer', function(p, state, before, after)
  local goal = p.goal
  if not goal then
    return
  end
  if after == '' then
    state.want = store.opinions(state) + 1 -- a tie is no answer, so one more person is asked
  end
  if before ~= nil then
    goal.changes = goal.changes + 1
    if goal.phase == 'met' and rests_on(p, state.group, after) then
      goal.phase = 'auditing'
      announce(p, 'the certificate is void until its audit is judged again, because an answer that it '
        .. 'rests on has changed')
    end
  end
  goal.news, goal.awaited = goal.news + 1, goal.awaited ~= state.group and goal.awaited or nil
  if goal.phase ~= 'met' and is_round_due(p) then
    ask_for_round(p)
  end
end)

function store.goal_is_met(p)
  return p.goal ~= nil and p.goal.phase == 'met'
end

-- A draw that somebody has had already comes back through the queue, like any other item.
function store.mix_audit(p, picks)
  local goal = p.goal
  if not goal or goal.phase ~= 'auditing' then
    return picks
  end
  return function()
    if goal.awaited then
      return nil
    end
    local at = 4 * goal.cursor
    local draw = redis.call('GETRANGE', p.prefix .. 'audit:draws', at, at + 3)
    local toss = redis.sha1hex(goal.epoch .. ':' .. p.audits .. ':' .. goal.served)
    local is_pick = tonumber(string.sub(toss, 1, 4), 16) % PICK_EVERY == 0
    local state
    if is_pick or #draw < 4 then
      state = picks()
    end
    if state == nil and #draw == 4 then
      local group = struct.unpack('<I4', draw)
      goal.cursor, state = goal.cursor + 1, store.untouched(p, group)
      emit('drawn', p, group)
    end
    goal.served = goal.served + (state and 1 or 0)
    return state
  end
end

read('goal', function(p)
  local goal = p.goal
  if not goal then
    return {}
  end
  local blobs = {}
  for i, name in ipairs(goal.phase == 'auditing' and { 'draws', 'details', 'settled' } or {}) do
    blobs[i] = redis.call('GET', p.prefix .. 'audit:' .. name) or ''
  end
  return {
    wanted = goal.wanted, target = target_of(p), confidence = CONFIDENCE, phase = goal.phase,
    epoch = goal.epoch, changes = goal.changes, audits = p.audits,
    state = raw(redis.call('GET', p.prefix .. 'goal:state') or '{}'),
  }, blobs
end)

write('goal_freeze', function(p, args, blobs)
  store.owned_round(p, args)
  redis.call('SET', p.prefix .. 'frozen:' .. args.shard, blobs[1])
end)

read('frozen', function(p, args)
  if not store.goal_is_met(p) or p.goal.kind ~= 'accuracy' then
    return { certificate = 0 }
  end
  return { certificate = p.audits }, { redis.call('GET', p.prefix .. 'frozen:' .. args.shard) or '' }
end)

-- Blobs 7 to 10 come with a new audit.
on('published', function(p, _, args, blobs)
  local goal, decided = p.goal, args.goal
  if not goal or not decided or decided.epoch ~= goal.epoch then
    return
  end
  if decided.is_new_audit then
    for i, name in ipairs({ 'draws', 'details', 'settled', 'drawn' }) do
      redis.call('SET', p.prefix .. 'audit:' .. name, blobs[6 + i])
    end
    p.audits, goal.cursor, goal.served = (p.audits or 0) + 1, 0, 0
  end
  redis.call('SET', p.prefix .. 'goal:state', decided.state)
  goal.phase, goal.awaited = decided.phase, nil
  -- It may have been answered during the round. One that nobody has had must still be served.
  local awaited = decided.awaited and redis.call('HGET', p.prefix .. 'states', decided.awaited)
  local answer = awaited and store.decode_state(decided.awaited, awaited).saved_answer
  if awaited and (answer == nil or answer == '') then
    goal.awaited = decided.awaited
  end
  if goal.phase == 'met' and decided.changes ~= goal.changes then
    goal.phase = 'auditing'
    ask_for_round(p)
  elseif goal.phase == 'met' then
    goal.note = nil
  end
end)

-- Why the audit stands still, and what ends that; or nil.
function store.audit_obstacle(p)
  local group = p.goal and p.goal.phase == 'auditing' and p.goal.awaited
  if not group then
    return nil
  end
  local state, id = store.state(p, group), store.item(p, group).id
  local remedy = state.label == '' and 'its votes tie, so it needs another annotator or a ruling'
    or store.vacancies(p, state) <= 0 and 'somebody holds it, until the lease ends or an admin releases it'
    or 'it needs an answer from somebody who has not passed it over'
  return string.format("the audit waits for item '%s': %s", id, remedy)
end

local function advise(p, shown, state)
  local last = store.round(p, p.rounds)
  if shown.met then
    return string.format('stop: the goal is met, with %s of at least %.4g', shown.kind, shown.low)
  elseif last and last.state == 'failed' then
    return 'mend this first, since the goal needs rounds and the last one failed: ' .. last.error.message
  elseif store.audit_obstacle(p) then
    return 'mend this first, since ' .. store.audit_obstacle(p)
  elseif shown.phase == 'auditing' and (state.owed or 0) > 0 then
    return string.format('go on: the audit waits for %d withdrawn or tied answers', state.owed)
  elseif not state.remaining then
    return 'go on: the next round will tell how far the goal is'
  elseif shown.phase == 'learning' and p.labeled_groups < ANSWERS_TO_TEST then
    return string.format('go on: the estimate is only a guess until %d answers can test it', ANSWERS_TO_TEST)
  end
  return string.format('go on: about %d more answers to the goal', math.max(state.remaining, 1))
end

on('status', function(p, result)
  local goal = p.goal
  if not goal then
    return
  end
  local state = cjson.decode(redis.call('GET', p.prefix .. 'goal:state') or '{}')
  local has_audit = goal.phase ~= 'learning'
  result.goal = {
    kind = goal.kind, wanted = goal.wanted, target = target_of(p), confidence = CONFIDENCE,
    phase = goal.phase, met = goal.phase == 'met', note = goal.note,
    estimate = state.estimate or cjson.null, low = state.low or 0, remaining = state.remaining,
    audits = p.audits or 0, audited = has_audit and state.audited or nil,
    misses = has_audit and state.misses or nil, curve = list(state.curve or {}),
  }
  result.advice = advise(p, result.goal, state)
end)
