-- Edits: changes to many votes or rows that take effect together, and can be taken back.
--
-- One call checks an edit and hands the project a list of steps. From then on any server works
-- through them, a few at a time, and every other call on that project waits (core.lua). So nobody
-- sees half an edit, and other projects are not held up. A step that changes something writes the
-- step that takes it back.
--
-- cartal:editing  the projects that have p.edit
-- p.edit          { number, kind, changed, kept, notice, at, is_undoable, questions } of the one under way
-- edit:plan       JSON: edit_start's arguments for it
-- edit:steps      its steps, each a JSON list of a name in store.steps and that function's arguments
-- edits           number -> JSON { edit, kind, summary, changed, time, undone }
-- edit:N:undo     the steps that take edit N back
-- edit:N:before   its rows as they were. revision.c writes and reads these
-- edit:N:classes  the settings that an edit of classes has changed

local EDITING = 'cartal:editing'
local KEPT = 20
local PATIENCE_MS = 10000 -- since the last step. Until then, calls wait

-- name -> function(p, plan, ...), which may return the step that goes on from there.
store.steps = {}
-- name -> { check, start, finish, is_final }. The first three may be absent, and get (p, plan).
-- `check` writes nothing.
store.edit_kinds = {}

local function edit_key(p, number, part)
  return p.prefix .. 'edit:' .. number .. ':' .. part
end

local function load_edit(p, number)
  local stored = redis.call('HGET', p.prefix .. 'edits', number)
  return stored and cjson.decode(stored) or nil
end

local function save_edit(p, edit)
  redis.call('HSET', p.prefix .. 'edits', edit.edit, cjson.encode(edit))
end

