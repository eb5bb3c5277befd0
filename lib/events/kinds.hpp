#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace weft {

enum class Level {
    error,
    warning,
    /// A change of state that scripts wait for. It is logged whatever the flags.
    milestone,
    info,
    verbose,
    debug,
};

struct EventKind {
    /// As the API shows it.
    std::string_view name;
    Level level;
    /// The nodes or ports that the event is about, or 0. A cable has two.
    std::array<std::uint64_t, 2> guids{};
    /// Where those are nodes, the number of the port of each, or 0.
    std::array<std::uint8_t, 2> ports{};

    constexpr EventKind at(Level other) const { return {name, other, guids, ports}; }
    /// Each is a node's GUID and one of its ports.
    constexpr EventKind on(std::pair<std::uint64_t, std::uint8_t> near,
                           std::pair<std::uint64_t, std::uint8_t> far = {}) const {
        return {name, level, {near.first, far.first}, {near.second, far.second}};
    }
    constexpr EventKind about(std::uint64_t first, std::uint64_t second = 0) const {
        return {name, level, {first, second}};
    }
};

/// docs/past.md lists these.
namespace event {
constexpr EventKind kDaemon{"daemon", Level::milestone};
constexpr EventKind kConfiguration{"configuration", Level::info};
constexpr EventKind kConfigurationProblem{"configuration_problem", Level::warning};
constexpr EventKind kLocalPort{"local_port", Level::milestone};
constexpr EventKind kStorageProblem{"storage_problem", Level::warning};
constexpr EventKind kSmState{"sm_state", Level::milestone};
constexpr EventKind kOtherManager{"other_manager", Level::warning};
constexpr EventKind kLinkUp{"link_up", Level::info};
constexpr EventKind kLinkDown{"link_down", Level::info};
constexpr EventKind kLinkRestart{"link_restart", Level::info};
constexpr EventKind kLinkErrors{"link_errors", Level::warning};
constexpr EventKind kLinkCongested{"link_congested", Level::info};
constexpr EventKind kPortAdded{"port_added", Level::info};
constexpr EventKind kPortRemoved{"port_removed", Level::info};
constexpr EventKind kVirtualPort{"virtual_port", Level::info};
constexpr EventKind kAdaptiveRouting{"adaptive_routing", Level::info};
constexpr EventKind kDeviceFault{"device_fault", Level::warning};
constexpr EventKind kHoldEnded{"hold_ended", Level::info};
constexpr EventKind kUnsupportedSetting{"unsupported_setting", Level::warning};
constexpr EventKind kPortDisabled{"port_disabled", Level::error};
constexpr EventKind kDrift{"drift", Level::warning};
constexpr EventKind kReadBack{"read_back", Level::info};
constexpr EventKind kSweepDone{"sweep_done", Level::info};
constexpr EventKind kSubnetUp{"subnet_up", Level::milestone};
constexpr EventKind kSubnetFailed{"subnet_failed", Level::error};
constexpr EventKind kCapacityExceeded{"capacity_exceeded", Level::error};
constexpr EventKind kRouting{"routing", Level::info};
constexpr EventKind kEnginePassedOver{"engine_passed_over", Level::warning};
constexpr EventKind kRoutingFailed{"routing_failed", Level::error};
constexpr EventKind kRoutingProblem{"routing_problem", Level::warning};
constexpr EventKind kDisruptiveChange{"disruptive_change", Level::warning};
constexpr EventKind kPartitions{"partitions", Level::info};
constexpr EventKind kPartitionProblem{"partition_problem", Level::warning};
constexpr EventKind kOrder{"order", Level::info};
constexpr EventKind kOrderFailed{"order_failed", Level::error};
constexpr EventKind kOrderResult{"order_result", Level::info};
constexpr EventKind kJob{"job", Level::info};
constexpr EventKind kHardwareMissing{"hardware_missing", Level::warning};
constexpr EventKind kHardwareReturned{"hardware_returned", Level::info};
constexpr EventKind kHardwareReplaced{"hardware_replaced", Level::info};
constexpr EventKind kSa{"sa", Level::info};
constexpr EventKind kSaProblem{"sa_problem", Level::warning};
constexpr EventKind kJoinRefused{"join_refused", Level::info};
constexpr EventKind kTrap{"trap", Level::verbose};
constexpr EventKind kDetail{"detail", Level::verbose};
}  // namespace event

}  // namespace weft
