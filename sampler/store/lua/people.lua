-- Who may label, and whose answers count.
--
-- An excluded person's votes stay where they are, under the source 'excluded', which decides
-- nothing; their skips become marks of the kind 'set_aside'. So admitting them brings all back. The
-- standing changes in one step, and a recount then moves their answers a few at a time.
--
-- standings  annotator -> 'active', 'trusted', 'stopped', 'failed' or 'excluded'. Absent until the
--            qualification test, if there is one, is over
-- set_aside  annotator -> how many of their votes and skips are set aside
-- recounts   annotator -> { which, cursor, left, idle }: how far their recount is through PLACES
-- p.has_barred, p.requires_lease

local IDLE_PASSES = 2

function store.standing(p, annotator)
  return redis.call('HGET', p.prefix .. 'standings', annotator) or nil
end

-- Whether their answers do not count.
function store.is_barred(standing)
  return standing == 'failed' or standing == 'excluded'
end

-- Whether they may give no more.
function store.is_shut_out(standing)
  return store.is_barred(standing) or standing == 'stopped'
end

function store.counted(p, name, annotator)
  return tonumber(redis.call('HGET', p.prefix .. name, annotator)) or 0
end

local function finish_move(p, state, event, is_barred)
  event.source, event.kind = is_barred and 'excluded' or 'person', is_barred and 'exclusion' or 'admission'
  store.log(p, state, event)
  state.estimate = nil
  store.settle(p, state)
  store.save_state(p, state, true)
end

local function move_vote(p, row, annotator, is_barred)
  local state = store.state(p, store.group(p, row))
  local old = store.vote_of(p, state, row, { by = annotator, source = is_barred and 'person' or 'excluded' })
  if not old or store.source_of(old) == 'ruling' then
    return
  end
  local new = { by = annotator, value = old.value, source = is_barred and 'excluded' or 'person' }
  local is_replaced = store.vote_of(p, state, row, new) ~= nil -- by a ruling under their name
  store.put_vote(p, state, row, old, not is_replaced and new or nil)
  store.count_for(p, is_barred and 'answers' or 'set_aside', annotator, -1)
  store.count_for(p, is_barred and 'set_aside' or 'answers', annotator, is_replaced and 0 or 1)
  finish_move(p, state, { row = row, by = annotator, value = old.value }, is_barred)
end

local function move_skip(p, group, annotator, is_barred)
  local state = store.state(p, group)
  local from, to = is_barred and 'skips' or 'set_aside', is_barred and 'set_aside' or 'skips'
  if store.remove_mark(p, state, from, annotator) then
    store.set_mark(p, state, to, annotator, true)
    store.count_for(p, from, annotator, -1)
    store.count_for(p, to, annotator, 1)
    finish_move(p, state, { row = group, by = annotator }, is_barred)
  end
end

local function move_answers(p, row, annotator, is_barred)
  move_vote(p, row, annotator, is_barred)
  move_skip(p, store.group(p, row), annotator, is_barred)
end

-- The source of the vote or skip that this person is about to give. A recount that has not reached
-- the row does so now, so that the new answer meets the old.
function store.source_for(p, row, annotator)
  if not p.has_barred then
    return 'person'
  end
  local is_barred = store.is_barred(store.standing(p, annotator))
  if redis.call('HEXISTS', p.prefix .. 'recounts', annotator) == 1 then
    move_answers(p, row, annotator, is_barred)
  end
  spend(4)
  return is_barred and 'excluded' or 'person'
end

-- Where ballots.lua keeps answers. `row_of` gives an entry's row if it may hold the annotator's.
-- Marks only ever leave a state, so `marks` comes after `states`.
local function row_if_named(row, stored, annotator)
  return string.find(stored, annotator, 1, true) and row
end

local PLACES = {
  { command = 'HSCAN', key = 'states', row_of = row_if_named },
  { command = 'HSCAN', key = 'copies', row_of = row_if_named },
  { command = 'ZSCAN', key = 'crowd', row_of = function(member, _, annotator)
    local vote = store.crowd_vote(member)
    return vote.by == annotator and vote.row
  end },
  { command = 'HSCAN', key = 'marks', row_of = function(name, _, annotator)
    local group, by = string.match(name, '^[^:]+:(%d+):(.*)$')
    return by == annotator and group
  end },
}

-- How many answers a recount has to move, at most.
local function count_to_move(p, annotator, is_barred)
  return is_barred and store.counted(p, 'answers', annotator) + store.counted(p, 'skips', annotator)
    or store.counted(p, 'set_aside', annotator)
end

