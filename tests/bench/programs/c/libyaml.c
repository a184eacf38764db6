// Loads a YAML document and writes it out again.
#include "../driver.h"
#include <yaml.h>

enum { RECORDS = 500 };
static char input[RECORDS * 400];
static unsigned char output[RECORDS * 800];

static size_t write_records(void) {
    char *end = input;
    for (int i = 0; i < RECORDS; i++) {
        char words[80] = {0};
        random_text(words, sizeof words - 1);
        for (char *newline; (newline = strchr(words, '\n'));) *newline = ' ';
        end += sprintf(end, "- id: %u  # a comment\n  title: \"%.30s\\t\"\n", random_below(100000), words);
        end += sprintf(end, "  place: &p%d {x: %u, tags: [one, 'two', three]}\n", i, random_below(1000));
        end += sprintf(end, "  near:\n    - *p%u\n  text: |\n    a%s\n", random_below(i + 1), words);
    }
    return end - input;
}

int main(int argc, char **argv) {
    size_t size = write_records();
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        yaml_parser_t parser;
        yaml_document_t document;
        CHECK(yaml_parser_initialize(&parser));
        yaml_parser_set_input_string(&parser, (unsigned char *)input, size);
        CHECK(yaml_parser_load(&parser, &document));
        yaml_parser_delete(&parser);

        yaml_emitter_t emitter;
        size_t written;
        CHECK(yaml_emitter_initialize(&emitter));
        yaml_emitter_set_output_string(&emitter, output, sizeof output, &written);
        CHECK(yaml_emitter_dump(&emitter, &document) && yaml_emitter_close(&emitter));
        yaml_emitter_delete(&emitter);
        mix_bytes(output, written);
    }
    print_checksum();
}
