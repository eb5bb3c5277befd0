#include <sys/wait.h>
#include <unistd.h>

#include "base/replace_file.hpp"
#include "state/files.hpp"
#include "tests/service/host.hpp"

namespace weft {

TEST_CASE_METHOD(TemporaryDirectory, "what a killed writer leaves in the cache folder goes with the next write") {
    DirectoryFiles files(path());
    write("guid2lid", "old");
    write("guid2lid.backup", "an operator's");
    for (int kills = 0; kills < 3; ++kills) {
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) replace_file(path() + "/guid2lid", [](std::FILE* /*file*/) { raise(SIGKILL); }, {});
        REQUIRE(waitpid(child, nullptr, 0) == child);
        CHECK(files.names().size() == 3);
    }
    CHECK(files.read("guid2lid").text == "old");

    files.update("neighbors", [](const TextFile& /*present*/) { return "new"; });
    const std::vector<std::string> names = files.names();
    CHECK(std::set(names.begin(), names.end()) == std::set<std::string>{"guid2lid", "guid2lid.backup", "neighbors"});
}

TEST_CASE_METHOD(TemporaryDirectory, "a write leaves the temporary file of a living writer alone") {
    const auto write_both = [&](std::FILE* file) {
        replace_file(path() + "/inner", "second", {});
        std::fputs("first", file);
    };
    replace_file(path() + "/outer", write_both, {});
    CHECK(content_of(path() + "/outer") == "first");
    CHECK(content_of(path() + "/inner") == "second");
}

}  // namespace weft
