-- More labels than one call has time for, all or none. The server checks them and stages them as a
-- list of pieces. One step hands the list to the project, and from then on they are cast as votes a
-- few at a time, by any server if that one dies.
--
-- pending                    an import's pieces. p.importing names its summary
-- batch:ID                   the pieces of one `label` call or file
-- batches                    ID -> { final, key }, while it has pieces
-- cartal:{NAME}:summary:ID   the counts so far, for the caller and its retries; expires
-- cartal:importing           the projects that have pieces
--
-- A piece is a JSON list of { row, annotator, label }, where the annotator '' is the import; or of
-- { group }, for an old group that has gained duplicates. A fourth field marks an imported label of a
-- new row without duplicates.

local SUMMARY_MS = 3600 * 1000
local EVENTS_SEARCHED = 20 -- of a group, for an earlier import
local ABANDONED_MS = 1000 -- since the last piece. Until then, its own server is at work

function store.summary_key(name, upload)
  return project_key(name) .. ':summary:' .. redis.sha1hex(upload)
end

function store.start_summary(key, ...)
  redis.call('HSET', key, ...)
  redis.call('PEXPIRE', key, SUMMARY_MS)
end

function store.add_to_summary(key, counts)
  if redis.call('PEXPIRE', key, SUMMARY_MS) == 0 then
    return
  end
  for name, count in pairs(counts) do
    redis.call('HINCRBY', key, name, count)
  end
  if store.current_notice() then
    redis.call('HSET', key, 'notice', store.current_notice())
  end
end

local long_changes = {}

