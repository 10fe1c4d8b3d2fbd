-- Erasing for good. The edit, or the deletion of the project, takes the data out of Redis's keys.
-- Copies are then still in workers' caches, in Redis's log and in backups. So it leaves a mark, by
-- which every server removes those that it can reach (erasure.c), also after a crash.
--
-- cartal:erasures  the projects that had one, by its time
-- cartal:purged    the time of the last one that a server has seen to the end

local ERASURES, PURGED = 'cartal:erasures', 'cartal:purged'
local REMEMBERED_MS = 3600 * 1000 -- so that other servers hear of it too
local PAGE = 100

local steps = store.steps

local function purged()
  return tonumber(redis.call('GET', PURGED)) or 0
end

local function mark(p)
  local last = tonumber(redis.call('ZRANGE', ERASURES, -1, -1, 'WITHSCORES')[2]) or 0
  redis.call('ZADD', ERASURES, math.max(now(), last + 1, purged() + 1), p.name)
end

-- Imports, restores and backups that are under way, or were abandoned, hold texts too.
local function discard_transfers(p)
  local cursor = '0'
  repeat
    local page = redis.call('ZSCAN', TRASH, cursor, 'MATCH', project_key(p.name) .. ':*', 'COUNT', 1000)
    for i = 1, #page[2], 2 do
      redis.call('ZADD', TRASH, 0, page[2][i])
    end
    cursor = page[1]
  until cursor == '0'
  p.snapshots = nil
end

on('delete', function(p)
  discard_transfers(p)
  mark(p)
end)

function steps.forget_flags(p, _, row)
  store.forget_flags(p, row)
end

local function shows_erased_item(p, reply)
  local result = string.find(reply, '"text":', 1, true) and cjson.decode(reply)
  for _, item in ipairs(result and (result.items or { result }) or {}) do
    if type(item) == 'table' and item.id and not store.find(p, item.id) then
      return true
    end
  end
  return false
end

-- The first result of a call is kept for its retries, and that of `next` has texts.
function steps.forget_replies(p, _, key, at)
  local is_through = store.scan_from(at, 'HSCAN', key, function(request, entry)
    spend(2, 3 * #entry)
    if shows_erased_item(p, store.remembered_reply(entry)) then
      redis.call('HDEL', key, request)
    end
  end)
  return not is_through and { 'forget_replies', key, at }
end

store.edit_kinds.erase = {
  is_final = true,
  start = function(p, plan)
    if plan.changed == 0 then
      return
    end
    store.start_row_edit(p, plan)
    store.end_undoing(p)
    for _, key in ipairs(store.request_keys(p.name)) do
      store.add_step(p, 'forget_replies', key, {})
    end
  end,
  finish = function(p, plan)
    if plan.changed > 0 then
      discard_transfers(p)
      mark(p)
    end
  end,
}

-- The projects that had one after the time args.after, and the time of the last of those. Without
-- args.after, those that no server has seen to the end.
read_any('erasures', function(_, args)
  local latest, projects = args.after or purged(), {}
  local found = redis.call('ZRANGE', ERASURES, string.format('(%.0f', latest), '+inf', 'BYSCORE',
    'LIMIT', 0, PAGE, 'WITHSCORES')
  for i = 1, #found, 2 do
    projects[#projects + 1], latest = found[i], tonumber(found[i + 1])
  end
  return { projects = list(projects), latest = latest, has_more = #projects == PAGE }
end)

define('erasures_purged', { writes = true, frees = true }, function(_, args)
  redis.call('SET', PURGED, math.max(args.latest, purged()))
  redis.call('ZREMRANGEBYSCORE', ERASURES, 0, math.min(args.latest, now() - REMEMBERED_MS))
end)
