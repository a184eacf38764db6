# shellcheck shell=bash
# --time-trace writes Chrome's format, with the phases and each thread's partitions.
# shellcheck source=tests/cases/explain/program.bash
source "$TESTS/cases/explain/program.bash"
link_c main.o relay.o libparts.a -Wl,--time-trace,--lto-backend=llvm -o app
python3 - <<'PYTHON'
import json
events = [it for it in json.load(open("app.time-trace"))["traceEvents"] if it["ph"] == "X"]
named = {it["name"]: it for it in events}
whole, partition = named["link"], named["compile partition"]
assert {"inline", "write output"} <= named.keys()
assert all(whole["ts"] <= it["ts"] and it["ts"] + it["dur"] <= whole["ts"] + whole["dur"] + 1 for it in events)
assert partition["tid"] != whole["tid"] and partition["dur"] > 0 and ".o" in partition["args"]["detail"]
PYTHON
link_c main.o relay.o libparts.a -Wl,--time-trace=named.json -o app
has "\.c, with Ingot's back end" cat named.json
