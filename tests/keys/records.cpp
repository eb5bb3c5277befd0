// The key records as they pass from one manager to another.
#include "tests/keys/keyed_site.hpp"

namespace weft {
namespace {

KeyRecords some_records() {
    return {{{1, 0x5ec2e7}, {2, 0}}, {{{1, 1}, {2, 7}}, {{2, 7}, {1, 1}}}, {kFirstSeed, kCommonKey}};
}

TEST_CASE("key records are read back as they were written, and refused if they are cut short or damaged") {
    const std::string text = encode_key_records(some_records());
    CHECK(decode_key_records({"copy", text}) == some_records());
    CHECK(decode_key_records({"copy", encode_key_records({})}) == KeyRecords{});
    for (std::size_t length = 0; length + 1 < text.size(); ++length)
        CHECK_THROWS_WITH(decode_key_records({"copy", text.substr(0, length)}), contains("cut short"));
    CHECK_THROWS_WITH(decode_key_records({"copy", "2" + text.substr(1)}), contains("later format"));
    CHECK_THROWS_WITH(decode_key_records({"copy", "1 1 0 0\n1 0x5ec2e7z\nend\n"}),
                      contains("copy:2") && !contains("5ec2e7"));
    CHECK_THROWS_WITH(decode_key_records({"copy", "1 9 0 0\nend\n"}), contains("missing"));
    CHECK_THROWS_WITH(decode_key_records({"copy", "1 0 0 0\n1 2\nend\n"}), contains("more records"));
}

TEST_CASE("records that are taken in are merged and stored") {
    sim::VirtualClock clock;
    MemoryLog log(clock);
    MemoryFiles files;
    files.files = {{"guid2mkey", "1 5\n3 6\n"}, {"weft-m-key-seeds", "9 1\n"}};
    Store store(files, clock, log, [] {});
    KeyMemory memory(files, store, log);
    const auto before = memory.records();
    memory.take(some_records());
    CHECK(before->keys.at(1) == 5);
    CHECK(!memory.has_stored_seeds());
    clock.run_for(1s);
    CHECK(memory.has_stored_seeds());

    KeyRecords expected = some_records();
    expected.keys[3] = 6;
    expected.seeds.push_back({9, true});
    const auto after = memory.records();
    CHECK(*after == expected);
    CHECK(*KeyMemory(files, store, log).records() == expected);
    memory.take(some_records());
    CHECK(memory.records() == after);
}

}  // namespace
}  // namespace weft
