// Changes the tempo and pitch of stereo sound: cross-correlation, FIR filters and interpolation.
#include "../driver.h"
#include <SoundTouch.h>

enum { FRAMES = 4096, CHANNELS = 2 };
static float input[FRAMES * CHANNELS], output[FRAMES * CHANNELS];

int main(int argc, char **argv) {
    soundtouch::SoundTouch processor;
    processor.setSampleRate(44100);
    processor.setChannels(CHANNELS);
    processor.setTempo(1.2);
    processor.setPitch(0.9);
    for (int i = 0; i < FRAMES * CHANNELS; i++) input[i] = (i % 214 - 107) / 400.0 + random_real() / 10;
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        processor.putSamples(input, FRAMES);
        while (unsigned frames = processor.receiveSamples(output, FRAMES)) {
            mix_bytes(output, frames * CHANNELS * sizeof(float));
        }
    }
    print_checksum();
}
