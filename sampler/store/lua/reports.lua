-- Reading labels back: by item, by event and in bulk. A result's page may take several calls, and
-- args.seen counts what the earlier ones went through.

local PAGE = 500
local ITEM_PAGE = 10000 -- events of one item
local MAX_REPLY_BYTES = 2 ^ 20
local MOST_VOTES_SHOWN = 500 -- in a conflict, beyond those in its state

-- Ends a result with the cursor for its caller, or has the server fetch more.
function store.go_on(result, args, cursor, is_full)
  if cursor and not is_full then
    args.cursor, result.more = cursor, args
  else
    result.cursor = cursor
  end
  return result
end

-- Takes args.ids as far as there is time. The blobs are the rows of those that are known, and their
-- groups.
read('find_rows', function(p, args)
  local rows, groups, missing, taken = {}, {}, {}, 0
  while taken < #args.ids and has_time() do
    taken = taken + 1
    local row = store.find(p, args.ids[taken])
    if row then
      rows[#rows + 1] = struct.pack('<I4', row)
      groups[#rows] = struct.pack('<I4', store.group(p, row))
    else
      missing[#missing + 1] = args.ids[taken]
    end
  end
  return { missing = list(missing), taken = taken }, { table.concat(rows), table.concat(groups) }
end)

read('progress', function(p, args)
  return {
    annotator = args.annotator, items = p.items, labeled = p.labeled,
    answers = tonumber(redis.call('HGET', p.prefix .. 'answers', args.annotator)) or 0,
    skips = tonumber(redis.call('HGET', p.prefix .. 'skips', args.annotator)) or 0,
  }
end)

local function show_event(p, number, event)
  spend(15)
  return {
    event = number, id = store.id(p, event.row), annotator = event.by, source = store.source_of(event),
    kind = event.kind, label = store.label_json(event.value) or cjson.null,
    time = store.timestamp(event.time), late = event.late or false, final = event.final or false,
    key = event.key, undoes = event.undoes, edit = event.edit, was = store.label_json(event.was),
  }
end

-- With args.only_persons, somebody who is called like the import does not see its labels.
local function is_wanted(args, vote)
  return (args.annotator or vote.by) == vote.by and (not args.only_persons or store.is_persons(vote))
end

local function is_shown(p, args, event, group)
  return is_wanted(args, event) and not store.is_removed(p, event.row)
    and (not group or store.group(p, event.row) == group)
end

-- A group's events are linked backwards. Returns nil where they are too many for one call, or an edit
-- has brought it rows from another group.
local function linked_events(p, group, args)
  local state = store.state(p, group)
  local backwards, number = {}, state.last
  while number and number > args.cursor do
    if not has_time() or state.is_mixed then
      return nil
    end
    local event = store.event(p, number)
    backwards[#backwards + 1] = is_shown(p, args, event, group) and show_event(p, number, event) or nil
    number = event.previous
  end
  local events = {}
  for i, event in ipairs(backwards) do
    events[#backwards + 1 - i] = event
  end
  return events
end

-- Returns the wanted events after args.cursor, and the number of the last that it looked at.
local function logged_events(p, group, args)
  local events, number = {}, args.cursor
  repeat
    local entries = redis.call('XRANGE', p.prefix .. 'log', number + 1, '+', 'COUNT', 10)
    for i, entry in ipairs(entries) do
      if i > 1 and not has_time() then
        break
      end
      local event = cmsgpack.unpack(entry[2][2])
      number = tonumber(string.match(entry[1], '^%d+')) -- a damaged store's log has gaps
      spend(5, #entry[2][2])
      if is_shown(p, args, event, group) then
        events[#events + 1] = show_event(p, number, store.follow_classes(p, number, event))
      end
    end
  until #entries == 0 or not has_time() or not group and args.seen + number - args.cursor >= PAGE
  return events, number
end

read('history', function(p, args)
  local group = args.id and store.group(p, store.need_row(p, args.id))
  if group and not args.seen then
    local events = linked_events(p, group, args)
    args.seen = 0
    return { events = list(events or {}), more = not events and args or nil }
  end
  args.seen = args.seen or 0
  local events, last = logged_events(p, group, args)
  args.seen = args.seen + (group and #events or last - args.cursor)
  local cursor = last > args.cursor and last < p.events and last or nil
  return store.go_on({ events = list(events) }, args, cursor, args.seen >= (group and ITEM_PAGE or PAGE))
end)

local function show_vote(p, row, vote)
  spend(5)
  return {
    id = store.id(p, row), annotator = vote.by, source = store.source_of(vote),
    label = store.label_json(vote.value), final = vote.final or false,
  }
end

-- Goes through some of several keys, each given as { command, name, visit }. Returns a cursor that
-- holds the key too, or nil.
local function scan_keys(p, keys, cursor)
  local which = cursor % #keys + 1
  local command, name, visit = unpack(keys[which])
  local after = store.scan(command, p.prefix .. name, math.floor(cursor / #keys), visit)
  if after then
    return after * #keys + which - 1
  end
  for later = which + 1, #keys do
    if redis.call('EXISTS', p.prefix .. keys[later][2]) == 1 then
      return later - 1
    end
  end
end

read('votes', function(p, args)
  local votes = {}
  args.seen = args.seen or 0
  local function add(row, of_row)
    for _, vote in ipairs(of_row) do
      local is_listed = not vote.n and is_wanted(args, vote)
        and (args.annotator or vote.source ~= 'excluded')
      votes[#votes + 1] = is_listed and show_vote(p, tonumber(row), vote) or nil
    end
    args.seen = args.seen + 1
  end
  local cursor = scan_keys(p, {
    { 'HSCAN', 'states', function(group, stored) add(group, store.decode_state(group, stored).votes) end },
    { 'HSCAN', 'copies', function(row, stored)
      spend(5, 3 * #stored)
      add(row, cmsgpack.unpack(stored))
    end },
    { 'ZSCAN', 'crowd', function(member)
      local vote = store.crowd_vote(member)
      add(vote.row, { vote })
    end },
  }, args.cursor)
  return store.go_on({ votes = list(votes) }, args, cursor, args.seen >= PAGE)
end)

-- People's own opinions, as NUL-ended fields: group, annotator, label. Of a person's votes on several
-- duplicates, more than one may come.
read('opinions', function(p, args)
  local fields = {}
  local function add(group, vote)
    fields[#fields + 1] = group .. '\0' .. vote.by .. '\0' .. vote.value .. '\0'
    spend(2, #vote.value)
  end
  local function add_latest(group, stored)
    local votes, seen = store.decode_state(group, stored).votes, {}
    for i = #votes, 1, -1 do
      if store.source_of(votes[i]) == 'person' and not seen[votes[i].by] then
        seen[votes[i].by] = true
        add(group, votes[i])
      end
    end
  end
  local cursor = scan_keys(p, {
    { 'HSCAN', 'states', add_latest },
    { 'ZSCAN', 'crowd', function(member)
      local vote = store.crowd_vote(member)
      add(vote.group, vote)
    end },
  }, args.cursor)
  return { cursor = cursor }, { table.concat(fields) }
end)

local function show_conflict(p, state)
  local conflict, votes = store.shown(p, state.group), {}
  for _, vote in ipairs(store.votes_of(p, state, MOST_VOTES_SHOWN)) do
    for _, row in ipairs(vote.source == 'excluded' and {} or vote.rows or { vote.row or state.group }) do
      votes[#votes + 1] = show_vote(p, row, vote)
    end
  end
  conflict.tie, conflict.votes = state.label == '', list(votes)
  conflict.label = conflict.tie and cjson.null or store.label_json(state.label)
  return conflict
end

local function conflict_from(p, first)
  return tonumber(redis.call('ZRANGE', p.prefix .. 'conflicts', first, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1])
end

read('conflicts', function(p, args)
  local conflicts, group, is_full = {}, conflict_from(p, args.cursor), false
  while group and not is_full and has_time() do
    local conflict = show_conflict(p, store.state(p, group))
    conflicts[#conflicts + 1] = conflict
    args.seen, args.bytes = (args.seen or 0) + 1, (args.bytes or 0) + #conflict.text
    group, is_full = conflict_from(p, group + 1), args.seen == PAGE or args.bytes > MAX_REPLY_BYTES
  end
  return store.go_on({ conflicts = list(conflicts) }, args, group, is_full)
end)

-- A page of a hash or a set, as NUL-ended fields.
local function fields_of(command, key, cursor)
  local pages = {}
  repeat
    local page = redis.call(command, key, cursor, 'COUNT', 64)
    cursor, page[2][#page[2] + 1] = page[1], ''
    pages[#pages + 1] = table.concat(page[2], '\0')
    spend(5 + #page[2] / 2, #pages[#pages])
  until cursor == '0' or not has_time()
  return { cursor = cursor ~= '0' and tonumber(cursor) or nil }, { table.concat(pages) }
end

-- Group and label in turn. A tie's label is empty.
read('labels', function(p, args)
  return fields_of('HSCAN', p.prefix .. 'labels', args.cursor)
end)

read('skipped', function(p, args)
  return fields_of('SSCAN', p.prefix .. 'skipped', args.cursor)
end)

-- For the first rows in blobs[1], whose groups are in blobs[2], a NUL-ended field: 'g' (given) or 'i'
-- (inherited), then its label.
read('row_labels', function(p, _, blobs)
  local fields, next_group = {}, store.numbers_in(blobs[2])
  repeat
    local groups = {}
    for i = 1, 32 do
      groups[i] = next_group()
    end
    for i, label in ipairs(groups[1] and redis.call('HMGET', p.prefix .. 'labels', unpack(groups)) or {}) do
      local own, inherited = label, false
      if label and p.groups < p.items then
        local row = struct.unpack('<I4', blobs[1], 4 * #fields + 1)
        own, inherited = store.row_label(p, store.state(p, groups[i]), row)
      end
      fields[#fields + 1] = own and (inherited and 'i' or 'g') .. own .. '\0' or 'g\0'
      spend(1, own and #own)
    end
  until not groups[32] or not has_time()
  return {}, { table.concat(fields) }
end)

read('estimate_status', function(p)
  return {
    task = p.task, consensus = p.consensus, events = p.events, ties = p.ties,
    conflicts = redis.call('ZCARD', p.prefix .. 'conflicts'),
    lacks_skip_index = store.lacks_skip_index(p),
    stale = p.estimated ~= p.events and (p.consensus ~= 'majority' or p.has_estimates == true),
  }
end)

-- args.estimates is a list of { group, label }, worked out from the first args.events events.
-- An empty label withdraws the estimate.
write('estimate', function(p, args)
  local taken = 0
  while taken < #args.estimates and has_time() do
    taken = taken + 1
    local group, estimate = unpack(args.estimates[taken])
    local state = store.state(p, group)
    local label = p.consensus ~= 'majority' and estimate ~= '' and estimate or nil
    if state.estimate ~= label and state.last and state.last <= args.events then
      state.estimate, p.has_estimates = label, true
      store.settle(p, state)
      store.save_state(p, state)
      spend(20)
    end
  end
  return { taken = taken }
end)

write('estimates_done', function(p, args)
  p.estimated, p.has_estimates = args.events, p.consensus ~= 'majority'
end)
