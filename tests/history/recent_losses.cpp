#include "tests/history/diary.hpp"

namespace weft {

TEST_CASE_METHOD(Diary, "recent losses are known although the history cannot be written") {
    folder.write("file", "");
    options.path = folder.path() + "/file/history.db";
    say("down", event::kLinkDown.on({1, 2}, {3, 4}));
    record(history::kLossMemory + 1s);
    say("up", event::kLinkUp.on({1, 2}, {3, 4}));
    say("down", event::kLinkDown.on({5, 6}, {7, 8}));
    REQUIRE(!problems().empty());
    const std::vector<history::LinkLoss> losses = reader().recent_losses();
    REQUIRE(losses.size() == 2);
    CHECK(losses[0].end == Place{5, 6});
    CHECK(losses[1].end == Place{7, 8});
}

}  // namespace weft