-- A scan misses entries if Redis restarts under it, and final labels are counted but never move. So
-- while some seem to be left, it takes IDLE_PASSES in a row that find none.
local function start_next_pass(at, left)
  at.idle = left == at.left and at.idle + 1 or 0
  at.which, at.left = 1, left
end

-- Returns whether there is more to do.
local function recount(p, annotator)
  local stored = redis.call('HGET', p.prefix .. 'recounts', annotator)
  local standing = store.standing(p, annotator)
  if not stored then
    return false
  elseif store.is_shut_out(standing) and store.release_held(p, annotator) then
    return true
  end
  local at, is_barred = cmsgpack.unpack(stored), store.is_barred(standing)
  while at.idle < IDLE_PASSES and count_to_move(p, annotator, is_barred) > 0 do
    local place = PLACES[at.which]
    at.cursor = store.scan(place.command, p.prefix .. place.key, at.cursor or 0, function(name, value)
      local row = place.row_of(name, value, annotator)
      spend(1, #value)
      return row and move_answers(p, tonumber(row), annotator, is_barred)
    end)
    at.which = at.which + (at.cursor and 0 or 1)
    if at.which > #PLACES then
      start_next_pass(at, count_to_move(p, annotator, is_barred))
    end
    if not has_time() then
      redis.call('HSET', p.prefix .. 'recounts', annotator, cmsgpack.pack(at))
      return true
    end
  end
  redis.call('HDEL', p.prefix .. 'recounts', annotator)
  store.end_casting_if_done(p)
  if at.retrains then
    emit('retrain', p)
  end
  return false
end

store.long_change('recounts', function(p)
  recount(p, redis.call('HRANDFIELD', p.prefix .. 'recounts'))
end)

-- For a result's `more`: has its server finish the annotator's recount, if there is one.
function store.then_recount(p, annotator)
  return p.has_barred and redis.call('HEXISTS', p.prefix .. 'recounts', annotator) == 1
    and { fn = 'recount', annotator = annotator } or nil
end

write('recount', function(p, args)
  p.cast_at = p.cast_at and now()
  if recount(p, args.annotator) then
    return { again = true }
  end
  return { set_aside = args.reports and store.counted(p, 'set_aside', args.annotator) or nil }
end)

-- Answers to questions decide no label, so a newcomer who fails the test voids nothing.
local function start_recount(p, annotator, before, after)
  local is_barred = store.is_barred(after)
  local changes_labels = is_barred ~= store.is_barred(before)
    and count_to_move(p, annotator, is_barred) > store.count_questions_answered(p, annotator)
  if changes_labels then
    store.void_goal(p, string.format("the answers of '%s' %s", annotator,
      is_barred and 'no longer count' or 'count again'))
  end
  p.has_barred = true
  store.extend_format(p)
  local retrains = changes_labels and (p.goal or p.last_round and p.retrain_every > 0) and true or nil
  local at = { which = 1, idle = 0, left = count_to_move(p, annotator, is_barred), retrains = retrains }
  redis.call('HSET', p.prefix .. 'recounts', annotator, cmsgpack.pack(at))
  store.start_casting(p)
end

-- Returns the standing, which may be nil.
function store.set_standing(p, annotator, standing)
  local before = store.standing(p, annotator)
  if standing then
    redis.call('HSET', p.prefix .. 'standings', annotator, standing)
  else
    redis.call('HDEL', p.prefix .. 'standings', annotator)
  end
  if p.scaling and store.is_barred(standing) then
    store.reopen_tuples(p, annotator)
  elseif not p.scaling and (store.is_shut_out(before) or store.is_shut_out(standing)) then
    start_recount(p, annotator, before, standing)
  end
  return standing
end

local function shown_standing(p, standing)
  return standing or (p.scaling or p.has_test) and 'testing' or 'active'
end

local NAME_KEYS = { 'standings', 'answers', 'skips' }

local function is_among(p, n_keys, annotator)
  for i = 1, n_keys do
    if redis.call('HEXISTS', p.prefix .. NAME_KEYS[i], annotator) == 1 then
      return true
    end
  end
  return false
end

local function change_standing(p, annotator, standing)
  store.refuse_scaling(p, 'admit')
  if store.tidy_leases(p) then
    return { again = true }
  end
  local is_known = is_among(p, #NAME_KEYS, annotator) or store.count_held(p, annotator) > 0
    or store.counted(p, 'set_aside', annotator) > 0
  if not is_known and standing ~= 'trusted' then
    fail('not_found', "project '%s' has no annotator '%s'", p.name, annotator)
  end
  return {
    annotator = annotator, standing = shown_standing(p, store.set_standing(p, annotator, standing)),
    more = { fn = 'recount', annotator = annotator, reports = true },
  }
end

write('annotator_exclude', function(p, args)
  return change_standing(p, args.annotator, args.keep_labels and 'stopped' or 'excluded')
end)

-- Marks would bar them again at once, so where there are questions it takes trust.
write('annotator_admit', function(p, args)
  return change_standing(p, args.annotator, p.has_exam and 'trusted' or nil)
end)

-- Fills args.names from the key args.which, with those that no earlier key has.
local function find_names(p, args)
  local page = redis.call('HSCAN', p.prefix .. NAME_KEYS[args.which], args.cursor, 'COUNT', 20)
  for i = 1, #page[2], 2 do
    args.names[#args.names + 1] = not is_among(p, args.which - 1, page[2][i]) and page[2][i] or nil
  end
  spend(5 + 2 * #page[2])
  args.cursor, args.which = page[1], args.which + (page[1] == '0' and 1 or 0)
end

-- A page of them, in no order. add_counts(row, questions) gets how many questions they answered.
function store.list_annotators(p, args, add_counts)
  local exam, annotators, is_over = store.exam(p), {}
  args.names, args.which, args.cursor = args.names or {}, args.which or 1, args.cursor or 0
  repeat
    local name = table.remove(args.names)
    if name then
      local row = { annotator = name, standing = shown_standing(p, store.standing(p, name)) }
      add_counts(row, store.add_marks(p, exam, row))
      annotators[#annotators + 1] = row
      spend(15)
    else
      find_names(p, args)
    end
    is_over = #args.names == 0 and args.which > #NAME_KEYS
  until is_over or not has_time()
  return { annotators = list(annotators), more = not is_over and args or nil }
end

read('annotators', function(p, args)
  store.refuse_scaling(p, 'status')
  return store.list_annotators(p, args, function(row)
    for _, name in ipairs({ 'answers', 'skips', 'set_aside' }) do
      row[name] = store.counted(p, name, row.annotator)
    end
  end)
end)

on('configure', function(p, args)
  if args.require_lease then
    p.requires_lease = args.require_lease == 'on' or nil
  end
end)

on('check_settings', function(p, args)
  if args.require_lease == 'on' and p.scaling then
    fail('usage', 'a scaling task cannot require leases')
  end
end)

on('describe', function(p, result)
  result.require_lease = p.requires_lease and 'on' or 'off'
end)

local function is_guarded(p)
  return p.has_barred or p.requires_lease or p.has_test or false
end

local function shut_out_problem(p, annotator)
  if p.has_barred and store.is_shut_out(store.standing(p, annotator)) then
    return string.format("'%s' is excluded from this project; its owner can change that with "
      .. 'annotators --admit', annotator)
  end
end

function store.refuse_shut_out(p, annotator)
  local problem = shut_out_problem(p, annotator)
  return problem and fail('conflict', '%s', problem)
end

-- Until the test is over, leases are what keeps somebody to its questions.
function store.needs_lease(p, annotator)
  return p.requires_lease or p.has_test and not store.standing(p, annotator)
end

-- Why the annotator may not label or skip the row, or nil. An expired lease will do, as it does for
-- a late label, and so will an answer of their own.
local function voter_problem(p, row, annotator)
  local problem = shut_out_problem(p, annotator)
  spend(5)
  if problem or not store.needs_lease(p, annotator) then
    return problem
  end
  local state = store.state(p, store.group(p, row))
  if store.mark_of(p, state, 'leases', annotator) or store.has_answered(p, state, annotator) then
    return nil
  elseif p.has_test and not store.standing(p, annotator) then
    return string.format("'%s' has to finish the qualification test first, which `next` serves", annotator)
  end
  return string.format("'%s' holds no lease on '%s', and this project takes answers only to what `next` gave",
    annotator, store.id(p, row))
end

function store.check_voter(p, row, annotator)
  local problem = is_guarded(p) and voter_problem(p, row, annotator)
  return problem and fail('conflict', '%s', problem)
end

-- For a batch. args.voters is a list of { place, row, annotator }, taken as far as there is time.
read('check_voters', function(p, args)
  local result = { is_guarded = is_guarded(p), taken = 0 }
  while result.taken < #args.voters and has_time() do
    result.taken = result.taken + 1
    local place, row, annotator = unpack(args.voters[result.taken])
    local problem = not result.problem and voter_problem(p, row, annotator)
    if problem then
      result.place, result.problem = place, problem
    end
  end
  return result
end)
