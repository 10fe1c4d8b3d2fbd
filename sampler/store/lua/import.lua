-- Imports. Parts are staged under a scratch prefix, a commit (commit.c) prepares more keys beside
-- them, and import_publish renames them all into the project at once.
--
-- Under the scratch prefix:
--   shard:N, vectors:N, keys:N  a part, as staged.c writes it
--   ATTEMPT...                  what one attempt at a commit has prepared: index, pending (casting.lua),
--                               and the shards, vectors and groups that differ from the parts

local MAX_SHARDS = 2 ^ 20 - 1
local KINDS = { classify = 'class', multilabel = 'classes', regress = 'score' } -- of events

local function staged(name, args)
  return store.scratch_prefix(name, args.upload)
end

local function summary_key(name, args)
  return store.summary_key(name, args.upload)
end

-- Changes when a commit must be prepared anew.
local function version_of(p)
  return p and store.rules_version(p) .. ':' .. p.imports or ''
end

-- The blobs go to the keys args.names.
write_any('import_put', function(name, args, blobs)
  local prefix = store.scratch(name, args.upload)
  for i, key in ipairs(args.names) do
    if #blobs[i] > 0 then
      redis.call('SET', store.scratch_key(prefix, key), blobs[i])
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
    version = version_of(p),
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
  local key = store.scratch_key(store.scratch(name, args.upload), args.attempt .. 'index')
  for i, entries in ipairs(blobs) do
    if #entries > 0 then
      redis.call('HSET', key, args.first + i - 1, entries)
    end
  end
end)

local function replace_runs(p, args)
  while #p.runs > args.kept_runs do
    redis.call('UNLINK', p.prefix .. 'index:' .. table.remove(p.runs).name)
  end
  p.runs[#p.runs + 1] = { name = p.imports + 1, bits = args.bits, entries = args.entries }
end

local function is_overtaken(p, name, args)
  return args.version ~= version_of(p) or redis.call('EXISTS', summary_key(name, args)) == 1
    or p ~= nil and (redis.call('EXISTS', p.prefix .. 'pending') == 1
      or (store.fixed_task(p) or args.task) ~= args.task
      or not store.has_room_for_classes(p, args.fresh_classes))
end

local function check_staged(prefix, args)
  if args.pending and redis.call('EXISTS', prefix .. 'keys:0') == 0 then
    store.expired()
  end
  for _, move in ipairs(args.moves) do
    if redis.call('EXISTS', prefix .. move[1]) == 0 then
      store.expired()
    end
  end
end

-- args.moves lists pairs of a staged name and a name in the project.
write_any('import_publish', function(name, args)
  local p = load_project(name)
  if is_overtaken(p, name, args) then
    return { published = false }
  end
  p = p or store.new_project(name)
  if p.shards + args.shards > MAX_SHARDS then
    fail('limit', 'a project holds at most %d shards; import more rows at a time', MAX_SHARDS)
  end
  if args.entries then
    args.moves[#args.moves + 1] = { args.attempt .. 'index', 'index:' .. (p.imports + 1) }
  end
  if args.pending then
    args.moves[#args.moves + 1] = { args.attempt .. 'pending', 'pending' }
  end
  local prefix = store.scratch(name, args.upload)
  check_staged(prefix, args)

  for _, move in ipairs(args.moves) do
    redis.call('RENAME', prefix .. move[1], p.prefix .. move[2])
  end
  if args.entries then
    replace_runs(p, args)
    p.dimension, p.sparse_pairs = args.dimension, args.sparse_pairs or nil
  end
  if args.pending then
    p.importing = args.upload
    store.start_casting(p)
  end
  p.task = args.task
  p.task_is_open = not (args.task_is_given or args.pending) and p.task_is_open or nil
  p.imports, p.shards = p.imports + 1, p.shards + args.shards
  p.items, p.groups = p.items + args.items, p.groups + args.groups
  if args.items > 0 then
    emit('grown', p)
  end
  store.add_project(p)
  store.discard(prefix)
  store.start_summary(summary_key(name, args), 'summary', args.summary)
  store.add_to_summary(summary_key(name, args), {})
  return { published = true }
end)

-- How many entries of a piece, from `first` on, are first labels of rows that nobody has touched.
local function untouched_run(p, entries, first)
  local rows = {}
  while entries[first + #rows] and entries[first + #rows][4] do
    rows[#rows + 1] = string.format('%d', entries[first + #rows][1])
  end
  for i, state in ipairs(rows[1] and redis.call('HMGET', p.prefix .. 'states', unpack(rows)) or {}) do
    if state then
      return i - 1, rows
    end
  end
  return #rows, rows
end

-- The MessagePack of a small table and one more field, up to that field's value.
local function packed_up_to(fields, name)
  local packed = cmsgpack.pack(fields)
  return string.char(string.byte(packed) + 1) .. string.sub(packed, 2) .. cmsgpack.pack(name)
end

local function first_label(p, label)
  local vote = { by = store.IMPORT, source = 'import', value = label }
  local state = { votes = { vote }, label = label, shares = { [label] = 1 } }
  local event = { by = vote.by, source = vote.source, value = label, kind = KINDS[p.task], time = now() }
  spend(10, 5 * #label)
  return { count = 0, state = packed_up_to(state, 'last'), event = packed_up_to(event, 'row') }
end

-- Most labels of a large import are a row's first and only vote. What store.vote would make of those
-- is known beforehand, so they are written many to a command. `cast` takes a piece's entries and a
-- place, and returns how many it has cast. `finish` must follow, and returns their sum.
function store.first_labels(p)
  local known, total, log = {}, 0, p.prefix .. 'log'
  local call, pack, format = redis.call, cmsgpack.pack, string.format

  local function cast(entries, first)
    local n, rows = untouched_run(p, entries, first)
    local states, labels, state = {}, {}, {}
    for i = 1, n do
      local row, label = entries[first + i - 1][1], store.current_label(p, entries[first + i - 1][3])
      local like = known[label] or first_label(p, label)
      p.events, known[label], like.count = p.events + 1, like, like.count + 1
      call('XADD', log, format('%d-0', p.events), 'event', like.event .. pack(row))
      state.group, state.label, state.last = row, label, p.events
      emit('answer', p, state, nil, label)
      states[2 * i - 1], states[2 * i] = rows[i], like.state .. pack(p.events)
      labels[2 * i - 1], labels[2 * i] = rows[i], label
      spend(5, 3 * #label)
    end
    if n > 0 then
      call('HSET', p.prefix .. 'states', unpack(states))
      call('HSET', p.prefix .. 'labels', unpack(labels))
    end
    total = total + n
    return n
  end

  local function finish()
    p.labeled, p.labeled_groups = p.labeled + total, p.labeled_groups + total
    for label, like in pairs(store.has_classes(p) and known or {}) do
      for name in store.classes_in(label) do
        redis.call('HINCRBY', p.prefix .. 'classes', name, like.count)
      end
    end
    return total
  end

  return { cast = KINDS[p.task] and cast, finish = finish }
end
