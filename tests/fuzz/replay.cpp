#include <filesystem>
#include <fstream>

#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

namespace weft::fuzz {
namespace {

TEST_CASE("each target accepts its seeds, but for those named refused-*, and survives their beginnings") {
    for (const Target& target : targets()) {
        std::size_t accepted = 0;
        const std::filesystem::path seeds = WEFT_SOURCE_DIR "/tests/fuzz/seeds";
        for (const auto& entry : std::filesystem::directory_iterator(seeds / target.name)) {
            INFO(entry.path());
            std::ifstream file(entry.path(), std::ios::binary);
            const std::string seed(std::istreambuf_iterator<char>(file), {});
            const bool is_good = !entry.path().filename().string().starts_with("refused-");
            CHECK(accepts(target, seed) == is_good);
            accepted += is_good;
            for (std::size_t size = 0; size < seed.size(); size += 1 + seed.size() / 50)
                CHECK_NOTHROW(accepts(target, seed.substr(0, size)));
        }
        INFO(target.name);
        CHECK(accepted > 0);
    }
}

}  // namespace
}  // namespace weft::fuzz
