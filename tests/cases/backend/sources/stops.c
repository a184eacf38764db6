// What the debugged programs call, out of the optimizer's sight.
volatile int one = 1;
void stop(void) {}
void keep(const volatile void *pointer) {}
