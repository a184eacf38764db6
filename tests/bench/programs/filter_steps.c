void blur(int *restrict out, const int *restrict in, int count) {
    for (int i = 0; i < count; i++) out[i] = (in[i] * 77 + in[i + 1] * 102 + in[i + 2] * 77) >> 8;
}

void contrast(int *pixels, int gain, int count) {
    for (int i = 0; i < count; i++) {
        int value = ((pixels[i] - 128) * gain >> 6) + 128;
        pixels[i] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
}

unsigned energy(const int *pixels, int count) {
    unsigned sum = 0;
    for (int i = 0; i < count; i++) sum += pixels[i] * pixels[i];
    return sum;
}