-- Other work that any server finishes in the same way. It is unfinished while the project has `key`,
-- and step(p) does some of it.
function store.long_change(key, step)
  long_changes[#long_changes + 1] = { key = key, step = step }
end

local function unfinished_change(p)
  for _, change in ipairs(long_changes) do
    if redis.call('EXISTS', p.prefix .. change.key) == 1 then
      return change
    end
  end
end

function store.is_casting(p)
  return redis.call('EXISTS', p.prefix .. 'pending', p.prefix .. 'batches') > 0 or unfinished_change(p) ~= nil
end

function store.start_casting(p)
  p.cast_at = now()
  redis.call('SADD', IMPORTING, p.name)
end

local function end_casting_if_done(p)
  if not store.is_casting(p) then
    p.cast_at = nil
    redis.call('SREM', IMPORTING, p.name)
  end
end

store.end_casting_if_done = end_casting_if_done

on('restore', function(p)
  if store.is_casting(p) then
    store.start_casting(p)
  end
end)

-- Each blob is a piece.
write_any('stage_pieces', function(name, args, blobs)
  local prefix = store.scratch(name, args.upload)
  redis.call('RPUSH', store.scratch_key(prefix, args.attempt .. 'pending'), unpack(blobs))
end)

-- Casts entries as far as there is time, and returns whether any are left. `cast_run` may be nil, or
-- casts those from a place on that can go together, and returns how many.
local function cast_list(key, cast, cast_run)
  repeat
    local piece = redis.call('LPOP', key) or '[]'
    local entries, n = cjson.decode(piece), 0
    spend(10, 3 * #piece)
    while n < #entries and (n == 0 or has_time()) do
      local run = cast_run and cast_run(entries, n + 1) or 0
      if run == 0 then
        cast(entries[n + 1])
      end
      n = n + math.max(run, 1)
    end
    if n < #entries then
      redis.call('LPUSH', key, cjson.encode({ unpack(entries, n + 1) }))
    end
  until n == 0 or not has_time()
  return redis.call('EXISTS', key) == 1
end

local function cast_imported(p, entry)
  return store.vote(p, entry[1], store.IMPORT, entry[3], { source = 'import' })
end

-- Whether the last label that an import gave the row was this one.
local function was_imported(p, row, label)
  local number = store.state(p, store.group(p, row)).last
  for _ = 1, EVENTS_SEARCHED do
    local event = number and store.event_as_logged(p, number)
    if not event or event.row == row and event.value
      and store.source_of(event) == 'import' and not event.edit then
      return event and event.value == label
    end
    number = event.previous
  end
end

-- A file that is imported again must not take back what edits have made of its labels.
local function cast_imported_once(p, entry)
  if p.format < EDITED_FORMAT or not was_imported(p, entry[1], entry[3]) then
    return cast_imported(p, entry)
  end
  local state = store.state(p, store.group(p, entry[1]))
  local vote = store.vote_of(p, state, entry[1], { by = store.IMPORT, source = 'import' })
  if not vote or vote.value ~= entry[3] then
    store.notice('some labels were imported before and have been edited since; the edits stand')
  end
end

local function settle_grown(p, group)
  if redis.call('HEXISTS', p.prefix .. 'labels', group) == 1 then
    local state = store.state(p, group)
    store.settle(p, state)
    store.save_state(p, state)
  end
  spend(2)
end

local function cast_pending(p)
  local counts = { labels = 0, relabeled = 0 }
  local first_labels = store.first_labels(p)
  local is_unfinished = cast_list(p.prefix .. 'pending', function(entry)
    if not entry[3] then
      return settle_grown(p, entry[1])
    end
    -- `cartal votes` writes the name of the import, and such a file may come back.
    local event
    if entry[2] == '' or entry[2] == store.IMPORT then
      event = cast_imported_once(p, entry)
    else
      event = store.vote(p, entry[1], entry[2], entry[3])
    end
    local outcome = event and event.was and 'relabeled' or 'labels'
    counts[outcome] = counts[outcome] + (event and 1 or 0)
  end, first_labels.cast)
  counts.labels = counts.labels + first_labels.finish()
  if p.importing then
    store.add_to_summary(store.summary_key(p.name, p.importing), counts)
  end
  p.importing = is_unfinished and p.importing or nil
  end_casting_if_done(p)
  return is_unfinished
end

write('import_cast', function(p, args)
  store.set_effort(args.effort)
  p.cast_at = now()
  return { pending = cast_pending(p) }
end)

-- With the uid, so that a later project of the same name does not seem to have had it.
local function batch_id(p, args)
  return redis.sha1hex(p.uid .. args.upload)
end

local function cast_batch(p, id)
  local stored = redis.call('HGET', p.prefix .. 'batches', id)
  if not stored then
    return false
  end
  local options, counts, answers = cmsgpack.unpack(stored), store.new_vote_counts(), 0
  local is_unfinished = cast_list(p.prefix .. 'batch:' .. id, function(entry)
    local event, answered
    if entry[2] == '' then
      event = cast_imported(p, entry)
    else
      event, answered = store.vote(p, entry[1], entry[2], entry[3], options)
    end
    store.count_vote(counts, event)
    answers = answers + (answered and 1 or 0)
  end)
  store.answered(p, answers)
  store.add_to_summary(store.summary_key(p.name, id), counts)
  if not is_unfinished then
    redis.call('HDEL', p.prefix .. 'batches', id)
    end_casting_if_done(p)
  end
  return is_unfinished
end

-- What a batch is checked against, and once it is published, how it went.
read('batch_status', function(p, args)
  if not args.own_checks then
    store.refuse_scaling(p, 'judge')
  end
  local id = batch_id(p, args)
  local fields = redis.call('HMGET', store.summary_key(p.name, id), 'digest', 'notice', 'added', 'changed',
    'unchanged', 'late')
  if fields[1] and fields[1] ~= args.digest then
    fail('conflict', 'the request key was already used with other parameters')
  end
  local summary = fields[1] and {
    notice = fields[2] or nil, added = tonumber(fields[3]) or 0, changed = tonumber(fields[4]) or 0,
    unchanged = tonumber(fields[5]) or 0, late = tonumber(fields[6]) or 0,
  }
  return {
    task = p.task, rules = store.rules_version(p), summary = summary or nil,
    pending = redis.call('HEXISTS', p.prefix .. 'batches', id) == 1,
  }
end)

-- Does nothing where the checks no longer hold, or a retry came first: batch_status tells.
write('batch_publish', function(p, args)
  local id = batch_id(p, args)
  local summary = store.summary_key(p.name, id)
  if args.rules ~= store.rules_version(p) or not store.has_room_for_classes(p, args.fresh_classes)
    or redis.call('EXISTS', summary) == 1 then
    return {}
  end
  local prefix = store.scratch(p.name, args.upload)
  local staged = prefix .. args.attempt .. 'pending'
  if redis.call('LLEN', staged) ~= args.pieces then
    store.expired()
  end
  if args.pieces > 0 then
    redis.call('RENAME', staged, p.prefix .. 'batch:' .. id)
    redis.call('HSET', p.prefix .. 'batches', id, cmsgpack.pack({ final = args.final, key = args.key }))
    store.start_casting(p)
  end
  store.start_summary(summary, 'digest', args.digest)
  store.discard(prefix)
end)

write('batch_cast', function(p, args)
  store.set_effort(args.effort)
  p.cast_at = now()
  local is_unfinished = cast_batch(p, batch_id(p, args))
  end_casting_if_done(p)
  return { pending = is_unfinished }
end)

-- Finishes what a server or a client that died has left.
write_any('finish_imports', function()
  for _, name in ipairs(redis.call('SRANDMEMBER', IMPORTING, 16)) do
    local p = need_project(name)
    if math.abs(now() - (p.cast_at or 0)) > ABANDONED_MS then
      local change, batch = unfinished_change(p), redis.call('HRANDFIELD', p.prefix .. 'batches')
      if change then
        change.step(p)
        end_casting_if_done(p)
      elseif batch then
        cast_batch(p, batch)
      else
        cast_pending(p)
      end
      save_project(p)
      return { again = true }
    end
  end
end)
