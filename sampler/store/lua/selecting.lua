-- The filters on items that need their votes. sieve.c has the others.

local FEW_STATES = 8000

local TESTS = {
  skipped = function(state) return store.answer_of(state) == false end,
  disputed = function(state) return state.conflict end,
  tied = function(state) return state.label == '' end,
}

local function has_vote_by(p, state, annotator)
  for _, vote in ipairs(state.votes) do
    if vote.by == annotator then
      return true
    end
  end
  return store.has_voted(p, state, annotator)
end

-- For the first groups in blobs[1], a byte: 1 where args.state and args.by hold, and otherwise 0.
read('match_groups', function(p, args, blobs)
  local matches, next_group, test = {}, store.numbers_in(blobs[1]), TESTS[args.state or '']
  repeat
    local groups = {}
    for i = 1, 32 do
      groups[i] = next_group()
    end
    for i, stored in ipairs(groups[1] and redis.call('HMGET', p.prefix .. 'states', unpack(groups)) or {}) do
      local state = stored and store.decode_state(groups[i], stored)
      local holds = state and (not test or test(state)) and (not args.by or has_vote_by(p, state, args.by))
      matches[#matches + 1] = holds and '\1' or '\0'
      spend(1)
    end
  until not groups[32] or not has_time()
  return {}, { table.concat(matches) }
end)

-- The groups that people have had anything to do with, as NUL-ended fields, if they are few.
read('touched_groups', function(p)
  if redis.call('HLEN', p.prefix .. 'states') > FEW_STATES then
    return { are_many = true }
  end
  local groups = redis.call('HKEYS', p.prefix .. 'states')
  groups[#groups + 1] = ''
  return {}, { table.concat(groups, '\0') }
end)

read('shard_location', function(p)
  return { location = p.prefix .. 'shard:' }
end)
