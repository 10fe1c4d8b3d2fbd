-- Votes, skips and their undoing. Each is an event in the log, which is never rewritten.
--
-- log             a stream, whose ids are the events' numbers:
--                   { row, by, source, kind, value, time, late, final, key, undoes, was, was_final,
--                     previous (on this group), before (by this person, and not undone) }
-- undo            person -> their latest event that stands
-- answers, skips  person -> how many of theirs stand

local KINDS = { classify = 'class', multilabel = 'classes', regress = 'score', scaling = 'judgment' }

-- With the class names of its time.
function store.event_as_logged(p, number)
  local stored = redis.call('XRANGE', p.prefix .. 'log', number, number)[1][2][2]
  spend(10, #stored)
  return cmsgpack.unpack(stored)
end

function store.event(p, number)
  return store.follow_classes(p, number, store.event_as_logged(p, number))
end

function store.log(p, state, event)
  p.events = p.events + 1
  event.time, event.key = now(), event.key or request_key
  event.previous, state.last = state.last, p.events
  if store.is_persons(event) and not event.undoes and not event.edit and event.kind ~= 'admission' then
    event.before = tonumber(redis.call('HGET', p.prefix .. 'undo', event.by))
    redis.call('HSET', p.prefix .. 'undo', event.by, p.events)
  end
  local stored = cmsgpack.pack(event)
  redis.call('XADD', p.prefix .. 'log', p.events .. '-0', 'event', stored)
  spend(25, #stored)
end

function store.count_for(p, name, annotator, change)
  if change ~= 0 and redis.call('HINCRBY', p.prefix .. name, annotator, change) == 0 then
    redis.call('HDEL', p.prefix .. name, annotator)
  end
end

-- `kind` names both the mark and the hash that counts it.
local function unskip(p, state, annotator, kind)
  store.count_for(p, kind, annotator, store.remove_mark(p, state, kind, annotator) and -1 or 0)
end

-- Sets, changes or (with nil) retracts a vote. `options` may hold `source`, which is otherwise a
-- person; `final`; `undoes`; `edit`, the number of the one that makes it; and `key`, for a request that
-- came earlier. Returns the event, or nil if nothing changed, and whether the vote answered a lease.
function store.vote(p, row, annotator, value, options)
  if store.is_removed(p, row) then
    return nil
  end
  options, value = options or {}, store.current_label(p, value)
  local final = value and not options.source and options.final or nil
  local source = options.source or final and 'ruling' or store.source_for(p, row, annotator)
  local vote = { by = annotator, value = value, source = source, final = final }
  local state = store.state(p, store.group(p, row))
  local old = store.vote_of(p, state, row, vote)
  local was, was_final = old and old.value, old and old.final
  if was == value and was_final == final then
    return nil
  end
  store.put_vote(p, state, row, old, value and vote)

  local deadline
  local change = (value and 1 or 0) - (was and 1 or 0)
  if store.is_persons(vote) then
    store.count_for(p, 'answers', annotator, change)
    unskip(p, state, annotator, 'skips')
    deadline = value and store.end_lease(p, state, annotator)
    store.note_answer(p, state.group, annotator)
  elseif source == 'excluded' then
    store.count_for(p, 'set_aside', annotator, change)
    unskip(p, state, annotator, 'set_aside')
  end
  local event = {
    row = row, by = annotator, source = source, kind = value and KINDS[p.task] or 'retraction',
    value = value, final = final, late = deadline and deadline <= now() or nil,
    undoes = options.undoes, edit = options.edit, key = options.key, was = was, was_final = was_final,
  }
  store.log(p, state, event)
  state.estimate = nil
  store.settle(p, state)
  store.save_state(p, state, not value)
  return event, deadline ~= nil
end

-- Counts labels that answered leases, and asks for a round when the project's policy says so.
function store.answered(p, n)
  if n == 0 or p.retrain_every == 0 or p.scaling then
    return
  end
  p.answered = p.answered + n
  if p.answered >= p.retrain_every then
    p.answered = 0
    emit('retrain', p)
  end
end

function store.new_vote_counts()
  return { added = 0, changed = 0, unchanged = 0, late = 0 }
end

-- Adds the event that store.vote gave to such counts.
function store.count_vote(counts, event)
  local outcome = not event and 'unchanged' or event.was and 'changed' or 'added'
  counts[outcome] = counts[outcome] + 1
  counts.late = counts.late + (event and event.late and 1 or 0)
end

-- A few labels. More come as a batch (casting.lua).
write('label', function(p, args)
  local rows, classes = {}, {}
  for i, entry in ipairs(args.labels) do
    rows[i] = store.need_row(p, entry.id)
    local problem = store.label_problem(p, entry.label, classes)
    if problem then
      fail('input', '%s', problem)
    elseif not args.final then
      store.check_voter(p, rows[i], args.annotator)
    end
  end
  local counts, answers = store.new_vote_counts(), 0
  for i, entry in ipairs(args.labels) do
    local event, answered = store.vote(p, rows[i], args.annotator, entry.label, { final = args.final })
    store.count_vote(counts, event)
    answers = answers + (answered and 1 or 0)
  end
  store.answered(p, answers)
  if p.has_exam and not args.final then
    store.review(p, args.annotator)
    counts.more = store.then_recount(p, args.annotator)
  end
  return counts
end)

-- With args.or_imported, the imported label goes where the person has none.
write('retract', function(p, args)
  local result = { retracted = 0 }
  store.refuse_shut_out(p, args.annotator)
  result.taken = store.each_row(p, args.ids, function(row)
    local event = store.vote(p, row, args.annotator, nil)
      or args.or_imported and store.vote(p, row, store.IMPORT, nil, { source = 'import' })
    result.retracted = result.retracted + (event and 1 or 0)
  end)
  return result
end)

-- Returns whether that changed anything: an item that the annotator has answered stays so.
function store.skip(p, row, annotator)
  local source = store.source_for(p, row, annotator)
  local state = store.state(p, store.group(p, row))
  if source == 'excluded' or store.is_removed(p, row) or store.has_answered(p, state, annotator) then
    return false
  end
  store.end_lease(p, state, annotator)
  store.set_mark(p, state, 'skips', annotator, true)
  store.count_for(p, 'skips', annotator, 1)
  store.log(p, state, { row = row, by = annotator, source = 'person', kind = 'skip' })
  store.save_state(p, state, true)
  return true
end

local function check_skips(p, args)
  for _, id in ipairs(args.ids) do
    store.check_voter(p, store.need_row(p, id), args.annotator)
  end
end

-- Before skips that take several calls begin.
read('check_skips', check_skips)

write('skip', function(p, args)
  local result = { skipped = 0 }
  check_skips(p, args)
  result.taken = store.each_row(p, args.ids, function(row)
    result.skipped = result.skipped + (store.skip(p, row, args.annotator) and 1 or 0)
  end)
  return result
end)

local function parts(label)
  local names = {}
  for name in store.classes_in(label or '') do
    names[#names + 1] = name
  end
  spend(#names)
  return list(names)
end

-- A stored label for a result: a string, a list of classes, or nil.
function store.label_json(label)
  spend(0, label and #label)
  return label and string.find(label, '\031', 1, true) and parts(label) or label
end

local function take_back(p, number, event)
  if event.kind ~= 'skip' then
    return store.vote(p, event.row, event.by, event.was, { final = event.was_final, undoes = number })
  end
  local state = store.state(p, store.group(p, event.row))
  unskip(p, state, event.by, 'skips')
  store.log(p, state,
    { row = event.row, by = event.by, source = 'person', kind = 'retraction', undoes = number })
  store.save_state(p, state, true)
end

write('undo', function(p, args)
  store.refuse_shut_out(p, args.annotator)
  local number = tonumber(redis.call('HGET', p.prefix .. 'undo', args.annotator))
  if not number then
    fail('conflict', "'%s' has nothing to undo", args.annotator)
  elseif args.max_leases and store.tidy_leases(p) then
    return { again = true }
  end
  local event = store.event(p, number)
  local is_removed = store.is_removed(p, event.row)
  if not is_removed then
    take_back(p, number, event)
  end
  if event.before then
    redis.call('HSET', p.prefix .. 'undo', event.by, event.before)
  else
    redis.call('HDEL', p.prefix .. 'undo', event.by)
  end
  if is_removed then
    return { again = true }
  end
  -- They are about to answer it again, so nobody else should get it meanwhile.
  local group = store.group(p, event.row)
  local is_free = store.vacancies(p, store.state(p, group)) > 0 or store.is_question(p, group)
  if (is_free or store.needs_lease(p, args.annotator)) and store.lease_room(p, args) > 0 then
    store.lease(p, group, args)
  end
  local result = store.shown(p, event.row)
  local standing = event.was and store.vote_of(p, store.state(p, group), event.row, event)
  result.kind, result.undone = event.kind, parts(event.value)
  result.restored = parts(standing and standing.value)
  return result
end)
