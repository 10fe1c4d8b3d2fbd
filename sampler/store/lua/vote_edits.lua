-- The steps by which edits (edits.lua) change votes.
--
-- A change is logged where somebody has decided something: a ruling, or a withdrawal. It is quiet
-- where a vote only gets another name for its class or another place, and the history follows by
-- itself. In a step, false stands for no label.

local steps = store.steps

-- The votes on one row that are not in the crowd.
function store.row_votes(p, row)
  local votes = {}
  for i, vote in ipairs(store.votes_on(p, store.state(p, store.group(p, row)), row)) do
    votes[i] = vote
  end
  return votes
end

local function vote_with(by, source, value)
  return { by = by, source = source, value = value or nil, final = source == 'ruling' or nil }
end

-- A person may have been excluded or admitted since a step was written.
local function voter_now(p, row, by, source)
  local is_plain = source == 'person' or source == 'excluded'
  return vote_with(by, is_plain and store.source_for(p, row, by) or source)
end

local function count_votes(p, vote, change)
  if store.is_persons(vote) or vote.source == 'excluded' then
    store.count_for(p, vote.source == 'excluded' and 'set_aside' or 'answers', vote.by, change)
  end
end

local function set_quietly(p, state, row, old, new)
  local was_tied = state.label == ''
  store.put_vote(p, state, row, old, new.value and new)
  count_votes(p, new, (new.value and 1 or 0) - (old and 1 or 0))
  state.estimate = nil
  store.settle(p, state)
  -- A goal asks for one more opinion on a tie, and votes that change one by one pass through ties.
  if was_tied and p.goal and state.label ~= '' then
    state.want = nil
  end
  if not (old and new.value) then
    state.last, state.is_mixed = state.last or p.events, true
  end
  store.save_state(p, state)
  spend(30)
end

local function set_logged(p, row, new)
  local is_plain = new.source == 'person' or new.source == 'excluded'
  store.vote(p, row, new.by, new.value,
    { source = not (is_plain or new.final) and new.source or nil, final = new.final, edit = p.edit.number })
end

-- Gives the voter's vote on a row this value and source. The old one comes back with an undo.
function store.set_vote(p, row, by, source, value, is_quiet)
  local state, new = store.state(p, store.group(p, row)), vote_with(by, source, value)
  local old = store.vote_of(p, state, row, new)
  -- A plain retraction would miss a ruling under an excluded person's name.
  if is_quiet or old and old.final and not value and store.source_for(p, row, by) == 'excluded' then
    set_quietly(p, state, row, old, new)
  else
    set_logged(p, row, new)
  end
  store.add_undo_step(p, 'vote', row, by, old and store.source_of(old) or source, old and old.value or false,
    value or false, is_quiet or false)
end

-- Takes a vote back to `value`, unless it no longer is as the edit `left` it.
function steps.vote(p, _, row, by, source, value, left, is_quiet)
  if store.is_removed(p, row) then
    return
  end
  local voter = voter_now(p, row, by, source)
  local state = store.state(p, store.group(p, row))
  local present = store.vote_of(p, state, row, voter)
  if (present and present.value or false) ~= left then
    p.edit.kept = p.edit.kept + 1
    return
  end
  store.set_vote(p, row, by, voter.source, value, is_quiet)
  p.edit.changed = p.edit.changed + (store.edit_kinds[p.edit.kind].counts_rows and 0 or 1)
end

-- A ruling, which decides even where the same person's older one was overruled.
function steps.rule(p, plan, row, label)
  label = store.current_label(p, label)
  local state = store.state(p, store.group(p, row))
  local own = store.vote_of(p, state, row, vote_with(plan.annotator, 'ruling'))
  local is_same = own and own.final and own.value == label
  if is_same and store.row_label(p, state, row) == label then
    return
  elseif is_same then
    set_logged(p, row, vote_with(plan.annotator, 'ruling'))
  end
  store.set_vote(p, row, plan.annotator, 'ruling', label)
  store.count_changed(p)
