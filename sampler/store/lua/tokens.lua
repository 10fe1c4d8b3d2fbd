-- Access tokens. Only a token's SHA-256 is stored, and its first digits are the token's id.

local TOKENS = 'cartal:tokens'

local function id_of(hash)
  return string.sub(hash, 1, 12)
end

local function load_token(id)
  local stored = redis.call('HGET', TOKENS, id)
  return stored and cjson.decode(stored)
end

-- Oldest first. `project` is '' for those of all projects.
local function tokens_of(project)
  local tokens = {}
  for _, stored in ipairs(redis.call('HVALS', TOKENS)) do
    local token = cjson.decode(stored)
    if project == '' or token.project == project then
      token.hash = nil
      tokens[#tokens + 1] = token
    end
  end
  table.sort(tokens, function(a, b)
    return a.created < b.created or (a.created == b.created and a.id < b.id)
  end)
  return tokens
end

write_any('token_create', function(_, token)
  token.id = id_of(token.hash)
  if redis.call('HSETNX', TOKENS, token.id, cjson.encode(token)) == 0 then
    fail('unavailable', "the new token's id is taken; try again")
  end
  token.hash = nil
  return token
end)

read_any('token_check', function(_, args)
  local token = load_token(id_of(args.hash))
  if not token or token.hash ~= args.hash then
    fail('denied', 'the token is unknown or was revoked')
  end
  return { role = token.role, project = token.project, annotator = token.annotator }
end)

read_any('token_list', function(project)
  return { tokens = list(tokens_of(project)) }
end)

-- Access can be withdrawn even when Redis is full.
define('token_revoke', { writes = true, frees = true }, function(project, args)
  local token = load_token(args.id)
  if not token or (project ~= '' and token.project ~= project) then
    fail('not_found', 'there is no token with this id')
  end
  redis.call('HDEL', TOKENS, token.id)
  return { id = token.id }
end)

-- Otherwise they would open a later project of the same name.
on('delete', function(p)
  for _, token in ipairs(tokens_of(p.name)) do
    redis.call('HDEL', TOKENS, token.id)
  end
end)
