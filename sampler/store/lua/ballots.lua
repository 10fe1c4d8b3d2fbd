-- Where a group's votes, skips and leases are kept. Most groups have a few, which live in the state
-- (state.lua). But a text may have thousands of labeled duplicates, or be shown to thousands of
-- people, and a vote must not cost more for that. So the state only sums those up.
--
-- Votes on duplicates
--   copies        row -> its votes, and in `crowd` the tally of its others
--   state.votes   has one entry { by, value, source, n, rows } for all of them that are alike
--   state.own     counts the duplicates by the label that their own votes give them
-- People's votes, once state.votes is full
--   crowd         a sorted set of "group NUL annotator NUL row NUL value", in byte order
--   state.crowd   { all, own, people }: the tally of all of them, that of the group's own row, and
--                 how many annotators have voted only there
-- Skips and leases, once state.skips or state.leases is full
--   marks         "skips:group:annotator" or "leases:group:annotator" -> 1, or the deadline
--   state.marks   { skips, leases }: how many those are

local IN_STATE = 8
local EXAMPLE_ROWS = 5

-- Removes the first entry that passes the test, and returns it.
local function take(entries, test)
  for i, entry in ipairs(entries) do
    if test(entry) then
      return table.remove(entries, i)
    end
  end
end

-- The members of the crowd that start with these fields. A `most` of -1 gives all.
local function crowd_members(p, most, ...)
  local start = table.concat({ ... }, '\0')
  spend(3)
  return redis.call('ZRANGE', p.prefix .. 'crowd', '[' .. start .. '\0', '(' .. start .. '\1', 'BYLEX',
    'LIMIT', 0, most)
end

store.crowd_members = crowd_members

