-- Calls, tables, strings, sorting and garbage collection. Returns a checksum.
local seed, rounds = ...

local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 256 % limit
end

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function count(node)
  return node[1] and 1 + count(node[1]) + count(node[2]) or 1
end

local function primes(limit)
  local composite, found = {}, 0
  for n = 1, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      found = found + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return found
end

local function distinct_words(total)
  local words = {}
  for i = 1, total do words[i] = string.format("w%x", random(5000)) end
  table.sort(words)
  local seen, distinct = {}, 0
  for word in table.concat(words, " "):gmatch("%w+") do
    distinct = distinct + (seen[word] and 0 or 1)
    seen[word] = true
  end
  return distinct
end

local sum = 0
for _ = 1, rounds do
  sum = sum * 31 + count(tree(14)) + primes(200000) + distinct_words(15000)
end
return sum
