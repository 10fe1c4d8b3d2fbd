-- The vectors that an encoder has made of a pool, shard by shard and in order. See docs/store.md.

local CLAIM_MS = 60000
local HEADER_BYTES = 8 -- then a f32 scale for each row, then each row's i16 values

local function state_key(p, encoder)
  return p.prefix .. 'embedding:' .. redis.sha1hex(encoder)
end

local function load_state(p, args)
  if p.uid ~= args.uid then
    fail('canceled', "project '%s' was replaced", p.name)
  end
  local stored = redis.call('GET', state_key(p, args.encoder))
  return stored and cjson.decode(stored) or { shards = 0 }
end

local function shard_key(p, args, shard)
  return state_key(p, args.encoder) .. ':' .. shard
end

read('embedding_state', load_state)

-- Changes the state for the one server that does the work. With a blob, adds the next shard.
write('embedding_advance', function(p, args, blobs)
  local state = load_state(p, args)
  if state.owner and state.owner ~= args.owner and state.claimed_at + CLAIM_MS > now() then
    fail('canceled', 'another server is embedding the pool')
  elseif state.identity and args.identity and state.identity ~= args.identity then
    fail('conflict', 'it is no longer the model that made the stored vectors: give it a new name')
  end
  state.identity = state.identity or args.identity
  state.dimension = state.dimension or args.dimension
  if blobs[1] and args.shard == state.shards then
    redis.call('SET', shard_key(p, args, args.shard), blobs[1])
    state.shards = state.shards + 1
  end
  state.owner, state.claimed_at, state.error = not args.last and args.owner or nil, now(), args.error
  redis.call('SET', state_key(p, args.encoder), cjson.encode(state))
  if args.last and not args.error and p.goal then
    emit('retrain', p) -- the goal waits for the encoder's model
  end
  return state
end)

local function need_shard(p, args, state, shard)
  if shard >= state.shards then
    fail('not_found', 'shard %d has no vectors yet', shard)
  end
  return shard_key(p, args, shard)
end

read('embedding_shard', function(p, args)
  return {}, { redis.call('GET', need_shard(p, args, load_state(p, args), args.shard)) }
end)

-- The blob holds a u32 for each row that is wanted. Gives their scales and their values.
read('embedding_rows', function(p, args, blobs)
  local state = load_state(p, args)
  local row_bytes = 2 * state.dimension
  local sizes, scales, values = {}, {}, {}
  for at = 1, #blobs[1], 4 do
    local row = struct.unpack('<I4', blobs[1], at)
    local key = need_shard(p, args, state, math.floor(row / args.shard_rows))
    local i = row % args.shard_rows
    sizes[key] = sizes[key] or struct.unpack('<I4', redis.call('GETRANGE', key, 0, 3))
    local scale_at = HEADER_BYTES + 4 * i
    local values_at = HEADER_BYTES + 4 * sizes[key] + i * row_bytes
    scales[#scales + 1] = redis.call('GETRANGE', key, scale_at, scale_at + 3)
    values[#values + 1] = redis.call('GETRANGE', key, values_at, values_at + row_bytes - 1)
  end
  return {}, { table.concat(scales), table.concat(values) }
end)
