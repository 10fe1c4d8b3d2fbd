-- The qualification test and the hidden checks: questions whose answers are known. One rule serves
-- scaling tasks and projects with classes. With classes, a question is an item with a final label,
-- which is its right answer, and so follows whatever happens to classes.
--
-- Marks are read off the questions' votes each time, so they follow an undo or a second answer.
--
-- exam = { test, checks: lists of groups; pass, check_every, salt;
--          picks: how many parts an answer has, each of which may be right;
--          grader(p, state): a function from an answer to how many are, or nil if none is known }
--
-- exam        MessagePack of a project with classes' { test, checks, pass, check_every }, and `rows`:
--             the { test, checks } that were named, which edits may remove or move to other groups
-- asked       the set of its questions' groups
-- unreviewed  the annotators who have answered one since their checks were marked
-- p.has_exam, p.has_test; p.exam_revision, the pool's when those groups were stored

local MIN_CHECKS = 3 -- before anybody is excluded for them
local LABEL_STUDIO = 'label-studio' -- LS_HOLDER, who leases items for others and answers none

function store.is_examined(p, annotator)
  return p.has_exam and annotator ~= LABEL_STUDIO
end

local function right_label(state)
  for _, vote in ipairs(state.votes) do
    if store.source_of(vote) == 'ruling' then
      return state.label
    end
  end
end

local function label_grader(_, state)
  local right = right_label(state)
  return right and function(label) return label == right and 1 or 0 end
end

