-- Scaling tasks: projects whose rows are tuples and whose labels are judgments, "best,worst".
--
-- The first p.reserved rows are questions with known answers: the test, then the hidden checks.
-- Any other row's text is JSON that lists the ids of its items.
--
-- texts      an item's id -> its text
-- questions  row -> JSON of { texts, best, worst }

local ITEM_PAGE, TUPLE_PAGE, JUDGMENT_PAGE = 100, 500, 5000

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
  local stored = redis.call('HGET', p.prefix .. 'questions', row)
  spend(5, #stored)
  return cjson.decode(stored)
end

function store.picks(judgment)
  local best, worst = string.match(judgment, '^(%d),(%d)$')
  return tonumber(best), tonumber(worst)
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
    spend(10, 3 * #item.text)
  end
end)

on('check_label', function(p)
  store.refuse_scaling(p, 'judge')
end)

-- The blobs are fields and values in turn, for the hash args.name.
write_any('bws_stage', function(name, args, blobs)
  redis.call('HSET', store.scratch_key(store.scratch(name, args.upload), args.name), unpack(blobs))
end)

-- blobs[1] names the upload, which a retry makes anew. The tuples are imported afterwards, by the
-- first call that finds them missing, so a server that dies in between leaves a sound task.
write_any('bws_create', function(name, args, blobs)
  if load_project(name) then
    fail('conflict', "there is a project '%s' already", name)
  end
  local staged = store.scratch(name, blobs[1])
  if redis.call('HLEN', staged .. 'texts') ~= args.items
    or redis.call('HLEN', staged .. 'questions') ~= args.questions then
    store.expired()
  end
  local p = store.new_project(name, 'scaling')
  p.scaling, p.overlap, p.reserved = args.scaling, args.overlap, args.questions
  p.scaling.salt = p.uid
  redis.call('RENAME', staged .. 'texts', p.prefix .. 'texts')
  if args.questions > 0 then
    redis.call('RENAME', staged .. 'questions', p.prefix .. 'questions')
  end
  if args.guidelines then
    redis.call('SET', p.prefix .. 'guidelines', args.guidelines)
  end
  store.discard(staged)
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
  local items = {}
  local cursor = store.scan('HSCAN', p.prefix .. 'texts', args.cursor, function(id, text)
    items[#items + 1] = { id = id, text = text }
    spend(3, 2 * #text)
  end)
  args.seen = (args.seen or 0) + #items
  return store.go_on({ items = list(items) }, args, cursor, args.seen >= ITEM_PAGE)
end)

local function add_judgments(p, row, judgments, barred)
  local item = store.item(p, row)
  local items = cjson.decode(item.text).items
  for _, vote in ipairs(store.votes_of(p, store.state(p, row))) do
    if barred[vote.by] == nil then
      barred[vote.by] = store.is_barred(store.standing(p, vote.by))
    end
    local best, worst = store.picks(vote.value)
    judgments[#judgments + 1] = not barred[vote.by]
      and { tuple = item.id, items = items, best = best, worst = worst, annotator = vote.by } or nil
    spend(10, #item.text)
  end
end

-- The cursor is a row.
read('bws_judgments', function(p, args)
  store.need_scaling(p)
  local row, judgments, barred = math.max(args.cursor, p.reserved), {}, {}
  local shard = math.floor(row / store.SHARD_ROWS)
  local shard_end = shard * store.SHARD_ROWS + store.shard_size(p, shard)
  args.seen, args.judged = args.seen or 0, args.judged or 0
  while row < shard_end and args.seen < TUPLE_PAGE and has_time() do
    add_judgments(p, row, judgments, barred)
    row, args.seen = row + 1, args.seen + 1
  end
  args.judged = args.judged + #judgments
  local next_shard = shard + 1 < p.shards and (shard + 1) * store.SHARD_ROWS or nil
  local is_full = row >= shard_end or args.seen == TUPLE_PAGE or args.judged >= JUDGMENT_PAGE
  return store.go_on({ judgments = list(judgments) }, args, row < shard_end and row or next_shard, is_full)
end)
