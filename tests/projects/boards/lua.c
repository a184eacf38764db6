// A device that is scripted in Lua.
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

static const char script[] =
    "local words = {}\n"
    "for word in ('the quick brown fox'):gmatch('%a+') do words[#words + 1] = word:upper() end\n"
    "table.sort(words)\n"
    "print(table.concat(words, ' '), ('%5.2f'):format(22 / 7), pcall(error, 'caught'))\n";

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
    exit(luaL_dostring(lua, script));
}
