-- Annotators of a scaling task: the qualification test, hidden checks, and their judgments.
--
-- Marks are read off the questions' votes each time, so they follow an undo or a second answer.

local MIN_CHECKS = 3 -- before anybody is excluded for them
local REOPEN_STEPS = 500
local MAX_REPLY_BYTES = 2 ^ 20

local function new_marks()
  return { answered = 0, skipped = 0, right = 0 }
end

-- Every annotator's marks on the rows from `first` to before `after`. A question has two picks.
local function mark(p, first, after)
  local all = setmetatable({}, {
    __index = function(self, annotator)
      self[annotator] = new_marks()
      return self[annotator]
    end,
  })
  for row = first, after - 1 do
    local state, question = store.state(p, row), store.question(p, row)
    for _, vote in ipairs(state.votes) do
      local marks, best, worst = all[vote.by], store.picks(vote.value)
      marks.answered = marks.answered + 1
      marks.right = marks.right + (best == question.best and 1 or 0)
        + (worst == question.worst and 1 or 0)
    end
    for annotator in pairs(state.skips or {}) do
      all[annotator].skipped = all[annotator].skipped + 1
    end
  end
  return all
end

local function test_marks(p)
  return mark(p, 0, p.scaling.tests)
end

local function check_marks(p)
  return mark(p, p.scaling.tests, p.reserved)
end

local function set_standing(p, annotator, standing)
  redis.call('HSET', p.prefix .. 'standings', annotator, standing)
  local latest = redis.call('HGET', p.prefix .. 'undo', annotator)
  if store.is_barred(standing) and latest then
    redis.call('RPUSH', p.prefix .. 'reopen', latest)
  end
  return standing
end

-- Walks back through the events of barred annotators, and has each of their tuples judged by
-- somebody else. Returns whether any are left to do.
local function reopen(p)
  local number, steps = tonumber(redis.call('LPOP', p.prefix .. 'reopen')), 0
  while number and steps < REOPEN_STEPS do
    local event = store.event(p, number)
    local state, want = store.state(p, event.row), p.overlap
    for _, vote in ipairs(state.votes) do
      want = want + (store.is_barred(store.standing(p, vote.by)) and 1 or 0)
    end
    state.want = math.max(state.want or 0, want)
    store.save_state(p, state, true)
    number, steps = event.before, steps + 1
  end
  if number then
    redis.call('LPUSH', p.prefix .. 'reopen', number)
  end
  return redis.call('EXISTS', p.prefix .. 'reopen') == 1
end

-- Ends the test once no question is left. Returns the standing, and while it is 'testing' the
-- number of questions left. A skipped question counts as wrong.
local function review_test(p, annotator)
  local standing, tests = store.standing(p, annotator), p.scaling.tests
  if standing then
    return standing
  end
  local marks = test_marks(p)[annotator]
  local left = tests - marks.answered - marks.skipped
  if left > 0 then
    return 'testing', left
  end
  local passed = tests == 0 or marks.right / (2 * tests) >= p.scaling.pass
  return set_standing(p, annotator, passed and 'active' or 'failed')
end

-- Checks are marked after each one, so a bare threshold would sooner or later catch a careful
-- annotator on a bad run. It takes two standard errors below it.
local function review_checks(p, annotator)
  local marks, pass = check_marks(p)[annotator], p.scaling.pass
  local picks = 2 * marks.answered
  if marks.answered >= MIN_CHECKS
    and marks.right < picks * pass - 2 * math.sqrt(picks * pass * (1 - pass)) then
    set_standing(p, annotator, 'excluded')
  end
end

-- Leases the first question in those rows that is new to the annotator, and returns it; or nil.
local function lease_question(p, first, after, args)
  for row = first, after - 1 do
    local item = not store.holds(store.state(p, row), args.annotator)
      and store.lease(p, row, args.annotator, args.ttl)
    if item then
      return item
    end
  end
end

-- One place in each run of check_every, which an annotator cannot foresee.
local function is_check_due(p, annotator, place)
  local every = p.scaling.check_every
  local lot = redis.sha1hex(p.scaling.salt .. math.floor(place / every) .. ':' .. annotator)
  return tonumber(string.sub(lot, 1, 8), 16) % every == place % every
end

