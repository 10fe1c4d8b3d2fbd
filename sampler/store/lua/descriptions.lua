-- What a project's classes mean, for annotators and for the model that starts from names.
--
-- descriptions  JSON: the name of a class -> its description

local MAX_BYTES = 2 ^ 20 -- `project_show` gives them all in one call

-- Whether the class is named by this change of the settings, or else was before it. A project that
-- declares none may still get any.
function store.may_have_class(p, args, name)
  if args.classes and #args.classes > 0 then
    if not args.class_set then
      args.class_set = {}
      for _, class in ipairs(args.classes) do
        args.class_set[class] = true
      end
    end
    return args.class_set[name]
  end
  return redis.call('EXISTS', p.prefix .. 'declared') == 0
    or redis.call('ZSCORE', p.prefix .. 'declared', name)
    or redis.call('HEXISTS', p.prefix .. 'classes', name) == 1
end

function store.descriptions(p)
  local stored = redis.call('GET', p.prefix .. 'descriptions')
  spend(0, stored and #stored)
  return stored and cjson.decode(stored) or {}
end

function store.set_descriptions(p, descriptions)
  if next(descriptions) then
    redis.call('SET', p.prefix .. 'descriptions', cjson.encode(descriptions))
  else
    redis.call('DEL', p.prefix .. 'descriptions')
  end
end

local function check_size(descriptions)
  if descriptions and #cjson.encode(descriptions) > MAX_BYTES then
    fail('limit', 'the descriptions may have at most 1 MB together')
  end
end

-- The server has checked that the project has this class.
write('describe_class', function(p, args)
  local descriptions = store.descriptions(p)
  descriptions[args.class] = args.description ~= '' and args.description or nil
  check_size(descriptions)
  store.set_descriptions(p, descriptions)
  return { class = args.class, description = args.description }
end)

on('check_settings', function(p, args)
  check_size(args.descriptions)
  for name in pairs(args.descriptions or {}) do
    if not store.may_have_class(p, args, name) then
      fail('usage', "'%s' has a description, and is not one of the project's classes", name)
    end
  end
end)

on('configure', function(p, args)
  if args.descriptions then
    redis.call('SET', p.prefix .. 'descriptions', cjson.encode(args.descriptions))
  end
end)

on('describe', function(p, result)
  local stored = redis.call('GET', p.prefix .. 'descriptions')
  result.descriptions = stored and raw(stored) or nil
end)

read('aims', function(p)
  return {
    named = redis.call('EXISTS', p.prefix .. 'declared', p.prefix .. 'descriptions') > 0,
    goal = p.goal and p.goal.kind,
  }
end)
