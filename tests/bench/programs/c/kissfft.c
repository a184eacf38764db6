// Complex, real and two-dimensional FFTs, of sizes that use every radix.
#include "../driver.h"
#include <kiss_fftnd.h>
#include <kiss_fftr.h>

enum { MAX = 4096, PLANS = 4 };
static kiss_fft_cpx signal[MAX], spectrum[MAX];
static float samples[MAX];

int main(int argc, char **argv) {
    const int sizes[PLANS] = {4096, 2048, 3600, 1001};
    const int plane[] = {48, 64};
    kiss_fft_cfg plans[PLANS];
    for (int i = 0; i < PLANS; i++) plans[i] = kiss_fft_alloc(sizes[i], i % 2, NULL, NULL);
    kiss_fftr_cfg forward = kiss_fftr_alloc(MAX, 0, NULL, NULL);
    kiss_fftr_cfg backward = kiss_fftr_alloc(MAX, 1, NULL, NULL);
    kiss_fftnd_cfg planar = kiss_fftnd_alloc(plane, 2, 0, NULL, NULL);
    for (int i = 0; i < MAX; i++) {
        signal[i].r = random_real();
        signal[i].i = random_real();
    }
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (int i = 0; i < PLANS; i++) {
            kiss_fft(plans[i], signal, spectrum);
            mix_real(spectrum[round % sizes[i]].r);
        }
        kiss_fftnd(planar, signal, spectrum);
        kiss_fftri(backward, spectrum, samples);
        kiss_fftr(forward, samples, spectrum);
        mix_real(spectrum[round % (MAX / 2)].i);
    }
    mix_bytes(spectrum, sizeof spectrum);
    print_checksum();
}
