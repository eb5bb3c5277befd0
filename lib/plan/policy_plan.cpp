#include "plan/policy_plan.hpp"

#include "base/text.hpp"
#include "plan/qos_plan.hpp"
#include "policy/partitions.hpp"
#include "policy/qos_policy.hpp"

namespace weft {
namespace {

std::uint16_t sls_of(const policy::Partition& partition) {
    unsigned sls = 1U << partition.sl;
    for (const policy::Group& group : partition.groups) sls |= 1U << group.sl;
    return sls;
}

void force_sl_0(policy::Partition& partition, EventSink& events) {
    if (sls_of(partition) != 1)
        events.emit(event::kConfigurationProblem,
                    "partition {} uses SL 0: its sl= has no effect until qos is TRUE, or with -Q",
                    quote(partition.name));
    partition.sl = 0;
    for (policy::Group& group : partition.groups) group.sl = 0;
}

void follow_qos_policy(policy::Partition& partition, const policy::QosPolicy& qos, EventSink& events) {
    const policy::MatchRule* rule = qos.rule_for_partition(partition.pkey);
    const policy::QosLevel& level = qos.levels[rule ? rule->level : qos.default_level];
    if (!level.sl) return;
    if (!partition.sl_place.empty() && partition.sl != *level.sl)
        events.emit(event::kConfigurationProblem, "conflict: {} gives partition {} SL {}, but {} gives {} SL {}; {}",
                    partition.sl_place, quote(partition.name), partition.sl, rule ? rule->place : level.place,
                    rule ? "it" : "all other paths", *level.sl,
                    rule ? fmt::format("its paths and groups use SL {}", *level.sl)
                         : fmt::format("only its groups use SL {}, until the QoS policy has a line for its P_Key",
                                       partition.sl));
    if (!rule) return;
    // A group with an SL of its own keeps it.
    for (policy::Group& group : partition.groups)
        if (group.sl == partition.sl || group.mgid == Gid::broadcast(group.pkey, group.scope)) group.sl = *level.sl;
    partition.sl = *level.sl;
}

void resolve_partition_names(policy::PortGroup& group, const policy::Partitions& partitions, EventSink& events) {
    std::vector<policy::Ranges::Range> pkeys = group.pkeys.list();
    for (const std::string& name : group.partition_names) {
        const std::size_t before = pkeys.size();
        for (const policy::Partition& partition : partitions.all)
            if (partition.name == name) pkeys.emplace_back(partition.pkey, partition.pkey);
        if (pkeys.size() == before)
            events.emit(event::kConfigurationProblem, "{}: there is no partition {}, so it adds no port to this group",
                        group.place, quote(name));
    }
    group.pkeys = policy::Ranges(std::move(pkeys));
}

void warn_of_dropped_sls(const Settings& settings, EventSink& events) {
    const auto check = [&, dropped = ~unsigned{deliverable_sls(settings)}](unsigned sls, const std::string& user) {
        for (unsigned sl = 0; sl < 16; ++sl)
            if ((sls & dropped) >> sl & 1)
                events.emit(event::kConfigurationProblem,
                            "{} uses SL {}, which an sl2vl setting maps to VL15: that traffic is dropped", user, sl);
    };
    for (const policy::Partition& partition : settings.partitions->all)
        check(sls_of(partition), "partition " + quote(partition.name));
    if (!settings.qos_policy) return;
    for (const policy::QosLevel& level : settings.qos_policy->levels)
        if (level.sl) check(1U << *level.sl, level.place);
}

}  // namespace

void settle_policy(Settings& settings, EventSink& events) {
    policy::Partitions partitions = *settings.partitions;
    // A port that was found with both keys of a partition may be using either.
    settings.allow_both_pkeys |= partitions.is_adopted;
    if (!settings.qos) {
        settings.qos_policy = nullptr;
        for (policy::Partition& partition : partitions.all) force_sl_0(partition, events);
    }
    if (settings.qos_policy) {
        policy::QosPolicy qos = *settings.qos_policy;
        for (policy::PortGroup& group : qos.groups) resolve_partition_names(group, partitions, events);
        for (policy::Partition& partition : partitions.all) follow_qos_policy(partition, qos, events);
        settings.qos_policy = std::make_shared<const policy::QosPolicy>(std::move(qos));
    }
    settings.partitions = std::make_shared<const policy::Partitions>(std::move(partitions));
    warn_of_dropped_sls(settings, events);
}

std::uint16_t policy_sls(const Settings& settings) {
    unsigned sls = 1;
    if (!settings.qos) return sls;
    if (settings.partitions)
        for (const policy::Partition& partition : settings.partitions->all) sls |= sls_of(partition);
    if (settings.qos_policy)
        for (const policy::QosLevel& level : settings.qos_policy->levels) sls |= 1U << level.sl.value_or(0);
    return sls;
}

}  // namespace weft
