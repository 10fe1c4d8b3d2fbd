-- What is known about one group, and everything that follows from it: its label, the counts, the
-- list of conflicts, and its place in the queue of groups that want another opinion.
--
-- state = { votes = { { by, row, value, final } }, leases = { [annotator] = deadline },
--           skips = { [annotator] = true }, want, estimate, last, label, size, conflict, queued }

local IMPORT = 'import' -- the annotator of labels that came with the items

store.IMPORT = IMPORT

function store.decode_state(group, stored)
  local state = stored and cjson.decode(stored) or { votes = {} }
  state.group = group
  return state
end

function store.state(p, group)
  return store.decode_state(group, redis.call('HGET', p.prefix .. 'states', group))
end

function store.label_of(p, group)
  local label = redis.call('HGET', p.prefix .. 'labels', group)
  return label and label ~= '' and label or nil
end

local function authority(vote)
  return vote.final and 3 or vote.by == IMPORT and 1 or 2
end

-- The latest final vote; or else the annotators' votes; or else the imported ones.
local function deciding(votes)
  local top, kept = 0, {}
  for _, vote in ipairs(votes) do
    if authority(vote) > top or vote.final then
      top, kept = authority(vote), {}
    end
    kept[#kept + 1] = authority(vote) == top and vote or nil
  end
  return kept
end

local function most_frequent(votes)
  local counts, best, most = {}, '', 0
  for _, vote in ipairs(votes) do
    local count = (counts[vote.value] or 0) + 1
    counts[vote.value] = count
    if count >= most then
      best, most = count > most and vote.value or '', count
    end
  end
  return best
end

local function classes_of_most(votes)
  local counts, kept = {}, {}
  for _, vote in ipairs(votes) do
    for name in store.classes_in(vote.value) do
      counts[name] = (counts[name] or 0) + 1
      kept[#kept + 1] = counts[name] == math.floor(#votes / 2) + 1 and name or nil
    end
  end
  table.sort(kept)
  return table.concat(kept, '\031')
end

local function mean(votes)
  local sum = 0
  for _, vote in ipairs(votes) do
    sum = sum + tonumber(vote.value) / #votes
  end
  return string.format('%.12g', sum)
end

local function differ(votes)
  for _, vote in ipairs(votes) do
    if vote.value ~= votes[1].value then
      return true
    end
  end
  return false
end

local COMBINE = { classify = most_frequent, multilabel = classes_of_most, regress = mean }

-- A label, '' for a tie, or nil for no votes. Judgments are not combined: the first stands in.
local function consensus(p, votes, estimate)
  votes = deciding(votes)
  if not differ(votes) or not COMBINE[p.task] then
    return votes[1] and votes[1].value
  end
  return estimate or COMBINE[p.task](votes)
end

local function votes_on(state, row)
  local own = {}
  for _, vote in ipairs(state.votes) do
    own[#own + 1] = vote.row == row and vote or nil
  end
  return own
end

-- One row's label or nil, and whether it is inherited. A label that was given stays as given.
function store.row_label(p, state, row)
  local own, label = votes_on(state, row), state.label
  if #own > 0 and #own < #state.votes then
    label = consensus(p, own)
  end
  label = label ~= '' and label or nil
  return label, label ~= nil and #own == 0
end

-- Annotators chose different classes, or duplicates were labeled differently.
local function in_conflict(p, state)
  local votes = deciding(state.votes)
  if #state.votes < 2 or votes[1].final then
    return false
  end
  for _, vote in ipairs(state.votes) do
    if vote.row ~= votes[1].row and store.row_label(p, state, vote.row) ~= state.label then
      return true
    end
  end
  return store.has_classes(p) and differ(votes)
end

local function tally(p, label, size, sign)
  if label == '' then
    p.ties = p.ties + sign
  elseif label then
    p.labeled, p.labeled_groups = p.labeled + sign * size, p.labeled_groups + sign
    for name in store.classes_in(store.has_classes(p) and label or '') do
      if redis.call('HINCRBY', p.prefix .. 'classes', name, sign * size) == 0 then
        redis.call('HDEL', p.prefix .. 'classes', name)
      end
    end
  end
end

-- After a change to the votes, the estimate or the group's size. Save the state afterwards.
function store.settle(p, state)
  local label = consensus(p, state.votes, state.estimate)
  local size = label and store.group_size(p, state.group)
  if label ~= state.label or size ~= state.size then
    tally(p, state.label, state.size, -1)
    tally(p, label, size, 1)
    if label then
      redis.call('HSET', p.prefix .. 'labels', state.group, label)
    else
      redis.call('HDEL', p.prefix .. 'labels', state.group)
    end
    state.label, state.size = label, size
  end
  local conflict = in_conflict(p, state) or nil
  if conflict and not state.conflict then
    redis.call('ZADD', p.prefix .. 'conflicts', state.group, state.group)
  elseif state.conflict and not conflict then
    redis.call('ZREM', p.prefix .. 'conflicts', state.group)
  end
  state.conflict = conflict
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
    closed = closed or authority(vote) ~= 2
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
  local group, vacant = state.group, store.vacancies(p, state) > 0
  if vacant and (returned or not state.queued) then
    p.queued = p.queued + 1
    redis.call('ZADD', p.prefix .. 'queue', p.queued, group)
  elseif state.queued and not vacant then
    redis.call('ZREM', p.prefix .. 'queue', group)
  end
  state.queued, state.group = vacant or nil, nil
  redis.call('HSET', p.prefix .. 'states', group, cjson.encode(state))
  state.group = group
end
