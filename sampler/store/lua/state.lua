-- What is known about one group, and everything that follows from it: its label, the counts, the
-- list of conflicts, and its place in the queue of groups that want another opinion.
--
-- state = { votes, own, leases = { [annotator] = deadline }, skips = { [annotator] = true },
--           want, estimate, last, label, shares, conflict, queued }
--
-- A text may have thousands of labeled duplicates, and a vote must not cost more for that. So the
-- votes on those are kept by row in the hash `copies`, and the state only sums them up: in `votes`,
-- as one entry { by, value, final, n, rows } for all that are alike, and in `own`, which counts
-- the duplicates by the label that their own votes give them.

local IMPORT = store.IMPORT
local EXAMPLE_ROWS = 5

-- The group's label; '' for a tie; false if people have only skipped it; nil otherwise.
function store.answer_of(state)
  if state.label or not (state.skips and next(state.skips)) then
    return state.label
  end
  return false
end

function store.decode_state(group, stored)
  local state = stored and cmsgpack.unpack(stored) or { votes = {} }
  state.group, state.saved_answer = group, store.answer_of(state)
  return state
end

function store.state(p, group)
  return store.decode_state(group, redis.call('HGET', p.prefix .. 'states', group))
end

local function votes_on(p, state, row)
  if row ~= state.group then
    local stored = state.own and redis.call('HGET', p.prefix .. 'copies', row)
    return stored and cmsgpack.unpack(stored) or {}
  end
  local own = {}
  for _, vote in ipairs(state.votes) do
    own[#own + 1] = not vote.n and vote or nil
  end
  return own
end

-- Removes the first entry that passes the test, and returns it.
local function take(entries, test)
  for i, entry in ipairs(entries) do
    if test(entry) then
      return table.remove(entries, i)
    end
  end
end

local function add_count(counts, key, change)
  if key then
    local count = (counts[key] or 0) + change
    counts[key] = count ~= 0 and count or nil
  end
end

local function sum_up(state, row, vote, change)
  local sum = take(state.votes, function(each)
    return each.n and each.by == vote.by and each.value == vote.value and each.final == vote.final
  end) or { by = vote.by, value = vote.value, final = vote.final, n = 0, rows = {} }
  sum.n = sum.n + change
  take(sum.rows, function(each) return each == row end)
  sum.rows[#sum.rows + 1] = change > 0 and #sum.rows < EXAMPLE_ROWS and row or nil
  state.votes[#state.votes + 1] = sum.n > 0 and sum or nil
end

-- The annotator's vote on a row of the group, or nil.
function store.vote_of(p, state, row, annotator)
  return take(votes_on(p, state, row), function(vote) return vote.by == annotator end)
end

-- Replaces it by `new`, which may be nil. Settle the state afterwards.
function store.put_vote(p, state, row, annotator, new)
  local function is_theirs(vote)
    return vote.by == annotator and not vote.n
  end
  if row == state.group then
    take(state.votes, is_theirs)
    state.votes[#state.votes + 1] = new
    return
  end
  local votes, own = votes_on(p, state, row), state.own or {}
  add_count(own, (store.consensus(p, votes)), -1)
  local old = take(votes, is_theirs)
  if old then
    sum_up(state, row, old, -1)
  end
  if new then
    votes[#votes + 1] = new
    sum_up(state, row, new, 1)
  end
  add_count(own, (store.consensus(p, votes)), 1)
  state.own = next(own) and own or nil
  redis.call('HSET', p.prefix .. 'copies', row, cmsgpack.pack(votes))
end

-- One row's label or nil, and whether it is inherited. A label that was given stays as given.
function store.row_label(p, state, row)
  local own = state.own and store.consensus(p, votes_on(p, state, row))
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
    add_count(shares, (store.consensus(p, votes_on(p, state, state.group))), 1)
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

local function tally(p, before, after)
  local changes = {}
  for label, count in pairs(after or {}) do
    changes[label] = count
  end
  for label, count in pairs(before or {}) do
    add_count(changes, label, -count)
  end
  changes[''] = nil
  for label, change in pairs(changes) do
    p.labeled = p.labeled + change
    for name in store.classes_in(store.has_classes(p) and label or '') do
      if redis.call('HINCRBY', p.prefix .. 'classes', name, change) == 0 then
        redis.call('HDEL', p.prefix .. 'classes', name)
      end
    end
  end
end

local function count_group(p, label, change)
  if label then
    local counter = label == '' and 'ties' or 'labeled_groups'
    p[counter] = p[counter] + change
  end
end

local function has_other_than(shares, label)
  local first = next(shares)
  return first ~= label or next(shares, first) ~= nil
end

-- After a change to the votes, the estimate or the group's size. Save the state afterwards.
function store.settle(p, state)
  local label, disputed, final = store.consensus(p, state.votes, state.estimate)
  local shares = label and shares_of(p, state, label)
  tally(p, state.shares, shares)
  if label ~= state.label then
    count_group(p, state.label, -1)
    count_group(p, label, 1)
    if label then
      redis.call('HSET', p.prefix .. 'labels', state.group, label)
    else
      redis.call('HDEL', p.prefix .. 'labels', state.group)
    end
  end
  -- Annotators chose different classes, or duplicates were labeled differently.
  local conflict = label and not final
      and (disputed and store.has_classes(p) or has_other_than(shares, label)) or nil
  if conflict and not state.conflict then
    redis.call('ZADD', p.prefix .. 'conflicts', state.group, state.group)
  elseif state.conflict and not conflict then
    redis.call('ZREM', p.prefix .. 'conflicts', state.group)
  end
  state.label, state.shares, state.conflict = label, shares, conflict
end

function store.has_voted(state, annotator)
  for _, vote in ipairs(state.votes) do
    if vote.by == annotator then
      return true
    end
  end
  return false
end

function store.holds(state, annotator)
  return state.leases ~= nil and (state.leases[annotator] or 0) > now()
end

-- How many annotators have voted, and whether an imported or final label closes the matter.
function store.opinions(state)
  local seen, count, closed = {}, 0, false
  for _, vote in ipairs(state.votes) do
    closed = closed or vote.final or vote.by == IMPORT
    if vote.by ~= IMPORT and not seen[vote.by] then
      seen[vote.by], count = true, count + 1
    end
  end
  return count, closed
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

-- Each annotator walks the queue once. With `returned`, the group goes to the queue's end, where
-- those who passed it by see it again.
function store.save_state(p, state, returned)
  local group, before, answer = state.group, state.saved_answer, store.answer_of(state)
  if answer ~= before then
    if answer == false or before == false then
      redis.call(answer == false and 'SADD' or 'SREM', p.prefix .. 'skipped', group)
    end
    emit('answer', p, state, before, answer)
  end
  local vacant = store.vacancies(p, state) > 0
  if vacant and (returned or not state.queued) then
    p.queued = p.queued + 1
    redis.call('ZADD', p.prefix .. 'queue', p.queued, group)
  elseif state.queued and not vacant then
    redis.call('ZREM', p.prefix .. 'queue', group)
  end
  state.queued, state.group, state.saved_answer = vacant or nil, nil, nil
  redis.call('HSET', p.prefix .. 'states', group, cmsgpack.pack(state))
  state.group, state.saved_answer = group, answer
end
