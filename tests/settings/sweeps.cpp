#include "tests/scenario/devices.hpp"
#include "tests/settings/site.hpp"

namespace weft {
namespace {

/// In whole milliseconds.
std::vector<long> gaps_between(const std::vector<WireTap::Request>& requests) {
    std::vector<long> gaps;
    for (std::size_t i = 1; i < requests.size(); ++i)
        gaps.push_back(std::chrono::round<std::chrono::milliseconds>(requests[i].at - requests[i - 1].at).count());
    return gaps;
}

TEST_CASE("sweep_interval is the time between polls of a switch") {
    for (const Given given : kBothWays) {
        CAPTURE(given);
        Lab lab(kTree);
        bring_up_with(lab, given, "sweep_interval 37");
        const WireTap tap(lab, MadClass::directed);
        lab.run_for(120s);
        CHECK(gaps_between(tap.sent_to("leaf2", SmpAttribute::switch_info)) == std::vector{37'000L, 37'000L});
    }
}

TEST_CASE("without sweep_on_trap, a trap is repressed and the repair waits for the periodic sweep") {
    for (const Given given : kBothWays) {
        for (const auto& [lines, is_prompt] : {std::pair{"", true}, {"sweep_on_trap FALSE", false}}) {
            CAPTURE(given, lines);
            Lab lab(kTree);
            bring_up_with(lab, given, lines, "sweep_interval 60");
            const auto repressed = lab.counters().traps_repressed;
            lab.cut("leaf1", 4);
            lab.run_for(20s);
            CHECK(lab.faults().empty() == is_prompt);
            CHECK(lab.counters().traps_repressed > repressed);
            lab.run_for(45s);
            CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
        }
    }
}

TEST_CASE("force_heavy_sweep has every periodic sweep read every host") {
    for (const auto& [lines, is_heavy] : {std::pair{"", false}, {"force_heavy_sweep TRUE", true}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        lab.bring_up(configured(lines));
        const auto sets = lab.counters().sets;
        const WireTap tap(lab, MadClass::directed);
        lab.run_for(35s);
        std::size_t fewest = 3;
        for (const char* host : {"node1", "node4", "node7", "node11"})
            fewest = std::min(fewest, tap.sent_to(host, SmpAttribute::node_description).size());
        CHECK(fewest == (is_heavy ? 3 : 0));
        CHECK(lab.counters().sets == sets);
    }
}

TEST_CASE("an SMP without an answer is sent again transaction_retries times, transaction_timeout apart") {
    for (const auto& [lines, gaps] : {std::pair{"", std::vector(3, 200L)},
                                      {"transaction_timeout 70", std::vector(3, 70L)},
                                      {"transaction_retries 5", std::vector(5, 200L)},
                                      {"transaction_retries 0", std::vector<long>{}}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        lab.behaviour("node4").silent = true;
        const WireTap tap(lab, MadClass::directed);
        lab.start_manager("", configured(lines));
        lab.run_for(5s);
        // A later attempt is a new transaction.
        auto copies = tap.sent_to("node4", SmpAttribute::node_info);
        const std::uint64_t tid = copies.at(0).mad.tid();
        std::erase_if(copies, [&](const WireTap::Request& request) { return request.mad.tid() != tid; });
        CHECK(gaps_between(copies) == gaps);
    }
}

TEST_CASE("a master that is not Weft is polled every sminfo_polling_timeout, and may miss polling_retry_number polls") {
    struct Case {
        const char* lines;
        Duration interval;
        unsigned may_miss;
    };
    for (const Case& one :
         {Case{"", 10s, 4}, {"sminfo_polling_timeout 3000", 3s, 4}, {"polling_retry_number 1", 10s, 1}}) {
        CAPTURE(one.lines);
        Lab lab(kTree);
        const PortRef master = lab.bring_up(configured("sm_priority 9")).port;
        disguise(lab, master);
        const ManagerHost& standby =
            lab.start_manager("node7", configured(std::string("sweep_interval 0\n") + one.lines));
        lab.run_for(2s);
        REQUIRE(standby->status().state == SmState::standby);

        // The master hangs, while its host still answers.
        std::map<std::uint64_t, Time> polls;
        lab.network.filter([&](PortRef from, PortRef to, Mad& mad) {
            const bool is_poll =
                to == master && mad.is_smp() && !mad.is_response() && mad.smp_attribute() == SmpAttribute::sm_info;
            if (is_poll && from == standby.port) polls.emplace(mad.tid(), lab.clock.now());
            return !is_poll;
        });
        lab.clock.run_until([&] { return standby->status().state != SmState::standby; }, 5min);
        lab.network.filter({});
        REQUIRE(polls.size() == one.may_miss + 1);
        // Each missed poll also takes its four timeouts.
        const Duration gap = std::next(polls.begin())->second - polls.begin()->second;
        CHECK(in_seconds(gap) == Approx(in_seconds(one.interval + 800ms)).margin(0.01));
    }
}

}  // namespace
}  // namespace weft
