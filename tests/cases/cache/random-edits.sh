# shellcheck shell=bash
# After any edit, a warm link is byte for byte a cold one.
python3 "$TESTS/cases/cache/edits.py" 1 20
