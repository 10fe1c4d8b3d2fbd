-- Rows, and the index from ids to rows. shard.c and index.c write these layouts.
--
-- shard:N, groups:N, vectors:N  up to SHARD_ROWS rows; their groups, where any is a duplicate; their
--                               imported vectors
-- index:N                       a run of the index, by bucket. p.runs lists them
-- resized                       group -> what edits have added to the index's count of its duplicates

local SHARD_ROWS = 4096
local ENTRY_BYTES = 16
local MAX_ID = 1024 -- bytes

store.SHARD_ROWS = SHARD_ROWS
store.REMOVED = 2 ^ 32 - 1 -- the group of a row that is no longer in the pool

-- Whatever is cached of a pool is kept under this, so an edit of its rows leaves nothing stale.
function store.pool_uid(p)
  return p.revision and p.uid .. '.' .. p.revision or p.uid
end

local function has_groups(p)
  return p.groups < p.items or p.revision
end

local function u32_at(key, i)
  local bytes = redis.call('GETRANGE', key, 4 * i, 4 * i + 3)
  return #bytes == 4 and struct.unpack('<I4', bytes) or nil
end

function store.shard_size(p, shard)
  return u32_at(p.prefix .. 'shard:' .. shard, 0) or 0
end

-- The row's id, text and metadata, each ended by a NUL; or up to `most` bytes of that.
local function record(p, row, most)
  local key, at = p.prefix .. 'shard:' .. math.floor(row / SHARD_ROWS), 4 + 4 * (row % SHARD_ROWS)
  local first, after = struct.unpack('<I4I4', redis.call('GETRANGE', key, at, at + 7))
  local size = math.min(after - first, most or math.huge)
  spend(5, size)
  return redis.call('GETRANGE', key, first, first + size - 1)
end

local function fields(p, row)
  local bytes = record(p, row)
  local id_end = string.find(bytes, '\0', 1, true)
  local text_end = string.find(bytes, '\0', id_end + 1, true)
  return string.sub(bytes, 1, id_end - 1), string.sub(bytes, id_end + 1, text_end - 1),
    string.sub(bytes, text_end + 1, -2)
end

function store.id(p, row)
  return (string.match(record(p, row, MAX_ID + 1), '^%Z*'))
end

-- For a result. Of the metadata, an annotator gets only what shown_metadata.lua adds.
function store.shown(p, row)
  local id, text, metadata = fields(p, row)
  local item = { id = id, text = text }
  emit('shown', p, row, item, metadata)
  return item
end

function store.item(p, row)
  local id, text, metadata = fields(p, row)
  return { id = id, text = text, metadata = metadata ~= '' and raw(metadata) or {} }
end

function store.group(p, row)
  return has_groups(p) and u32_at(p.prefix .. 'groups:' .. math.floor(row / SHARD_ROWS), row % SHARD_ROWS)
    or row
end

function store.is_removed(p, row)
  return p.revision ~= nil and store.group(p, row) == store.REMOVED
end

-- From 16 hex digits or more: the hash as it is stored, and its high half.
local function parse_hash(digest)
  local high, low = tonumber(string.sub(digest, 1, 8), 16), tonumber(string.sub(digest, 9, 16), 16)
  return struct.pack('<I4I4', low, high), high
end

-- The entries of the run's bucket for a hash, and where they are.
local function read_bucket(p, run, high)
  local key, bucket = p.prefix .. 'index:' .. run.name, math.floor(high / 2 ^ (32 - run.bits))
  spend(8)
  return redis.call('HGET', key, bucket) or '', key, bucket
end

-- For an id or a text, which have one entry. Without a value, removes it.
function store.set_index(p, digest, value, text_hash)
  local hash, high = parse_hash(digest)
  for i, run in ipairs(p.runs) do
    local entries, key, bucket = read_bucket(p, run, high)
    local at = string.find(entries, hash, 1, true)
    while at and at % ENTRY_BYTES ~= 1 do
      at = string.find(entries, hash, at + 1, true)
    end
    local kept = at and string.sub(entries, 1, at - 1) .. string.sub(entries, at + ENTRY_BYTES) or entries
    local added = value and i == #p.runs and hash .. struct.pack('<I4I4', value, text_hash or 0) or ''
    if at or added ~= '' then
      redis.call('HSET', key, bucket, kept .. added)
      spend(6)
    end
  end
end

-- The sum of the index's values under a hash, or nil.
local function look_up_hash(p, digest)
  local hash, high = parse_hash(digest)
  local sum
  for _, run in ipairs(p.runs) do
    local entries = read_bucket(p, run, high)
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

-- Refuses an unknown id, and then calls visit(row, id) as far as there is time. Returns for how many.
function store.each_row(p, ids, visit)
  local rows = {}
  for i, id in ipairs(ids) do
    rows[i] = store.need_row(p, id)
  end
  for i, row in ipairs(rows) do
    visit(row, ids[i])
    if not has_time() then
      return i
    end
  end
  return #rows
end

-- Refuses an unknown id, before a change that takes several calls begins.
read('check_ids', function(p, args)
  for _, id in ipairs(args.ids) do
    store.need_row(p, id)
  end
end)

-- How many ids share the group's text.
function store.group_size(p, group)
  local size = 1 + (has_groups(p) and look_up(p, '\0' .. group) or 0)
  if not p.revision then
    return size
  end
  return size + (redis.call('HGET', p.prefix .. 'resized', group) or 0)
    - (store.group(p, group) == group and 0 or 1)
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
  return { uid = store.pool_uid(p), shards = p.shards, items = p.items, groups = p.groups,
    removed = p.removed, dimension = p.dimension, sparse_pairs = p.sparse_pairs }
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

-- The records and vectors of as many of the rows in blobs[1] as there is time for.
read('rows', function(p, args, blobs)
  local records, vectors = {}, {}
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
    spend(2, width)
    if not has_time() then
      break
    end
  end
  return { rows = #records }, { table.concat(records), table.concat(vectors) }
end)
