// An interpreter for the little PTX that the tests' kernels need. Every address space is the host's memory.
// It stops at any other instruction, `call` among them.
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

using Word = uint64_t;
using Words = std::vector<std::string>;
using Values = std::map<std::string, Word>;

[[noreturn]] inline void fail(const std::string &what) {
    fprintf(stderr, "stand-in: %s\n", what.c_str());
    exit(1);
}

inline Words split(const std::string &text, const char *separators) {
    Words words;
    for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
        size_t end = text.find_first_of(separators, at);
        words.push_back(text.substr(at, end - at));
        at = end;
    }
    return words;
}

inline Word literal(const std::string &text) {
    return text.starts_with("0f") ? strtoull(&text[2], nullptr, 16) : strtoll(text.c_str(), nullptr, 0);
}

// Of a type such as u32.
inline int bytes(const std::string &type) { return atoi(&type[1]) / 8; }

inline Word extend(Word value, const std::string &type) {
    int unused = type == "pred" ? 63 : 64 - 8 * bytes(type);
    return type[0] == 's' ? Word(int64_t(value << unused) >> unused) : value << unused >> unused;
}

struct Kernel {
    Words parameters;
    std::vector<Words> code;
    std::map<std::string, size_t> labels;
};

struct Program {
    std::map<std::string, Kernel> kernels;
    Values addresses;

    explicit Program(const std::string &text) {
        Kernel *kernel = nullptr;
        for (const std::string &line : split(text, "\n")) {
            Words words = split(line.substr(0, line.find("//")), " \t,;(){}[]=");
            while (!words.empty() && (words[0] == ".visible" || words[0] == ".weak")) words.erase(words.begin());
            if (words.empty()) continue;
            if (words[0] == ".entry") kernel = &(kernels[words[1]] = {});
            else if (words[0] == ".func") kernel = &kernels["not a kernel"];
            else if (words[0] == ".param" && kernel) kernel->parameters.push_back(words.back());
            else if (words[0] == ".global" || words[0] == ".const" || words[0] == ".shared") allocate(words, line);
            else if (words[0].ends_with(":")) kernel->labels[words[0].substr(0, words[0].size() - 1)] = kernel->code.size();
            else if (words[0][0] != '.') kernel->code.push_back(words);
        }
    }

    // SPACE .align N .TYPE NAME [COUNT] VALUE...
    void allocate(const Words &words, const std::string &line) {
        bool is_array = line.find('[') != line.npos;
        int size = bytes(words[3].substr(1));
        auto *memory = (char *)calloc(words.size() + (is_array ? literal(words[5]) : 0), size);
        addresses[words[4]] = Word(memory);
        for (size_t at = 5 + is_array; at < words.size(); at++, memory += size) {
            Word value = literal(words[at]);
            memcpy(memory, &value, size);
        }
    }
};

struct Thread {
    const Kernel &kernel;
    Values values;
    size_t next = 0;

    Word read(const std::string &operand) {
        if (size_t plus = operand.find('+'); plus != operand.npos) return read(operand.substr(0, plus)) + literal(&operand[plus + 1]);
        if (isdigit(operand[0]) || operand[0] == '-') return literal(operand);
        if (!values.contains(operand)) fail("no value for " + operand);
        return values[operand];
    }

    // Runs to the next barrier. Says whether there is more.
    bool run() {
        for (;;) {
            Words words = kernel.code.at(next++);
            if (words[0][0] == '@') {
                bool is_negated = words[0][1] == '!';
                if (bool(read(words[0].substr(1 + is_negated))) == is_negated) continue;
                words.erase(words.begin());
            }
            Words op = split(words[0], ".");
            if (op[0] == "ret" || op[0] == "bar" || op[0] == "barrier") return op[0] != "ret";
            if (op[0] == "bra") next = kernel.labels.at(words[1]);
            else if (op[0] == "ld" || op[0] == "st") access(op[0] == "ld", op.back(), words);
            else values[words[1]] = compute(op, words);
        }
    }

    void access(bool is_load, const std::string &type, const Words &words) {
        auto *address = (char *)read(is_load ? words.back() : words[1]);
        for (size_t at = 1; at + 1 < words.size(); at++, address += bytes(type)) {
            Word value = is_load ? 0 : read(words[at + 1]);
            if (!is_load) memcpy(address, &value, bytes(type));
            else values[words[at]] = (memcpy(&value, address, bytes(type)), extend(value, type));
        }
    }

    Word compute(const Words &op, const Words &words) {
        const std::string &name = op[0], &type = op.back();
        Word in[3] = {};
        for (size_t at = 2; at < words.size() && at < 5 && name != "call"; at++) in[at - 2] = read(words[at]);
        Word a = extend(in[0], type), b = extend(in[1], type);
        if (name == "mov" || name == "cvta") return a;
        if (name == "selp") return in[2] ? a : b;
        if (type == "f32") {
            auto real = [](Word bits) { return std::bit_cast<float>(uint32_t(bits)); };
            if (name == "add") return std::bit_cast<uint32_t>(real(a) + real(b));
            if (name == "mul") return std::bit_cast<uint32_t>(real(a) * real(b));
            if (name == "fma") return std::bit_cast<uint32_t>(real(a) * real(b) + real(in[2]));
            fail("unknown instruction " + words[0]);
        }
        if (name == "cvt") return op[op.size() - 2] == "f32" ? std::bit_cast<uint32_t>(float(int64_t(a))) : a;
        if (name == "add") return a + b;
        if (name == "sub") return a - b;
        if (name == "mul" && op[1] != "hi") return a * b;
        if (name == "mad" && op[1] != "hi") return a * b + in[2];
        if (name == "shl") return a << b;
        if (name == "and") return a & b;
        if (name == "or") return a | b;
        if (name == "xor") return a ^ b;
        if (name == "setp") {
            int64_t x = a, y = b;
            return std::map<std::string, bool>{{"eq", x == y}, {"ne", x != y}, {"lt", x < y}, {"le", x <= y}, {"gt", x > y}, {"ge", x >= y}}.at(op[1]);
        }
        fail("unknown instruction " + words[0]);
    }
};
