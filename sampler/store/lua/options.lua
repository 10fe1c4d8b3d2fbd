-- A project's options for rounds: the encoder, the strategy and the rest. round_options.c checks
-- them, and has their defaults.
--
-- options   MessagePack of
--   chosen    what `project set` gave, and the encoder. A round that is asked for starts from these.
--   current   what automatic rounds use: the options of the last round that was asked for and
--             succeeded, with what `project set` changed after it was queued.
--   set_after the name of an option -> the last round that was queued when it was set
--
-- Projects of the first release lack the key, and name that round in p.asked_round.

local NO_ENCODER = 'none'

-- cjson keeps 14 digits, which would round a large seed.
local function value_text(value)
  if type(value) == 'number' then
    return string.format('%.17g', value)
  elseif type(value) == 'table' and #value == 0 then
    return '[]'
  end
  return cjson.encode(value)
end

local function options_text(options)
  local fields = {}
  for name, value in pairs(options) do
    fields[#fields + 1] = cjson.encode(name) .. ':' .. value_text(value)
  end
  table.sort(fields)
  return '{' .. table.concat(fields, ',') .. '}'
end

-- Later layers win.
local function merged(...)
  local options = {}
  for _, layer in ipairs({ ... }) do
    for name, value in pairs(layer) do
      options[name] = value
    end
  end
  if options.encoder == NO_ENCODER then
    options.encoder = nil
  end
  return options
end

local function load_options(p)
  local stored = redis.call('GET', p.prefix .. 'options')
  if stored then
    return cmsgpack.unpack(stored)
  end
  local asked = store.round(p, p.asked_round)
  local current = asked and cjson.decode(asked.options) or {}
  return { chosen = { encoder = current.encoder }, current = current, set_after = {} }
end

-- Those that automatic rounds use, without the defaults.
function store.round_options(p)
  return load_options(p).current
end

local function save_options(p, options)
  redis.call('SET', p.prefix .. 'options', cmsgpack.pack(options))
end

local function set_option(p, options, name, value)
  options.chosen[name], options.current[name] = value, value
  options.set_after[name] = p.rounds or 0
end

-- Features that need the encoder go with it.
local function remove_encoder(p, options)
  set_option(p, options, 'encoder', nil)
  if p.dimension == 0 then
    set_option(p, options, 'features', nil)
  end
end

-- args.options is JSON text, and args.unset lists names.
on('configure', function(p, args)
  if not args.options then
    return
  end
  local options, given = load_options(p), cjson.decode(args.options)
  for _, name in ipairs(args.unset or {}) do
    if name == 'encoder' then
      remove_encoder(p, options)
    else
      set_option(p, options, name, nil)
    end
  end
  if given.encoder == NO_ENCODER then
    remove_encoder(p, options)
  end
  for name, value in pairs(merged(given)) do
    set_option(p, options, name, value)
  end
  save_options(p, options)
end)

on('retarget', function(p, from, to)
  local options = load_options(p)
  for _, layer in ipairs({ options.chosen, options.current }) do
    layer.target = layer.target == from and to or layer.target
  end
  save_options(p, options)
end)

on('describe', function(p, result, args)
  if args.with_options then
    result.options = raw(options_text(load_options(p).current))
  end
end)

read('options', function(p)
  local options = load_options(p)
  return {
    chosen = raw(options_text(options.chosen)),
    current = raw(options_text(options.current)),
    lacks_vectors = p.items > 0 and p.dimension == 0,
    sparse_pairs = p.sparse_pairs,
  }
end)

-- The options of a round that is asked for, and whether its encoder is left to the project.
-- args.options and args.defaults are JSON text.
function store.asked_options(p, args)
  local options, given = load_options(p), cjson.decode(args.options)
  local base = args.keep_options and options.current or options.chosen
  if given.encoder == NO_ENCODER and p.dimension == 0 then
    base.features = nil
  end
  return options_text(merged(cjson.decode(args.defaults), base, given)), not given.encoder
end

-- The options with which a round runs. A round before it may have named an encoder meanwhile.
function store.running_options(p, r)
  if r.options and not r.inherits_encoder then
    return r.options
  end
  local options = load_options(p)
  if not r.options then
    return options_text(options.current)
  end
  local encoder = { encoder = options.chosen.encoder or NO_ENCODER }
  return options_text(merged(cjson.decode(r.options), encoder))
end

-- After a round that was asked for has succeeded. One that fails, as for a mistyped encoder,
-- changes nothing.
function store.adopt_options(p, r)
  local options, used = load_options(p), cjson.decode(r.options)
  for name, after in pairs(options.set_after) do
    if after >= r.round then
      used[name] = options.current[name]
    end
  end
  options.current, options.chosen.encoder = used, used.encoder
  if not used.encoder and p.dimension == 0 and options.chosen.features ~= used.features then
    options.chosen.features = nil
  end
  save_options(p, options)
end
