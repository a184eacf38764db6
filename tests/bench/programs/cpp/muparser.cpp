// Compiles formulas to bytecode, and evaluates each at many points.
#include "../driver.h"
#include <muParser.h>

static const char *const formulas[] = {
    "(x + y) * (x - y) / (1 + x * x) + 3 * y^2",
    "x < y ? min(x, y, 0.5) * 2 : max(x, y) - abs(x - 0.25)",
    "sum(x, y, x * y, 4) / avg(1, x, y) + sqrt(x^2 + y^2)",
    "((((x * 0.1 + 0.2) * x + 0.3) * x + 0.4) * y + 0.5) * sign(y - 0.5)",
    "(x > 0.2 && y < 0.8 || x == y) * rint(10 * x) - -y",
};

int main(int argc, char **argv) {
    double x = 0;
    double y = 0;
    mu::Parser parser;
    parser.DefineVar("x", &x);
    parser.DefineVar("y", &y);
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (const char *formula : formulas) {
            parser.SetExpr(formula);
            double sum = 0;
            for (int i = 0; i < 2000; i++) {
                x = y;
                y = random_real();
                sum += parser.Eval();
            }
            mix_real(sum);
        }
    }
    print_checksum();
}
