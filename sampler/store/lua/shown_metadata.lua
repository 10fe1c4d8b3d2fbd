-- The metadata that annotators see with an item. Only the keys that the owner chose, because the
-- others may hold people's labels.
--
-- shown_metadata    a JSON array of those keys
-- p.shows_metadata  whether there are any

local MAX_KEYS_BYTES = 4096

on('check_settings', function(_, args)
  if args.show_metadata and #table.concat(args.show_metadata) > MAX_KEYS_BYTES then
    fail('limit', 'the keys of the metadata to show may have at most %d bytes together', MAX_KEYS_BYTES)
  end
end)

on('configure', function(p, args)
  if not args.show_metadata then
    return
  end
  -- An empty name is how a command line says "none".
  local keys, seen = {}, { [''] = true }
  for _, key in ipairs(args.show_metadata) do
    keys[#keys + 1], seen[key] = not seen[key] and key or nil, true
  end
  p.shows_metadata = #keys > 0 or nil
  if p.shows_metadata then
    redis.call('SET', p.prefix .. 'shown_metadata', cjson.encode(keys))
  else
    redis.call('DEL', p.prefix .. 'shown_metadata')
  end
end)

on('describe', function(p, result)
  result.show_metadata = p.shows_metadata and raw(redis.call('GET', p.prefix .. 'shown_metadata')) or nil
end)

-- The place of the quote that ends the string which opens at `at`.
local function string_end(json, at)
  repeat
    at = string.find(json, '["\\]', at + 1)
    local is_escape = string.sub(json, at, at) == '\\'
    at = at + (is_escape and 1 or 0)
  until not is_escape
  return at
end

-- From each key of an object to the text of that member. Decoding the values would round a long number.
local function members_of(json)
  local members, depth, at, first, key = {}, 0, 0, nil, nil
  repeat
    at = string.find(json, '[{}%[%]",]', at + 1)
    local mark = string.sub(json, at, at)
    if mark == '"' then
      local last = string_end(json, at)
      if not key then
        first, key = at, cjson.decode(string.sub(json, at, last))
      end
      at = last
    elseif mark == '{' or mark == '[' then
      depth = depth + 1
    else
      if depth == 1 and key then
        members[key], key = string.sub(json, first, at - 1), nil
      end
      depth = depth - (mark == ',' and 0 or 1)
    end
    spend(1)
  until depth == 0
  return members
end

local last_size = 0

on('shown', function(p, _, item, metadata)
  if not p.shows_metadata or metadata == '' then
    return
  end
  local members, chosen = members_of(metadata), {}
  for _, key in ipairs(cjson.decode(redis.call('GET', p.prefix .. 'shown_metadata'))) do
    chosen[#chosen + 1] = members[key]
  end
  spend(5, 2 * #metadata)
  local text = '{' .. table.concat(chosen, ',') .. '}'
  item.metadata, last_size = #chosen > 0 and raw(text) or nil, #text
end)

-- The bytes of the item that store.shown gave last.
function store.shown_size(item)
  return #item.text + (item.metadata and last_size or 0)
end
