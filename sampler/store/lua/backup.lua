-- Backups. A piece of one is a list of strings: a key's name within the project, its type, and some
-- of its contents. Unlike DUMP's output, that reads the same on every Redis and Valkey.

local PAGE = 1000
local STRING_PAGE = 2 ^ 20
local LARGE_RUN = 500000

local function pack(values)
  local parts = {}
  for i, value in ipairs(values) do
    parts[i] = struct.pack('<I4', #value) .. value
  end
  return table.concat(parts)
end

local function unpack_piece(piece)
  local values, at = {}, 1
  while at <= #piece do
    local size = at + 3 <= #piece and struct.unpack('<I4', piece, at) or #piece
    if at + 3 + size > #piece then
      fail('input', 'the backup is damaged')
    end
    values[#values + 1], at = string.sub(piece, at + 4, at + 3 + size), at + 4 + size
  end
  return values
end

-- Such a key is not worth a copy. A large run of the index ends only with an import as large.
local function is_lasting(p, name)
  local kind, number = string.match(name, '^(%a+):(%d+)$')
  for _, run in ipairs(kind == 'index' and p.runs or {}) do
    if run.name == tonumber(number) then
      return run.entries > LARGE_RUN
    end
  end
  return kind == 'shard' or kind == 'groups' or kind == 'vectors'
    or string.find(name, '^embedding:%x+:%d+$') ~= nil
end

-- Copies what can change, so that the backup shows one moment while work goes on.
write('backup_start', function(p, args)
  local copy, names = store.scratch(p.name, args.upload), {}
  for i, key in ipairs(redis.call('KEYS', p.prefix .. '*')) do
    names[i] = string.sub(key, #p.prefix + 1)
    if not is_lasting(p, names[i]) then
      redis.call('COPY', key, copy .. names[i], 'REPLACE')
    end
  end
  redis.call('SET', copy .. 'source', p.prefix)
  table.sort(names)
  return { names = list(names), project = p.name, items = p.items, labeled = p.labeled }, { cjson.encode(p) }
end)

local function scan(command)
  return function(key, cursor)
    local page = redis.call(command, key, cursor, 'COUNT', PAGE)
    return page[2], page[1] ~= '0' and page[1] or nil
  end
end

-- Each gives some strings, and the next cursor or nil.
local READERS = { hash = scan('HSCAN'), set = scan('SSCAN'), zset = scan('ZSCAN') }

function READERS.string(key, cursor)
  local after = cursor + STRING_PAGE
  return { redis.call('GETRANGE', key, cursor, after - 1) },
    after < redis.call('STRLEN', key) and tostring(after) or nil
end

function READERS.list(key, cursor)
  local after = cursor + 8 -- a list's entries may be large
  return redis.call('LRANGE', key, cursor, after - 1),
    after < redis.call('LLEN', key) and tostring(after) or nil
end

function READERS.stream(key, cursor)
  local values, entries = {}, redis.call('XRANGE', key, '(' .. cursor .. (cursor == '0' and '-0' or ''),
    '+', 'COUNT', PAGE)
  for i, entry in ipairs(entries) do
    values[2 * i - 1], values[2 * i] = entry[1], pack(entry[2])
  end
  return values, #entries == PAGE and entries[PAGE][1] or nil
end

read_any('backup_read', function(name, args)
  local copy = store.scratch_prefix(name, args.upload)
  local source = store.is_kept(copy) and redis.call('GET', copy .. 'source') or store.expired()
  local key = (redis.call('EXISTS', copy .. args.name) == 1 and copy or source) .. args.name
  local kind = redis.call('TYPE', key).ok
  if not READERS[kind] then
    fail('conflict', 'the project was deleted or got a large import meanwhile; back it up again')
  end
  local values, cursor = READERS[kind](key, args.cursor)
  return { cursor = cursor }, { pack({ args.name, kind }) .. pack(values) }
end)

-- How many strings make an element, and how to add one.
local WRITERS = {
  string = { 1, function(key, a) redis.call('APPEND', key, a) end },
  list = { 1, function(key, a) redis.call('RPUSH', key, a) end },
  set = { 1, function(key, a) redis.call('SADD', key, a) end },
  hash = { 2, function(key, a, b) redis.call('HSET', key, a, b) end },
  zset = { 2, function(key, a, b) redis.call('ZADD', key, b, a) end },
  stream = { 2, function(key, a, b) redis.call('XADD', key, a, unpack(unpack_piece(b))) end },
}

local function refuse_existing(name)
  if redis.call('EXISTS', project_key(name)) == 1 then
    fail('conflict', "there is a project '%s' already; delete it, or restore under another name", name)
  end
end

write_any('restore_put', function(name, args, blobs)
  refuse_existing(name)
  local values = unpack_piece(blobs[1] or '')
  local writer = WRITERS[values[2] or ''] or fail('input', 'the backup is damaged')
  local prefix = store.scratch(name, args.upload)
  for i = 3, #values - writer[1] + 1, writer[1] do
    writer[2](prefix .. values[1], values[i], values[i + 1])
  end
  redis.call('INCR', prefix .. 'restored')
end)

-- blobs[1] is the project's record. The scratch prefix becomes the project's.
write_any('restore_commit', function(name, args, blobs)
  refuse_existing(name)
  local prefix, ok, p = store.scratch(name, args.upload), pcall(cjson.decode, blobs[1])
  if not ok or type(p) ~= 'table' or p.format ~= FORMAT then
    fail('input', 'the backup is not in store format %d, which this cartal reads', FORMAT)
  elseif tonumber(redis.call('GET', prefix .. 'restored') or 0) ~= args.pieces then
    store.expired()
  end
  redis.call('DEL', prefix .. 'restored')
  redis.call('ZREM', TRASH, prefix)
  p.name, p.prefix, p.uid = name, prefix, string.sub(prefix, -17, -2)
  if redis.call('EXISTS', prefix .. 'pending') == 1 then
    redis.call('SADD', IMPORTING, name)
  end
  emit('restore', p)
  store.add_project(p)
  return { project = name, items = p.items, labeled = p.labeled }
end)