local function counted(p, name, annotator)
  return tonumber(redis.call('HGET', p.prefix .. name, annotator)) or 0
end

-- Returns a function that leases one more tuple and gives it, or gives nil and the reason.
local function dealer(p, args, testing)
  local annotator, tests = args.annotator, p.scaling.tests
  local held, resumed = store.held_by(p, annotator), 0
  local place = counted(p, 'answers', annotator) + counted(p, 'skips', annotator) + #held
  return function()
    if args.resume and resumed < #held then
      resumed = resumed + 1
      return store.lease(p, held[resumed], annotator, args.ttl)
    elseif testing then
      return lease_question(p, 0, tests, args), { status = 'leased' }
    end
    local check = is_check_due(p, annotator, place) and lease_question(p, tests, p.reserved, args)
    place = place + 1
    if check then
      return check
    end
    local result = store.next(p, { annotator = annotator, n = 1, ttl = args.ttl })
    return result.status == 'ok' and result.items[1] or nil, result
  end
end

local function deal(p, args, testing)
  local items, bytes, take = {}, 0, dealer(p, args, testing)
  repeat
    local item, reason = take()
    if not item and #items == 0 then
      return reason
    elseif item then
      items[#items + 1], bytes = { id = item.id, texts = item.texts }, bytes + #item.text
    end
  until not item or #items == args.n or bytes > MAX_REPLY_BYTES
  return { status = 'ok', items = items, ttl = args.ttl or p.lease_ttl }
end

-- A result with `needs_tuples` asks the server to import some and call again.
write('bws_next', function(p, args)
  local scaling = store.need_scaling(p)
  if p.items == 0 then
    return { needs_tuples = true }
  elseif reopen(p) then
    return { again = true }
  end
  local standing, left = review_test(p, args.annotator)
  local result = store.is_barred(standing) and { status = 'excluded' }
    or deal(p, args, standing == 'testing')
  if result.again then
    return result
  elseif result.status ~= 'ok' and result.status ~= 'excluded' and not left
    and store.needs_tuples(p) then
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

write('bws_judge', function(p, args)
  store.need_scaling(p)
  local result, saw_check = { added = 0, changed = 0, unchanged = 0, late = 0 }, false
  for i, row in ipairs(check_judgments(p, args)) do
    local judgment = args.judgments[i]
    store.count_vote(result, store.vote(p, row, args.annotator, judgment.best .. ',' .. judgment.worst))
    saw_check = saw_check or row >= p.scaling.tests and row < p.reserved
  end
  if review_test(p, args.annotator) == 'active' and saw_check then
    review_checks(p, args.annotator)
  end
  return result
end)

write('bws_admit', function(p, args)
  store.need_scaling(p)
  local standing = set_standing(p, args.annotator, args.exclude and 'excluded' or 'trusted')
  return { annotator = args.annotator, standing = standing }
end)

local function share_right(right, questions)
  return questions > 0 and right / (2 * questions) or cjson.null
end

local function annotator_names(p)
  local names, seen = {}, {}
  for _, key in ipairs({ 'standings', 'answers', 'skips' }) do
    for _, name in ipairs(redis.call('HKEYS', p.prefix .. key)) do
      names[#names + 1], seen[name] = not seen[name] and name or nil, true
    end
  end
  table.sort(names)
  return names
end

read('bws_status', function(p)
  local scaling = store.need_scaling(p)
  local tests, checks, annotators, judgments = test_marks(p), check_marks(p), {}, 0
  for i, name in ipairs(annotator_names(p)) do
    local test, check, standing = tests[name], checks[name], store.standing(p, name)
    annotators[i] = {
      annotator = name, standing = standing or 'testing',
      judgments = counted(p, 'answers', name) - test.answered - check.answered,
      test = share_right(test.right, test.answered + test.skipped),
      checks = share_right(check.right, check.answered),
    }
    judgments = judgments + (store.is_barred(standing) and 0 or annotators[i].judgments)
  end
  return {
    project = p.name, quality = scaling.quality, adaptive = scaling.adaptive, flip = scaling.flip,
    size = scaling.size, items = redis.call('HLEN', p.prefix .. 'texts'),
    tuples = math.max(0, p.items - p.reserved), judgments = judgments,
    wanted = scaling.planned * p.overlap, annotators = list(annotators),
  }
end)
