"""Checks report.json against the output, then uses report.html in headless Chromium."""

import html
import json
import re
import subprocess
from pathlib import Path

HOSTILE = "</script><img src=x onerror=document.title=1><!--"
data = json.loads(Path("report.json").read_text())
symbols = {symbol["name"]: symbol for symbol in data["symbols"]}
live = [symbol for symbol in data["symbols"] if symbol["state"] == "live"]
sizes = dict(re.findall(r"\] (\.\S+) +\S+ +[0-9a-f]{16} [0-9a-f]+ ([0-9a-f]+)", Path("sections").read_text()))
assert ".text" in sizes
for section, size in sizes.items():
    assert sum(symbol["size"] for symbol in live if symbol["section"] == section) == int(size, 16), section
assert all("reason" in symbol for symbol in live)
assert data["files"][symbols["leaf"]["file"]] == {"name": "libparts.a(leaf.o)", "library": "libparts.a"}
assert data["files"][symbols[HOSTILE]["file"]]["name"] == "<i>&amp;.o"
assert [symbols[name]["state"] for name in ("relay", "twin_b", "unused")] == ["inlined", "merged", "removed"]
savings = data["savings"]
assert savings["removed"]["bytes"] >= symbols["unused"]["size"] > 0
assert savings["merged"]["estimated_bytes"] > 0 and savings["inlined"]["calls"] == 1
assert symbols["leaf"]["backend"] == "ingot" and "backend" not in symbols["native"]
assert (symbols["square"]["backend"], symbols["square"]["backend_reason"]) == ("llvm", "a type")
assert data["backends"] == [
    {"backend": "ingot", "functions": 3, "bytes": sum(symbols[name]["size"] for name in ("main", "twin_a", "leaf"))},
    {"backend": "llvm", "backend_reason": "a type", "functions": 1, "bytes": symbols["square"]["size"]},
]

# This acts as a user does, and leaves what it saw in the page.
USER = """<script>
const get = (id) => document.getElementById(id), seen = { slowest: 0 };
function act(action) {
  const start = performance.now();
  action();
  seen.slowest = Math.max(seen.slowest, performance.now() - start);
}
function type(text) {
  get("search").value = text;
  act(() => get("search").dispatchEvent(new Event("input")));
  return get("summary").textContent;
}
function click(id, x, y) {
  const { left, top } = get(id).getBoundingClientRect();
  act(() => get(id).dispatchEvent(new MouseEvent("click", { clientX: left + x, clientY: top + y })));
}
seen.summary = type("many9999");
type("onerror");
seen.hostile = get("results").querySelector("span").textContent;
type("puts");
act(() => get("results").firstChild.click());
seen.chain = [...get("details").querySelectorAll("li")].map((step) => step.textContent);
seen.backends = [...get("backends").children].map((share) => share.textContent);
act(() => get("backends").lastChild.click());
act(() => get("results").firstChild.click());
seen.declined = get("summary").textContent + get("details").textContent;
type("");
click("treemap", 20, 22);
seen.path = get("path").textContent;
const pixels = new Uint32Array(get("treemap").getContext("2d").getImageData(0, 0, 200, 200).data.buffer);
seen.colours = new Set(pixels).size;
seen.markup = document.querySelectorAll("img, i").length;
seen.timeline = get("duration").textContent;
click("timeline", 200, 8);
seen.zoomed = get("duration").textContent;
document.documentElement.replaceChildren(JSON.stringify(seen));
</script>"""
page = Path("report.html").read_text()
assert not re.search("https?://", page)
Path("used.html").write_text(page + USER)
command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
command += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile"]
command += ["--window-size=1400,900", "--dump-dom", Path("used.html").resolve().as_uri()]
dom = subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout
assert len(dom) < 2000, "the script did not finish"
seen = json.loads(html.unescape(dom[dom.index("{") : dom.rindex("}") + 1]))
print(seen)
assert seen["summary"].startswith("11 symbols")
assert seen["hostile"] == HOSTILE and seen["markup"] == 0
assert seen["chain"][:2] == ["referenced by leaf (leaf.o)", "referenced by native (native.o)"]
assert re.fullmatch(r"Ingot's back end\d+% · \d+ B · 3 functions", seen["backends"][0])
assert re.match("1 symbol, .*square.*compiled by libLLVM: a type", seen["declined"])
assert seen["path"].startswith("Everything › (objects) › <i>&amp;.o")
assert seen["colours"] > 1
assert "Show all" in seen["zoomed"] and "Show all" not in seen["timeline"]
# Loose enough for a busy machine; work that grew with the square of the symbols would take minutes.
assert seen["slowest"] < 3000
