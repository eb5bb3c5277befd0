#include "dry_run/survey.hpp"

#include "access/forwarding_blocks.hpp"
#include "access/vendor_target.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "mad/adaptive.hpp"
#include "mad/virtualization.hpp"

namespace weft {
namespace {

/// The questions to one end port. An answer leaves out what differs from device to device, so that like ones share it.
class Interview {
public:
    Interview(const Fabric& fabric, PortRef port, SmpClient& smps) : fabric_(fabric), port_(port), batch_(smps) {}

    Task run(Survey& survey) {
        const Node& node = fabric_[port_.node];
        say("{} {:#06x}", node.is_switch() ? "switch" : "adapter", node.info[IB_NODE_DEVID_F]);
        const Attribute& info = fabric_[port_].info;
        capabilities2_ = fabric_.can(port_, capability::kMask2) ? info[IB_PORT_CAPMASK2_F] : 0;
        if ((capabilities2_ & capability::kXdr) != 0) say("XDR");
        if (!is_nvidias(node)) {
            say("not NVIDIA's");
        } else if (node.is_switch()) {
            co_await ask_general_info();
            co_await ask_adaptive_routing(survey);
        } else {
            co_await ask_general_info();
            co_await ask_reordering();
            co_await ask_virtualization();
        }
        survey.answers[join(parts_, "\n    ")].push_back(node.is_switch() ? node.name() : fabric_.name(port_));
    }

private:
    template <typename... Values>
    void say(fmt::format_string<Values...> format, Values&&... values) {
        parts_.push_back(fmt::format(format, std::forward<Values>(values)...));
    }
    std::uint64_t read(BitField field) const { return field.read(reply_.data.bytes); }
    const char* either(BitField field, const char* yes, const char* no) const { return read(field) != 0 ? yes : no; }

    /// Says so if there is no answer, or an error.
    TaskFor<bool> ask(SmpAttribute attribute, std::uint32_t modifier) {
        batch_.get(vendor_target_of(fabric_, port_), attribute, modifier,
                   [this](const Reply& reply) { reply_ = reply; });
        co_await batch_.done();
        if (!reply_.ok()) say("{}: {}", attribute_name(attribute), reply_.problem());
        co_return reply_.ok();
    }

    Task ask_general_info() {
        const bool has_answered = co_await ask(SmpAttribute::general_info, kVendorCapabilitiesModifier);
        if (!has_answered) co_return;
        general_ = reply_.data;
        std::vector<std::string> offers;
        for (const auto& [field, name] : {std::pair{vendor_capability::kAdaptiveRouting, "adaptive routing"},
                                          {vendor_capability::kPrivateLfts, "private LFTs"},
                                          {vendor_capability::kReordering, "packets out of order"},
                                          {vendor_capability::kVirtualization, "virtual ports"}})
            if (read(field) != 0) offers.emplace_back(name);
        say("GeneralInfo: {}", offers.empty() ? "none of these" : join(offers, ", "));
    }

    Task ask_adaptive_routing(Survey& survey) {
        bool has_answered = co_await ask(SmpAttribute::ar_info, 0);
        if (!has_answered) co_return;
        const bool is_on = ar_info::is_on(reply_.data);
        survey.adaptive_switches += is_on;
        say("ARInfo: {}, version {}, {} groups, {} of {} sub-groups, {} by SL, {} by transport, {} local recovery{}",
            is_on ? "on" : "off", read(ar_info::kVersion), read(ar_info::kGroupCapacity), read(ar_info::kSubGroups) + 1,
            read(ar_info::kSubGroupsSupported) + 1, either(ar_info::kCanSelectSls, "selects", "does not select"),
            either(ar_info::kCanExcludeTransports, "selects", "does not select"),
            either(ar_info::kCanRecover, "has", "lacks"), either(ar_info::kHashing, ", hashing", ""));
        const Lid lid = fabric_[port_].lid();
        if (!is_on) co_return;
        has_answered = co_await ask(SmpAttribute::ar_lft, lid / kLidsPerAdaptiveBlock);
        if (!has_answered) co_return;
        const unsigned port = static_port(SmpAttribute::ar_lft, reply_.data, lid % kLidsPerAdaptiveBlock);
        say("its own LID has static port {}, {}", port, verdict(port == 0));
    }

    Task ask_reordering() {
        if (vendor_capability::kReordering.read(general_.bytes) == 0) co_return;
        const bool has_answered = co_await ask(SmpAttribute::mellanox_port_info, port_.number);
        if (has_answered) say("OOOSLMask {:#06x}", read(kReorderedSls));
    }

    Task ask_virtualization() {
        const bool has_capability = (capabilities2_ & capability::kVirtualization) != 0;
        say("CapabilityMask2: {}virtual ports", has_capability ? "" : "no ");
        if (!has_capability && vendor_capability::kVirtualization.read(general_.bytes) == 0) co_return;
        bool has_answered = co_await ask(SmpAttribute::virtualization_info, 0);
        if (!has_answered) co_return;
        const std::uint64_t top = read(virtualization_info::kIndexTop);
        say("VirtualizationInfo: {}, revision {}, indexes up to {} of {}",
            either(virtualization_info::kEnable, "on", "off"), read(virtualization_info::kRevision), top,
            read(virtualization_info::kIndexCap));
        const Guid own = fabric_[port_].guid;
        has_answered = co_await ask(SmpAttribute::vport_info, 0);
        if (has_answered)
            say("index 0 has {} GUID, {}", read(vport_info::kGuid) == own ? "the port's" : "another",
                verdict(read(vport_info::kGuid) == own));
        if (top == 0) co_return;
        has_answered = co_await ask(SmpAttribute::vport_info, vport_modifier(1));
        if (has_answered)
            say("index 1 has {} GUID, {}", read(vport_info::kGuid) == own ? "the port's" : "another",
                verdict(read(vport_info::kGuid) != own));
    }

    static const char* verdict(bool is_expected) { return is_expected ? "as expected" : "WHICH IS NOT EXPECTED"; }

    const Fabric& fabric_;
    PortRef port_;
    Batch batch_;
    Reply reply_;
    Attribute general_;
    std::uint32_t capabilities2_ = 0;
    std::vector<std::string> parts_;
};

Task interview(const Fabric& fabric, PortRef port, SmpClient& smps, Survey& survey) {
    Interview questions(fabric, port, smps);
    co_await questions.run(survey);
}

}  // namespace

std::string Survey::text(std::size_t most_names) const {
    std::string text;
    for (const auto& [answer, names] : answers) {
        const std::vector<std::string> shown(names.begin(), names.begin() + std::min(names.size(), most_names));
        const std::string rest =
            shown.size() < names.size() ? fmt::format(" and {} more", names.size() - shown.size()) : "";
        text += fmt::format("  {}{}:\n    {}\n", join(shown, ", "), rest, answer);
    }
    return text;
}

TaskFor<Survey> survey_devices(const Fabric& fabric, SmpClient& smps, Scheduler& scheduler) {
    Survey survey;
    std::vector<Task> interviews;
    for (const PortRef port : fabric.end_ports()) interviews.push_back(interview(fabric, port, smps, survey));
    co_await run_together(scheduler, std::move(interviews));
    for (auto& [answer, names] : survey.answers) std::ranges::sort(names);
    co_return survey;
}

}  // namespace weft
