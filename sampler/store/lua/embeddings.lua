-- The vectors that an encoder has made of some of a pool's rows. See docs/store.md.
--
-- A vector is a f32 scale, then i16 values. The first `state.shards` shards may also have a string
-- from an earlier release: a header, every row's scale, then every row's values.

local HEADER_BYTES = 8
local FORGOTTEN = '\255\255\255\255' -- in place of a scale in such a string

local function state_key(p, encoder)
  return p.prefix .. 'embedding:' .. redis.sha1hex(encoder)
end

local function rows_key(key, shard)
  return key .. ':rows:' .. shard
end

local function load_state(p, args)
  if store.pool_uid(p) ~= args.uid then
    fail('canceled', "project '%s' was replaced or edited", p.name)
  end
  local stored = redis.call('GET', state_key(p, args.encoder))
  return stored and cjson.decode(stored) or { shards = 0 }
end

read('embedding_state', load_state)

-- Names the model behind an encoder. With blobs, keeps vectors: a u32 row for each, and themselves.
write('embedding_keep', function(p, args, blobs)
  local state, key = load_state(p, args), state_key(p, args.encoder)
  if not state.identity then
    state = { shards = 0, identity = args.identity, dimension = args.dimension }
    redis.call('SET', key, cjson.encode(state))
  elseif state.identity ~= args.identity then
    fail('conflict', 'it is no longer the model that made the stored vectors: give it a new name')
  end
  local size = 4 + 2 * state.dimension
  for i = 0, #(blobs[1] or '') / 4 - 1 do
    local row = struct.unpack('<I4', blobs[1], 4 * i + 1)
    local vector = string.sub(blobs[2], i * size + 1, (i + 1) * size)
    redis.call('HSET', rows_key(key, math.floor(row / args.shard_rows)), row, vector)
  end
  return state
end)

-- The offsets of row i's scale and values in a shard's string, or nothing where it has no such row.
local function place_in_string(key, i, dimension)
  local header = redis.call('GETRANGE', key, 0, 3)
  local n = #header == 4 and struct.unpack('<I4', header) or 0
  if i < n then
    return HEADER_BYTES + 4 * i, HEADER_BYTES + 4 * n + 2 * dimension * i
  end
end

local function read_from_string(key, i, dimension)
  local scale_at, values_at = place_in_string(key, i, dimension)
  local scale = scale_at and redis.call('GETRANGE', key, scale_at, scale_at + 3)
  return scale and scale ~= FORGOTTEN
    and scale .. redis.call('GETRANGE', key, values_at, values_at + 2 * dimension - 1)
end

-- The blob holds a u32 for each row that is wanted. Gives a byte for each, 1 where it has a vector,
-- and those vectors.
read('embedding_rows', function(p, args, blobs)
  local state, key = load_state(p, args), state_key(p, args.encoder)
  local flags, vectors = {}, {}
  for at = 1, #blobs[1], 4 do
    local row = struct.unpack('<I4', blobs[1], at)
    local shard = math.floor(row / args.shard_rows)
    local vector = redis.call('HGET', rows_key(key, shard), row)
      or shard < state.shards
      and read_from_string(key .. ':' .. shard, row % args.shard_rows, state.dimension)
    flags[#flags + 1] = vector and '\1' or '\0'
    vectors[#vectors + 1] = vector or nil
  end
  return {}, { table.concat(flags), table.concat(vectors) }
end)

-- Wipes the vectors of some of a shard's rows, by their numbers in the pool. `key` is an encoder's
-- state key. Rounds make them again as they need them.
function store.forget_vectors(_, key, shard, rows)
  local state = cjson.decode(redis.call('GET', key))
  for _, row in ipairs(rows) do
    redis.call('HDEL', rows_key(key, shard), row)
    local whole = key .. ':' .. shard
    local scale_at, values_at = place_in_string(whole, row % store.SHARD_ROWS, state.dimension or 0)
    if scale_at then
      redis.call('SETRANGE', whole, scale_at, FORGOTTEN)
      redis.call('SETRANGE', whole, values_at, string.rep('\0', 2 * state.dimension))
    end
  end
end