end

store.edit_kinds.label = {}

-- Calls take(row, vote) for the votes on a row and for those in its group's crowd, which must remove
-- them. Returns whether any are left for want of time.
function store.take_votes(p, row, take)
  local group = store.group(p, row)
  if redis.call('HEXISTS', p.prefix .. 'states', group) == 0 then
    return false
  end
  for _, vote in ipairs(store.row_votes(p, row)) do
    take(row, vote)
  end
  repeat
    local member = store.crowd_members(p, 1, group)[1]
    if not member then
      return false
    end
    local vote = store.crowd_vote(member)
    take(vote.row, vote)
  until not has_time()
  return true
end

function steps.withdraw(p, _, row)
  return store.take_votes(p, row, function(of_row, vote)
    store.set_vote(p, of_row, vote.by, store.source_of(vote), nil)
  end) and { 'withdraw', row }
end

-- Calls take(annotator) for the skips that the state holds itself, and removes them. Save it afterwards.
function store.take_skips(p, state, take)
  for _, kind in ipairs({ 'skips', 'set_aside' }) do
    for annotator in pairs(state[kind] or {}) do
      store.remove_mark(p, state, kind, annotator)
      store.count_for(p, kind, annotator, -1)
      take(annotator)
    end
  end
end

-- Puts a row without votes at the queue's end, where everybody sees it.
function steps.reopen(p, _, row)
  local state = store.state(p, store.group(p, row))
  store.take_skips(p, state, function(annotator)
    store.add_undo_step(p, 'skip', row, annotator)
  end)
  state.want = nil
  store.save_state(p, state, true)
end

store.edit_kinds.requeue = { counts_rows = true }

function steps.skip(p, _, row, annotator)
  if store.is_removed(p, row) then
    return store.add_undo_step(p, 'skip', row, annotator)
  end
  local kind = store.source_for(p, row, annotator) == 'person' and 'skips' or 'set_aside'
  local state = store.state(p, store.group(p, row))
  if not store.has_voted(p, state, annotator) and not store.mark_of(p, state, kind, annotator) then
    store.set_mark(p, state, kind, annotator, true)
    store.count_for(p, kind, annotator, 1)
    store.save_state(p, state)
  end
end

-- Takes a vote off a row that is about to change its group. The step `land` puts it back.
function store.lift_vote(p, row, vote, heir)
  local state, source = store.state(p, store.group(p, row)), store.source_of(vote)
  set_quietly(p, state, row, store.vote_of(p, state, row, vote), vote_with(vote.by, source))
  store.add_step(p, 'land', row, vote.by, source, vote.value, heir or false)
end

-- Returns whether the voter had none there.
local function add_quietly(p, row, by, source, value)
  local vote = voter_now(p, row, by, source)
  local state = store.state(p, store.group(p, row))
  vote.value = value
  if not store.vote_of(p, state, row, vote) then
    set_quietly(p, state, row, nil, vote)
    return true
  end
end

-- The `heir` is a duplicate that the row has left behind, or false.
function steps.land(p, _, row, by, source, value, heir)
  if store.is_removed(p, row) then
    store.add_undo_step(p, 'land', row, by, source, value, false)
  else
    add_quietly(p, row, by, source, value)
  end
  if heir then
    store.add_step(p, 'bequeath', row, by, source, value, heir)
  end
end

-- Once all votes have landed. The heir gets this one too, where its text would otherwise lose the
-- label that it had.
function steps.bequeath(p, _, row, by, source, value, heir)
  local is_wanted = p.edit.bequeather == row or not store.state(p, store.group(p, heir)).label
  if is_wanted and add_quietly(p, heir, by, source, value) then
    p.edit.bequeather = row
    store.add_undo_step(p, 'vote', heir, by, source, false, value, true)
  end
end
