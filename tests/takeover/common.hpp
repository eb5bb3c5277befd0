#pragma once

#include "policy/partitions.hpp"
#include "tests/lab/members.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {

inline Settings of_rank(unsigned priority, Settings settings = lab_settings()) {
    settings.sm_priority = priority;
    return settings;
}

/// Hosts reach only the master in the default partition, and each other in partition 5.
inline Settings with_tenants(const Lab& lab, const std::vector<std::string_view>& members) {
    using policy::Member;
    policy::Partitions partitions = policy::Partitions::open();
    partitions.all.front().members = {{Member::Kind::all, 0, policy::Membership::limited},
                                      {Member::Kind::self, 0, policy::Membership::full}};
    Settings settings = lab_settings();
    settings.partitions = std::make_shared<const policy::Partitions>(std::move(partitions));
    std::vector<PortRef> ports;
    ports.reserve(members.size());
    for (const std::string_view name : members) ports.push_back(lab.end_port(name));
    add_partition(settings, lab, 0x8005, ports);
    settings.allowed_sm_guids = std::vector{gid_of(lab, "node0").guid, gid_of(lab, "node11").guid};
    return settings;
}

/// A host that asks for a path all the time, from the manager that its driver knows of.
class Asker {
public:
    Asker(Lab& lab, std::string_view from, std::string_view to, Duration interval = 200us)
        : lab_(lab),
          port_(lab.end_port(from)),
          client_(lab.network, port_),
          request_(path_between(lab, from, to)),
          interval_(interval),
          last_answer_(lab.clock.now()),
          timer_(lab.clock) {
        ask();
    }

    Duration longest_gap() const { return std::max(longest_gap_, lab_.clock.now() - last_answer_); }
    unsigned lost = 0;
    unsigned refused = 0;
    /// The LID that answered last.
    Lid manager = 0;

private:
    void ask() {
        timer_.start(interval_, [this] { ask(); });
        Address to = client_.administrator();
        to.lid = lab_.network.sm_lid_of_host(port_);
        client_.send(to, request_.mad.bytes, {1s, 0}, [this](const Message& answer) {
            if (answer.timed_out) {
                ++lost;
            } else if (Mad::from(answer.mad).status() != status::kOk) {
                ++refused;
            } else {
                longest_gap_ = longest_gap();
                last_answer_ = lab_.clock.now();
                manager = answer.from.lid;
            }
        });
    }

    Lab& lab_;
    PortRef port_;
    sim::Client client_;
    SaRequest request_;
    Duration interval_;
    Time last_answer_;
    Duration longest_gap_{};
    Timer timer_;
};

}  // namespace weft
