// tests/stock/congestion.sh has the other keys.
#include "mad/congestion.hpp"

#include "tests/settings/site.hpp"

namespace weft {
namespace {

TEST_CASE("each cc_ key is sent in its place of the attribute") {
    struct Case {
        const char* lines;
        /// In bits, as annex A10 of the specification has it.
        BitField field;
        std::uint64_t value;
    };
    constexpr unsigned kSl5 = 32 + 5 * 64;
    const std::vector<Case> cases{
        {"cc_sw_cong_setting_credit_mask 0x1f6", {512, 32}, 0x1f6},
        {"cc_sw_cong_setting_credit_starvation_threshold 0xb", {560, 4}, 0xb},
        {"cc_ca_cong_setting_port_control 1", {0, 16}, 1},
        {"cc_ca_cong_setting_ccti_increase 5 9", {kSl5 + 16, 8}, 9},
        {"cc_ca_cong_setting_trigger_threshold 5 33", {kSl5 + 24, 8}, 33},
    };
    for (const Given given : kBothWays) {
        for (const Case& one : cases) {
            CAPTURE(given, one.lines);
            Lab lab(kTree);
            const WireTap tap(lab, MadClass::congestion);
            bring_up_with(lab, given, one.lines, "congestion_control TRUE");
            const auto sets = std::string_view(one.lines).starts_with("cc_sw")
                                  ? tap.sent_to("leaf1", IB_CC_ATTR_SWITCH_CONGESTION_SETTING)
                                  : tap.sent_to("node4", IB_CC_ATTR_CA_CONGESTION_SETTING);
            REQUIRE(!sets.empty());
            CHECK(one.field.read(congestion::data_of(sets.back().mad).bytes) == one.value);
        }
    }
}

TEST_CASE("a device that has a CC_Key takes the Sets that carry cc_key") {
    for (const auto& [lines, is_taken] : {std::pair{"", false}, {"cc_key 0xc0ffee", true}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        lab.behaviour("node4").cc_key = 0xc0ffee;
        bool is_answered = false;
        lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
            is_answered |= from == lab.end_port("node4") && mad.mad_class() == MadClass::congestion &&
                           mad.attribute_id() == IB_CC_ATTR_CA_CONGESTION_SETTING && mad.status() == status::kOk;
            return true;
        });
        bring_up_with(lab, Given::at_start, lines, "congestion_control TRUE");
        CHECK(is_answered == is_taken);
    }
}

TEST_CASE("cc_max_outstanding_mads limits the devices that are programmed at once, to at most 64") {
    for (const auto& [limit, devices] : {std::pair{3, 3U}, {0, 64U}, {70, 64U}}) {
        CAPTURE(limit);
        Lab lab("fat-tree:leaves=4,spines=1,hosts=18");
        WireTap tap(lab, MadClass::congestion);
        tap.drops = true;
        lab.bring_up(configured(fmt::format("congestion_control TRUE\ncc_max_outstanding_mads {}", limit)));
        CHECK(tap.devices_in_first_burst() == devices);
    }
}

}  // namespace
}  // namespace weft
