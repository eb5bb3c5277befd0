#include "config/readers.hpp"
#include "tests/support/catch.hpp"
#include "yaml/document.hpp"

namespace weft::yaml {
namespace {

YAML::Node root_of(const std::string& text) {
    return Document({"site.yaml", text}).read([](const YAML::Node& root) { return root; });
}

TEST_CASE("a YAML error shows its line, and names a tab or a no-break space") {
    const auto [text, place, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"a: 1\nb: c: d\n", "site.yaml:2: ", "in 'b: c: d'"},
        {"a: 1\rb: c: d\r", "site.yaml:2: ", "in 'b: c: d'"},
        {"a: 1\nb: [2\n\n", "site.yaml:2: ", "in 'b: [2'"},
        {"a: 1\n---\nb: 2\n", "site.yaml:3: ", "a second starts in 'b: 2'"},
        {"a:\n\t- b\n", "site.yaml:2: ", "line 2 is indented with a tab"},
        {"a:\r\n  b: 1\r\n\tc: 2\r\n", "site.yaml:3: ", "line 3 is indented with a tab"},
        {"a: 1\n\tb: 2\n", "site.yaml:2: ", "line 2 is indented with a tab"},
        {"a:\n\u00a0\u00a0b: 1\n", "site.yaml:2: ", "no-break space"},
        {"a:\u00a01\n", "site.yaml:1: ", "no-break space"},
        {"a: /b\u00a0\r\n", "site.yaml:1: ", "no-break space"},
        {"a: [b,\u202fc]\n", "site.yaml:1: ", "no-break space"},
        {"a: 'b'\u00a0# c\n", "site.yaml:1: ", "no-break space"},
    }));
    CHECK_THROWS_WITH(root_of(text), contains(place) && contains(cause));
}

TEST_CASE("tabs and no-break spaces stay where YAML allows them") {
    CHECK(root_of("\ufeffa:\t1\t# b\u00a0\n")["a"].Scalar() == "1");
    CHECK(root_of("{\n\t\"a\": \"\u00a0\"\n}")["a"].Scalar() == "\u00a0");
    CHECK(root_of("a: rack\u00a0one")["a"].Scalar() == "rack\u00a0one");
}

TEST_CASE("a reader's own errors show the line too") {
    const auto refuse_b = [](const YAML::Node& root) { reject(root["b"], "no such rate"); };
    CHECK_THROWS_WITH(Document({"site.yaml", "a: 1\nb: 4x\n"}).read(refuse_b), "site.yaml:2: no such rate in 'b: 4x'");
    CHECK_THROWS_WITH(Document({"site.yaml", "b: 4x\u00a0HDR"}).read(refuse_b), contains("no-break space"));
    CHECK_THROWS_WITH(Document({"site.yaml", "b: 4x\tHDR"}).read(refuse_b), contains("a tab"));
}

TEST_CASE("an error in weft.yaml shows its line, but never a key") {
    const auto read = [](const std::string& text) {
        config::Warnings warnings;
        return config::read_weft_yaml({"weft.yaml", text}, warnings);
    };
    CHECK_THROWS_WITH(read("lmc: 1\nsm\u00a0sl: 2"), contains("weft.yaml:2: unknown key") && contains("no-break"));
    CHECK_THROWS_WITH(read("partitions:\n- {name: A, mut: 4}"), contains("in '- {name: A, mut: 4}'"));
    const std::string slip = GENERATE("lmc: 1\n\tm_key: 777", "m_kye: 0x777", "m_key:\n\t- 0x777",
                                      "smkey: [abcdefabcdefa777", "sa_key:\u00a0777");
    CHECK_THROWS_WITH(read(slip), contains("weft.yaml:") && !contains("777"));
}

}  // namespace
}  // namespace weft::yaml
