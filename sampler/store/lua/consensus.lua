-- From votes to a label. A vote is { by, value, final }, and stands for `n` equal ones if it has that.

local IMPORT = 'import' -- the annotator of labels that came with the items

store.IMPORT = IMPORT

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

local function total(votes)
  local sum = 0
  for _, vote in ipairs(votes) do
    sum = sum + (vote.n or 1)
  end
  return sum
end

local function most_frequent(votes)
  local counts, best, most = {}, '', 0
  for _, vote in ipairs(votes) do
    local count = (counts[vote.value] or 0) + (vote.n or 1)
    counts[vote.value] = count
    if count >= most then
      best, most = count > most and vote.value or '', count
    end
  end
  return best
end

local function classes_of_most(votes)
  local counts, kept, half = {}, {}, total(votes) / 2
  for _, vote in ipairs(votes) do
    for name in store.classes_in(vote.value) do
      counts[name] = (counts[name] or 0) + (vote.n or 1)
    end
  end
  for name, count in pairs(counts) do
    kept[#kept + 1] = count > half and name or nil
  end
  table.sort(kept, store.in_byte_order)
  return table.concat(kept, '\031')
end

local function mean(votes)
  local sum, n = 0, total(votes)
  for _, vote in ipairs(votes) do
    sum = sum + tonumber(vote.value) / n * (vote.n or 1)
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

-- A label, '' for a tie, or nil for no votes; then whether the votes that decide it differ, and
-- whether it is final. Judgments are not combined: the first stands in.
function store.consensus(p, votes, estimate)
  votes = #votes > 1 and deciding(votes) or votes
  if not differ(votes) or not COMBINE[p.task] then
    return votes[1] and votes[1].value, false, votes[1] and votes[1].final
  end
  return estimate or COMBINE[p.task](votes), true, false
end
