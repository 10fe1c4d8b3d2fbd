-- A project as it was at one moment, while work on it goes on. Copying its keys would hold Redis for
-- as long as they are large. So nothing is copied until it is about to change: while p.snapshots
-- lists any scratch prefix, each command of a call on that project passes through `preserve` first.
--
-- Under a snapshot's scratch prefix:
--   source    the project's prefix
--   changed   the name of each key that was written since -> the type that it had, or 'none'
--   was:NAME  for a hash, a set or a sorted set: each member that was written -> '+' and its value
--             or score, or '-' where it was absent. For a stream: its last id
--   frozen    the names of keys whose later writes do not matter, because they were absent or
--   key:NAME  are kept whole here

local MOST_SNAPSHOTS = 8 -- of one project. Each slows its writes, so a new one ends the oldest

-- A read that is missing here costs only a needless copy.
local READS = {
  EXISTS = true, TYPE = true, GET = true, GETBIT = true, GETRANGE = true, STRLEN = true,
  HEXISTS = true, HGET = true, HGETALL = true, HKEYS = true, HLEN = true, HMGET = true, HSCAN = true,
  HRANDFIELD = true, HSTRLEN = true, HVALS = true, LINDEX = true, LLEN = true, LRANGE = true,
  SCARD = true, SISMEMBER = true, SMEMBERS = true, SMISMEMBER = true, SRANDMEMBER = true, SSCAN = true,
  XLEN = true, XRANGE = true, XREVRANGE = true,
  ZCARD = true, ZCOUNT = true, ZLEXCOUNT = true, ZRANGE = true, ZRANK = true, ZSCAN = true, ZSCORE = true,
}

-- Where a command names members: from argument `first` after the key, at every `step`. Any other
-- write has the whole key copied.
local MEMBER_WRITES = {
  HSET = { first = 1, step = 2 },
  HSETNX = { first = 1, step = 2 },
  HINCRBY = { first = 1, step = 2 },
  HDEL = { first = 1, step = 1 },
  SADD = { first = 1, step = 1 },
  SREM = { first = 1, step = 1 },
  ZADD = { first = 2, step = 2 },
  ZINCRBY = { first = 2, step = 2 },
  ZREM = { first = 1, step = 1 },
}

local function member_was(call, kind, key, member)
  if kind == 'set' then
    return call('SISMEMBER', key, member) == 1 and '+' or '-'
  end
  local value = call(kind == 'hash' and 'HGET' or 'ZSCORE', key, member)
  return value and '+' .. value or '-'
end

local function preserve_members(call, snapshot, change, kind)
  local layout, was = MEMBER_WRITES[change.command], store.scratch_key(snapshot, 'was:' .. change.name)
  local first = layout.first
  while change.command == 'ZADD' and string.find(change.args[first - 1], '^%u%u$') do
    first = first + 1 -- past NX and the like
  end
  for i = first, #change.args, layout.step do
    call('HSETNX', was, change.args[i], member_was(call, kind, change.key, change.args[i]))
    spend(6)
  end
end

local function preserve_end(call, snapshot, change)
  local last = call('XREVRANGE', change.key, '+', '-', 'COUNT', 1)[1]
  call('SET', store.scratch_key(snapshot, 'was:' .. change.name), last and last[1] or '0-0', 'NX')
end

-- A key that is about to be unlinked may be large, and the last snapshot can simply take it.
local function preserve_whole(call, snapshot, change, is_last)
  if call('EXISTS', change.key) == 1 then
    local how = is_last and change.command == 'UNLINK' and 'RENAME' or 'COPY'
    call(how, change.key, store.scratch_key(snapshot, 'key:' .. change.name))
  end
  call('SADD', snapshot .. 'frozen', change.name)
end

local function preserve(call, snapshot, change, is_last)
  spend(5)
  if call('SISMEMBER', snapshot .. 'frozen', change.name) == 1 then
    return
  end
  local kind = call('HGET', snapshot .. 'changed', change.name)
  if not kind then
    kind = call('TYPE', change.key).ok
    call('HSET', snapshot .. 'changed', change.name, kind)
  end
  if kind ~= 'none' and MEMBER_WRITES[change.command] then
    preserve_members(call, snapshot, change, kind)
  elseif kind ~= 'none' and change.command == 'XADD' then
    preserve_end(call, snapshot, change)
  else
    preserve_whole(call, snapshot, change, is_last)
  end
