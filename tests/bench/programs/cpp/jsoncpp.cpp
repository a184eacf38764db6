// Builds, writes, parses, copies and queries a JSON document, whose values live in maps and strings.
#include "../driver.h"
#include <json/json.h>
#include <memory>

static std::string random_word() {
    char letters[6];
    random_text(letters, sizeof letters);
    return std::string(letters, sizeof letters);
}

static Json::Value random_value(int depth) {
    if (depth == 0) return random_below(2) ? Json::Value(random_word()) : Json::Value(random_below(100000));
    Json::Value value;
    for (int i = 0; i < 8; i++) {
        Json::Value child = random_value(depth - 1);
        if (depth % 2) value[random_word()] = std::move(child);
        else value.append(std::move(child));
    }
    return value;
}

static void query(const Json::Value &value) {
    if (value.isObject()) {
        for (const std::string &name : value.getMemberNames()) query(value[name]);
    } else if (value.isArray()) {
        for (Json::ArrayIndex i = 0; i < value.size(); i++) query(value[i]);
    } else {
        mix(value.isUInt() ? value.asUInt() : value.asString()[0]);
    }
}

int main(int argc, char **argv) {
    std::unique_ptr<Json::CharReader> reader(Json::CharReaderBuilder().newCharReader());
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        std::string text = Json::writeString(Json::StreamWriterBuilder(), random_value(4));
        Json::Value parsed;
        CHECK(reader->parse(text.data(), text.data() + text.size(), &parsed, nullptr));
        Json::Value copy = parsed;
        CHECK(copy == parsed);
        query(copy);
    }
    print_checksum();
}
