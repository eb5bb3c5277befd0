// Copies that must be refused.
#include <random>

#include "replication/packing.hpp"
#include "replication/state_image.hpp"
#include "tests/support/catch.hpp"

namespace weft::replication {
namespace {

SharedState some_state() {
    Orders orders;
    orders.change({.drained = {{0x2c9, 3}}}, 7);
    return {.version = {3, 4}, .orders = std::make_shared<const Orders>(std::move(orders))};
}

Bytes patch_with(const std::string& name, std::string_view text) {
    Image image = StateEncoder().encode(some_state(), Stream::decisions);
    image[name] = std::make_shared<const Bytes>(text.begin(), text.end());
    return make_patch({}, image);
}

TEST_CASE("a copy arrives whole, or is refused wherever it is cut or damaged") {
    const Bytes patch = make_patch({}, StateEncoder().encode(some_state(), Stream::decisions));
    const SharedState copy = Copy().patched(patch).state;
    CHECK(*copy.orders == *some_state().orders);
    CHECK(copy.version == StateVersion{3, 4});
    for (std::size_t size = 0; size < patch.size(); ++size)
        CHECK_THROWS_WITH(Copy().patched(ByteView(patch).first(size)), "it is cut short");
    Bytes damaged = patch;
    damaged[patch.size() / 2] ^= 0x10;
    CHECK_THROWS_WITH(Copy().patched(damaged), contains("is damaged"));
}

TEST_CASE("a copy of a later format, or with a part that makes no sense, is refused with the cause") {
    CHECK_THROWS_WITH(Copy().patched(Bytes{2, 0, 0, 0, 0}), "format 2 is from a later release");
    CHECK_THROWS_WITH(Copy().patched(patch_with("orders", R"({"format":2})")),
                      "its part orders: format 2 is from a later release");
    CHECK_THROWS_WITH(Copy().patched(patch_with("routing", std::string(100'000, '['))), contains("nested"));
    CHECK_THROWS_WITH(Copy().patched(patch_with("lft/1", std::string(50'000, 'x'))), contains("is not an LFT"));
    const Bytes huge = Packer().add<std::uint8_t>(1).add<std::uint32_t>(1U << 30).bytes;
    CHECK_THROWS_WITH(Copy().patched(huge), "it is too large");
    const Image large{{"part", std::make_shared<const Bytes>(65 << 20)}};
    CHECK_THROWS_WITH(Copy().patched(make_patch({}, large)), "it is too large");
}

TEST_CASE("a small change to a large part makes a small patch, which fits no other base") {
    Bytes content(2'000'000);
    std::mt19937 random(1);
    std::ranges::generate(content, std::ref(random));
    const Image base{{"part", std::make_shared<const Bytes>(content)}};
    content.insert(content.begin() + 1'000'000, {1, 2, 3});
    const Image image{{"part", std::make_shared<const Bytes>(content)}};
    const Bytes patch = make_patch(base, image);
    CHECK(patch.size() < 1000);
    CHECK((*apply_patch(base, patch).at("part") == content));
    CHECK_THROWS_WITH(apply_patch(image, patch), contains("damaged"));
    CHECK(apply_patch(base, make_patch(base, {})).empty());
}

}  // namespace
}  // namespace weft::replication
