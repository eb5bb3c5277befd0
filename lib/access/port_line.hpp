// Talks with hosts that may be slow or silent, without holding up anybody else.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft {

/// Sends SMPs to one adapter's port, one at a time. It names the port by its place, so it may outlast a sweep. After
/// one SMP without an answer it sends no more.
class PortLine {
public:
    struct Limits {
        /// For one answer. Zero waits for all the kernel's retries.
        Duration patience{};
        Duration total{};
    };

    /// For work that a sweep waits for.
    static Limits prompt(const Settings& settings);

    PortLine(const SweepContext& context, Place place, Limits limits)
        : context_(context), place_(std::move(place)), limits_(limits) {}

    TaskFor<Reply> get(SmpAttribute attribute, std::uint32_t modifier = 0) { return ask(attribute, modifier, {}); }
    TaskFor<Reply> set(SmpAttribute attribute, std::uint32_t modifier, const Attribute& data) {
        return ask(attribute, modifier, data);
    }
    bool is_dead() const { return is_dead_; }
    /// Half of its time has gone, so nothing should begin that must not be cut short.
    bool is_late() const { return waited_ > limits_.total / 2; }
    /// For its answers so far, without stalls of our own.
    Duration waited() const { return waited_; }
    /// Another to the same port, with all its time before it.
    PortLine renewed() const { return {context_, place_, limits_}; }

private:
    TaskFor<Reply> ask(SmpAttribute attribute, std::uint32_t modifier, std::optional<Attribute> data);

    const SweepContext& context_;
    Place place_;
    Limits limits_;
    Duration waited_{};
    bool is_dead_ = false;
};

/// `virt_max_ports_in_process`, as far as the wire can keep up with it.
std::size_t ports_in_process(const Settings& settings);

/// Awaits `work` for each number below `count`, that many at once.
Task for_each_port(const SweepContext& context, std::size_t count, std::function<Task(std::size_t)> work);

}  // namespace weft
