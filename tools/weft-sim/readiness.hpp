// Whether the subnet is up, judged from the devices and the SA, and so the same for every manager.
#pragma once

#include "sim/client.hpp"

namespace weft::sim {

class Readiness {
public:
    /// Gets what is still missing, or nothing if the subnet is up.
    using Verdict = std::function<void(const std::optional<std::string>& missing)>;

    Readiness(Network& network, Scheduler& scheduler) : network_(network), scheduler_(scheduler), timer_(scheduler) {}

    /// Looks until the subnet is up or `patience` is over, and at least once.
    void await(Duration patience, Verdict verdict);

private:
    struct Waiter {
        Time deadline;
        Verdict verdict;
    };

    void check();
    void query_sa(PortRef from);
    void conclude(const std::optional<std::string>& missing);

    Network& network_;
    Scheduler& scheduler_;
    Timer timer_;
    std::optional<Client> client_;
    /// Those who came after the present look began wait for the next.
    std::vector<Waiter> newcomers_;
    std::vector<Waiter> waiters_;
};

}  // namespace weft::sim
