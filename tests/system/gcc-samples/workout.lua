-- Goes through Lua's parser, virtual machine, collector and libraries, and prints what it computes.
local words = {}
for i = 1, 3000 do
  words[i] = string.format("%05x:%s", (i * 2654435761) % 1048573, ("ab"):rep(i % 4))
end
table.sort(words)
local text = table.concat(words, " ")
print(#text, select(2, text:gsub("%x+:a?b", string.upper)), text:find("f%d+:abab", 1))

local squares = coroutine.wrap(function()
  for i = 1, 100 do coroutine.yield(i * i // 3, i / 8) end
end)
local whole, real = 0, 0.0
for _ = 1, 100 do
  local a, b = squares()
  whole, real = whole ~ (a << 3), real + math.sqrt(b)
end
print(whole, ("%.6f"):format(real), math.tointeger(2 ^ 40), -7 % 3)

local point = setmetatable({}, {
  __index = function(_, key) return key .. "!" end,
  __add = function(_, n) return n + 1 end,
  __close = function() print("closed") end,
})
do
  local held <close> = point
  print(held.name, held + 4, pcall(error, "refused", 0))
end

local chunk = string.dump(load("local a, b = ... return a * b, #tostring(a)"), true)
print(load(chunk, "chunk", "b")(123, 4.5))
print(string.unpack("<i2zd", string.pack("<i2zd", -2, "two", 0.25)))
print(utf8.len(utf8.char(228, 8364, 65)))

local weak = setmetatable({}, { __mode = "v" })
for i = 1, 2000 do weak[i] = { i } end
collectgarbage()
print(next(weak))
