-- Keys that belong to no project: those of a deleted one, and the scratch keys of an import, a
-- backup or a restore that is under way.
--
-- cartal:trash           prefixes, by the time at which their keys may go
-- cartal:scratch:PREFIX  the names under a scratch prefix, so that they go without a search
-- cartal:sweep           the prefix and cursor of the search for keys that have no such list

local SWEEP = 'cartal:sweep'
local GRACE_MS = 3600 * 1000
local PAGE = 500

local function scratch_prefix(name, token)
  return project_key(name) .. ':' .. string.sub(redis.sha1hex(token), 1, 16) .. ':'
end

store.scratch_prefix = scratch_prefix

local function names_key(prefix)
  return 'cartal:scratch:' .. prefix
end

function store.expired()
  fail('not_found', 'the transfer was canceled, or sent nothing for an hour; start it again')
end

function store.is_kept(prefix)
  return tonumber(redis.call('ZSCORE', TRASH, prefix) or math.huge) > now()
end

-- The prefix. It keeps those keys for another hour, unless some of them may be gone already.
function store.unlisted_scratch(name, token)
  local prefix = scratch_prefix(name, token)
  if not store.is_kept(prefix) then
    store.expired()
  end
  redis.call('ZADD', TRASH, now() + GRACE_MS, prefix)
  return prefix
end

-- Every key that is written under store.scratch's prefix must be named by this.
function store.scratch_key(prefix, name)
  redis.call('SADD', names_key(prefix), name)
  return prefix .. name
end

function store.scratch(name, token)
  local prefix = store.unlisted_scratch(name, token)
  store.scratch_key(prefix, '')
  return prefix
end

local function is_listed(prefix)
  return redis.call('EXISTS', names_key(prefix)) == 1
end

local function remove_listed(prefix)
  for _, name in ipairs(redis.call('SPOP', names_key(prefix), PAGE)) do
    redis.call('UNLINK', prefix .. name)
  end
  if not is_listed(prefix) then
    redis.call('ZREM', TRASH, prefix)
  end
end

local function remove_found(prefix, cursor)
  local page = redis.call('SCAN', cursor, 'MATCH', prefix .. '*', 'COUNT', PAGE)
  for _, key in ipairs(page[2]) do
    redis.call('UNLINK', key)
  end
  if page[1] == '0' then
    redis.call('ZREM', TRASH, prefix)
    redis.call('DEL', SWEEP)
  else
    redis.call('HSET', SWEEP, 'prefix', prefix, store.lifetime(), page[1])
  end
end

-- A few scratch keys go at once, and the rest in the background.
function store.discard(prefix)
  redis.call('ZADD', TRASH, 0, prefix)
  if is_listed(prefix) then
    remove_listed(prefix)
  end
end

local function due()
  return redis.call('ZRANGE', TRASH, 0, now(), 'BYSCORE', 'LIMIT', 0, 1)[1]
end

define('empty_trash', { writes = true, frees = true }, function()
  local sweep = redis.call('HMGET', SWEEP, 'prefix', store.lifetime())
  local prefix = sweep[1] or due()
  if not prefix then
    return {}
  elseif not sweep[1] and is_listed(prefix) then
    remove_listed(prefix)
  else
    remove_found(prefix, sweep[2] or 0)
  end
  return { again = true }
end)

define('discard', { writes = true, frees = true }, function(name, args)
  local prefix = scratch_prefix(name, args.upload)
  -- A finished restore's prefix is a project's, and is no longer in the trash.
  if redis.call('ZSCORE', TRASH, prefix) then
    store.discard(prefix)
  end
  return { again = is_listed(prefix) and redis.call('ZSCORE', TRASH, prefix) and true or nil }
end)

read_any('chores', function()
  return {
    trash = due() ~= nil, imports = redis.call('EXISTS', IMPORTING) == 1, edits = store.has_edits_under_way(),
  }
end)
