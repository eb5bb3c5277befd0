#include "tests/torture/schedule.hpp"

#include "tests/torture/batch.hpp"
#include "tests/torture/faults.hpp"
#include "tests/torture/judge.hpp"
#include "tests/torture/order_breaker.hpp"
#include "tests/torture/stillness.hpp"

namespace weft::torture {
namespace {

class Schedule {
public:
    Schedule(std::uint64_t seed, const Wishes& wishes, Tally& tally) : site_(seed, wishes, tally), batch_(site_, seed) {
        if (wishes.breaks_order) order_breaker_.emplace(site_);
    }

    const Setting& setting() const { return site_.setting; }

    std::string text() const { return setting().text() + site_.quirks_text; }

    std::string play() {
        site_.start_managers();
        lab_.run_for(15s + 10 * setting().routing_time);
        if (std::string fault = spreading_.first_verdict(); !fault.empty()) return fault;
        judge_.note_lids();
        const unsigned first_top = highest_top();
        faults_.disturb_wire();
        for (unsigned events = 4 + site_.dice.below(11); events > 0; --events) play_event();
        come_to_rest();
        std::string verdict = judge();
        if (verdict.empty()) verdict = batch_.end_all();
        if (verdict.empty()) verdict = find_needless_move(site_);
        if (verdict.empty()) verdict = spreading_.give_up();
        count(first_top);
        return site_.referee.violation() + verdict;
    }

private:
    void play_event() {
        site_.referee.catch_up();
        if (site_.manager_dice.chance(0.1)) orders_.hand_over();
        const Action resume = site_.manager_dice.chance(0.15) ? site_.pause_manager() : [] {};
        while (setting().has_virtual_ports && site_.feature_dice.chance(0.5)) tenants_.play_one();
        if (setting().is_adaptive && site_.feature_dice.chance(0.12)) spreading_.play_one();
        batch_.play();
        if (site_.dice.chance(0.3))
            orders_.give_one();
        else
            faults_.play_one();
        site_.referee.catch_up();
        lab_.run_for(site_.dice.one_of<Duration>({0us, 300us, 5ms, 250ms, 1s, 4s, 12s}));
        resume();
    }

    void come_to_rest() {
        site_.note("schedule: all is mended");
        tenants_.heal();
        faults_.heal();
        lab_.run_for(100s);
        orders_.enable_ports();
        // Ports that were found in a running fabric's tables keep their multicast for two minutes.
        lab_.run_for(125s);
        lab_.run_until_quiet();
        site_.referee.catch_up();
    }

    /// Only the reading back finds what a late Set has undone, and it takes 360 sweeps to go round.
    std::string judge() {
        std::string verdict = judge_.verdict();
        const bool must_wait = !verdict.empty() && site_.referee.saw_late_set();
        site_.tally["schedule: a late Set had to be read back"] += must_wait;
        for (Duration waited{}; must_wait && !verdict.empty() && waited < 65min; waited += 5min) {
            lab_.run_for(5min);
            lab_.run_until_quiet();
            verdict = judge_.verdict();
        }
        site_.referee.catch_up();
        return verdict;
    }

    unsigned highest_top() const {
        unsigned top = 0;
        for (const NodeId node : site_.switches)
            top = std::max(top, lab_.fabric()[node].switch_info[IB_SW_LINEAR_FDB_TOP_F]);
        return top;
    }

    void count(unsigned first_top) {
        Tally& tally = site_.tally;
        tally["schedule: several LFT blocks"] += highest_top() >= kLidsPerBlock;
        tally["schedule: LinearFDBTop grew"] += highest_top() > first_top;
        tally["schedule: virtual ports"] += setting().has_virtual_ports;
        tally["schedule: adaptive routing"] += setting().is_adaptive;
        tally["schedule: jobs"] += setting().has_jobs;
        tally["schedule: LMC above 0"] += setting().lmc > 0;
        tally["schedule: routing takes time"] += setting().routing_time > 0s;
        tally["schedule: the wire is lossy"] += setting().is_lossy;
        tally["schedule: a late Set changed something"] += site_.referee.saw_late_set();
        tally["check after a Set"] += site_.referee.checks();
        for (std::size_t excuse = 0; excuse < Referee::kExcuses.size(); ++excuse)
            tally[fmt::format("excused after a Set: {}", Referee::kExcuses.at(excuse))] +=
                site_.referee.excused().at(excuse);
    }

    Site site_;
    Batch batch_;
    Lab& lab_ = site_.lab;
    Faults faults_{site_};
    Orders orders_{site_};
    Tenants tenants_{site_, orders_};
    Spreading spreading_{site_, orders_};
    Judge judge_{site_, orders_, tenants_, spreading_};
    std::optional<OrderBreaker> order_breaker_;
};

}  // namespace

std::string play_schedule(std::uint64_t seed, const Wishes& wishes, Tally& tally) {
    Schedule schedule(seed, wishes, tally);
    std::string failure;
    try {
        failure = schedule.play();
    } catch (const Error& error) {
        failure = error.what();
    }
    return failure.empty() ? "" : fmt::format("({}): {}", schedule.text(), failure);
}

}  // namespace weft::torture
