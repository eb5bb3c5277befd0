#include "plan/virtual_plan.hpp"

#include "plan/basis.hpp"
#include "plan/final_tables.hpp"
#include "plan/virtual_admission.hpp"

namespace weft {
namespace {

/// A host that makes up GUIDs must fill neither `guid2lid` nor the LID space.
constexpr std::size_t kMostDeparted = kHighestVirtualIndex + 1;

void note_departures(const Place& place, const CarrierPlan& before, const VirtualAdmission& admission,
                     VirtualPlan& plan) {
    std::shared_ptr<const std::vector<Guid>>& list = plan.departed[place];
    std::vector<Guid> guids = list ? *list : std::vector<Guid>{};
    for (const PlannedPort& port : before.ports)
        if (port.lid != 0 && !admission.has(port.guid)) {
            std::erase(guids, port.guid);
            guids.push_back(port.guid);
        }
    std::erase_if(guids, [&](Guid guid) { return admission.has(guid); });
    const auto first_kept = guids.end() - static_cast<std::ptrdiff_t>(std::min(guids.size(), kMostDeparted));
    plan.forgotten.insert(plan.forgotten.end(), guids.begin(), first_kept);
    list = std::make_shared<const std::vector<Guid>>(first_kept, guids.end());
}

void note_changes(const VirtualPlan& before, const VirtualAdmission& admission, VirtualPlan& plan) {
    plan.departed = before.departed;
    for (const auto& [place, carrier] : before.carriers) {
        const auto now = plan.carriers.find(place);
        if (now != plan.carriers.end() && now->second == carrier) continue;
        plan.changed.insert(place);
        note_departures(place, carrier, admission, plan);
    }
    for (const auto& [place, carrier] : plan.carriers) {
        if (!before.carriers.contains(place)) plan.changed.insert(place);
        if (!plan.changed.contains(place)) continue;
        for (const PlannedPort& port : carrier.ports)
            if (port.lid != 0) plan.given[port.guid] = {port.lid, 1};
    }
}

}  // namespace

const PlannedPort* CarrierPlan::find(const VirtualPort& port) const {
    const auto found = std::ranges::lower_bound(ports, port.index, {}, &PlannedPort::index);
    return found != ports.end() && found->index == port.index && found->guid == port.guid ? &*found : nullptr;
}

bool CarrierPlan::serves(const VirtualPort& port) const {
    const PlannedPort* planned = find(port);
    return planned && port.state == PortState::active && port.lid == planned->lid;
}

void plan_virtual_ports(Plan& plan, const VirtualInput& found, const PlanInput& input) {
    const VirtualPlan none;
    const bool had_any = input.previous && input.previous->virtual_ports;
    const VirtualPlan& before = had_any ? *input.previous->virtual_ports : none;
    plan.virtual_ports = nullptr;
    plan.lid_aliases.clear();
    if (!had_any && found.carriers.empty() && found.lent.withheld.empty()) return;

    VirtualPlan next{.changed = input.delta.virtual_ports};
    VirtualAdmission admission(found, plan.lids, input, before);
    plan.lid_aliases = admission.fill_in(next);
    note_changes(before, admission, next);
    plan.virtual_ports = std::make_shared<const VirtualPlan>(std::move(next));
}

void report_stranded_ports(const Plan& plan, const Plan* previous, EventSink& events) {
    const bool are_left_alone = !plan.settings->virtual_ports || plan.settings->virt_enabled == 0;
    if (!are_left_alone || !plan.virtual_ports) return;
    const std::size_t count = previous ? previous->lid_aliases.size() : plan.virtual_ports->withheld.size();
    if (count > 0)
        events.emit(event::kVirtualPort.at(Level::warning),
                    "{} LIDs that seem to be those of virtual ports lose their routes; to keep them, set virtual_ports "
                    "TRUE and virt_enabled 2",
                    count);
}

const CarrierPlan* carrier_plan(const Plan& plan, const Fabric& fabric, PortRef port) {
    if (!plan.virtual_ports) return nullptr;
    const auto found = plan.virtual_ports->carriers.find(fabric.place(port));
    const bool is_planned = found != plan.virtual_ports->carriers.end() && found->second.guid == fabric[port].guid;
    return is_planned ? &found->second : nullptr;
}

Virtualization arranged(Virtualization held, const std::vector<VirtualPort>& ports, const CarrierPlan* plan) {
    held.ports.clear();
    held.waiting.clear();
    for (const VirtualPort& port : ports) (plan && plan->serves(port) ? held.ports : held.waiting).push_back(port);
    return held;
}

PKeys keys_of_guests(PKeyPlan& policy, const CarrierPlan& carrier, const PKeys& own, const PKeys& held) {
    std::set<std::uint16_t> wanted;
    for (const PlannedPort& port : carrier.ports)
        std::ranges::copy(policy.keys_of_virtual(port.guid), std::inserter(wanted, wanted.end()));
    if (carrier.is_unread) {
        const std::optional<PKeys> allowed = policy.keys_of_any_virtual();
        std::ranges::copy(allowed ? without_revoked(held, *allowed) : held, std::inserter(wanted, wanted.end()));
    }
    wanted.erase(0);
    for (const std::uint16_t key : own) wanted.erase(key);
    PKeys keys;
    for (const std::uint16_t key : held)
        if (wanted.erase(key) > 0) keys.push_back(key);
    keys.insert(keys.end(), wanted.begin(), wanted.end());
    return keys;
}

bool can_follow_virtual_ports(const PlanInput& input) {
    const Plan& previous = *input.previous;
    return input.delta.only_virtual_ports() && !previous.is_repair_only && input.settings == previous.settings &&
           input.drained == previous.basis.drained && input.held == previous.held &&
           !inherited_basis(input).must_reroute;
}

std::optional<Plan> plan_for_virtual_ports(const PlanInput& input, const VirtualInput& found) {
    Plan plan = *input.previous;
    plan.changes_vls = false;
    plan.moves_only_routes = false;
    plan.has_new_tables = false;
    plan.is_mended = true;
    plan_virtual_ports(plan, found, input);
    plan.changed_nodes.emplace();
    add_changed_carriers(plan);
    if (!finish_tables(plan, input)) return std::nullopt;
    return plan;
}

void add_changed_carriers(Plan& plan) {
    if (!plan.virtual_ports || !plan.changed_nodes) return;
    for (const Place& place : plan.virtual_ports->changed)
        if (plan.virtual_ports->carriers.contains(place)) plan.changed_nodes->insert(place.first);
}

}  // namespace weft
