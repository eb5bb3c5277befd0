// No layout of adaptive routing has met hardware, so a change is tried on one device of each model before the rest.
#pragma once

#include "access/forwarding_blocks.hpp"
#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

struct Trials {
    /// What an end port's device has shown so far.
    enum class Record { untried, passed, failed, harmed };

    /// After so many failures, or any harm, and no pass, the model's other devices are left alone.
    unsigned most_failures = 1;
    std::function<Record(PortRef)> record_of;
    /// Changes one device, or undoes that and puts the failure on its record. If it is out of reach, it stays untried.
    std::function<Task(PortRef)> change;
    /// For a device that is left alone, with one that has failed.
    std::function<void(PortRef port, PortRef failed)> leave_alone;
};

/// Ports without traffic are tried first, and the manager's own last.
Task change_after_trials(const Writer& writer, const Trials& trials, std::vector<PortRef> ports);

/// One device's SMPs, one after the other. Neither silence nor a refusal counts against it as a failed Set would.
class TrialSmps {
public:
    TrialSmps(const Writer& writer, PortRef port);

    TaskFor<Reply> get(SmpAttribute attribute, std::uint32_t modifier);
    /// The answer to the Set if that is an error, and otherwise to a Get that follows it.
    TaskFor<Reply> set_and_get(SmpAttribute attribute, std::uint32_t modifier, Attribute data);
    /// Sets a switch's blocks up to its top until one is refused, and returns that answer or the last.
    TaskFor<Reply> set_lft(LaidOutLft lft);
    /// Reads a switch's table in the layout of `wanted`. If a block could send a packet another way, this returns the
    /// highest top that hides it.
    TaskFor<std::optional<unsigned>> top_below_stale_entries(LaidOutLft wanted);

private:
    const Node& node_;
    Target target_;
    unsigned lanes_;
    Batch batch_;
};

/// For a message that starts with the device: its status, or the bytes that differ.
std::string unexpected_answer(SmpAttribute attribute, const Attribute& expected, const Reply& reply);

}  // namespace weft