-- The vote, with its `row` and `group`.
function store.crowd_vote(member)
  local group, by, row, value = string.match(member, '^(%d+)%z(%Z*)%z(%d+)%z(.*)$')
  spend(2, #member)
  return { group = tonumber(group), by = by, row = tonumber(row), value = value, source = 'person' }
end

-- state.votes, and then up to `most` of the others.
function store.votes_of(p, state, most)
  local votes = {}
  for i, vote in ipairs(state.votes) do
    votes[i] = vote
  end
  for _, member in ipairs(state.crowd and crowd_members(p, most or -1, state.group) or {}) do
    votes[#votes + 1] = store.crowd_vote(member)
  end
  return votes
end

-- A list, with the tally of the row's other votes as `crowd`.
local function votes_on(p, state, row)
  if row ~= state.group then
    local stored = redis.call('HGET', p.prefix .. 'copies', row)
    spend(3, stored and #stored)
    return stored and cmsgpack.unpack(stored) or {}
  end
  local votes = { crowd = state.crowd and state.crowd.own }
  for _, vote in ipairs(state.votes) do
    votes[#votes + 1] = not vote.n and vote or nil
  end
  return votes
end

store.votes_on = votes_on

local function label_from(p, votes)
  return (store.consensus(p, votes, votes.crowd))
end

-- What the votes on that row alone give.
function store.own_label(p, state, row)
  return label_from(p, votes_on(p, state, row))
end

local function has_vote_in_state(state, annotator)
  for _, vote in ipairs(state.votes) do
    if vote.by == annotator and store.is_persons(vote) then
      return true
    end
  end
  return false
end

local function has_vote_in_crowd(p, state, annotator)
  return state.crowd ~= nil and crowd_members(p, 1, state.group, annotator)[1] ~= nil
end

function store.has_voted(p, state, annotator)
  return has_vote_in_state(state, annotator) or has_vote_in_crowd(p, state, annotator)
end

-- The voter's vote on a row of the group, or nil.
function store.vote_of(p, state, row, voter)
  local vote = take(votes_on(p, state, row), function(each) return store.is_same_voter(each, voter) end)
  local member = not vote and state.crowd and store.is_persons(voter)
    and crowd_members(p, 1, state.group, voter.by, row)[1]
  return vote or member and store.crowd_vote(member) or nil
end

-- `copy` is a duplicate's list of votes, or nil for the group's own row.
local function change_crowd(p, state, row, copy, vote, change)
  local member = table.concat({ state.group, vote.by, row, vote.value }, '\0')
  if change > 0 then
    store.extend_format(p)
    redis.call('ZADD', p.prefix .. 'crowd', 0, member)
  else
    redis.call('ZREM', p.prefix .. 'crowd', member)
  end
  local crowd = state.crowd or { people = 0 }
  crowd.all = store.tally_vote(p, crowd.all, vote.value, change)
  if copy then
    copy.crowd = store.tally_vote(p, copy.crowd, vote.value, change)
  else
    crowd.own = store.tally_vote(p, crowd.own, vote.value, change)
  end
  state.crowd = crowd
end

local function sum_up(state, row, vote, change)
  local source = store.source_of(vote)
  local sum = take(state.votes, function(each)
    return each.n and each.by == vote.by and each.value == vote.value and store.source_of(each) == source
  end) or { by = vote.by, value = vote.value, source = source, final = vote.final, n = 0, rows = {} }
  sum.n = sum.n + change
  take(sum.rows, function(each) return each == row end)
  sum.rows[#sum.rows + 1] = change > 0 and #sum.rows < EXAMPLE_ROWS and row or nil
  state.votes[#state.votes + 1] = sum.n > 0 and sum or nil
end

local function remove_vote(p, state, row, copy, vote)
  if vote.group then
    return change_crowd(p, state, row, copy, vote, -1)
  end
  take(copy or state.votes, function(each) return not each.n and store.is_same_voter(each, vote) end)
  return copy and sum_up(state, row, vote, -1)
end

local function add_vote(p, state, row, copy, vote)
  if vote.by == store.IMPORT and vote.source ~= 'import' then
    store.extend_format(p)
  end
  if vote.source == 'person' and #state.votes >= IN_STATE then
    return change_crowd(p, state, row, copy, vote, 1)
  end
  table.insert(copy or state.votes, vote)
  return copy and sum_up(state, row, vote, 1)
end

local function count_if_only_in_crowd(p, state, annotator, change)
  if has_vote_in_crowd(p, state, annotator) and not has_vote_in_state(state, annotator) then
    state.crowd.people = state.crowd.people + change
  end
end

-- Replaces `old`, as store.vote_of gave it, by `new`. One of them may be nil. Settle the state
-- afterwards.
function store.put_vote(p, state, row, old, new)
  local annotator = (old or new).by
  local copy = row ~= state.group and votes_on(p, state, row) or nil
  local label_before = copy and label_from(p, copy)
  count_if_only_in_crowd(p, state, annotator, -1)
  if old then
    remove_vote(p, state, row, copy, old)
  end
  if new then
    add_vote(p, state, row, copy, new)
  end
  count_if_only_in_crowd(p, state, annotator, 1)
  state.crowd = state.crowd and state.crowd.all and state.crowd or nil
  if copy then
    local own = state.own or {}
    store.add_count(own, label_before, -1)
    store.add_count(own, label_from(p, copy), 1)
    state.own = next(own) and own or nil
    redis.call('HSET', p.prefix .. 'copies', row, cmsgpack.pack(copy))
  end
end

-- How many people have voted, and whether an imported label or a ruling closes the matter.
function store.opinions(state)
  local seen, count, closed = {}, state.crowd and state.crowd.people or 0, false
  for _, vote in ipairs(state.votes) do
    local source = store.source_of(vote)
    closed = closed or source == 'ruling' or source == 'import'
    if store.is_persons(vote) and not seen[vote.by] then
      seen[vote.by], count = true, count + 1
    end
  end
  return count, closed
end

-- Marks are of the kind 'skips', 'leases' or 'set_aside' (people.lua).

local function mark_name(state, kind, annotator)
  return kind .. ':' .. state.group .. ':' .. annotator
end

function store.mark_of(p, state, kind, annotator)
  return state[kind] and state[kind][annotator]
    or state.marks and state.marks[kind]
      and tonumber(redis.call('HGET', p.prefix .. 'marks', mark_name(state, kind, annotator)))
    or nil
end

local function count_marks(state, kind, change)
  local marks = state.marks or {}
  store.add_count(marks, kind, change)
  state.marks = next(marks) and marks or nil
end

-- Returns the mark that the annotator had, or nil.
function store.remove_mark(p, state, kind, annotator)
  local mark = store.mark_of(p, state, kind, annotator)
  if mark and state[kind] and state[kind][annotator] then
    state[kind][annotator] = nil
    state[kind] = next(state[kind]) and state[kind] or nil
  elseif mark then
    count_marks(state, kind, -redis.call('HDEL', p.prefix .. 'marks', mark_name(state, kind, annotator)))
  end
  return mark
end

-- Where the state is full, the marks that it need not keep move out. `must_stay` may be nil.
function store.set_mark(p, state, kind, annotator, mark, must_stay)
  store.remove_mark(p, state, kind, annotator)
  local marks, n = state[kind] or {}, 0
  for _ in pairs(marks) do
    n = n + 1
  end
  for name, each in pairs(n >= IN_STATE and marks or {}) do
    if not (must_stay and must_stay(each)) then
      redis.call('HSET', p.prefix .. 'marks', mark_name(state, kind, name), tonumber(each) or 1)
      count_marks(state, kind, 1)
      store.extend_format(p)
      marks[name] = nil
    end
  end
  marks[annotator] = mark
  state[kind] = marks
end

function store.has_skips(state)
  return state.skips ~= nil and next(state.skips) ~= nil or state.marks ~= nil and state.marks.skips ~= nil
end

-- With a vote or a skip.
function store.has_answered(p, state, annotator)
  return store.has_voted(p, state, annotator) or store.mark_of(p, state, 'skips', annotator) ~= nil
end
