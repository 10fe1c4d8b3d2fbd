-- Scaling tasks: projects whose rows are tuples and whose labels are judgments, "best,worst".
--
-- The first p.reserved rows are questions with known answers: the test, then the hidden checks.
-- Any other row's text is JSON that lists the ids of its items.

local PAGE = 500
local MAX_REPLY_BYTES = 2 ^ 20

function store.need_scaling(p)
  return p.scaling or fail('conflict', "project '%s' is not a scaling task", p.name)
end

function store.refuse_scaling(p, instead)
  if p.scaling then
    fail('conflict', "project '%s' is a scaling task; use bws %s", p.name, instead)
  end
end

-- { texts, best, worst }
function store.question(p, row)
  return cjson.decode(redis.call('HGET', p.prefix .. 'questions', row))
end

function store.picks(judgment)
  local best, worst = string.match(judgment, '^(%d),(%d)$')
  return tonumber(best), tonumber(worst)
end

-- 'active', 'trusted', 'failed' or 'excluded'; nil until the test, if there is one, is over.
function store.standing(p, annotator)
  return redis.call('HGET', p.prefix .. 'standings', annotator) or nil
end

function store.is_barred(standing)
  return standing == 'failed' or standing == 'excluded'
end

-- Whether the task plans more tuples, and all that it has have been handed out.
function store.needs_tuples(p)
  if p.items - p.reserved >= p.scaling.planned then
    return false
  elseif p.items == 0 then
    return true
  end
  local last = (p.shards - 1) * store.SHARD_ROWS + store.shard_size(p, p.shards - 1) - 1
  return redis.call('HEXISTS', p.prefix .. 'states', last) == 1
end

on('shown', function(p, row, item)
  if p.scaling then
    item.texts = row < p.reserved and store.question(p, row).texts
      or redis.call('HMGET', p.prefix .. 'texts', unpack(cjson.decode(item.text).items))
    item.text = table.concat(item.texts, '\n')
  end
end)

on('check_label', function(p)
  store.refuse_scaling(p, 'judge')
end)

-- blobs[1] is a JSON list of ids and texts in turn. The tuples are imported afterwards, by the
-- first call that finds them missing, so a server that dies in between leaves a sound task.
write_any('bws_create', function(name, args, blobs)
  if load_project(name) then
    fail('conflict', "there is a project '%s' already", name)
  end
  local p, fields = store.new_project(name, 'scaling'), cjson.decode(blobs[1])
  p.scaling, p.overlap, p.reserved = args.scaling, args.overlap, #args.questions
  p.scaling.salt = p.uid
  for i = 1, #fields, 2 do
    redis.call('HSET', p.prefix .. 'texts', fields[i], fields[i + 1])
  end
  for i, question in ipairs(args.questions) do
    redis.call('HSET', p.prefix .. 'questions', i - 1, cjson.encode(question))
  end
  if args.guidelines then
    redis.call('SET', p.prefix .. 'guidelines', args.guidelines)
  end
  store.add_project(p)
end)

read('bws_plan', function(p)
  return {
    scaling = store.need_scaling(p), rows = p.items, questions = p.reserved,
    due = store.needs_tuples(p),
  }
end)

read('bws_items', function(p, args)
  store.need_scaling(p)
  local page, items = redis.call('HSCAN', p.prefix .. 'texts', args.cursor, 'COUNT', 100), {}
  for i = 1, #page[2], 2 do
    items[#items + 1] = { id = page[2][i], text = page[2][i + 1] }
  end
  return { items = list(items), cursor = page[1] ~= '0' and tonumber(page[1]) or nil }
end)

-- The cursor is a row.
read('bws_judgments', function(p, args)
  store.need_scaling(p)
  local row, judgments, bytes, barred = math.max(args.cursor, p.reserved), {}, 0, {}
  local shard = math.floor(row / store.SHARD_ROWS)
  local shard_end = shard * store.SHARD_ROWS + store.shard_size(p, shard)
  local page_end = math.min(shard_end, row + PAGE)
  while row < page_end and bytes < MAX_REPLY_BYTES do
    local item = store.item(p, row)
    local items = cjson.decode(item.text).items
    for _, vote in ipairs(store.state(p, row).votes) do
      if barred[vote.by] == nil then
        barred[vote.by] = store.is_barred(store.standing(p, vote.by))
      end
      if not barred[vote.by] then
        local best, worst = store.picks(vote.value)
        judgments[#judgments + 1] =
          { tuple = item.id, items = items, best = best, worst = worst, annotator = vote.by }
        bytes = bytes + #item.text + #vote.by + 100
      end
    end
    row = row + 1
  end
  local next_shard = shard + 1 < p.shards and (shard + 1) * store.SHARD_ROWS or nil
  return { judgments = list(judgments), cursor = row < shard_end and row or next_shard }
end)
