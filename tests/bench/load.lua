-- Arguments: run, path, members, pages, event, events a request, requests a second, a file of tokens, every.
-- A request with an event is a POST. If `every` is over 1, only one request in so many is, to /v1/events and
-- with the key. In the path and the event, {member}, {page} and {value} are random, and {id} is unique.

local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds, nanoseconds; } moment; int clock_gettime(int, moment *);")
local moment = ffi.new("moment")
local tokens = {}

local function milliseconds()
  ffi.C.clock_gettime(1, moment)
  return tonumber(moment.seconds) * 1e3 + tonumber(moment.nanoseconds) / 1e6
end

function init(args)
  run, path, members, pages, event, events, pace, file, every = unpack(args)
  math.randomseed(tonumber(run))
  sent, turn, every, key = 0, 0, tonumber(every), wrk.headers["Authorization"]
  fillers = {
    member = function() return "m" .. math.random(members) end,
    page = function() return math.random(pages) end,
    value = function() return math.random(1000) end,
    id = function() sent = sent + 1; return run .. "-" .. sent end,
  }
  if tonumber(pace) > 0 then
    local due = milliseconds()
    delay = function()
      due = due + 1000 / pace
      return math.max(0, due - milliseconds())
    end
  end
  if file == "" then return end
  for token in io.lines(file) do tokens[#tokens + 1] = token end
end

local function fill(template)
  return (template:gsub("{(%a+)}", function(name) return fillers[name]() end))
end

local function post(to)
  local batch = {}
  for index = 1, tonumber(events) do batch[index] = fill(event) end
  return wrk.format("POST", to, nil, '{"createUsers":true,"events":[' .. table.concat(batch, ",") .. "]}")
end

function request()
  turn = turn + 1
  if every > 1 and turn % every == 0 then
    wrk.headers["Authorization"] = key
    return post("/v1/events")
  end
  if #tokens > 0 then wrk.headers["Authorization"] = "Bearer " .. tokens[math.random(#tokens)] end
  if event == "" or every > 1 then return wrk.format("GET", fill(path)) end
  return post(path)
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests":%d,"seconds":%f,"failed":%d,"median_ms":%f,"p99_ms":%f}',
    summary.requests, summary.duration / 1e6,
    errors.status + errors.timeout + errors.connect + errors.read + errors.write,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000
  ))
end
