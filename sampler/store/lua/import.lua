-- Imports. Parts are staged under a scratch prefix, a commit (commit.c) prepares more keys beside
-- them, and import_publish renames them all into the project at once.
--
-- The labels would block Redis too long for that one step. So they are checked beforehand,
-- published as a list, and cast as votes piece by piece, by any server if this one dies.

local SUMMARY_MS = 3600 * 1000
local MAX_SHARDS = 2 ^ 20 - 1

local function staged(name, args)
  return store.scratch_prefix(name, args.upload)
end

local function summary_key(name, args)
  return project_key(name) .. ':summary:' .. redis.sha1hex(args.upload)
end

local function keep_notice(summary)
  if store.current_notice() then
    redis.call('HSET', summary, 'notice', store.current_notice())
  end
end

local function draft(name, args)
  local existing = load_project(name)
  local p = existing or store.new_project(name)
  p.task = store.fixed_task(p) or args.task
  return p, existing ~= nil
end

-- The blobs go to the keys args.names.
write_any('import_put', function(name, args, blobs)
  local prefix = store.scratch(name, args.upload)
  for i, key in ipairs(args.names) do
    if #blobs[i] > 0 then
      redis.call('SET', prefix .. key, blobs[i])
    end
  end
end)

read_any('import_get', function(name, args)
  local blobs = {}
  for i, key in ipairs(args.names) do
    blobs[i] = redis.call('GET', staged(name, args) .. key) or ''
  end
  return {}, #blobs[1] > 0 and blobs or store.expired()
end)

read_any('import_status', function(name, args)
  local p = load_project(name)
  local outcome = redis.call('HMGET', summary_key(name, args), 'summary', 'labels', 'relabeled', 'notice')
  return {
    summary = outcome[1] and raw(outcome[1]) or nil,
    labels = tonumber(outcome[2]), relabeled = tonumber(outcome[3]), notice = outcome[4] or nil,
    pending = p and redis.call('LLEN', p.prefix .. 'pending') or 0,
    version = p and p.uid .. ':' .. p.imports or '',
    task = p and store.fixed_task(p), shards = p and p.shards, dimension = p and p.dimension,
    sparse_pairs = p and p.sparse_pairs, runs = list(p and p.runs or {}),
  }
end)

