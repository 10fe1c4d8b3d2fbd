-- Which groups were offered by chance and not for their content. Only their labels make an honest
-- test set.
--
-- drawn  a bit for each such group

local PICK_BYTES = 12
local MOST_MARKED = 10000 -- of one round, so that publishing stays short

on('drawn', function(p, group)
  if p.task ~= 'scaling' then
    redis.call('SETBIT', p.prefix .. 'drawn', group, 1)
  end
end)

-- Blob 1 has the groups of the ranking, and blob 2 its first picks, each ending in its top-up flag.
on('published', function(p, r, _, blobs)
  local n = #blobs[2] / PICK_BYTES
  for i = math.max(0, n - MOST_MARKED), n - 1 do
    if r.strategy == 'random' or struct.unpack('<I4', blobs[2], i * PICK_BYTES + 9) == 1 then
      emit('drawn', p, (struct.unpack('<I4', blobs[1], 4 * i + 1)))
    end
  end
end)

read('drawn', function(p)
  return {}, { redis.call('GET', p.prefix .. 'drawn') or '' }
end)
