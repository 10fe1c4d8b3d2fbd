-- Keys that belong to no project: those of a deleted one, and those of an import, a backup or a
-- restore that is under way. TRASH holds their prefix, with the time at which they may go.

local SWEEP = 'cartal:sweep'
local GRACE_MS = 3600 * 1000

local function scratch_prefix(name, token)
  return project_key(name) .. ':' .. string.sub(redis.sha1hex(token), 1, 16) .. ':'
end

store.scratch_prefix = scratch_prefix

function store.expired()
  fail('not_found', 'the transfer was canceled, or sent nothing for an hour; start it again')
end

function store.is_kept(prefix)
  return tonumber(redis.call('ZSCORE', TRASH, prefix) or math.huge) > now()
end

-- The prefix. It keeps those keys for another hour, unless some of them may be gone already.
function store.scratch(name, token)
  local prefix = scratch_prefix(name, token)
  if not store.is_kept(prefix) then
    store.expired()
  end
  redis.call('ZADD', TRASH, now() + GRACE_MS, prefix)
  return prefix
end

function store.discard(prefix)
  redis.call('ZADD', TRASH, 0, prefix)
end

local function due()
  return redis.call('ZRANGE', TRASH, 0, now(), 'BYSCORE', 'LIMIT', 0, 1)[1]
end

local function empty_trash()
  local sweep = redis.call('HMGET', SWEEP, 'prefix', 'cursor')
  local prefix = sweep[1] or due()
  if not prefix then
    return {}
  end
  local page = redis.call('SCAN', sweep[2] or 0, 'MATCH', prefix .. '*', 'COUNT', 500)
  for _, key in ipairs(page[2]) do
    redis.call('UNLINK', key)
  end
  if page[1] == '0' then
    redis.call('ZREM', TRASH, prefix)
    redis.call('DEL', SWEEP)
  else
    redis.call('HSET', SWEEP, 'prefix', prefix, 'cursor', page[1])
  end
  return { again = true }
end

define('empty_trash', { writes = true, frees = true }, empty_trash)

define('discard', { writes = true, frees = true }, function(name, args)
  local prefix = scratch_prefix(name, args.upload)
  -- A finished restore's prefix is a project's, and is no longer listed.
  redis.call('ZADD', TRASH, 'XX', 0, prefix)
  return redis.call('ZSCORE', TRASH, prefix) and empty_trash() or {}
end)

read_any('chores', function()
  return { trash = due() ~= nil, imports = redis.call('EXISTS', IMPORTING) == 1 }
end)
