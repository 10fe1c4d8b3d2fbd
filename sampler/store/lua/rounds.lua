-- Rounds, and their queue. See docs/store.md.
--
-- A project's unfinished rounds wait in a list of its own, and only the first has an entry in the
-- stream that servers read. So a project's rounds end in order, and projects take turns.
--
-- cartal:rounds  that stream. p.round_entry names the project's entry
-- round_queue    the numbers of its unfinished rounds
-- round:N        record, and once it is done picks and what it trained on (training.lua)
-- space          the feature space of the latest round
--
-- A round is queued, running, and then done, failed or canceled.

local STREAM, GROUP = 'cartal:rounds', 'servers'
local MOST_WAITING, MOST_ATTEMPTS = 100, 5
local PICK_BYTES, PAGE_PICKS, PAGE_BYTES = 12, 1000, 1000000
local LONG_AGO_MS = 1000000000

local function round_key(p, number)
  return p.prefix .. 'round:' .. number
end

local function queue_key(p)
  return p.prefix .. 'round_queue'
end

local function load_round(p, number)
  local stored = number and redis.call('HGET', round_key(p, number), 'record')
  return stored and cjson.decode(stored) or nil
end

store.round = load_round

local function need_round(p, number)
  number = number or p.rounds
  if not number then
    fail('not_found', "project '%s' has no round yet", p.name)
  end
  return load_round(p, number) or fail('not_found', "project '%s' has no round %d", p.name, number)
end

local function save_round(p, r)
  redis.call('HSET', round_key(p, r.round), 'record', cjson.encode(r))
end

local function first_round(p)
  return load_round(p, redis.call('LINDEX', queue_key(p), 0))
end

local function drop_entry(id)
  redis.call('XACK', STREAM, GROUP, id)
  redis.call('XDEL', STREAM, id)
end

-- An entry names the uid, since a restored project brings its list but not its entry.
local function enter_stream(p)
  if p.round_entry and p.round_entry.uid == p.uid then
    return
  end
  if redis.call('EXISTS', STREAM) == 0 then
    redis.call('XGROUP', 'CREATE', STREAM, GROUP, '0', 'MKSTREAM')
  end
  p.round_entry = { uid = p.uid, id = redis.call('XADD', STREAM, '*', 'project', p.name) }
end

local function queue_round(p, options, inherits_encoder)
  p.rounds = (p.rounds or 0) + 1
  local r = { round = p.rounds, state = 'queued', automatic = not options, attempts = 0 }
  r.queued_at, r.options, r.inherits_encoder = now(), options, inherits_encoder or nil
  save_round(p, r)
  redis.call('RPUSH', queue_key(p), r.round)
  enter_stream(p)
  return r
end

local function finish(p, r, state)
  local was_first = tonumber(redis.call('LINDEX', queue_key(p), 0)) == r.round
  r.state, r.finished_at, r.progress = state, now(), nil
  save_round(p, r)
  redis.call('LREM', queue_key(p), 1, r.round)
  if was_first and p.round_entry then
    if p.round_entry.uid == p.uid then
      drop_entry(p.round_entry.id)
    end
    p.round_entry = nil
  end
  if redis.call('EXISTS', queue_key(p)) == 1 then
    enter_stream(p)
  end
end

-- A running round, for the next server that asks.
local function put_back(p, r, consumer)
  redis.call('XCLAIM', STREAM, GROUP, consumer, 0, p.round_entry.id, 'IDLE', LONG_AGO_MS, 'JUSTID')
  r.state, r.progress = 'queued', nil
  save_round(p, r)
end

-- Options stay JSON text, because Lua's numbers would round a large seed.
local function describe(r)
  r.options, r.inherits_encoder, r.restarts = r.options and raw(r.options), nil, nil
  for _, field in ipairs({ 'queued_at', 'started_at', 'finished_at' }) do
    r[field] = r[field] and store.timestamp(r[field])
  end
  return r
end

store.round_key, store.need_round, store.describe_round = round_key, need_round, describe