-- Returns all the groups, and a row whose text an earlier question has, if there is one.
local function find_groups(p, exam)
  local seen, all, repeated = {}, {}, nil
  for _, kind in ipairs({ 'test', 'checks' }) do
    exam[kind] = {}
    for _, row in ipairs(exam.rows[kind]) do
      local group = store.group(p, row)
      if seen[group] then
        repeated = row
      elseif group ~= store.REMOVED then
        seen[group], all[#all + 1] = true, group
        table.insert(exam[kind], group)
      end
      spend(2)
    end
  end
  return all, repeated
end

local function stored_exam(p)
  local stored = redis.call('GET', p.prefix .. 'exam')
  local exam = stored and cmsgpack.unpack(stored) or { test = {}, checks = {}, pass = 0.7, check_every = 20 }
  exam.rows = exam.rows or { test = exam.test, checks = exam.checks }
  spend(5, stored and 5 * #stored)
  if p.exam_revision ~= p.revision then
    find_groups(p, exam)
  end
  return exam
end

local function save_exam(p, exam)
  local groups = find_groups(p, exam)
  redis.call('SET', p.prefix .. 'exam', cmsgpack.pack(exam))
  redis.call('UNLINK', p.prefix .. 'asked')
  if #groups > 0 then
    redis.call('SADD', p.prefix .. 'asked', unpack(groups))
  end
  p.has_exam, p.has_test = #exam.rows.test + #exam.rows.checks > 0 or nil, #exam.rows.test > 0 or nil
  p.exam_revision = p.revision
end

-- For one call: `questions` keeps what has been read, for other annotators' marks.
function store.exam(p)
  local exam = p.scaling and store.scaling_exam(p) or stored_exam(p)
  exam.picks, exam.grader, exam.salt = exam.picks or 1, exam.grader or label_grader, exam.salt or p.uid
  exam.questions = {}
  return exam
end

function store.is_question(p, group)
  return group < (p.reserved or 0)
    or p.has_exam ~= nil and redis.call('SISMEMBER', p.prefix .. 'asked', group) == 1
end

local function question_at(p, exam, group)
  if not exam.questions[group] then
    local state = store.state(p, group)
    exam.questions[group] = { state = state, grade = exam.grader(p, state) }
  end
  return exam.questions[group]
end

-- Answers that are set aside still show why. A vote on a copy of the text keeps the question from
-- being served, so then it is not asked.
local function add_mark(p, marks, question, annotator)
  local state = question.state
  local vote = store.vote_of(p, state, state.group, { by = annotator, source = 'person' })
    or p.has_barred and store.vote_of(p, state, state.group, { by = annotator, source = 'excluded' })
  if vote then
    marks.answered, marks.right = marks.answered + 1, marks.right + question.grade(vote.value)
  elseif store.mark_of(p, state, 'skips', annotator) or store.mark_of(p, state, 'set_aside', annotator) then
    marks.skipped = marks.skipped + 1
  elseif not store.has_voted(p, state, annotator) then
    marks.left = marks.left + 1
  end
  spend(5)
end

local function mark(p, exam, groups, annotator)
  local marks = { answered = 0, skipped = 0, left = 0, right = 0 }
  for _, group in ipairs(groups) do
    local question = question_at(p, exam, group)
    if question.grade then
      add_mark(p, marks, question, annotator)
    end
  end
  return marks
end

local function share_right(exam, right, questions)
  return questions > 0 and right / (exam.picks * questions) or cjson.null
end

-- Adds `test` and `checks` to an annotator's row of a list. Returns how many they answered.
function store.add_marks(p, exam, row)
  local test, checks = mark(p, exam, exam.test, row.annotator), mark(p, exam, exam.checks, row.annotator)
  row.test = share_right(exam, test.right, test.answered + test.skipped)
  row.checks = share_right(exam, checks.right, checks.answered)
  return test.answered + checks.answered
end

-- With a label or a skip.
function store.count_questions_answered(p, annotator)
  local exam = store.exam(p)
  local test, checks = mark(p, exam, exam.test, annotator), mark(p, exam, exam.checks, annotator)
  return test.answered + test.skipped + checks.answered + checks.skipped
end

-- Ends the test once no question is left. A skipped question counts as wrong.
local function review_test(p, annotator)
  local exam = store.exam(p)
  local marks = mark(p, exam, exam.test, annotator)
  if marks.left > 0 then
    return 'testing', marks.left
  end
  local picks = exam.picks * (marks.answered + marks.skipped)
  if picks == 0 and not p.scaling then
    return 'active' -- for now: the questions may get their right answers back
  end
  local passed = picks == 0 or marks.right / picks >= exam.pass
  return store.set_standing(p, annotator, passed and 'active' or 'failed')
end

-- Checks are marked after each one, so a bare threshold would sooner or later catch a careful
-- annotator on a bad run. It takes two standard errors below it.
local function review_checks(p, annotator)
  local exam = store.exam(p)
  local marks, pass = mark(p, exam, exam.checks, annotator), exam.pass
  local picks = exam.picks * marks.answered
  if marks.answered >= MIN_CHECKS
    and marks.right < picks * pass - 2 * math.sqrt(picks * pass * (1 - pass)) then
    return store.set_standing(p, annotator, 'excluded')
  end
  return 'active'
end

-- Returns the standing, and while it is 'testing' the number of questions left.
function store.review(p, annotator, saw_check)
  if not (p.scaling or p.has_exam or p.has_barred) then
    return 'active'
  elseif p.has_exam and p.exam_revision ~= p.revision then
    save_exam(p, stored_exam(p))
  end
  local standing, left = store.standing(p, annotator)
  if not standing and (p.scaling or p.has_test and store.is_examined(p, annotator)) then
    standing, left = review_test(p, annotator)
  end
  saw_check = saw_check or redis.call('SREM', p.prefix .. 'unreviewed', annotator) == 1
  if (standing or 'active') == 'active' and saw_check then
    standing = review_checks(p, annotator)
  end
  return standing or 'active', left
end

function store.note_answer(p, group, annotator)
  if p.has_exam and store.is_question(p, group) then
    redis.call('SADD', p.prefix .. 'unreviewed', annotator)
  end
end

-- After a batch, whose votes may be anybody's. One annotator a call.
write('review_next', function(p)
  local annotator = redis.call('SRANDMEMBER', p.prefix .. 'unreviewed')
  if not annotator then
    return { is_done = true }
  end
  store.review(p, annotator)
  redis.call('SREM', p.prefix .. 'unreviewed', annotator)
  return { more = store.then_recount(p, annotator) }
end)

-- The first of these questions that is new to the annotator. args.question is how many the request
-- has gone past.
local function new_question(p, exam, groups, args)
  for i = (args.question or 0) + 1, #groups do
    args.question = i
    local state = store.state(p, groups[i])
    if not store.holds(p, state, args.annotator) and not store.has_answered(p, state, args.annotator)
      and exam.grader(p, state) then
      return state
    end
  end
end

-- One place in each run of check_every, which an annotator cannot foresee.
local function is_check_due(p, exam, annotator)
  local place = store.counted(p, 'answers', annotator) + store.counted(p, 'skips', annotator)
    + store.count_held(p, annotator)
  local lot = redis.sha1hex(exam.salt .. math.floor(place / exam.check_every) .. ':' .. annotator)
  spend(8)
  return tonumber(string.sub(lot, 1, 8), 16) % exam.check_every == place % exam.check_every
end

-- The state of the question to lease now, or nil. The leases must be tidy.
function store.due_question(p, exam, args, is_testing)
  if is_testing then
    return new_question(p, exam, exam.test, args)
  end
  return #exam.checks > 0 and is_check_due(p, exam, args.annotator)
    and new_question(p, exam, exam.checks, args) or nil
end

local function question_rows(p, ids, is_dry_run)
  local rows = {}
  for i, id in ipairs(ids) do
    rows[i] = store.need_row(p, id)
    if not is_dry_run and not right_label(store.state(p, store.group(p, rows[i]))) then
      fail('input', "item '%s' has no final label to be its right answer; give one with label --final", id)
    end
  end
  return rows
end

local function need_classes(p)
  store.refuse_scaling(p, 'create')
  if not store.has_classes(p) then
    fail('conflict', "questions need classes, and project '%s' has scores", p.name)
  end
end

write('questions_set', function(p, args)
  need_classes(p)
  local exam = stored_exam(p)
  for _, kind in ipairs({ 'test', 'checks' }) do
    exam.rows[kind] = args[kind] and question_rows(p, args[kind], args.dry_run) or exam.rows[kind]
  end
  exam.pass, exam.check_every = args.pass or exam.pass, args.check_every or exam.check_every
  local _, repeated = find_groups(p, exam)
  if repeated and (args.test or args.checks) then
    fail('input', "the text of item '%s' is twice among the questions", store.id(p, repeated))
  elseif not args.dry_run then
    save_exam(p, exam)
  end
  return { more = { fn = 'questions' } }
end)

read('questions', function(p, args)
  need_classes(p)
  local exam, questions = stored_exam(p), {}
  local at, n = args.at or 0, #exam.test + #exam.checks
  while at < n and has_time() do
    at = at + 1
    local group = exam.test[at] or exam.checks[at - #exam.test]
    local item = store.shown(p, group)
    questions[#questions + 1] = {
      id = item.id, text = item.text, kind = exam.test[at] and 'test' or 'check',
      label = store.label_json(right_label(store.state(p, group))) or cjson.null,
    }
  end
  return {
    questions = list(questions), pass = exam.pass, check_every = exam.check_every,
    more = at < n and { at = at } or nil,
  }
end)
