-- Flags: an annotator's comment on an item, for the owner.
--
-- flags          a sorted set of "row NUL annotator NUL time NUL comment", in byte order. The row has
--                ten digits
-- removed_flags  the same for rows that are removed, and may come back

local PAGE = 500

local function start_of(row, annotator)
  return string.format('%010d', row) .. (annotator and '\0' .. annotator or '')
end

-- Removes the row's flags from a key, or with `annotator` only theirs, and returns them.
local function take_flags(p, name, row, annotator)
  local start = start_of(row, annotator)
  local members = redis.call('ZRANGE', p.prefix .. name, '[' .. start .. '\0', '(' .. start .. '\1', 'BYLEX')
  for _, member in ipairs(members) do
    redis.call('ZREM', p.prefix .. name, member)
    spend(3, #member)
  end
  spend(3)
  return members
end

-- Returns how many there were.
function store.forget_flags(p, row, annotator)
  return #take_flags(p, 'flags', row, annotator) + #take_flags(p, 'removed_flags', row, annotator)
end

-- When a row leaves the pool or comes back.
function store.move_flags(p, row, is_removed)
  for _, member in ipairs(take_flags(p, is_removed and 'flags' or 'removed_flags', row)) do
    redis.call('ZADD', p.prefix .. (is_removed and 'removed_flags' or 'flags'), 0, member)
  end
end

write('flag', function(p, args)
  local row = store.need_row(p, args.id)
  store.refuse_shut_out(p, args.annotator)
  store.forget_flags(p, row, args.annotator)
  if not args.withdraw then
    redis.call('ZADD', p.prefix .. 'flags', 0,
      table.concat({ start_of(row, args.annotator), string.format('%.0f', now()), args.comment or '' }, '\0'))
  end
  return { id = args.id, flagged = not args.withdraw }
end)

write('flags_resolve', function(p, args)
  local result = { resolved = 0 }
  result.taken = store.each_row(p, args.ids, function(row)
    result.resolved = result.resolved + store.forget_flags(p, row)
  end)
  return result
end)

-- The cursor is a row, so a page ends between two items. args.last is the flag that came last.
read('flags', function(p, args)
  local flags = {}
  args.seen, args.bytes = args.seen or 0, args.bytes or 0
  repeat
    local from = args.last and '(' .. start_of(args.cursor, args.last) .. '\1' or '[' .. start_of(args.cursor)
    local member = redis.call('ZRANGE', p.prefix .. 'flags', from, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
    if not member then
      return { flags = list(flags) }
    end
    local row, annotator, time, comment = string.match(member, '^(%d+)%z(%Z*)%z(%d+)%z(.*)$')
    row = tonumber(row)
    if row ~= args.cursor and (args.seen >= PAGE or args.bytes >= 2 ^ 20) then
      return { flags = list(flags), cursor = row }
    end
    local item = store.shown(p, row)
    flags[#flags + 1] = {
      id = item.id, text = item.text, annotator = annotator, comment = comment,
      time = store.timestamp(tonumber(time)),
    }
    args.cursor, args.last = row, annotator
    args.seen, args.bytes = args.seen + 1, args.bytes + #item.text + #comment
    spend(15, #member)
  until not has_time()
  return { flags = flags, more = args }
end)

on('status', function(p, result)
  local n = redis.call('ZCARD', p.prefix .. 'flags')
  result.flags = n > 0 and n or nil
end)
