// Runs JavaScript with recursion, objects, sorting, regular expressions and JSON.
#include "../driver.h"
#include <mujs.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "function tree(depth) { return depth ? {left: tree(depth - 1), right: tree(depth - 1)} : null; }\n"
    "function nodes(t) { return t ? 1 + nodes(t.left) + nodes(t.right) : 0; }\n"
    "function work(text) {\n"
    "    var counts = {};\n"
    "    text.split(/\\s+/).forEach(function (word) { counts['w' + word] = (counts['w' + word] || 0) + 1; });\n"
    "    var words = Object.keys(counts).sort(function (a, b) {\n"
    "        return counts[b] - counts[a] || (a < b ? -1 : 1);\n"
    "    });\n"
    "    var sum = 0;\n"
    "    for (var i = 0; i < 20000; i++) sum = (sum * 31 + i) % 1000003;\n"
    "    var copy = JSON.parse(JSON.stringify(tree(9)));\n"
    "    return [fib(19), nodes(copy), sum, words.join('').replace(/[aeiou]+/g, '-')].join();\n"
    "}\n";

int main(int argc, char **argv) {
    js_State *js = js_newstate(NULL, NULL, JS_STRICT);
    CHECK(js_dostring(js, script) == 0);
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        char text[3000] = {0};
        random_text(text, sizeof text - 1);
        js_getglobal(js, "work");
        js_pushnull(js);
        js_pushstring(js, text);
        CHECK(js_pcall(js, 1) == 0);
        const char *result = js_tostring(js, -1);
        mix_bytes(result, strlen(result));
        js_pop(js, 1);
    }
    js_freestate(js);
    print_checksum();
}