-- The entries of the buckets in blobs[1], joined.
read('index_get', function(p, args, blobs)
  local buckets = {}
  for bucket in store.numbers_in(blobs[1]) do
    buckets[#buckets + 1] = redis.call('HGET', p.prefix .. 'index:' .. args.run, bucket) or nil
  end
  return {}, { table.concat(buckets) }
end)

-- Each blob is a bucket, from args.first on.
write_any('index_put', function(name, args, blobs)
  local key = store.scratch(name, args.upload) .. args.attempt .. 'index'
  for i, entries in ipairs(blobs) do
    if #entries > 0 then
      redis.call('HSET', key, args.first + i - 1, entries)
    end
  end
end)

-- blobs[1] is a JSON list of { row, annotator, label, line }, or of { group } for an old group that
-- has gained duplicates.
write_any('import_labels', function(name, args, blobs)
  local p, prefix = (draft(name, args)), store.scratch(name, args.upload) .. args.attempt
  local fresh = redis.call('LRANGE', prefix .. 'classes', 0, -1)
  local known = #fresh
  for i = 1, known do
    fresh[fresh[i]] = true
  end
  for _, entry in ipairs(cjson.decode(blobs[1])) do
    local problem = entry[3] and store.label_problem(p, entry[3], fresh)
    if problem then
      fail('input', '%s, line %d: %s', args.source, entry[4], problem)
    end
  end
  for i = known + 1, #fresh do
    redis.call('RPUSH', prefix .. 'classes', fresh[i])
  end
  redis.call('RPUSH', prefix .. 'pending', blobs[1])
end)

local function replace_runs(p, args)
  while #p.runs > args.kept_runs do
    redis.call('UNLINK', p.prefix .. 'index:' .. table.remove(p.runs).name)
  end
  p.runs[#p.runs + 1] = { name = p.imports + 1, bits = args.bits, entries = args.entries }
end

-- args.moves lists pairs of a staged name and a name in the project.
write_any('import_publish', function(name, args)
  local prefix, p, existing = staged(name, args), draft(name, args)
  if args.version ~= (existing and p.uid .. ':' .. p.imports or '') or p.task ~= args.task
    or redis.call('EXISTS', summary_key(name, args), p.prefix .. 'pending') > 0 then
    return { published = false }
  end
  if p.shards + args.shards > MAX_SHARDS then
    fail('limit', 'a project holds at most %d shards; import more rows at a time', MAX_SHARDS)
  end
  if args.entries then
    args.moves[#args.moves + 1] = { args.attempt .. 'index', 'index:' .. (p.imports + 1) }
  end
  if args.pending then
    args.moves[#args.moves + 1] = { args.attempt .. 'pending', 'pending' }
  end
  store.scratch(name, args.upload)
  if args.pending and redis.call('EXISTS', prefix .. 'keys:0') == 0 then
    store.expired()
  end
  for _, move in ipairs(args.moves) do
    if redis.call('EXISTS', prefix .. move[1]) == 0 then
      store.expired()
    end
  end

  for _, move in ipairs(args.moves) do
    redis.call('RENAME', prefix .. move[1], p.prefix .. move[2])
  end
  if args.entries then
    replace_runs(p, args)
    p.dimension, p.sparse_pairs = args.dimension, args.sparse_pairs or nil
  end
  if args.pending then
    p.importing = args.upload
    redis.call('SADD', IMPORTING, name)
  end
  p.task_is_open = not (args.task_is_given or args.pending) and p.task_is_open or nil
  p.imports, p.shards = p.imports + 1, p.shards + args.shards
  p.items, p.groups = p.items + args.items, p.groups + args.groups
  if args.items > 0 then
    emit('grown', p)
  end
  store.add_project(p)
  store.discard(prefix)
  redis.call('HSET', summary_key(name, args), 'summary', args.summary)
  keep_notice(summary_key(name, args))
  redis.call('PEXPIRE', summary_key(name, args), SUMMARY_MS)
  return { published = true }
end)

-- Casts one piece, and returns how many are left.
local function cast_pending(p)
  local counts = { labels = 0, relabeled = 0 }
  for _, entry in ipairs(cjson.decode(redis.call('LPOP', p.prefix .. 'pending') or '[]')) do
    if entry[3] then
      local event = store.vote(p, entry[1], entry[2] ~= '' and entry[2] or store.IMPORT, entry[3])
      local outcome = event and event.was and 'relabeled' or 'labels'
      counts[outcome] = counts[outcome] + (event and 1 or 0)
    elseif redis.call('HEXISTS', p.prefix .. 'labels', entry[1]) == 1 then
      local state = store.state(p, entry[1])
      store.settle(p, state)
      store.save_state(p, state)
    end
  end
  local summary = p.importing and summary_key(p.name, { upload = p.importing })
  if summary and redis.call('PEXPIRE', summary, SUMMARY_MS) == 1 then
    redis.call('HINCRBY', summary, 'labels', counts.labels)
    redis.call('HINCRBY', summary, 'relabeled', counts.relabeled)
    keep_notice(summary)
  end
  local left = redis.call('LLEN', p.prefix .. 'pending')
  if left == 0 then
    p.importing = nil
    redis.call('SREM', IMPORTING, p.name)
  end
  return left
end

write('import_cast', function(p)
  return { pending = cast_pending(p) }
end)

write_any('finish_imports', function()
  local name = redis.call('SRANDMEMBER', IMPORTING)
  if name then
    local p = need_project(name)
    cast_pending(p)
    save_project(p)
  end
  return { again = name and true or nil }
end)
