-- The classes that `next` shows with an item. A round works them out, so that nobody waits.
--
-- What is shown sways people. So it is withheld where their answer measures a model: on audit items
-- and other random draws, and on second opinions. It is also withheld on a share of the rest, so that
-- an item without it need not be an audit's.
--
-- likeliest          group -> a JSON array of class names, for the head of the latest ranking
-- p.hides_likeliest  the setting

local WITHHELD_EVERY = 5

on('configure', function(p, args)
  if args.likeliest then
    p.hides_likeliest = args.likeliest == 'off' or nil
  end
end)

on('describe', function(p, result)
  result.likeliest = p.hides_likeliest and 'off' or 'on'
end)

on('claim', function(p, claimed)
  claimed.likeliest = not p.hides_likeliest
end)

-- args.likeliest has groups and their texts in turn, and args.drawn the ranking's random draws.
on('published', function(p, _, args)
  redis.call('UNLINK', p.prefix .. 'likeliest')
  if args.likeliest and #args.likeliest > 0 then
    redis.call('HSET', p.prefix .. 'likeliest', unpack(args.likeliest))
  end
  for _, group in ipairs(args.drawn or {}) do
    emit('drawn', p, group)
  end
end)

on('editing', function(p)
  redis.call('UNLINK', p.prefix .. 'likeliest')
end)

local function is_withheld(p, group)
  local is_auditing = p.goal and p.goal.phase == 'auditing'
  return tonumber(string.sub(redis.sha1hex(p.uid .. group), 1, 4), 16) % WITHHELD_EVERY == 0
    or store.is_drawn(p, group)
    or redis.call('HEXISTS', p.prefix .. 'labels', group) == 1
    or is_auditing and redis.call('GETBIT', p.prefix .. 'audit:drawn', group) == 1
end

on('shown', function(p, row, item)
  local names = p.last_round and not p.hides_likeliest and redis.call('HGET', p.prefix .. 'likeliest', row)
  if names then
    item.likeliest = not is_withheld(p, row) and raw(names) or nil
    spend(6, #names)
  end
end)
