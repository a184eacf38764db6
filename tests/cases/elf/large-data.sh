# shellcheck shell=bash
# Data beyond 2 GiB works under the medium code model.
cat >main.c <<'EOF'
#include <stdio.h>
char huge[3ul << 30]; int initialized[100000] = {4}; int small;
int main(int one, char **words) { huge[sizeof huge - one] = 3; small = 2; printf("%d", huge[sizeof huge - 1] + initialized[one - 1] + small); }
EOF
link_c -mcmodel=medium main.c -o app
prints 9 ./app
