-- Renaming, merging, splitting and removing classes, as edits (edits.lua). classes.lua has what is
-- left of the old names afterwards.
--
-- plan.classes  those that go
-- plan.into     those that come: one for a rename or a merge, any number otherwise

local steps = store.steps

local function set_of(names)
  local set = {}
  for _, name in ipairs(names) do
    set[name] = true
  end
  spend(#names / 2)
  return set
end

local function is_in_use(p, name)
  return redis.call('HEXISTS', p.prefix .. 'classes', name) == 1
end

local function position_of(p, name)
  return tonumber(redis.call('ZSCORE', p.prefix .. 'declared', name))
end

local function is_known(p, name)
  return position_of(p, name) or is_in_use(p, name)
end

local function has_any(label, set)
  for name in store.classes_in(label or '') do
    if set[name] then
      return true
    end
  end
  return false
end

-- Where votes are. Each gives an entry's row and its votes.
local PLACES = {
  { 'HSCAN', 'states', function(p, group) return tonumber(group), store.row_votes(p, tonumber(group)) end },
  { 'HSCAN', 'copies', function(p, row) return tonumber(row), store.row_votes(p, tonumber(row)) end },
  { 'ZSCAN', 'crowd', function(_, member)
    local vote = store.crowd_vote(member)
    return vote.row, { vote }
  end },
}

-- A search of the bytes spares decoding most entries, where the names are few.
local function may_name(names, member, value)
  spend(1, #names * (#member + #value) / 10)
  for _, name in ipairs(names) do
    if string.find(value, name, 1, true) or string.find(member, name, 1, true) then
      return true
    end
  end
  return false
end

-- Goes on from `at` through the votes and then the suggestions that may have these classes. Some
-- come twice. Returns where to go on, or nil at the end.
local function walk(p, names, at, on_votes, on_suggestion)
  local place = PLACES[at.place]
  if not place then
    return store.scan_suggestions(p, at, function(source, group, value)
      return may_name(names, '', value) and on_suggestion(source, group, value)
    end)
  end
  local command, key, votes_of = unpack(place)
  local is_through = store.scan_from(at, command, p.prefix .. key, function(member, value)
    return may_name(names, member, value) and on_votes(votes_of(p, member))
  end)
  at.place = at.place + (is_through and 1 or 0)
  return at
end

-- Whether the project has a class, if only in a vote that decides nothing or in a suggestion. With
-- args.follows, an old name stands for the class that it became.
read('find_class', function(p, args)
  if not store.has_classes(p) then
    fail('conflict', "project '%s' has scores, and no classes", p.name)
  end
  args.name = args.follows and store.current_class(p, args.name) or args.name
  local is_found, wanted = is_known(p, args.name), { [args.name] = true }
  args.at = not is_found and walk(p, { args.name }, args.at or { place = 1 }, function(_, votes)
    for _, vote in ipairs(votes) do
      is_found = is_found or has_any(vote.value, wanted)
    end
  end, function(_, _, value)
    is_found = is_found or store.recast_suggestion(p, value, function(name)
      return name ~= args.name and name or nil
    end) ~= value
  end)
  return is_found and { found = args.name } or { more = args.at and args }
end)

local function keeps_votes(plan)
  return plan.kind == 'rename' or plan.kind == 'merge'
end

function steps.recast(p, plan, at)
  local going, is_quiet = set_of(plan.classes), keeps_votes(plan)
  local function translate(name)
    return not going[name] and name or is_quiet and plan.into[1] or nil
  end
  local function recast_votes(row, votes)
    -- An item that is asked again must not be closed by what others said of it.
    local is_cleared = plan.kind == 'split'
      and has_any(store.own_label(p, store.state(p, store.group(p, row)), row), going)
    local has_begun = false
    for _, vote in ipairs(votes) do
      local is_withdrawn = is_cleared or plan.kind == 'split' and has_any(vote.value, going)
      local value = not is_withdrawn and store.recast(p, vote.value, translate) or nil
      -- A vote that changes becomes the latest, and the latest ruling decides.
      if value ~= vote.value or has_begun and vote.final then
        store.set_vote(p, row, vote.by, store.source_of(vote), value, is_quiet or value == vote.value)
        p.edit.changed, has_begun = p.edit.changed + (value ~= vote.value and 1 or 0), true
      end
    end
  end
  at = walk(p, plan.classes, at, recast_votes, function(source, group, value)
    local new = store.recast_suggestion(p, value, translate)
    if store.put_suggestion(p, source, group, new) then
      store.add_undo_step(p, 'suggestion', source, group, value, new)
    end
  end)
  return at and { 'recast', at }
end

function steps.suggestion(p, _, source, group, value, left)
  if store.suggestion_of(p, source, group) == left then
    store.put_suggestion(p, source, group, value)
  else
    p.edit.kept = p.edit.kept + 1
  end
end

local function targets_among(p, names)
  local set, found = set_of(names), {}
  for _, target in ipairs({ store.goal_target(p) or '', store.round_options(p).target }) do
    found[#found + 1] = set[target] and target or nil
  end
  return found
end

local function count_declared(p)
  return redis.call('ZCARD', p.prefix .. 'declared')
end

local function check(p, plan)
  if plan.undoes then
    local kept = store.kept_for_undo(p, plan.undoes)
    plan.classes, plan.into = kept.classes, kept.into
  end
  -- Labels that were given under the new name must go back too.
  if plan.undoes and plan.kind == 'rename' then
    plan.classes, plan.into = plan.into, plan.classes
  end
  if plan.kind == 'rename' and is_known(p, plan.into[1]) then
    fail('conflict', "project '%s' has a class '%s' already; merge the two instead", p.name, plan.into[1])
  elseif plan.undoes or keeps_votes(plan) then
    return
  end
  local staying, n_declared = set_of(plan.into), count_declared(p)
  for _, target in ipairs(targets_among(p, plan.classes)) do
    if not staying[target] then
      fail('conflict', "'%s' is the project's --target; set another first", target)
    end
  end
  for _, name in ipairs(plan.classes) do
    n_declared = n_declared - (position_of(p, name) and 1 or 0)
  end
  for _, name in ipairs(plan.into) do
    n_declared = n_declared + (position_of(p, name) and name ~= plan.classes[1] and 0 or 1)
  end
  if p.closed and n_declared == 0 then
    fail('conflict', 'a closed set of classes cannot be empty')
  elseif n_declared > store.MAX_CLASSES then
    fail('limit', 'a project holds at most %d classes', store.MAX_CLASSES)
  end
end

-- From `first` up to the next declared class. Returns those that were not declared, each with
-- whether it was in use.
local function declare_from(p, names, first)
  local key = p.prefix .. 'declared'
  first = first or (redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2] or 0) + 1
  local after = redis.call('ZRANGE', key, string.format('(%.17g', first), '+inf', 'BYSCORE', 'LIMIT', 0, 1,
    'WITHSCORES')[2] or first + 1
  local added = {}
  for i, name in ipairs(names) do
    if redis.call('ZADD', key, 'NX', first + (after - first) * (i - 1) / #names, name) == 1 then
      added[name] = is_in_use(p, name)
    end
  end
  return added
end

-- Returns what revert_settings needs.
local function change_settings(p, plan)
  local descriptions, staying = store.descriptions(p), set_of(plan.into)
  local kept = { classes = plan.classes, into = plan.into, positions = {}, descriptions = {}, retired = {} }
  local heir, first = keeps_votes(plan) and plan.into[1] or nil, nil
  for _, name in ipairs(plan.classes) do
    local position = position_of(p, name)
    first, kept.positions[name] = first or position, position and string.format('%.17g', position)
    redis.call('ZREM', p.prefix .. 'declared', name)
    if not staying[name] then
      kept.descriptions[name], descriptions[name] = descriptions[name], nil
      store.retire_class(p, name, heir)
    end
    store.add_former_class(p, name, heir)
  end
  for _, name in ipairs(plan.into) do
    kept.retired[name] = store.revive_class(p, name)
  end
  local declares = first or plan.kind == 'split' or p.closed
  kept.declared = declares and declare_from(p, plan.into, first) or {}
  if plan.kind == 'rename' then
    descriptions[heir] = kept.descriptions[plan.classes[1]]
  end
  store.set_descriptions(p, descriptions)
  kept.targets = heir and targets_among(p, plan.classes) or {}
  for _, target in ipairs(kept.targets) do
    emit('retarget', p, target, heir)
  end
  return kept
end

local function revert_settings(p, plan)
  local kept, descriptions = store.kept_for_undo(p, plan.undoes), store.descriptions(p)
  for _, name in ipairs(kept.classes) do
    store.revive_class(p, name)
    store.drop_former_class(p, name, plan.undoes)
    descriptions[name] = descriptions[name] or kept.descriptions[name]
    if kept.positions[name] then
      redis.call('ZADD', p.prefix .. 'declared', kept.positions[name], name)
    end
  end
  store.set_descriptions(p, descriptions)
  if kept.targets[1] then
    emit('retarget', p, kept.into[1], kept.targets[1])
  end
end

local function start(p, plan)
  store.extend_format(p, EDITED_FORMAT)
  store.void_goal(p, 'the classes have changed')
  emit('editing', p)
  if plan.undoes and plan.kind ~= 'rename' then
    return revert_settings(p, plan)
  end
  local kept = change_settings(p, plan)
  if not plan.undoes then
    store.keep_for_undo(p, kept)
  end
  store.add_step(p, 'recast', { place = 1 })
end

-- A class that the edit had brought goes again, unless people have used it since.
local function finish(p, plan)
  if not plan.undoes or plan.kind == 'rename' then
    return
  end
  local kept = store.kept_for_undo(p, plan.undoes)
  for name, was_in_use in pairs(kept.declared) do
    local is_needed = is_in_use(p, name) or targets_among(p, { name })[1]
    if not kept.positions[name] and (was_in_use or not is_needed) then
      redis.call('ZREM', p.prefix .. 'declared', name)
    end
  end
  for name, heir in pairs(kept.retired) do
    if not is_known(p, name) then
      store.retire_class(p, name, heir)
    end
  end
end

store.edit_kinds.rename = { check = check, start = start, is_final = true } -- undone by another rename
store.edit_kinds.merge = { check = check, start = start, finish = finish }
store.edit_kinds.split, store.edit_kinds.drop = store.edit_kinds.merge, store.edit_kinds.merge
