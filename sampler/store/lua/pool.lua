-- Rows, and the index from ids to rows. shard.c and index.c write these layouts.

local SHARD_ROWS = 4096
local ENTRY_BYTES = 16

store.SHARD_ROWS = SHARD_ROWS

local function u32_at(key, i)
  local bytes = redis.call('GETRANGE', key, 4 * i, 4 * i + 3)
  return #bytes == 4 and struct.unpack('<I4', bytes) or nil
end

function store.shard_size(p, shard)
  return u32_at(p.prefix .. 'shard:' .. shard, 0) or 0
end

-- The row's id, text and metadata, each ended by a NUL.
local function record(p, row)
  local key, at = p.prefix .. 'shard:' .. math.floor(row / SHARD_ROWS), 4 + 4 * (row % SHARD_ROWS)
  local first, after = struct.unpack('<I4I4', redis.call('GETRANGE', key, at, at + 7))
  return redis.call('GETRANGE', key, first, after - 1)
end

local function fields(p, row)
  local bytes = record(p, row)
  local id_end = string.find(bytes, '\0', 1, true)
  local text_end = string.find(bytes, '\0', id_end + 1, true)
  return string.sub(bytes, 1, id_end - 1), string.sub(bytes, id_end + 1, text_end - 1),
    string.sub(bytes, text_end + 1, -2)
end

function store.id(p, row)
  return (fields(p, row))
end

-- For a result. An annotator gets no metadata, which may hold other people's labels.
function store.shown(p, row)
  local id, text = fields(p, row)
  local item = { id = id, text = text }
  emit('shown', p, row, item)
  return item
end

function store.item(p, row)
  local id, text, metadata = fields(p, row)
  return { id = id, text = text, metadata = metadata ~= '' and raw(metadata) or {} }
end

function store.group(p, row)
  return p.groups < p.items
      and u32_at(p.prefix .. 'groups:' .. math.floor(row / SHARD_ROWS), row % SHARD_ROWS)
    or row
end

-- The sum of the index's values under a hash (16 hex digits or more), or nil.
local function look_up_hash(p, digest)
  local high, low = tonumber(string.sub(digest, 1, 8), 16), tonumber(string.sub(digest, 9, 16), 16)
  local hash, sum = struct.pack('<I4I4', low, high), nil
  for _, run in ipairs(p.runs) do
    local bucket = math.floor(high / 2 ^ (32 - run.bits))
    local entries = redis.call('HGET', p.prefix .. 'index:' .. run.name, bucket) or ''
    local at = string.find(entries, hash, 1, true)
    while at do
      if at % ENTRY_BYTES == 1 then
        sum = (sum or 0) + struct.unpack('<I4', entries, at + 8)
      end
      at = string.find(entries, hash, at + 1, true)
    end
  end
  return sum
end

local function look_up(p, name)
  return look_up_hash(p, redis.sha1hex(name))
end

store.find = look_up
-- The group of a text_fingerprint, written as 16 hex digits.
store.find_text = look_up_hash

function store.need_row(p, id)
  return look_up(p, id) or fail('not_found', "project '%s' has no item '%s'", p.name, id)
end

-- How many ids share the group's text.
function store.group_size(p, group)
  return 1 + (p.groups < p.items and look_up(p, '\0' .. group) or 0)
end

-- Iterates over a blob of u32.
function store.numbers_in(blob)
  local at = 1
  return function()
    if at < #blob then
      at = at + 4
      return (struct.unpack('<I4', blob, at - 4))
    end
  end
end

read('pool', function(p)
  store.refuse_scaling(p, 'export')
  return { uid = p.uid, shards = p.shards, items = p.items, groups = p.groups,
    dimension = p.dimension, sparse_pairs = p.sparse_pairs }
end)

-- Its rows, groups and vectors.
function store.shard_blobs(prefix, shard, with_vectors)
  return {
    redis.call('GET', prefix .. 'shard:' .. shard) or fail('not_found', 'no shard %d', shard),
    redis.call('GET', prefix .. 'groups:' .. shard) or '',
    with_vectors and redis.call('GET', prefix .. 'vectors:' .. shard) or '',
  }
end

read('shard', function(p, args)
  return {}, store.shard_blobs(p.prefix, args.shard, args.vectors)
end)

-- The records and vectors of as many of the rows in blobs[1] as fill a megabyte.
read('rows', function(p, args, blobs)
  local records, vectors, bytes = {}, {}, 0
  local width = args.vectors and 4 * p.dimension or 0
  for row in store.numbers_in(blobs[1]) do
    local shard, i = math.floor(row / SHARD_ROWS), row % SHARD_ROWS
    if i >= store.shard_size(p, shard) then
      fail('not_found', "project '%s' has no row %d", p.name, row)
    end
    records[#records + 1] = record(p, row)
    if width > 0 then
      vectors[#records] =
        redis.call('GETRANGE', p.prefix .. 'vectors:' .. shard, i * width, (i + 1) * width - 1)
    end
    bytes = bytes + #records[#records] + width
    if bytes > 2 ^ 20 then
      break
    end
  end
  return { rows = #records }, { table.concat(records), table.concat(vectors) }
end)
