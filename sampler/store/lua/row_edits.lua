-- Correcting, removing and restoring rows, as edits (edits.lua). revision.c plans them: it rewrites
-- the shards, and works out which rows change their group and what that means for the index.
--
-- A row keeps its number for ever. A removed one has the group store.REMOVED, and no entry in the
-- index. p.removed counts those.

local steps = store.steps

local function set_group(p, row, group)
  local shard = math.floor(row / store.SHARD_ROWS)
  local key = p.prefix .. 'groups:' .. shard
  if redis.call('EXISTS', key) == 0 then
    local own = {}
    for i = 1, store.shard_size(p, shard) do
      own[i] = struct.pack('<I4', shard * store.SHARD_ROWS + i - 1)
    end
    redis.call('SET', key, table.concat(own))
    spend(#own / 4)
  end
  redis.call('SETRANGE', key, 4 * (row % store.SHARD_ROWS), struct.pack('<I4', group))
end

local function count_member(p, row, group, change)
  if group == store.REMOVED then
    p.removed = (p.removed or 0) + change
    return
  end
  p.items = p.items + change
  if group == row then
    p.groups = p.groups + change
    store.count_suggestions(p, row, change)
  else
    store.count_for(p, 'resized', group, change)
  end
end

-- The last row has left. The group's skips go with the `heir`.
local function dissolve(p, state, heir)
  store.take_skips(p, state, function(annotator)
    store.add_step(p, 'skip', heir, annotator)
  end)
  for annotator in pairs(state.leases or {}) do
    store.end_lease(p, state, annotator)
  end
  state.marks = nil
  store.save_state(p, state)
  redis.call('HDEL', p.prefix .. 'states', state.group)
  redis.call('ZREM', p.prefix .. 'queue', state.group)
end

local function settle_resized(p, group, heir)
  local stored = group ~= store.REMOVED and redis.call('HGET', p.prefix .. 'states', group)
  if not stored then
    return
  end
  local state = store.decode_state(group, stored)
  store.settle(p, state)
  if store.group_size(p, group) == 0 then
    dissolve(p, state, heir)
  else
    store.save_state(p, state)
  end
end

-- `heir` is a row that keeps the text which this one had, or false.
function steps.move(p, plan, row, group, heir)
  local old = store.group(p, row)
  if old ~= store.REMOVED and store.take_votes(p, row, function(of_row, vote)
    store.lift_vote(p, of_row, vote, of_row == row and not plan.undoes and heir)
  end) then
    return { 'move', row, group, heir }
  end
  set_group(p, row, group)
  if group == store.REMOVED or old == store.REMOVED then
    store.move_flags(p, row, group == store.REMOVED)
  end
  count_member(p, row, old, -1)
  count_member(p, row, group, 1)
  settle_resized(p, old, heir or row)
  settle_resized(p, group, row)
  if group == row and old ~= row then
    p.unranked = { first = 0, count = 0, step = 0 } -- the walk through the pool may have passed it
    store.copy_suggestions(p, old, group)
  end
  spend(25)
end

function steps.index(p, _, digest, value, text_hash)
  store.set_index(p, digest, value, text_hash)
end

-- The values of the index under args.hashes, as u32, with store.REMOVED for none.
read('index_find', function(p, args)
  local values = {}
  while #values < #args.hashes and has_time() do
    values[#values + 1] = struct.pack('<I4', store.find_text(p, args.hashes[#values + 1]) or store.REMOVED)
  end
  return { taken = #values }, { table.concat(values) }
end)

-- Notes in p.edit the keys of the encoders that have vectors of this pool.
function steps.find_encoders(p, _, cursors)
  local page = redis.call('SCAN', cursors[store.lifetime()] or 0, 'MATCH', p.prefix .. 'embedding:*',
    'COUNT', 500)
  cursors[store.lifetime()] = page[1]
  p.edit.encoders = p.edit.encoders or {}
  for _, key in ipairs(page[2]) do
    p.edit.encoders[key] = string.find(key, '^embedding:%x+$', #p.prefix + 1) and true or nil
  end
  spend(300)
  return page[1] ~= '0' and { 'find_encoders', cursors }
end

function steps.forget_vectors(p, _, shard, rows)
  for key in pairs(p.edit.encoders) do
    store.forget_vectors(p, key, shard, rows)
    spend(8 * #rows)
  end
end

local PICK_BYTES = 12

local function without_removed(p, picks)
  local kept = {}
  for at = 1, #picks, PICK_BYTES do
    local is_kept = not store.is_removed(p, (struct.unpack('<I4', picks, at)))
    kept[#kept + 1] = is_kept and string.sub(picks, at, at + PICK_BYTES - 1) or nil
  end
  spend(3 * #picks / PICK_BYTES)
  return table.concat(kept)
end

-- Takes removed rows out of the rounds' batches, from this round back. What a round has noted of
-- barren texts quotes them.
function steps.clean_rounds(p, plan, number)
  local key, r = p.prefix .. 'round:' .. number, store.round(p, number)
  local picks = redis.call('HGET', key, 'picks') or ''
  local kept = without_removed(p, picks)
  if r and (kept ~= picks or r.barren and plan.kind == 'erase') then
    r.picked, r.barren = #kept / PICK_BYTES, plan.kind ~= 'erase' and r.barren or nil
    redis.call('HSET', key, 'picks', kept, 'record', cjson.encode(r))
  end
  spend(20)
  return number > 1 and { 'clean_rounds', number - 1 }
end

function store.start_row_edit(p, plan)
  if plan.changed == 0 then
    return
  end
  store.extend_format(p, EDITED_FORMAT)
  p.revision = (p.revision or 0) + 1
  emit('editing', p)
  if plan.alters_texts then
    store.void_goal(p, 'items that it covers have changed')
    -- A space's name says only how many shards it counted, and the next round must store its own.
    p.space = p.space and string.gsub(p.space, '/edited$', '') .. '/edited'
  end
  if plan.removes and p.rounds then
    store.add_step(p, 'clean_rounds', p.rounds)
  end
end

store.edit_kinds.correct = { start = store.start_row_edit, counts_rows = true }
store.edit_kinds.remove = store.edit_kinds.correct