end

local function written_keys(command, key, ...)
  if command == 'DEL' or command == 'UNLINK' or command == 'RENAME' then
    return { key, ... }
  elseif command == 'COPY' or command == 'LMOVE' or command == 'SMOVE' then
    return { key, (...) }
  end
  return { key }
end

local function is_live(snapshot)
  return store.is_kept(snapshot) and redis.call('EXISTS', snapshot .. 'source') == 1
end

local function drop_ended(p)
  local live = {}
  for _, snapshot in ipairs(p.snapshots) do
    live[#live + 1] = is_live(snapshot) and snapshot or nil
  end
  p.snapshots = #live > 0 and live or nil
end

-- For the rest of this call.
function store.guard_snapshots(p)
  drop_ended(p)
  local call, prefix, snapshots = redis.call, p.prefix, p.snapshots
  if not snapshots then
    return
  end
  intercept(function(command, ...)
    for _, key in ipairs(READS[command] and {} or written_keys(command, ...)) do
      if string.sub(key, 1, #prefix) == prefix then
        local change = {
          command = command, key = key, name = string.sub(key, #prefix + 1), args = { select(2, ...) },
        }
        for i, snapshot in ipairs(snapshots) do
          preserve(call, snapshot, change, i == #snapshots)
        end
      end
    end
    return call(command, ...)
  end)
end

-- Save the record afterwards.
function store.take_snapshot(p, upload)
  local snapshot, snapshots = store.scratch(p.name, upload), p.snapshots or {}
  if is_live(snapshot) then
    fail('conflict', 'this upload has a snapshot already')
  end
  redis.call('SET', store.scratch_key(snapshot, 'source'), p.prefix)
  store.scratch_key(snapshot, 'changed')
  store.scratch_key(snapshot, 'frozen')
  if #snapshots >= MOST_SNAPSHOTS then
    store.discard(table.remove(snapshots, 1))
  end
  snapshots[#snapshots + 1] = snapshot
  p.snapshots = snapshots
end

-- The snapshot's prefix, and the project's.
function store.need_snapshot(name, upload)
  local snapshot, p = store.scratch_prefix(name, upload), load_project(name)
  local source = store.is_kept(snapshot) and redis.call('GET', snapshot .. 'source') or store.expired()
  if not p or p.prefix ~= source then
    fail('conflict', 'the project was deleted while it was being backed up')
  end
  return snapshot, source
end

-- { kind, key, was }: the type that a key had, where to read it now, and what has changed in it.
function store.snapshot_key(snapshot, source, name)
  local is_frozen = redis.call('SISMEMBER', snapshot .. 'frozen', name) == 1
  local key = is_frozen and snapshot .. 'key:' .. name or source .. name
  return {
    kind = redis.call('HGET', snapshot .. 'changed', name) or redis.call('TYPE', key).ok,
    key = key,
    was = snapshot .. 'was:' .. name,
  }
end

-- The names of the keys: first those that are there now, then those that may have gone since. A
-- name may come twice.
read_any('snapshot_names', function(name, args)
  local snapshot, source = store.need_snapshot(name, args.upload)
  local names, page = {}
  if args.in_changed then
    page = redis.call('HSCAN', snapshot .. 'changed', args.cursor, 'COUNT', 500)
    for i = 1, #page[2], 2 do
      names[#names + 1] = page[2][i + 1] ~= 'none' and page[2][i] or nil
    end
  else
    page = redis.call('SCAN', args.cursor, 'MATCH', source .. '*', 'COUNT', 500)
    for _, key in ipairs(page[2]) do
      local found = string.sub(key, #source + 1)
      names[#names + 1] = redis.call('HGET', snapshot .. 'changed', found) ~= 'none' and found or nil
    end
  end
  local is_over = args.in_changed and page[1] == '0'
  args.cursor, args.in_changed = page[1], args.in_changed or page[1] == '0'
  return { names = list(names), more = not is_over and args or nil }
end)
