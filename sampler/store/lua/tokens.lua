-- Access tokens. Only a token's SHA-256 is stored, and its first digits are the token's id.

local TOKENS = 'cartal:tokens'
local BY_PROJECT = 'cartal:tokens:index' -- sorted members 'PROJECT/ID', with '' for no project
local PAGE = 200

local function id_of(hash)
  return string.sub(hash, 1, 12)
end

local function load_token(id)
  local stored = redis.call('HGET', TOKENS, id)
  return stored and cjson.decode(stored)
end

local function member_of(token)
  return (token.project or '') .. '/' .. token.id
end

local function shown(token)
  token.hash, token.ends = nil, nil
  return token
end

-- blobs[1] has the hash, the times, and the salt, which is given back and not kept in the token.
write_any('token_create', function(_, args, blobs)
  local token = cjson.decode(blobs[1])
  local salt = token.salt
  token.id, token.salt = id_of(token.hash), nil
  token.role, token.project, token.annotator, token.note = args.role, args.project, args.annotator, args.note
  if redis.call('HSETNX', TOKENS, token.id, cjson.encode(token)) == 0 then
    fail('unavailable', "the new token's id is taken; try again")
  end
  redis.call('ZADD', BY_PROJECT, 0, member_of(token))
  token.salt = salt
  return shown(token)
end)

read_any('token_check', function(_, args)
  local token = load_token(id_of(args.hash))
  if not token or token.hash ~= args.hash then
    fail('denied', 'the token is unknown or was revoked')
  elseif token.ends and token.ends * 1000 <= now() then
    fail('denied', 'the token expired at %s', token.expires)
  end
  return { role = token.role, project = token.project, annotator = token.annotator, ends = token.ends }
end)

-- The tokens by their ids. `project` is '' for those of all projects.
read_any('token_page', function(project, args)
  local page, tokens = redis.call('HSCAN', TOKENS, args.cursor, 'COUNT', PAGE), {}
  for i = 2, #page[2], 2 do
    local token = cjson.decode(page[2][i])
    if project == '' or token.project == project then
      tokens[token.id] = shown(token)
    end
  end
  return { tokens = tokens, cursor = page[1] ~= '0' and page[1] or nil }
end)

-- Access can be withdrawn even when Redis is full.
define('token_revoke', { writes = true, frees = true }, function(project, args)
  local token = load_token(args.id)
  if not token or (project ~= '' and token.project ~= project) then
    fail('not_found', 'there is no token with this id')
  end
  redis.call('HDEL', TOKENS, token.id)
  redis.call('ZREM', BY_PROJECT, member_of(token))
  local release = token.annotator
    and { fn = 'release_annotator', annotator = token.annotator, names = { token.project } }
  return { id = token.id, more = release }
end)

-- Earlier releases kept no index, so this reads their tokens once.
local function complete_index()
  if redis.call('ZCARD', BY_PROJECT) == redis.call('HLEN', TOKENS) then
    return
  end
  redis.call('DEL', BY_PROJECT)
  for _, stored in ipairs(redis.call('HVALS', TOKENS)) do
    redis.call('ZADD', BY_PROJECT, 0, member_of(cjson.decode(stored)))
  end
end

-- Otherwise they would open a later project of the same name.
on('delete', function(p)
  complete_index()
  local first, after = '[' .. p.name .. '/', '(' .. p.name .. '0' -- '0' follows '/'
  for _, member in ipairs(redis.call('ZRANGE', BY_PROJECT, first, after, 'BYLEX')) do
    redis.call('HDEL', TOKENS, string.sub(member, #p.name + 2))
  end
  redis.call('ZREMRANGEBYLEX', BY_PROJECT, first, after)
end)