-- Streams do not fence: a server that lost a round could still acknowledge it. The attempt does.
local function owned_round(p, args)
  local r = p.uid == args.uid and load_round(p, args.round)
  if not r or r.state ~= 'running' or r.attempts ~= args.attempt then
    fail('canceled', 'the round was canceled, or another server has it')
  end
  return r
end

store.owned_round = owned_round

write('round_start', function(p, args)
  if p.task == 'scaling' then
    fail('conflict', "project '%s' collects best-worst judgments, and has no rounds", p.name)
  elseif redis.call('LLEN', queue_key(p)) >= MOST_WAITING then
    fail('limit', "project '%s' has %d rounds waiting already", p.name, MOST_WAITING)
  end
  return { round = queue_round(p, store.asked_options(p, args)).round }
end)

-- A round that has not started will see the new labels, so it serves as the retrain.
on('retrain', function(p)
  local last = load_round(p, redis.call('LINDEX', queue_key(p), -1))
  if last and last.state == 'queued' then
    enter_stream(p)
  elseif p.task ~= 'scaling' then
    queue_round(p, nil)
  end
end)

-- A round that is running has read what an edit is about to change, so it starts again.
on('editing', function(p)
  local r = first_round(p)
  if r and r.state == 'running' then
    r.restarts = (r.restarts or 0) + 1
    put_back(p, r, 'edits')
  end
end)

on('restore', function(p)
  if redis.call('EXISTS', queue_key(p)) == 1 then
    enter_stream(p)
  end
end)

on('status', function(p, result)
  local r = first_round(p)
  result.round = p.last_round or 0
  result.waiting_rounds = redis.call('LLEN', queue_key(p))
  result.running = r and r.state == 'running' and { round = r.round, progress = r.progress } or nil
end)

local function next_entry(server, lease)
  local abandoned = redis.call('XAUTOCLAIM', STREAM, GROUP, server, lease, '0', 'COUNT', 1)
  while not abandoned[2][1] and abandoned[1] ~= '0-0' do
    abandoned = redis.call('XAUTOCLAIM', STREAM, GROUP, server, lease, abandoned[1], 'COUNT', 1)
  end
  if abandoned[2][1] then
    return abandoned[2][1]
  end
  local fresh = redis.call('XREADGROUP', 'GROUP', GROUP, server, 'COUNT', 1, 'STREAMS', STREAM, '>')
  return fresh and fresh[1][2][1]
end

local function claim(p)
  local r = first_round(p)
  if r.attempts - (r.restarts or 0) >= MOST_ATTEMPTS then
    local reason = r.error and r.error.message or 'its server stopped answering'
    r.error = { code = 'system', message = 'given up after ' .. r.attempts .. ' tries: ' .. reason }
    finish(p, r, 'failed')
    return nil
  end
  r.options = store.running_options(p, r)
  r.state, r.attempts, r.started_at, r.error = 'running', r.attempts + 1, now(), nil
  save_round(p, r)
  local claimed = {
    project = p.name, uid = p.uid, round = r.round, attempt = r.attempts, options = r.options,
    space = p.space,
  }
  emit('claim', p, claimed)
  return claimed
end

write_any('round_claim', function(_, args)
  while redis.call('EXISTS', STREAM) == 1 do
    local entry = next_entry(args.server, args.lease)
    if not entry then
      break
    end
    local p = load_project(entry[2][2])
    if p and p.round_entry and p.round_entry.id == entry[1] and p.round_entry.uid == p.uid then
      local claimed = claim(p)
      save_project(p)
      if claimed then
        return claimed
      end
    else
      drop_entry(entry[1])
    end
    spend(50)
    if not has_time() then
      return { again = true }
    end
  end
end)

write('round_beat', function(p, args)
  local r = owned_round(p, args)
  redis.call('XCLAIM', STREAM, GROUP, args.server, 0, p.round_entry.id, 'JUSTID')
  r.progress = args.progress
  save_round(p, r)
end)

