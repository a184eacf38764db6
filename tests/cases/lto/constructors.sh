# shellcheck shell=bash
# Constructors run by priority and then in input order, destructors in reverse, and an inline variable's once.
echo 'inline int once = printf("once ");' >once.h
for name in a b c; do
    cat >$name.cpp <<EOF
#include <stdio.h>
#include "once.h"
namespace { struct Object { Object() { printf("$name "); } ~Object() { printf("~$name "); } } object; }
EOF
done
echo '__attribute__((constructor(300))) static void early() { printf("300 "); }' >>a.cpp
echo '__attribute__((destructor(200))) static void late() { printf("~200"); } int main() { printf("main "); }' >>b.cpp
echo '__attribute__((constructor(200))) static void early() { printf("200 "); }' >>c.cpp
echo '__attribute__((destructor(300))) static void late() { printf("~300 "); }' >>c.cpp
optimized "200 300 once a b c main ~c ~b ~a ~300 ~200" a.cpp b.cpp c.cpp
optimized "200 300 once c b a main ~a ~b ~c ~300 ~200" c.cpp b.cpp a.cpp
