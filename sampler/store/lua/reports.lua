-- Reading labels back: by item, by event and in bulk.

local PAGE = 500
local MAX_REPLY_BYTES = 2 ^ 20

-- The blobs are the rows of the ids that are known, and their groups.
read('find_rows', function(p, args)
  local rows, groups, missing = {}, {}, {}
  for _, id in ipairs(args.ids) do
    local row = store.find(p, id)
    if row then
      rows[#rows + 1] = struct.pack('<I4', row)
      groups[#rows] = struct.pack('<I4', store.group(p, row))
    else
      missing[#missing + 1] = id
    end
  end
  return { missing = list(missing) }, { table.concat(rows), table.concat(groups) }
end)

read('progress', function(p, args)
  return {
    annotator = args.annotator, items = p.items, labeled = p.labeled,
    answers = tonumber(redis.call('HGET', p.prefix .. 'answers', args.annotator)) or 0,
    skips = tonumber(redis.call('HGET', p.prefix .. 'skips', args.annotator)) or 0,
  }
end)

local function show_event(p, number, event)
  return {
    event = number, id = store.id(p, event.row), annotator = event.by, kind = event.kind,
    label = store.label_json(event.value) or cjson.null, time = store.timestamp(event.time),
    late = event.late or false, final = event.final or false, key = event.key,
    undoes = event.undoes, was = store.label_json(event.was),
  }
end

local function group_history(p, args)
  local events, number = {}, store.state(p, store.group(p, store.need_row(p, args.id))).last
  while number and number > args.cursor do
    local event = store.event(p, number)
    if (args.annotator or event.by) == event.by then
      events[#events + 1] = show_event(p, number, event)
    end
    number = event.previous
  end
  table.sort(events, function(a, b) return a.event < b.event end)
  return { events = list(events) }
end

read('history', function(p, args)
  if args.id then
    return group_history(p, args)
  end
  local events, last = {}, math.min(args.cursor + PAGE, p.events)
  for i, entry in ipairs(redis.call('XRANGE', p.prefix .. 'log', args.cursor + 1, '+', 'COUNT', PAGE)) do
    local event = cmsgpack.unpack(entry[2][2])
    if (args.annotator or event.by) == event.by then
      events[#events + 1] = show_event(p, args.cursor + i, event)
    end
  end
  return { events = list(events), cursor = last < p.events and last or nil }
end)

local function show_vote(p, row, vote)
  return { id = store.id(p, row), annotator = vote.by, label = store.label_json(vote.value),
    final = vote.final or false }
end

-- Calls visit(row, value) for a page of a hash, and returns the next cursor or nil. These hashes
-- never shrink, so a scan meets each entry once.
local function scan(p, name, cursor, visit)
  local page = redis.call('HSCAN', p.prefix .. name, cursor, 'COUNT', PAGE)
  for i = 1, #page[2], 2 do
    visit(tonumber(page[2][i]), cmsgpack.unpack(page[2][i + 1]))
  end
  return tonumber(page[1]) > 0 and tonumber(page[1]) or nil
end

-- An even cursor is in `states`, and an odd one in `copies`.
read('votes', function(p, args)
  local votes, in_copies = {}, args.cursor % 2 == 1
  local cursor = scan(p, in_copies and 'copies' or 'states', math.floor(args.cursor / 2),
    function(row, stored)
      for _, vote in ipairs(in_copies and stored or stored.votes) do
        if not vote.n and (args.annotator or vote.by) == vote.by then
          votes[#votes + 1] = show_vote(p, row, vote)
        end
      end
    end)
  if cursor then
    cursor = 2 * cursor + args.cursor % 2
  elseif not in_copies and redis.call('EXISTS', p.prefix .. 'copies') == 1 then
    cursor = 1
  end
  return { votes = list(votes), cursor = cursor }
end)

-- The annotators' own opinions, as NUL-ended fields: group, annotator, label.
read('opinions', function(p, args)
  local fields = {}
  local cursor = scan(p, 'states', args.cursor, function(group, state)
    local seen = {}
    for i = #state.votes, 1, -1 do
      local vote = state.votes[i]
      if vote.by ~= store.IMPORT and not vote.final and not seen[vote.by] then
        seen[vote.by] = true
        fields[#fields + 1] = group .. '\0' .. vote.by .. '\0' .. vote.value .. '\0'
      end
    end
  end)
  return { cursor = cursor }, { table.concat(fields) }
end)

read('conflicts', function(p, args)
  local conflicts, bytes = {}, 0
  for _, group in ipairs(redis.call('ZRANGE', p.prefix .. 'conflicts', args.cursor, '+inf', 'BYSCORE',
    'LIMIT', 0, PAGE + 1)) do
    local state = store.state(p, tonumber(group))
    if #conflicts == PAGE or bytes > MAX_REPLY_BYTES then
      return { conflicts = conflicts, cursor = state.group }
    end
    local conflict = store.shown(p, state.group)
    conflict.tie, conflict.votes = state.label == '', {}
    conflict.label = conflict.tie and cjson.null or store.label_json(state.label)
    for _, vote in ipairs(state.votes) do
      for _, row in ipairs(vote.rows or { state.group }) do
        conflict.votes[#conflict.votes + 1] = show_vote(p, row, vote)
      end
    end
    conflict.votes = list(conflict.votes)
    conflicts[#conflicts + 1], bytes = conflict, bytes + #conflict.text
  end
  return { conflicts = list(conflicts) }
end)

-- NUL-ended fields: group, label. A tie's label is empty.
read('labels', function(p, args)
  local page = redis.call('HSCAN', p.prefix .. 'labels', args.cursor, 'COUNT', 5000)
  page[2][#page[2] + 1] = ''
  return { task = p.task, cursor = page[1] ~= '0' and tonumber(page[1]) or nil },
    { table.concat(page[2], '\0') }
end)

-- NUL-ended fields: the groups that people have only skipped.
read('skipped', function(p, args)
  local page = redis.call('SSCAN', p.prefix .. 'skipped', args.cursor, 'COUNT', 2000)
  page[2][#page[2] + 1] = ''
  return { cursor = page[1] ~= '0' and tonumber(page[1]) or nil }, { table.concat(page[2], '\0') }
end)

-- The first release kept no such index.
function store.lacks_skip_index(p)
  return not p.skips_indexed and redis.call('EXISTS', p.prefix .. 'skips') == 1
end

write('index_skips', function(p)
  if p.skips_indexed then
    return {}
  end
  p.skips_cursor = scan(p, 'states', p.skips_cursor or 0, function(group, state)
    if store.answer_of(state) == false then
      redis.call('SADD', p.prefix .. 'skipped', group)
    end
  end)
  p.skips_indexed = not p.skips_cursor or nil
  return { again = not p.skips_indexed or nil }
end)

-- For each row in blobs[1], whose group is in blobs[2], a NUL-ended field: 'g' (given) or 'i'
-- (inherited), then its label.
read('row_labels', function(p, _, blobs)
  local groups = {}
  for group in store.numbers_in(blobs[2]) do
    groups[#groups + 1] = group
  end
  local fields = redis.call('HMGET', p.prefix .. 'labels', unpack(groups))
  for i, group in ipairs(groups) do
    local label, inherited = fields[i], false
    if label and p.groups < p.items then
      local row = struct.unpack('<I4', blobs[1], 4 * i - 3)
      label, inherited = store.row_label(p, store.state(p, group), row)
    end
    fields[i] = label and (inherited and 'i' or 'g') .. label .. '\0' or 'g\0'
  end
  return {}, { table.concat(fields) }
end)

read('estimate_status', function(p)
  return { task = p.task, consensus = p.consensus, events = p.events, ties = p.ties,
    conflicts = redis.call('ZCARD', p.prefix .. 'conflicts'),
    lacks_skip_index = store.lacks_skip_index(p),
    stale = p.estimated ~= p.events and (p.consensus ~= 'majority' or p.has_estimates == true) }
end)

-- args.estimates is a list of { group, label }, worked out from the first args.events events.
-- An empty label withdraws the estimate.
write('estimate', function(p, args)
  for _, estimate in ipairs(args.estimates) do
    local state = store.state(p, estimate[1])
    local label = p.consensus ~= 'majority' and estimate[2] ~= '' and estimate[2] or nil
    if state.estimate ~= label and state.last and state.last <= args.events then
      state.estimate, p.has_estimates = label, true
      store.settle(p, state)
      store.save_state(p, state)
    end
  end
  if args.complete then
    p.estimated, p.has_estimates = args.events, p.consensus ~= 'majority'
  end
end)