-- Without an error, the server is stopping, and the try does not count.
write('round_release', function(p, args)
  local r = owned_round(p, args)
  r.error, r.attempts = args.error, r.attempts - (args.error and 0 or 1)
  put_back(p, r, args.server)
end)

write('round_fail', function(p, args)
  local r = owned_round(p, args)
  r.error = args.error
  finish(p, r, 'failed')
end)

-- The blobs are the ranking, the picks, the data map, the labels that were trained on and, where it
-- has changed, the feature space. No model is stored: the last two give it again.
write('round_publish', function(p, args, blobs)
  local r = owned_round(p, args)
  if args.base and redis.call('HEXISTS', round_key(p, args.base), 'labels') == 0 then
    return { lacks_base = true }
  end
  for key, value in pairs(args.outcome) do
    r[key] = value
  end
  redis.call('HSET', round_key(p, r.round), 'picks', blobs[2])
  if blobs[5] and #blobs[5] > 0 then
    redis.call('SET', p.prefix .. 'space', blobs[5])
    p.space = args.space
  end
  store.set_ranking(p, r.round, blobs[1])
  p.last_round = r.round
  if not r.automatic then
    store.adopt_options(p, r)
  end
  emit('published', p, r, args, blobs)
  finish(p, r, 'done')
end)

write('round_cancel', function(p, args)
  local r = need_round(p, args.round)
  if r.state == 'queued' or r.state == 'running' then
    finish(p, r, 'canceled')
  elseif r.state ~= 'canceled' then
    fail('conflict', 'round %d has ended already: it is %s', r.round, r.state)
  end
  return describe(r)
end)

-- Adds the picks from args.offset on. A page may take several calls, and args.left is what it lacks.
local function add_picks(p, result, args)
  local packed = redis.call('HGET', round_key(p, args.round), 'picks') or ''
  local picks, left = {}, math.min(args.left or PAGE_PICKS, #packed / PICK_BYTES - args.offset)
  while left > 0 and has_time() do
    local row, score, topped_up = struct.unpack('<I4fI4', packed, args.offset * PICK_BYTES + 1)
    local item = store.item(p, row)
    local size = #item.id + #item.text
    if args.bytes and args.bytes + size > PAGE_BYTES then
      left = 0
      break
    end
    args.offset, args.bytes, left = args.offset + 1, (args.bytes or 0) + size, left - 1
    picks[#picks + 1] = {
      rank = args.offset,
      id = item.id,
      text = item.text,
      score = tonumber(string.format('%.6g', score)),
      top_up = topped_up == 1,
    }
    spend(5)
  end
  args.fn, args.left = 'round_picks', left
  result.picks, result.more = list(picks), left > 0 and args or nil
  return result
end

read('round_picks', function(p, args)
  return add_picks(p, {}, args)
end)

read('round_show', function(p, args)
  local r = need_round(p, args.round)
  return add_picks(p, describe(r), { round = r.round, offset = args.offset or 0 })
end)

read('rounds', function(p, args)
  local last = math.min(p.rounds or 0, args.before and args.before - 1 or math.huge)
  local rounds, number = {}, math.max(1, last - args.limit + 1)
  while number <= last and has_time() do
    local r = need_round(p, number)
    spend(25, r.options and 3 * #r.options)
    rounds[#rounds + 1], number = describe(r), number + 1
  end
  local rest = { before = last + 1, limit = last - number + 1 }
  return { rounds = list(rounds), more = rest.limit > 0 and rest or nil }
end)

read('round_latest', function(p)
  return { uid = store.pool_uid(p), round = p.last_round or 0 }
end)

read('shard_groups', function(p, args)
  local groups = redis.call('GET', p.prefix .. 'groups:' .. args.shard)
  return { rows = store.shard_size(p, args.shard) }, { groups or '' }
end)

read('rows_of_ids', function(p, args)
  local rows = {}
  for i, id in ipairs(args.ids) do
    rows[i] = struct.pack('<I4', store.need_row(p, id))
  end
  return {}, { table.concat(rows) }
end)
