-- Votes that follow annotations in another tool, whose news may come twice, late or out of order.
--
-- mirror:refs    annotation -> its group, or DELETED for ever
-- mirror:groups  group -> { annotation -> { row, task, annotator, version, label, skipped } }

local DELETED = 'deleted'
local NO_CLASS = '\31'

local function load_annotations(p, group)
  return cjson.decode(redis.call('HGET', p.prefix .. 'mirror:groups', group) or '{}')
end

-- A person may have several annotations of one text. The newest with a label is their vote.
local function votes_of(annotations)
  local votes = {}
  for _, each in pairs(annotations) do
    local best = votes[each.annotator]
    if each.label and (not best or each.version > best.version) then
      votes[each.annotator] = each
    end
  end
  return votes
end

local function end_lease(p, group, holder)
  local state = store.state(p, group)
  if holder and store.end_lease(p, state, holder) then
    store.save_state(p, state, true)
  end
end

-- Lets `edit` change the group's annotations, and makes its votes follow. Returns how many did.
local function revise(p, group, holder, edit)
  local annotations = load_annotations(p, group)
  local before = votes_of(annotations)
  if not edit(annotations) then
    return 0
  end
  redis.call('HSET', p.prefix .. 'mirror:groups', group, cjson.encode(annotations))
  local after, changed = votes_of(annotations), 0
  for annotator, old in pairs(before) do
    if not after[annotator] or after[annotator].row ~= old.row then
      local event = store.vote(p, old.row, annotator, nil)
      changed = changed + (event and not after[annotator] and 1 or 0)
    end
  end
  for annotator, new in pairs(after) do
    if new ~= before[annotator] and store.vote(p, new.row, annotator, new.label) then
      changed = changed + 1
      end_lease(p, group, holder)
    end
  end
  for _, each in pairs(annotations) do
    if each.skipped then
      store.skip(p, each.row, each.annotator)
    end
  end
  return changed
end

local function delete(p, annotations, ref)
  redis.call('HSET', p.prefix .. 'mirror:refs', ref, DELETED)
  annotations[ref] = nil
end

local function take_task(p, source, task, row, annotations)
  local edited, listed, group = false, {}, tostring(store.group(p, row))
  for _, new in ipairs(task.annotations) do
    local ref = source .. new.ref
    local old, home = annotations[ref], redis.call('HGET', p.prefix .. 'mirror:refs', ref)
    listed[ref] = true
    -- An annotation stays with the text that it was made on, even if its task is edited.
    if (home or group) == group and (not old or new.version > old.version) then
      new.ref, new.row, new.task = nil, row, source .. task.task
      annotations[ref], edited = new, true
      redis.call('HSET', p.prefix .. 'mirror:refs', ref, group)
    end
  end
  for ref, old in pairs(task.complete_at and annotations or {}) do
    if old.task == source .. task.task and not listed[ref] and old.version <= task.complete_at then
      delete(p, annotations, ref)
      edited = true
    end
  end
  return edited
end

local function check_labels(p, tasks)
  local fresh = {}
  for _, task in ipairs(tasks) do
    for _, each in ipairs(task.annotations) do
      if each.label == NO_CLASS and p.task ~= 'multilabel' then
        each.label = nil
      end
      local problem = each.label and store.label_problem(p, each.label, fresh)
      if problem then
        fail('input', 'task %s: %s', task.task, problem)
      end
    end
  end
end

-- An id that names another text here is a coincidence, so a known text wins over it.
local function find_row(p, task)
  local row = task.id and store.find(p, task.id)
  local group = task.fingerprint and store.find_text(p, task.fingerprint)
  return row and (not task.fingerprint or store.group(p, row) == group) and row or group
end

write('mirror', function(p, args)
  local source, changed, unknown = args.source .. ' ', 0, {}
  check_labels(p, args.tasks or {})
  for i, task in ipairs(args.tasks or {}) do
    local row = find_row(p, task)
    if row then
      changed = changed + revise(p, store.group(p, row), args.holder, function(annotations)
        return take_task(p, source, task, row, annotations)
      end)
    else
      unknown[#unknown + 1] = { index = i - 1, id_taken = task.id and store.find(p, task.id) and true }
    end
  end
  for _, name in ipairs(args.deleted or {}) do
    local group = tonumber(redis.call('HGET', p.prefix .. 'mirror:refs', source .. name))
    redis.call('HSET', p.prefix .. 'mirror:refs', source .. name, DELETED)
    changed = changed + (not group and 0 or revise(p, group, nil, function(annotations)
      annotations[source .. name] = nil
      return true
    end))
  end
  store.answered(p, changed)
  return { changed = changed, unknown = list(unknown) }
end)
