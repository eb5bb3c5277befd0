// Simulated days of faults, joins and queries under a master and a standby. Memory and the log must stay bounded.
#include <malloc.h>

#include <random>

#include "model/hosts.hpp"
#include "tests/lab/members.hpp"

namespace weft {
namespace {

class Soak {
public:
    Soak() {
        Settings settings = lab_settings({"auto"});
        settings.perfmgr = true;
        lab_.bring_up(settings);
        lab_.start_manager("node17", settings);
        lab_.network.conditions().load = 0.5;
        lab_.run_until_quiet();
        for (const PortRef host : hosts_) members_.join(host, Gid::broadcast(kDefaultPKey));
    }

    /// Returns the bytes that were logged.
    std::size_t run_hour() {
        for (int round = 0; round < 3; ++round) {
            disturb();
            ask_questions();
        }
        if (const std::string faults = lab_.faults() + members_.faults(); !faults.empty()) fail("{}", faults);
        std::size_t logged = 0;
        for (ManagerHost& manager : lab_.managers) logged += std::exchange(manager.log.text, {}).size();
        return logged;
    }

private:
    template <typename Item>
    const Item& any_of(const std::vector<Item>& items) {
        return items[random_() % items.size()];
    }
    std::string any_host() { return fmt::format("node{}", 1 + random_() % (hosts_.size() - 2)); }

    /// Takes twenty minutes, which outlasts any back-off.
    void disturb() {
        const NodeId spine = lab_.node(fmt::format("spine{}", random_() % 3));
        const PortRef cable = any_of(lab_.fabric().linked_ports(random_() % 2 ? spine : lab_.node(any_host())));
        lab_.network.set_error_rate(cable, 2);
        lab_.run_for(4min);
        lab_.network.cut(cable);
        lab_.run_for(1min);
        if (random_() % 4 == 0) lab_.network.reboot(spine);
        if (random_() % 4 == 0) lab_.managers.front().reload();
        lab_.restore(cable);
        lab_.run_for(15min);
    }

    /// Each group is a new one, so that whatever is kept of groups that have gone would show.
    void ask_questions() {
        const auto expect_answer = [&](const std::string& host, const SaRequest& request) {
            if (const SaResponse response = ask_sa(lab_, host, request); !response.answered || response.status != 0)
                fail("{} got status {:#x}", host, response.status);
        };
        for (int question = 0; question < 20; ++question) {
            const std::string host = any_host();
            const Gid group = ip_group(++groups_);
            expect_answer(host, create_request(gid_of(lab_, host), group));
            expect_answer(host, path_between(lab_, host, any_host()));
            expect_answer(host, leave_request(gid_of(lab_, host), group));
        }
        lab_.run_until_quiet();
    }

    Lab lab_{"fat-tree:leaves=6,spines=3,hosts=3"};
    Members members_{lab_};
    std::vector<PortRef> hosts_ = host_ports(lab_.fabric());
    std::mt19937 random_;
    std::uint32_t groups_ = 0;
};

void soak(unsigned hours) {
    constexpr std::size_t kMostLoggedInAnHour = 32 << 10;
    constexpr std::size_t kMostGrowth = 128 << 10;
    Soak soak;
    std::size_t early_peak = 0;
    std::size_t peak = 0;
    std::size_t most_logged = 0;
    for (unsigned hour = 0; hour < hours; ++hour) {
        most_logged = std::max(most_logged, soak.run_hour());
        peak = std::max(peak, mallinfo2().uordblks);
        if (hour <= hours / 4) early_peak = peak;
    }
    fmt::print(
        "{} hours: the heap had at most {} KiB in the first quarter, and {} KiB in all; at most {} bytes of log in an "
        "hour\n",
        hours, early_peak >> 10, peak >> 10, most_logged);
    if (peak > early_peak + kMostGrowth || most_logged > kMostLoggedInAnHour) fail("that is not bounded");
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
    const auto hours = argc == 2 ? weft::parse_number(argv[1]) : std::nullopt;
    if (!hours) weft::fail("usage: weft-soak HOURS");
    weft::soak(*hours);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
