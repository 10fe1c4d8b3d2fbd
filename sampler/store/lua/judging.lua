-- Annotators of a scaling task: the qualification test, hidden checks, and their judgments.
--
-- Marks are read off the questions' votes each time, so they follow an undo or a second answer.
--
-- reopen  the latest events of barred annotators, whose tuples others must judge

local MIN_CHECKS = 3 -- before anybody is excluded for them
local MAX_REPLY_BYTES = 2 ^ 20

-- A question has two picks, each of which may be right.
local function add_mark(p, marks, state, annotator)
  local vote = store.vote_of(p, state, state.group, { by = annotator, source = 'person' })
  if vote then
    state.question = state.question or store.question(p, state.group)
    local best, worst = store.picks(vote.value)
    marks.answered = marks.answered + 1
    marks.right = marks.right + (best == state.question.best and 1 or 0)
      + (worst == state.question.worst and 1 or 0)
  elseif store.mark_of(p, state, 'skips', annotator) then
    marks.skipped = marks.skipped + 1
  end
  spend(5)
end

-- On the rows from `first` to before `after`. `states` keeps what was read, for other annotators.
local function mark(p, annotator, first, after, states)
  local marks = { answered = 0, skipped = 0, right = 0 }
  for row = first, after - 1 do
    states[row] = states[row] or store.state(p, row)
    add_mark(p, marks, states[row], annotator)
  end
  return marks
end

local function test_marks(p, annotator, states)
  return mark(p, annotator, 0, p.scaling.tests, states or {})
end

local function check_marks(p, annotator, states)
  return mark(p, annotator, p.scaling.tests, p.reserved, states or {})
end

local function set_standing(p, annotator, standing)
  redis.call('HSET', p.prefix .. 'standings', annotator, standing)
  local latest = redis.call('HGET', p.prefix .. 'undo', annotator)
  if store.is_barred(standing) and latest then
    redis.call('RPUSH', p.prefix .. 'reopen', latest)
  end
  return standing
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

-- Ends the test once no question is left. Returns the standing, and while it is 'testing' the
-- number of questions left. A skipped question counts as wrong.
local function review_test(p, annotator)
  local standing, tests = store.standing(p, annotator), p.scaling.tests
  if standing then
    return standing
  end
  local marks = test_marks(p, annotator)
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
  local marks, pass = check_marks(p, annotator), p.scaling.pass
  local picks = 2 * marks.answered
  if marks.answered >= MIN_CHECKS
    and marks.right < picks * pass - 2 * math.sqrt(picks * pass * (1 - pass)) then
    set_standing(p, annotator, 'excluded')
  end
end

-- Leases the first question in those rows that is new to the annotator, and returns it; or nil.
-- args.question is where the request's next one starts.
local function lease_question(p, first, after, args)
  for row = math.max(first, args.question or 0), after - 1 do
    args.question = row + 1
    local state = store.state(p, row)
    if not store.holds(p, state, args.annotator) and not store.has_answered(p, state, args.annotator) then
      store.grant(p, state, args)
      return store.shown(p, row)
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

-- Leases one more tuple and gives it, or gives nil and the reason.
local function take_tuple(p, args, testing)
  local annotator, tests = args.annotator, p.scaling.tests
  args.after = args.resume and store.next_held(p, annotator, args.after) or nil
  args.resume = args.after ~= nil
  if args.resume then
    return store.lease(p, args.after, args), { status = 'leased' }
  elseif store.lease_room(p, args) <= 0 then
    return nil, store.capped(p, args)
  elseif testing then
    return lease_question(p, 0, tests, args), { status = 'leased' }
  end
  local place = counted(p, 'answers', annotator) + counted(p, 'skips', annotator)
    + store.count_held(p, annotator)
  local check = is_check_due(p, annotator, place) and lease_question(p, tests, p.reserved, args)
  if check then
    return check
  end
  local result = store.next(p, { annotator = annotator, n = 1, ttl = store.lease_ttl(p, args) })
  return result.status == 'ok' and result.items[1] or nil, result
end

local function deal(p, args, testing)
  local items, wants_more = {}
  repeat
    local item, reason = take_tuple(p, args, testing)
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
    standing, left = review_test(p, args.annotator)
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

local function review(p, annotator, saw_check)
  if review_test(p, annotator) == 'active' and saw_check then
    review_checks(p, annotator)
  end
end

-- A few judgments.
write('bws_judge', function(p, args)
  store.need_scaling(p)
  local counts, rows = store.new_vote_counts(), check_judgments(p, args)
  for i, judgment in ipairs(args.judgments) do
    store.count_vote(counts, store.vote(p, rows[i], args.annotator, judgment.best .. ',' .. judgment.worst))
  end
  review(p, args.annotator, has_check(p, rows))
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
  review(p, args.annotator, args.saw_check)
end)

write('bws_admit', function(p, args)
  store.need_scaling(p)
  local standing = set_standing(p, args.annotator, args.exclude and 'excluded' or 'trusted')
  return { annotator = args.annotator, standing = standing }
end)

local function share_right(right, questions)
  return questions > 0 and right / (2 * questions) or cjson.null
end

local NAME_KEYS = { 'standings', 'answers', 'skips' }

-- Fills args.names from the key args.which, with those that no earlier key has.
local function find_names(p, args)
  local page = redis.call('HSCAN', p.prefix .. NAME_KEYS[args.which], args.cursor, 'COUNT', 20)
  for i = 1, #page[2], 2 do
    local is_new = true
    for earlier = 1, args.which - 1 do
      is_new = is_new and redis.call('HEXISTS', p.prefix .. NAME_KEYS[earlier], page[2][i]) == 0
    end
    args.names[#args.names + 1] = is_new and page[2][i] or nil
  end
  spend(5 + 2 * #page[2])
  args.cursor, args.which = page[1], args.which + (page[1] == '0' and 1 or 0)
end

local function describe_annotator(p, name, states)
  local test, check = test_marks(p, name, states), check_marks(p, name, states)
  local standing = store.standing(p, name)
  spend(15)
  return {
    annotator = name, standing = standing or 'testing', barred = store.is_barred(standing) or nil,
    judgments = counted(p, 'answers', name) - test.answered - check.answered,
    test = share_right(test.right, test.answered + test.skipped),
    checks = share_right(check.right, check.answered),
  }
end

-- In no order. The server sorts them, and adds up their judgments.
read('bws_annotators', function(p, args)
  local annotators, states, is_over = {}, {}
  repeat
    if #args.names > 0 then
      annotators[#annotators + 1] = describe_annotator(p, table.remove(args.names), states)
    else
      find_names(p, args)
    end
    is_over = #args.names == 0 and args.which > #NAME_KEYS
  until is_over or not has_time()
  return { annotators = list(annotators), more = not is_over and args or nil }
end)

read('bws_status', function(p)
  local scaling = store.need_scaling(p)
  return {
    project = p.name, quality = scaling.quality, adaptive = scaling.adaptive, flip = scaling.flip,
    size = scaling.size, items = redis.call('HLEN', p.prefix .. 'texts'),
    tuples = math.max(0, p.items - p.reserved), wanted = scaling.planned * p.overlap,
    more = { fn = 'bws_annotators', which = 1, cursor = 0, names = {} },
  }
end)
