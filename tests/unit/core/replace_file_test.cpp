#include "base/replace_file.hpp"

#include <filesystem>

#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "tests/support/catch.hpp"

namespace weft {

TEST_CASE("a file is replaced whole or not at all, and no temporary file stays") {
    namespace fs = std::filesystem;
    const TemporaryDirectory directory;
    const std::string path = directory.write("file", "old");
    const auto content = [&] { return read_text_file(path, kMebibyte).text; };
    const auto break_off = [&](std::FILE* file) {
        std::fputs("half", file);
        std::fflush(file);
        CHECK(content() == "old");
        throw std::system_error(ENOSPC, std::generic_category());
    };
    CHECK_THROWS_WITH(replace_file(path, break_off, {}), path + ": No space left on device");
    CHECK(content() == "old");
    CHECK_THROWS_AS(replace_file(path + "/below", "new", {}), FileError);

    replace_file(path, "new", {.mode = 0640, .is_durable = true});
    CHECK(content() == "new");
    CHECK(fs::status(path).permissions() == fs::perms(0640));
    CHECK(std::distance(fs::directory_iterator(directory.path()), {}) == 1);
}

}  // namespace weft