-- Newest first.
local function kept_edits(p)
  local edits = {}
  for number = p.edits or 0, math.max(1, (p.edits or 0) - KEPT + 1), -1 do
    edits[#edits + 1] = load_edit(p, number)
  end
  return edits
end

local function latest_standing(p)
  for _, edit in ipairs(kept_edits(p)) do
    if not edit.undone then
      return edit
    end
  end
end

local function drop_undo(p, number)
  redis.call('UNLINK', edit_key(p, number, 'undo'), edit_key(p, number, 'before'),
    edit_key(p, number, 'classes'))
end

function store.end_undoing(p)
  for _, edit in ipairs(kept_edits(p)) do
    drop_undo(p, edit.edit)
  end
end

local function push(key, step)
  local text = cjson.encode(step)
  redis.call('RPUSH', key, text)
  spend(5, #text)
end

-- Runs after all that are there.
function store.add_step(p, ...)
  push(p.prefix .. 'edit:steps', { ... })
end

function store.add_undo_step(p, ...)
  if p.edit.is_undoable then
    push(edit_key(p, p.edit.number, 'undo'), { ... })
  end
end

-- What else an edit of classes needs to be taken back.
function store.keep_for_undo(p, value)
  redis.call('SET', edit_key(p, p.edit.number, 'classes'), cjson.encode(value))
end

function store.kept_for_undo(p, number)
  return cjson.decode(redis.call('GET', edit_key(p, number, 'classes')))
end

function store.count_changed(p)
  p.edit.changed = p.edit.changed + 1
end

function store.wait_for_edit(p)
  if now() - p.edit.at > PATIENCE_MS then
    fail('unavailable', "an edit of project '%s' was interrupted and is being finished; retry shortly",
      p.name)
  end
  fail('again', '')
end

-- The questions of the test and the hidden checks that have the ruling which they need.
local function count_questions(p)
  local exam, n = p.has_exam and store.exam(p), 0
  for _, groups in ipairs(exam and { exam.test, exam.checks } or {}) do
    for _, group in ipairs(groups) do
      local is_ruled = false
      for _, vote in ipairs(store.state(p, group).votes) do
        is_ruled = is_ruled or store.source_of(vote) == 'ruling'
      end
      n = n + (is_ruled and 1 or 0)
    end
  end
  return n
end

local function result_key(p, request)
  return store.summary_key(p.name, p.uid .. request)
end

-- Changes when an edit must be planned anew.
local function version_of(p)
  return store.rules_version(p) .. ':' .. p.imports
end

-- What an edit is planned against, and once it is done, its result.
read('edit_status', function(p, args)
  if p.scaling then
    fail('conflict', "project '%s' is a scaling task, whose items are fixed", p.name)
  end
  local digest, result = unpack(redis.call('HMGET', result_key(p, args.request), 'digest', 'result'))
  if digest and digest ~= args.digest then
    fail('conflict', 'the request key was already used with other parameters')
  end
  return {
    result = result and raw(result) or nil, version = version_of(p), task = p.task,
    latest = latest_standing(p),
  }
end)

read('edit_before', function(p, args)
  return {}, { redis.call('LINDEX', edit_key(p, args.edit, 'before'), args.piece) or '' }
end)

write_any('edit_stage', function(name, args, blobs)
  redis.call('RPUSH', store.scratch_key(store.scratch(name, args.upload), args.list), unpack(blobs))
end)

local function check_staged(prefix, plan)
  if redis.call('LLEN', prefix .. 'steps') ~= plan.steps
    or redis.call('LLEN', prefix .. 'before') ~= plan.before then
    store.expired()
  end
  for _, name in ipairs(plan.replaces) do
    if redis.call('EXISTS', prefix .. name) == 0 then
      store.expired()
    end
  end
end

local function take_staged(p, prefix, plan)
  if plan.steps > 0 then
    redis.call('RENAME', prefix .. 'steps', p.prefix .. 'edit:steps')
  end
  if plan.before > 0 then
    redis.call('RENAME', prefix .. 'before', edit_key(p, p.edit.number, 'before'))
  end
  for _, name in ipairs(plan.replaces) do
    redis.call('RENAME', prefix .. name, p.prefix .. name)
  end
  plan.replaces = nil
  store.discard(prefix)
end

-- Does nothing where the plan is out of date, or a retry came first: edit_status tells.
-- plan.undoes names the edit, of the same kind, that this one takes back.
write('edit_start', function(p, plan)
  if plan.version ~= version_of(p) or redis.call('EXISTS', result_key(p, plan.request)) == 1 then
    return {}
  elseif store.is_casting(p) then
    return { again = true }
  end
  local kind = store.edit_kinds[plan.kind]
  if kind.check then
    kind.check(p, plan)
  end
  local prefix = store.scratch(p.name, plan.upload)
  check_staged(prefix, plan)

  p.class_changes = (p.class_changes or 0) + 1
  p.edit = {
    number = (p.edits or 0) + 1, kind = plan.kind, changed = plan.changed or 0, kept = 0, at = now(),
    is_undoable = not (plan.undoes or kind.is_final), questions = count_questions(p),
  }
  take_staged(p, prefix, plan)
  if kind.start then
    kind.start(p, plan)
  end
  p.edit.notice = store.current_notice()
  redis.call('SET', p.prefix .. 'edit:plan', cjson.encode(plan))
  redis.call('SADD', EDITING, p.name)
end)

-- Returns the number under which it is listed, if it is.
local function record(p, plan)
  local edit = p.edit
  if plan.undoes then
    local undone = load_edit(p, plan.undoes)
    undone.undone = true
    save_edit(p, undone)
    drop_undo(p, plan.undoes)
    return plan.undoes
  elseif edit.changed == 0 and not plan.classes then
    return drop_undo(p, edit.number)
  end
  p.edits = edit.number
  save_edit(p, {
    edit = edit.number, kind = edit.kind, summary = plan.summary, changed = edit.changed,
    time = store.timestamp(now()), undone = false,
  })
  redis.call('HDEL', p.prefix .. 'edits', edit.number - KEPT)
  drop_undo(p, edit.number - KEPT)
  return edit.number
end

local function join_notices(p, plan)
  local notices = {}
  notices[#notices + 1] = p.edit.notice
  notices[#notices + 1] = p.edit.kept > 0
    and string.format('%d votes or suggestions have changed since, and stay as they are', p.edit.kept) or nil
  local lost = (p.edit.questions or 0) - count_questions(p)
  notices[#notices + 1] = lost > 0
    and string.format('%d of the questions that test annotators are no longer asked', lost) or nil
  notices[#notices + 1] = plan.notice
  return notices[1] and table.concat(notices, '; ')
end

local function finish(p, plan)
  local kind = store.edit_kinds[plan.kind]
  if kind.finish then
    kind.finish(p, plan)
  end
  local result = {
    edit = record(p, plan), changed = p.edit.changed, summary = plan.summary, notice = join_notices(p, plan),
  }
  store.start_summary(result_key(p, plan.request), 'digest', plan.digest, 'result', cjson.encode(result))
  p.edit, p.estimated, p.relabelings = nil, nil, (p.relabelings or 0) + 1
  redis.call('DEL', p.prefix .. 'edit:plan')
  redis.call('SREM', EDITING, p.name)
  -- The last round's model would go on predicting a class that is gone.
  if result.edit and p.last_round and p.items > 0 and (p.retrain_every > 0 or plan.classes) then
    emit('retrain', p)
  end
end

-- Returns whether there is more to do.
local function advance(p)
  local stored, key = redis.call('GET', p.prefix .. 'edit:plan'), p.prefix .. 'edit:steps'
  local plan = cjson.decode(stored)
  local text
  repeat
    text = redis.call('LPOP', key) or plan.undoes and redis.call('LPOP', edit_key(p, plan.undoes, 'undo'))
    if text then
      local step = cjson.decode(text)
      spend(5, #text)
      local rest = store.steps[step[1]](p, plan, unpack(step, 2))
      if rest then
        redis.call('LPUSH', key, cjson.encode(rest))
      end
    end
  until not text or not has_time()
  p.edit.at, p.edit.notice = now(), store.current_notice() or p.edit.notice
  store.notice(nil)
  if not text then
    finish(p, plan)
  end
  return p.edit ~= nil
end

write('edit_steps', function(p)
  return { again = p.edit and advance(p) or nil }
end)

function store.has_edits_under_way()
  return redis.call('EXISTS', EDITING) == 1
end

-- For when the server that began one has died.
write_any('finish_edits', function()
  local name = redis.call('SRANDMEMBER', EDITING)
  if name then
    local p = need_project(name)
    advance(p)
    save_project(p)
  end
  return { again = name and true or nil }
end)

on('delete', function(p)
  redis.call('SREM', EDITING, p.name)
end)

read('edits', function(p)
  return { edits = list(kept_edits(p)) }
end)
