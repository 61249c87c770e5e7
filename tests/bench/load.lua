-- Arguments: run, path, members, pages, event, events a request. A request with an event is a POST.
-- In the path and the event, {member}, {page} and {value} are random, and {id} is unique.

local threads = 0

function setup(thread)
  threads = threads + 1
  thread:set("number", threads)
end

function init(args)
  run, path, members, pages, event, events = unpack(args)
  math.randomseed(tonumber(run) + number)
  sent = 0
  fillers = {
    member = function() return "m" .. math.random(members) end,
    page = function() return math.random(pages) end,
    value = function() return math.random(1000) end,
    id = function() sent = sent + 1; return run .. "-" .. number .. "-" .. sent end,
  }
end

local function fill(template)
  return (template:gsub("{(%a+)}", function(name) return fillers[name]() end))
end

function request()
  if event == "" then return wrk.format("GET", fill(path)) end
  local batch = {}
  for index = 1, tonumber(events) do batch[index] = fill(event) end
  return wrk.format("POST", path, nil, '{"createUsers":true,"events":[' .. table.concat(batch, ",") .. "]}")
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
