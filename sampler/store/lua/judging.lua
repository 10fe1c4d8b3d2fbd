-- Annotators of a scaling task, and their judgments. checks.lua has the rule by which they are
-- tested, and people.lua their standing.
--
-- reopen  the latest events of barred annotators, whose tuples others must judge

local MAX_REPLY_BYTES = 2 ^ 20

local function pick_grader(p, state)
  local question = store.question(p, state.group)
  return function(judgment)
    local best, worst = store.picks(judgment)
    return (best == question.best and 1 or 0) + (worst == question.worst and 1 or 0)
  end
end

function store.scaling_exam(p)
  local scaling, test, checks = p.scaling, {}, {}
  for row = 0, p.reserved - 1 do
    table.insert(row < scaling.tests and test or checks, row)
  end
  return {
    test = test, checks = checks, pass = scaling.pass, check_every = scaling.check_every,
    salt = scaling.salt, picks = 2, grader = pick_grader,
  }
end

function store.reopen_tuples(p, annotator)
  local latest = redis.call('HGET', p.prefix .. 'undo', annotator)
  if latest then
    redis.call('RPUSH', p.prefix .. 'reopen', latest)
  end
end

local function replace_barred(p, row)
  local state, want = store.state(p, row), p.overlap
  for _, vote in ipairs(store.votes_of(p, state)) do
    want = want + (store.is_barred(store.standing(p, vote.by)) and 1 or 0)
    spend(3)
  end
  state.want = math.max(state.want or 0, want)
  store.save_state(p, state, true)
end

-- Walks back through the events of barred annotators, and has each of their tuples judged by
-- somebody else. Returns whether any are left to do.
local function reopen(p)
  local number = tonumber(redis.call('LPOP', p.prefix .. 'reopen'))
  while number and has_time() do
    local event = store.event(p, number)
    if event.row >= p.reserved then
      replace_barred(p, event.row)
    end
    number = event.before and event.before < number and event.before or nil
  end
  if number then
    redis.call('LPUSH', p.prefix .. 'reopen', number)
  end
  return redis.call('EXISTS', p.prefix .. 'reopen') == 1
end

-- Leases one more tuple and gives it, or gives nil and the reason.
local function take_tuple(p, exam, args, testing)
  local annotator = args.annotator
  args.after = args.resume and store.next_held(p, annotator, args.after) or nil
  args.resume = args.after ~= nil
  if args.resume then
    return store.lease(p, args.after, args), { status = 'leased' }
  elseif store.lease_room(p, args) <= 0 then
    return nil, store.capped(p, args)
  end
  local question = store.due_question(p, exam, args, testing)
  if question then
    store.grant(p, question, args)
    return store.shown(p, question.group)
  elseif testing then
    return nil, { status = 'leased' }
  end
  local result = store.next(p, { annotator = annotator, n = 1, ttl = store.lease_ttl(p, args) })
  return result.status == 'ok' and result.items[1] or nil, result
end

local function deal(p, args, testing)
  local exam, items, wants_more = store.exam(p), {}
  repeat
    local item, reason = take_tuple(p, exam, args, testing)
    if not item and #items == 0 then
      return reason
    elseif item then
      items[#items + 1] = { id = item.id, texts = item.texts }
      args.n, args.bytes = args.n - 1, (args.bytes or 0) + #item.text
    end
    wants_more = (item or reason.again) and args.n > 0 and args.bytes <= MAX_REPLY_BYTES
  until not wants_more or not has_time()
  return { status = 'ok', items = items, ttl = store.lease_ttl(p, args), more = wants_more and args or nil }
end

-- A result with `needs_tuples` asks the server to import some and call again. That comes only in
-- place of a first page, before args.bytes counts anything.
write('bws_next', function(p, args)
  local scaling = store.need_scaling(p)
  if p.items == 0 then
    return { needs_tuples = true }
  elseif reopen(p) or store.tidy_leases(p) then
    return { again = true }
  end
  local standing, left = store.standing(p, args.annotator) or 'testing'
  if not args.bytes then
    standing, left = store.review(p, args.annotator)
  end
  local result = store.is_barred(standing) and { status = 'excluded' }
    or deal(p, args, standing == 'testing')
  if result.again then
    return result
  elseif result.status ~= 'ok' and result.status ~= 'excluded' and not result.max_leases and not left
    and not args.bytes and store.needs_tuples(p) then
    return { needs_tuples = true }
  end
  result.items = result.items or list({})
  result.quality, result.planned, result.test_left = scaling.quality, scaling.planned, left
  return result
end)

local function check_judgments(p, args)
  local standing, rows = store.standing(p, args.annotator), {}
  if store.is_barred(standing) then
    fail('conflict', "'%s' is excluded from this task; its owner can change that with bws admit",
      args.annotator)
  end
  for i, judgment in ipairs(args.judgments) do
    rows[i] = store.find(p, judgment.id)
      or fail('not_found', "project '%s' has no tuple '%s'", p.name, judgment.id)
    if math.max(judgment.best, judgment.worst) >= p.scaling.size then
      fail('input', "a pick in tuple '%s' is past its %d items", judgment.id, p.scaling.size)
    elseif not standing and p.scaling.tests > 0 and rows[i] >= p.scaling.tests then
      fail('conflict', "'%s' has to finish the qualification test first", args.annotator)
    end
  end
  return rows
end

local function has_check(p, rows)
  for _, row in ipairs(rows) do
    if row >= p.scaling.tests and row < p.reserved then
      return true
    end
  end
end

-- A few judgments.
write('bws_judge', function(p, args)
  store.need_scaling(p)
  local counts, rows = store.new_vote_counts(), check_judgments(p, args)
  for i, judgment in ipairs(args.judgments) do
    store.count_vote(counts, store.vote(p, rows[i], args.annotator, judgment.best .. ',' .. judgment.worst))
  end
  store.review(p, args.annotator, has_check(p, rows))
  return counts
end)

-- More come as a batch (casting.lua), between these two.
read('bws_check', function(p, args)
  store.need_scaling(p)
  local rows = check_judgments(p, args)
  return { rows = list(rows), saw_check = has_check(p, rows) }
end)

write('bws_review', function(p, args)
  store.need_scaling(p)
  store.review(p, args.annotator, args.saw_check)
end)

write('bws_admit', function(p, args)
  store.need_scaling(p)
  local standing = store.set_standing(p, args.annotator, args.exclude and 'excluded' or 'trusted')
  return { annotator = args.annotator, standing = standing }
end)

-- In no order. The server sorts them, and adds up their judgments.
read('bws_annotators', function(p, args)
  return store.list_annotators(p, args, function(row, questions)
    row.judgments = store.counted(p, 'answers', row.annotator) - questions
    row.barred = store.is_barred(row.standing) or nil
  end)
end)

read('bws_status', function(p)
  local scaling = store.need_scaling(p)
  return {
    project = p.name, quality = scaling.quality, adaptive = scaling.adaptive, flip = scaling.flip,
    size = scaling.size, items = redis.call('HLEN', p.prefix .. 'texts'),
    tuples = math.max(0, p.items - p.reserved), wanted = scaling.planned * p.overlap,
    more = { fn = 'bws_annotators' },
  }
end)
