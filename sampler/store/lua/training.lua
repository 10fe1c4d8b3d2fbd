-- What rounds train on, read and kept at a cost that follows what has changed.
--
-- In round:N
--   labels         whole. Or else `changes` to those of the round `base`
--   uses           how many rounds need its labels, once others do
--   map            its data map. Or else, for a large one, the name of its `space`

local AUTOMATIC_MAPS_KEPT = 20
local round_key = store.round_key

local function keep_training(p, r, args, map, labels)
  local key = round_key(p, r.round)
  if args.base then
    redis.call('HSETNX', round_key(p, args.base), 'uses', 1)
    redis.call('HINCRBY', round_key(p, args.base), 'uses', 1)
    redis.call('HSET', key, 'base', args.base, 'changes', labels)
  else
    redis.call('HSET', key, 'labels', labels)
  end
  if args.map_is_left_out then
    redis.call('HSET', key, 'space', args.space)
  else
    redis.call('HSET', key, 'map', map)
  end
  p.mapped_round = (args.map_is_left_out or #map > 0) and r.round or p.mapped_round
end

local function forget_training(p, number)
  local key = round_key(p, number)
  local holder = round_key(p, redis.call('HGET', key, 'base') or number)
  redis.call('HDEL', key, 'map', 'space', 'base', 'changes')
  if redis.call('HINCRBY', holder, 'uses', -1) <= 0 then
    redis.call('HDEL', holder, 'labels', 'uses')
  end
end

on('published', function(p, r, args, blobs)
  keep_training(p, r, args, blobs[3], blobs[4])
  local old = store.round(p, r.round - AUTOMATIC_MAPS_KEPT)
  if old and old.automatic and old.round ~= p.mapped_round then
    forget_training(p, old.round)
  end
end)

-- A round's record, with its data map, labels, feature space and changes to the labels. By default,
-- the last round that has a map; with `latest`, the last that is done.
read('round_training', function(p, args)
  local number = args.latest and p.last_round or args.round or p.mapped_round
  if not number then
    fail('not_found', "project '%s' has no data map yet: it needs a round with two different labels",
      p.name)
  end
  local r = store.need_round(p, number)
  local map, its_space, base, changes =
    unpack(redis.call('HMGET', round_key(p, r.round), 'map', 'space', 'base', 'changes'))
  local labels = redis.call('HGET', round_key(p, base or r.round), 'labels')
  local space = (args.latest or its_space and its_space == p.space) and redis.call('GET', p.prefix .. 'space')
  r.shards = space and tonumber(string.match(p.space, '^%d+/(%d+)/')) or nil -- the space's name has them
  r.uid, r.map_is_left_out = store.pool_uid(p), its_space and true or nil
  return store.describe_round(r), { map or '', labels or '', space or '', changes or '' }
end)

-- The log names the groups whose answers have changed, but for those that p.relabelings counts.
on('answer', function(p, state)
  if state.last ~= p.events then
    p.relabelings = (p.relabelings or 0) + 1
  end
end)

read('answers_version', function(p)
  return { uid = store.pool_uid(p), events = p.events, version = p.task .. ':' .. (p.relabelings or 0) }
end)

-- For label_changes.h, as NUL-ended fields.
read('answers_of_events', function(p, args)
  local fields = {}
  while args.first <= args.last and has_time() do
    local group = store.group(p, store.event_as_logged(p, args.first).row)
    local label = redis.call('HGET', p.prefix .. 'labels', group)
    local answer = label and '=' .. label
      or redis.call('SISMEMBER', p.prefix .. 'skipped', group) == 1 and 's' or '-'
    fields[#fields + 1], args.first = group .. '\0' .. answer .. '\0', args.first + 1
    spend(4, #answer)
  end
  return { more = args.first <= args.last and args or nil }, { table.concat(fields) }
end)
