# shellcheck shell=bash
# Every pass has file tests in tests/passes/, and every folder there is named after a pass.
"$INGOT" opt --list-passes | cut -d' ' -f1 | sort >listed
find "$TESTS/passes" -name '*.ll' -printf '%P\n' | cut -d/ -f1 | sort -u >tested
diff listed tested
