# shellcheck shell=bash
# Every pass has file tests in tests/passes/, and every folder there is named after a pass.
# `inherit-size` needs several modules, so lto/small-code tests it.
"$INGOT" opt --list-passes | cut -d' ' -f1 | grep -vx inherit-size | sort >listed
find "$TESTS/passes" -name '*.ll' -printf '%P\n' | cut -d/ -f1 | sort -u >tested
diff listed tested
