// Wire formats and stored files.
#include "base/temporary_directory.hpp"
#include "mad/rate.hpp"
#include "mad/sa.hpp"
#include "state/files.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

TEST_CASE("our own field layouts agree with libibmad's") {
    const auto [ours, theirs] = GENERATE(table<BitField, MAD_FIELDS>({{path_record::kDestinationLid, IB_SA_PR_DLID_F},
                                                                      {path_record::kSourceLid, IB_SA_PR_SLID_F},
                                                                      {path_record::kPathCount, IB_SA_PR_NPATH_F},
                                                                      {path_record::kSl, IB_SA_PR_SL_F},
                                                                      {node_record::kLid, IB_SA_NR_LID_F}}));
    Mad mad;
    mad.bytes.fill(0xff);
    ours.write(mad.bytes, 5);
    CHECK(mad[theirs] == 5);
    mad.set(theirs, (1U << ours.width) - 1);
    CHECK(std::ranges::count(mad.bytes, 0xff) == kMadSize);
}

TEST_CASE("every width and speed has its rate code") {
    const auto [text, code] = GENERATE(table<std::string, unsigned>(
        {{"1xSDR", 2},  {"4xSDR", 3},  {"12xSDR", 4}, {"1xDDR", 5},   {"8xDDR", 7},  {"12xQDR", 10}, {"4xFDR10", 7},
         {"1xFDR", 11}, {"2xFDR", 19}, {"4xFDR", 12}, {"12xFDR", 14}, {"1xEDR", 15}, {"4xEDR", 16},  {"12xEDR", 18},
         {"1xHDR", 20}, {"2xHDR", 16}, {"4xHDR", 17}, {"12xHDR", 22}, {"4xNDR", 21}, {"8xNDR", 23},  {"12xNDR", 24},
         {"1xXDR", 17}, {"4xXDR", 23}, {"8xXDR", 25}, {"12xXDR", 26}}));
    const LinkRate rate = LinkRate::parse(text).value();
    Attribute port_info;
    rate.store(port_info);
    CHECK(LinkRate::of(port_info, true, rate.speed == Speed::fdr10).text() == text);
    CHECK(rate_code(rate.mbps()) == code);
}

TEST_CASE("a port that lacks the newer rate codes is told a lower rate") {
    CHECK(rate_code(400000, newest_rate_code(0)) == 18);
    CHECK(rate_code(50000, newest_rate_code(0)) == 7);
}

TEST_CASE("a stored file is replaced whole, or not at all") {
    const TemporaryDirectory directory;
    DirectoryFiles store(directory.path() + "/cache");
    CHECK(store.read("state").text.empty());
    store.update("state", [](const TextFile&) { return "one"; });
    store.update("state", [](const TextFile& file) { return file.text + " two"; });
    CHECK_THROWS_WITH(store.update("state", [](const TextFile&) -> std::string { fail("halfway"); }), "halfway");
    CHECK(store.read("state").text == "one two");

    directory.write("cache/damaged", std::string(8, '\0'));
    CHECK_THROWS_WITH(store.read("damaged"), contains("not plain text"));
    store.update("damaged", [](const TextFile& file) { return file.text + "mended"; });
    CHECK(store.read("damaged").text == "mended");
}

TEST_CASE("a stored file that cannot be opened is not replaced") {
    const TemporaryDirectory directory;
    DirectoryFiles store(directory.path());
    // Unlike a mode, this keeps root out too.
    std::filesystem::create_symlink("closed", directory.path() + "/closed");
    CHECK_THROWS_WITH(store.update("closed", [](const TextFile&) { return "ours"; }), contains("closed"));
    CHECK(std::filesystem::is_symlink(directory.path() + "/closed"));
}

}  // namespace
}  // namespace weft
