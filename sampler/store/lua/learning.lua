-- Whether more labels still help. See docs/strategies.md.
--
-- A checkpoint is a round's cross-validated accuracy, and how well its predictions agree with those
-- of the checkpoint before (Bloodgood and Vijay-Shanker's stabilizing predictions).

local STABLE, WINDOW = 0.98, 3

read('checkpoint_last', function(p)
  local last = redis.call('LINDEX', p.prefix .. 'checkpoints', -1)
  return last and cjson.decode(last) or {}, { redis.call('GET', p.prefix .. 'gauge') or '' }
end)

-- Part of publishing, so that only the round's present owner writes one. Blob 6 is its gauge.
on('published', function(p, r, args, blobs)
  if args.checkpoint then
    args.checkpoint.round = r.round
    redis.call('RPUSH', p.prefix .. 'checkpoints', cjson.encode(args.checkpoint))
    redis.call('SET', p.prefix .. 'gauge', blobs[6])
  end
end)

local function advise(checkpoints)
  local lowest, counted = 1, 0
  for i = math.max(1, #checkpoints - WINDOW + 1), #checkpoints do
    if checkpoints[i].stability then
      lowest, counted = math.min(lowest, checkpoints[i].stability), counted + 1
    end
  end
  if checkpoints[#checkpoints].one_answer then
    return 'go on: the model gives every text the same label'
  elseif counted < WINDOW then
    return 'go on: too few rounds with new labels to tell'
  elseif lowest < STABLE then
    return string.format('go on: predictions still change (stability %.3f, below %g)', lowest, STABLE)
  end
  return string.format('consider stopping: predictions have settled (stability %g or more, %d times running)',
    STABLE, WINDOW)
end

on('status', function(p, result)
  local checkpoints = redis.call('LRANGE', p.prefix .. 'checkpoints', 0, -1)
  for i, stored in ipairs(checkpoints) do
    checkpoints[i] = cjson.decode(stored)
  end
  if #checkpoints > 0 then
    result.learning, result.advice = checkpoints, advise(checkpoints)
  end
end)
