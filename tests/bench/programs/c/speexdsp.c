// A telephone's audio path: cancels the echo, suppresses the noise and resamples.
#include "../driver.h"
#include <speex/speex_echo.h>
#include <speex/speex_preprocess.h>
#include <speex/speex_resampler.h>

enum { RATE = 16000, FRAME = 160, DELAY = 37 };

int main(int argc, char **argv) {
    int rate = RATE;
    SpeexEchoState *echo = speex_echo_state_init(FRAME, 2048);
    speex_echo_ctl(echo, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
    SpeexPreprocessState *noise = speex_preprocess_state_init(FRAME, RATE);
    speex_preprocess_ctl(noise, SPEEX_PREPROCESS_SET_ECHO_STATE, echo);
    SpeexResamplerState *resampler = speex_resampler_init(1, RATE, 22050, 4, NULL);
    short played[DELAY + FRAME] = {0}, recorded[FRAME], clean[FRAME], resampled[2 * FRAME];
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        memcpy(played, played + FRAME, DELAY * sizeof(short));
        for (int i = 0; i < FRAME; i++) {
            played[DELAY + i] = played[DELAY + i - 1] / 2 + (int)random_below(8000) - 4000;
            recorded[i] = played[i] / 3 + (int)random_below(400) - 200;
        }
        speex_echo_cancellation(echo, recorded, played + DELAY, clean);
        speex_preprocess_run(noise, clean);
        spx_uint32_t taken = FRAME;
        spx_uint32_t made = 2 * FRAME;
        CHECK(speex_resampler_process_int(resampler, 0, clean, &taken, resampled, &made) == 0);
        mix_bytes(resampled, made * sizeof(short));
    }
    print_checksum();
}
