-- From votes to a label.
--
-- vote  = { by, value, source, final }, which stands for `n` equal ones if it has that
-- tally = { n, classes = { [name] = votes }, sums = { [magnitude] = { n, sum } } }: many people's votes
--         in a size that does not grow with their number
--
-- A vote's source is a person; a ruling, which is a person's final label; an import; a model; or a
-- person who is excluded (people.lua). The first release stored no source, and knew imports by the
-- name that they are still shown under.

local IMPORT = 'import'
local NONE_APPLIES = '\031'

-- The votes of the highest rank decide. Those of rank 0 decide nothing.
local RANK = { ruling = 3, person = 2, import = 1, model = 0, excluded = 0 }

store.IMPORT = IMPORT

-- Of a vote or an event.
local function source_of(vote)
  return vote.source or vote.final and 'ruling' or vote.by == IMPORT and 'import' or 'person'
end

store.source_of = source_of

function store.is_persons(vote)
  return RANK[source_of(vote)] >= RANK.person
end

-- A voter is { by, source }. A person's ruling replaces their plain vote, and the other way round.
function store.is_same_voter(a, b)
  return a.by == b.by and (source_of(a) == source_of(b) or store.is_persons(a) and store.is_persons(b))
end

-- Keeps no zero.
function store.add_count(counts, key, change)
  if key then
    local count = (counts[key] or 0) + change
    counts[key] = count ~= 0 and count or nil
  end
end

-- Scores are summed by their magnitude, so that a huge one that is taken back rounds no others.
local function tally_score(tally, score, change)
  local magnitude = tostring(math.floor(select(2, math.frexp(score)) / 8))
  local n, sum = unpack(tally.sums[magnitude] or { 0, 0 })
  tally.sums[magnitude] = n + change > 0 and { n + change, sum + change * score } or nil
end

-- Returns the tally, which is made if need be, or nil once it is empty.
function store.tally_vote(p, tally, value, change)
  tally = tally or { n = 0, classes = {}, sums = {} }
  tally.n = tally.n + change
  if p.task == 'regress' then
    tally_score(tally, tonumber(value), change)
  elseif value == NONE_APPLIES then
    store.add_count(tally.classes, value, change)
  else
    for name in store.classes_in(value) do
      store.add_count(tally.classes, name, change)
      spend(1)
    end
  end
  return tally.n > 0 and tally or nil
end

local function tally_of(p, votes, crowd)
  local tally = crowd and cmsgpack.unpack(cmsgpack.pack(crowd))
  for _, vote in ipairs(votes) do
    tally = store.tally_vote(p, tally, vote.value, vote.n or 1)
  end
  return tally
end

-- The latest ruling; or else all votes of the highest rank. Also that rank.
local function deciding(votes, top)
  local kept = {}
  for _, vote in ipairs(votes) do
    local rank = RANK[source_of(vote)]
    if rank > top or rank == RANK.ruling then
      top, kept = rank, {}
    end
    kept[#kept + 1] = rank == top and vote or nil
  end
  return kept, top
end

local COMBINE = {}

function COMBINE.classify(tally)
  local best, most = '', 0
  for name, count in pairs(tally.classes) do
    if count >= most then
      best, most = count > most and name or '', count
    end
  end
  return best
end

function COMBINE.multilabel(tally)
  local kept = {}
  for name, count in pairs(tally.classes) do
    kept[#kept + 1] = count > tally.n / 2 and name or nil
  end
  store.sort_classes(kept)
  return table.concat(kept, '\031')
end

function COMBINE.regress(tally)
  local total = 0
  for _, part in pairs(tally.sums) do
    total = total + part[2]
  end
  return string.format('%.12g', total / tally.n)
end

-- Judgments are not combined: any one stands in.
function COMBINE.scaling(tally)
  return (next(tally.classes))
end

local function are_alike(votes)
  for _, vote in ipairs(votes) do
    if vote.value ~= votes[1].value then
      return false
    end
  end
  return true
end

local function classes_differ(tally)
  for _, count in pairs(tally.classes) do
    if count ~= tally.n then
      return true
    end
  end
  return false
end

-- A label, '' for a tie, or nil for no votes; then whether the votes that decide it name different
-- classes, and whether it is final. `crowd` is a tally of more people's votes, or nil.
function store.consensus(p, all_votes, crowd, estimate)
  local votes, rank = deciding(all_votes, crowd and RANK.person or RANK.import)
  if rank == RANK.ruling or not crowd and are_alike(votes) then
    return votes[1] and votes[1].value, false, rank == RANK.ruling
  end
  local tally = tally_of(p, votes, crowd)
  local disputed = store.has_classes(p) and classes_differ(tally)
  return disputed and estimate or COMBINE[p.task](tally), disputed, false
end
