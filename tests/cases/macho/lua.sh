# shellcheck shell=bash
# Lua runs a script as its Linux build does, and is no larger than ld64.lld's ThinLTO makes it.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
"$TESTS/macho/kit" lua
cat >script.lua <<'END'
local words = {}
for word in ("The quick brown fox, 12 lazy dogs"):gmatch("%w+") do words[#words + 1] = word:upper() end
table.sort(words)
print(table.concat(words, "-"), string.format("%5.2f %x %q", math.pi, 255, "a\n"), 2 ^ 0.5, math.sin(1), 7 // 2)
print(pcall(error, { code = 1 }) == false, select(2, pcall(function() return 1 + {} end)))
local squares = coroutine.wrap(function() for i = 1, 5 do coroutine.yield(i * i) end end)
print(squares(), squares(), load("return ...")(utf8.char(228), string.unpack("<i2", "\1\2")))
local function tree(depth) return depth > 0 and { tree(depth - 1), tree(depth - 1) } or {} end
for _ = 1, 20 do tree(9) end
io.write(tostring(collectgarbage()), " done\n")
END
expected=$("$KIT/lua/linux" script.lua)
for each in arm64:13 x86_64:11; do
    target "$each"
    mac_link "$KIT/lua/$cpu"/*.o -o ours
    mac_lld "$KIT/lua/$cpu"/*.o -Wl,-cache_path_lto,"$KIT/lua/lld-cache" -o theirs
    prints "$expected" mac_run ours script.lua
    prints "$expected" mac_run theirs script.lua
    # LTO may change the signature of whatever it need not keep, so none of that may be exported.
    prints "$(printf '%s\n' __mh_execute_header _main)" llvm-nm-22 -gUj ours
    agrees ours theirs flags dylibs
    [ "$(wc -c <ours)" -le "$(wc -c <theirs)" ]
done
