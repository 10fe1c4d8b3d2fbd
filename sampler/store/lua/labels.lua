-- Votes, skips and their undoing. Each is an event in the log, which is never rewritten.
--
-- event = { row, by, kind, value, time, late, final, key, undoes, was, was_final,
--           previous (on this group), before (by this annotator, and not undone) }

local KINDS = { classify = 'class', multilabel = 'classes', regress = 'score', scaling = 'judgment' }

local function is_score(value)
  local number = string.find(value, '^[%d.eE+-]+$') and tonumber(value)
  return number and math.abs(number) < math.huge
end

-- Why the project cannot take this label, or nil. `fresh` collects the change's class names.
function store.label_problem(p, value, fresh)
  if p.task == 'regress' and not is_score(value) then
    return string.format("'%s' is not a number, and the project's task is regress", value)
  elseif p.task ~= 'multilabel' and string.find(value, '\031', 1, true) then
    return string.format("a label has several classes, and the project's task is %s, not multilabel",
      p.task)
  end
  for name in store.classes_in(store.has_classes(p) and value or '') do
    local in_use = fresh[name] or redis.call('HEXISTS', p.prefix .. 'classes', name) == 1
    if not fresh[name] and (p.closed or not in_use) then
      local problem = #name > 1024 and 'a class name has more than 1024 bytes'
        or store.class_problem(p, name, #fresh)
      if problem then
        return problem
      end
      fresh[#fresh + 1] = not in_use and name or nil
    end
    fresh[name] = true
  end
  emit('check_label', p, value)
end

function store.check_label(p, value)
  local problem = store.label_problem(p, value, {})
  return problem and fail('input', '%s', problem)
end

function store.event(p, number)
  return cmsgpack.unpack(redis.call('XRANGE', p.prefix .. 'log', number, number)[1][2][2])
end

local function log(p, state, event)
  p.events = p.events + 1
  event.time, event.key, event.previous, state.last = now(), request_key, state.last, p.events
  if event.by ~= store.IMPORT and not event.undoes then
    event.before = tonumber(redis.call('HGET', p.prefix .. 'undo', event.by))
    redis.call('HSET', p.prefix .. 'undo', event.by, p.events)
  end
  redis.call('XADD', p.prefix .. 'log', p.events .. '-0', 'event', cmsgpack.pack(event))
end

local function count(p, name, annotator, change)
  if change ~= 0 and annotator ~= store.IMPORT
    and redis.call('HINCRBY', p.prefix .. name, annotator, change) == 0 then
    redis.call('HDEL', p.prefix .. name, annotator)
  end
end

local function set_skip(p, state, annotator, skipped)
  local had = state.skips and state.skips[annotator]
  if skipped or had then
    state.skips = state.skips or {}
    state.skips[annotator] = skipped or nil
    count(p, 'skips', annotator, (skipped and 1 or 0) - (had and 1 or 0))
  end
end

-- Sets, changes or (with nil) retracts a vote. `options` may hold `final`, and `undoes`.
-- Returns the event, or nil if nothing changed, and whether the vote answered a lease.
function store.vote(p, row, annotator, value, options)
  options = options or {}
  local state, final = store.state(p, store.group(p, row)), value and options.final or nil
  local old = store.vote_of(p, state, row, annotator) or {}
  if old.value == value and old.final == final then
    return nil
  end
  store.put_vote(p, state, row, annotator, value and { by = annotator, value = value, final = final })
  count(p, 'answers', annotator, (value and 1 or 0) - (old.value and 1 or 0))
  set_skip(p, state, annotator, false)

  local deadline = value and store.end_lease(p, state, annotator)
  local event = {
    row = row, by = annotator, kind = value and KINDS[p.task] or 'retraction', value = value,
    final = final, late = deadline and deadline <= now() or nil, undoes = options.undoes,
    was = old.value, was_final = old.final,
  }
  log(p, state, event)
  state.estimate = nil
  store.settle(p, state)
  store.save_state(p, state, not value)
  return event, deadline ~= nil
end

-- Counts labels that answered leases, and asks for a round when the project's policy says so.
function store.answered(p, n)
  if n == 0 or p.retrain_every == 0 then
    return
  end
  p.answered = p.answered + n
  if p.answered >= p.retrain_every then
    p.answered = 0
    emit('retrain', p)
  end
end

-- Returns the rows; or nil, the first bad entry's position, an error code and a message.
local function check_entries(p, entries)
  local rows, fresh = {}, {}
  for i, entry in ipairs(entries) do
    rows[i] = store.find(p, entry.id)
    if not rows[i] then
      return nil, i, 'not_found', string.format("project '%s' has no item '%s'", p.name, entry.id)
    end
    local problem = store.label_problem(p, entry.label, fresh)
    if problem then
      return nil, i, 'input', problem
    end
  end
  return rows
end

-- Adds what store.vote gave to a result.
function store.count_vote(result, event)
  local outcome = not event and 'unchanged' or event.was and 'changed' or 'added'
  result[outcome] = result[outcome] + 1
  result.late = result.late + (event and event.late and 1 or 0)
end

function store.label(p, args)
  local rows, _, code, problem = check_entries(p, args.labels)
  if not rows then
    fail(code, '%s', problem)
  end
  local result, answers = { added = 0, changed = 0, unchanged = 0, late = 0 }, 0
  for i, entry in ipairs(args.labels) do
    local event, answered = store.vote(p, rows[i], args.annotator, entry.label, args)
    store.count_vote(result, event)
    answers = answers + (answered and 1 or 0)
  end
  store.answered(p, answers)
  return result
end

write('label', store.label)

read('label_check', function(p, args)
  local rows, position, _, problem = check_entries(p, args.labels)
  return { valid = rows ~= nil, index = position and position - 1, problem = problem }
end)

local function rows_of(p, ids)
  local rows = {}
  for i, id in ipairs(ids) do
    rows[i] = store.need_row(p, id)
  end
  return rows
end

write('retract', function(p, args)
  local retracted = 0
  for _, row in ipairs(rows_of(p, args.ids)) do
    retracted = retracted + (store.vote(p, row, args.annotator, nil) and 1 or 0)
  end
  return { retracted = retracted }
end)

-- Returns whether that changed anything: an item that the annotator has answered stays so.
function store.skip(p, row, annotator)
  local state = store.state(p, store.group(p, row))
  if store.has_voted(state, annotator) or state.skips and state.skips[annotator] then
    return false
  end
  store.end_lease(p, state, annotator)
  set_skip(p, state, annotator, true)
  log(p, state, { row = row, by = annotator, kind = 'skip' })
  store.save_state(p, state, true)
  return true
end

write('skip', function(p, args)
  local skipped = 0
  for _, row in ipairs(rows_of(p, args.ids)) do
    skipped = skipped + (store.skip(p, row, args.annotator) and 1 or 0)
  end
  return { skipped = skipped }
end)

local function parts(label)
  local names = {}
  for name in store.classes_in(label or '') do
    names[#names + 1] = name
  end
  return list(names)
end

-- A stored label for a result: a string, a list of classes, or nil.
function store.label_json(label)
  return label and string.find(label, '\031', 1, true) and parts(label) or label
end

write('undo', function(p, args)
  local number = tonumber(redis.call('HGET', p.prefix .. 'undo', args.annotator))
  if not number then
    fail('conflict', "'%s' has nothing to undo", args.annotator)
  end
  local event = store.event(p, number)
  local group = store.group(p, event.row)
  if event.kind == 'skip' then
    local state = store.state(p, group)
    set_skip(p, state, event.by, false)
    log(p, state, { row = event.row, by = event.by, kind = 'retraction', undoes = number })
    store.save_state(p, state, true)
  else
    store.vote(p, event.row, event.by, event.was, { final = event.was_final, undoes = number })
  end
  if event.before then
    redis.call('HSET', p.prefix .. 'undo', event.by, event.before)
  else
    redis.call('HDEL', p.prefix .. 'undo', event.by)
  end
  -- They are about to answer it again, so nobody else should get it meanwhile.
  if store.vacancies(p, store.state(p, group)) > 0 then
    store.lease(p, group, event.by)
  end
  local result = store.shown(p, event.row)
  result.kind, result.undone, result.restored = event.kind, parts(event.value), parts(event.was)
  return result
end)
