// Solves random 3-SAT problems at the ratio of clauses to variables where they are hardest.
#include "../driver.h"
#include <minisat/simp/SimpSolver.h>

using namespace Minisat;

enum { VARIABLES = 150, CLAUSES = 639 };

int main(int argc, char **argv) {
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        SimpSolver solver;
        for (int i = 0; i < VARIABLES; i++) solver.newVar();
        for (int i = 0; i < CLAUSES; i++) {
            vec<Lit> clause;
            while (clause.size() < 3) clause.push(toLit(random_below(2 * VARIABLES)));
            solver.addClause(clause);
        }
        mix(solver.solve());
        mix(solver.conflicts);
        mix(solver.propagations);
    }
    print_checksum();
}
