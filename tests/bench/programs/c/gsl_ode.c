// Integrates a chain of masses on nonlinear springs with four Runge-Kutta methods.
#include "../driver.h"
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

enum { MASSES = 200 };

// The state is the positions, then the velocities. Both ends of the chain are fixed.
static int chain(double time, const double state[], double slope[], void *parameters) {
    double *force = slope + MASSES;
    memcpy(slope, state + MASSES, MASSES * sizeof(double));
    force[0] = force[MASSES - 1] = 0;
    for (int i = 1; i < MASSES - 1; i++) {
        force[i] = (state[i + 1] - 2 * state[i] + state[i - 1]) * (1 + 0.1 * (state[i + 1] - state[i - 1]));
    }
    return GSL_SUCCESS;
}

int main(int argc, char **argv) {
    const gsl_odeiv2_step_type *methods[] = {gsl_odeiv2_step_rk4, gsl_odeiv2_step_rkf45, gsl_odeiv2_step_rkck,
                                             gsl_odeiv2_step_rk8pd};
    gsl_odeiv2_system system = {chain, NULL, 2 * MASSES, NULL};
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (int method = 0; method < 4; method++) {
            double state[2 * MASSES] = {0};
            for (int i = 1; i < MASSES - 1; i++) state[i] = random_real() - 0.5;
            gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_y_new(&system, methods[method], 1e-3, 1e-9, 0);
            double time = 0;
            CHECK(gsl_odeiv2_driver_apply(driver, &time, 20, state) == GSL_SUCCESS);
            gsl_odeiv2_driver_free(driver);
            mix_bytes(state, sizeof state);
        }
    }
    print_checksum();
}
