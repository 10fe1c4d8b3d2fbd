-- Backups. A piece of one is a list of strings: a key's name within the project, its type, and some
-- of its contents. Unlike DUMP's output, that reads the same on every Redis and Valkey.
--
-- A backup reads a snapshot (snapshots.lua). A restore writes under a scratch prefix, which then
-- becomes the project's. `restored` counts its pieces until then.

local STRING_PAGE = 2 ^ 18
local MOST_STRINGS = 20000 -- in a piece. cartal writes about 2,000 at most

local function damaged()
  fail('input', 'the backup is damaged')
end

-- Adds strings to a piece, which is joined in the end.
local function put(piece, ...)
  for _, value in ipairs({ ... }) do
    piece[#piece + 1] = struct.pack('<I4', #value)
    piece[#piece + 1] = value
    spend(1.5, 2 * #value)
  end
end

local function unpack_piece(piece)
  local values, at = {}, 1
  while at <= #piece do
    local size = at + 3 <= #piece and struct.unpack('<I4', piece, at) or #piece
    if at + 3 + size > #piece or #values == MOST_STRINGS then
      damaged()
    end
    values[#values + 1] = string.sub(piece, at + 4, at + 3 + size)
    at = at + 4 + size
  end
  return values
end

write_any('backup_start', function(name, args)
  local p = need_project(name)
  local others = p.snapshots
  p.snapshots = nil
  local record = cjson.encode(p)
  p.snapshots = others
  store.take_snapshot(p, args.upload)
  save_project(p, 'unchanged')
  return { project = p.name, items = p.items, labeled = p.labeled, record = record }
end)

-- Each reader adds to the piece from a cursor on, and gives the next cursor or nil.
local READERS = {}

-- First the members that are as they were, then, with a cursor that starts with 'w', the others.
local function member_reader(command)
  return function(piece, from, cursor)
    local put_member = command == 'SSCAN' and function(member) put(piece, member) end
      or function(member, value) put(piece, member, value) end
    if string.sub(cursor, 1, 1) == 'w' then
      local after = store.scan('HSCAN', from.was, string.sub(cursor, 2), function(member, was)
        spend(1)
        return was ~= '-' and put_member(member, string.sub(was, 2))
      end)
      return after and 'w' .. after
    end
    local has_changed = redis.call('EXISTS', from.was) == 1
    local after = store.scan(command, from.key, cursor, function(member, value)
      spend(has_changed and 2 or 0)
      return not (has_changed and redis.call('HEXISTS', from.was, member) == 1) and put_member(member, value)
    end)
    return after and tostring(after) or has_changed and 'w0' or nil
  end
end

READERS.hash = member_reader('HSCAN')
READERS.set = member_reader('SSCAN')
READERS.zset = member_reader('ZSCAN')

function READERS.string(piece, from, cursor)
  local after = cursor + STRING_PAGE
  put(piece, redis.call('GETRANGE', from.key, cursor, after - 1))
  return after < redis.call('STRLEN', from.key) and tostring(after) or nil
end

function READERS.list(piece, from, cursor)
  local after, length = tonumber(cursor), redis.call('LLEN', from.key)
  while after < length and has_time() do
    put(piece, redis.call('LINDEX', from.key, after))
    spend(20)
    after = after + 1
  end
  return after < length and tostring(after) or nil
end

function READERS.stream(piece, from, cursor)
  local last, after = redis.call('GET', from.was) or '+', cursor == '0' and '0-0' or cursor
  repeat
    local entries = redis.call('XRANGE', from.key, '(' .. after, last, 'COUNT', 16)
    for _, entry in ipairs(entries) do
      local fields = {}
      put(fields, unpack(entry[2]))
      put(piece, entry[1], table.concat(fields))
    end
    after = entries[16] and entries[16][1]
  until not after or not has_time()
  return after
end

read_any('backup_read', function(name, args)
  local snapshot, source = store.need_snapshot(name, args.upload)
  local from, piece = store.snapshot_key(snapshot, source, args.name), {}
  local reader = READERS[from.kind] or fail('not_found', "the snapshot has no key '%s'", args.name)
  put(piece, args.name, from.kind)
  local cursor = reader(piece, from, args.cursor)
  return { cursor = cursor }, { table.concat(piece) }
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
  local width, add = unpack(WRITERS[values[2] or ''] or damaged())
  local prefix = store.unlisted_scratch(name, args.upload)
  for i = 3, #values - width + 1, width do
    -- Redis refuses a score that is no number, an id out of order and a key of two types.
    if not pcall(add, prefix .. values[1], values[i], values[i + 1]) then
      damaged()
    end
  end
  redis.call('INCR', prefix .. 'restored')
end)

local function has(p, name, kind)
  return redis.call('TYPE', p.prefix .. name).ok == kind
end

-- What the record counts on must have come with it.
local function is_whole(p)
  for _, run in ipairs(p.runs) do
    if not has(p, 'index:' .. run.name, 'hash') then
      return false
    end
  end
  local later_events = has(p, 'log', 'stream')
    and redis.call('XRANGE', p.prefix .. 'log', p.events + 1, '+', 'COUNT', 1)
  return (later_events and #later_events == 0 or not later_events and p.events == 0)
    and (p.shards == 0 or has(p, 'shard:' .. p.shards - 1, 'string'))
    and not has(p, 'shard:' .. p.shards, 'string')
    and (not p.rounds or has(p, 'round:' .. p.rounds, 'hash'))
end

-- blobs[1] is the project's record, which record.c has checked.
write_any('restore_commit', function(name, args, blobs)
  refuse_existing(name)
  local prefix, p = store.unlisted_scratch(name, args.upload), cjson.decode(blobs[1])
  if tonumber(redis.call('GET', prefix .. 'restored') or 0) ~= args.pieces then
    store.expired()
  end
  p.name, p.prefix, p.uid, p.snapshots = name, prefix, string.sub(prefix, -17, -2), nil
  if not is_whole(p) then
    fail('input', 'the backup is damaged: its record does not match its contents')
  end
  redis.call('DEL', prefix .. 'restored')
  redis.call('ZREM', TRASH, prefix)
  emit('restore', p)
  store.add_project(p)
  return { project = name, items = p.items, labeled = p.labeled }
end)
