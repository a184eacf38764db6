# shellcheck shell=bash
# Hot, ordinary, start-up and cold code each lie together.
cat >code.c <<'EOF'
#define IN(name) __attribute__((section(name)))
IN(".text.unlikely.a") void cold_a(void) {}
IN(".text.startup") void once(void) {}
IN(".text.hotel") void plain(void) {}
IN(".text.split.b") void cold_b(void) {}
IN(".text.hot.c") void hot(void) {}
EOF
cc -c code.c
"$INGOT" -e hot code.o -o app
prints $'hot\nplain\nonce\ncold_a\ncold_b' llvm-nm-22 -n -j app
