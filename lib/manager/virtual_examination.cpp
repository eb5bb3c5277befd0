#include "manager/virtual_examination.hpp"

#include "mad/virtualization.hpp"

namespace weft {
namespace {

constexpr auto kLongestReading = 20s;
/// A flag that stays set costs only Gets, since a poll reads the states anyway.
constexpr unsigned kMostStuckFlags = 3;

bool shows_change(const Attribute& info) { return virtualization_info::kStateChange.read(info.bytes) != 0; }

}  // namespace

VirtualExamination::VirtualExamination(const SweepContext& context, VirtualHosts& hosts, VirtualHost& host,
                                       std::shared_ptr<const Virtualization> earlier)
    : context_(context),
      hosts_(hosts),
      host_(host),
      has_running_ports_(earlier && !earlier->ports.empty()),
      is_held_up_(earlier && earlier->own && earlier->own->state == PortState::init),
      line_(context, host.place, {{}, kLongestReading}),
      reader_(line_, host.guid, std::move(earlier)),
      writer_(line_, host.checks, host.place, 0) {}

bool VirtualExamination::should_be_enabled() const {
    const Virtualization& found = reader_.found();
    if (host_.is_refused) return found.is_enabled() && (has_running_ports_ || !(host_.was_switched_on || is_held_up_));
    const bool has_room = virtualization_info::kIndexCap.read(found.info.bytes) > 0;
    return context_.settings->runs_virtual_ports() && (found.is_enabled() || has_room);
}

TaskFor<std::shared_ptr<const Virtualization>> VirtualExamination::run(VirtualScope scope) {
    bool is_well = co_await reader_.read_info();
    const bool enables = should_be_enabled();
    if (shows_change(reader_.found().info)) scope.add({VirtualDepth::starting});
    // A reload may have taken the key away since this reading was asked for.
    const bool may_set = is_well && context_.settings->virtual_ports && context_.settings->virt_enabled != 0;
    if (may_set && enables != reader_.found().is_enabled())
        is_well = co_await set_switch(enables);
    else if (may_set && enables)
        is_well = co_await clear_flag();
    if (is_well && context_.settings->runs_virtual_ports()) is_well = co_await reader_.read_ports(std::move(scope));
    if (is_well) co_return std::make_shared<const Virtualization>(reader_.found());
    co_await back_out(may_set);
    co_return nullptr;
}

Task VirtualExamination::back_out(bool may_set) {
    const std::string problem = reader_.problem().empty() ? writer_.problem() : reader_.problem();
    host_.is_on_probation &= !has_running_ports_;
    if (writer_.is_contrary() || (host_.is_on_probation && !line_.is_dead())) {
        hosts_.refuse(host_, problem);
        if (host_.is_on_probation) co_await writer_.switch_to(false, reader_.found().info);
        host_.is_on_probation = false;
    }
    if (host_.is_on_probation || !writer_.problem().empty()) hosts_.trial().fail(host_.place);
    if (!host_.is_refused || has_running_ports_) hosts_.note_failure(host_, problem);
    // The host itself must not wait for guests that cannot be read.
    std::optional<VirtualPort> own = reader_.found().own;
    if (may_set && !host_.is_refused && own && own->state == PortState::init) co_await writer_.activate(*own, own->lid);
}

/// A port that has to wait for its turn stays as it is.
TaskFor<bool> VirtualExamination::set_switch(bool is_enabled) {
    const bool is_undoing = host_.is_refused;
    if (!is_undoing && !hosts_.trial().admit(host_.place, is_enabled ? Change::enabling : Change::info)) co_return true;
    bool is_well = true;
    if (!is_undoing) is_well = co_await reader_.probe();
    if (!is_well) co_return false;
    host_.is_on_probation = is_enabled;
    host_.was_switched_on |= is_enabled;
    is_well = co_await writer_.switch_to(is_enabled, reader_.found().info);
    if (is_well) is_well = co_await reader_.read_info();
    if (is_well && !is_enabled && !is_undoing) hosts_.trial().pass(Change::info);
    co_return is_well;
}

/// Before the states are read, so that a later change sets it again.
TaskFor<bool> VirtualExamination::clear_flag() {
    Attribute info = reader_.found().info;
    if (!shows_change(info)) host_.stuck_flags = 0;
    if (!shows_change(info) || host_.is_refused || host_.stuck_flags >= kMostStuckFlags) co_return true;
    bool is_well = true;
    if (!host_.checks.activation) is_well = co_await reader_.probe();
    if (!is_well || !hosts_.trial().admit(host_.place, Change::info)) co_return is_well;
    for (const unsigned value : {1U, 0U}) {
        virtualization_info::kStateChange.write(info.bytes, value);
        is_well = co_await writer_.switch_to(true, info);
        if (is_well) is_well = co_await reader_.read_info();
        if (!is_well || !shows_change(reader_.found().info)) break;
    }
    host_.stuck_flags = shows_change(reader_.found().info) ? host_.stuck_flags + 1 : 0;
    if (is_well) hosts_.trial().pass(Change::info);
    co_return is_well;
}

}  // namespace weft
