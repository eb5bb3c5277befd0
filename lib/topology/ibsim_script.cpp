#include "topology/ibsim_script.hpp"

namespace weft::dump {

void IbsimScript::enter_module(std::string_view name) {
    if (name.size() > kLongestDescription) fail("a module's name may have {} bytes at most", kLongestDescription);
    module_ = name;
}

std::string IbsimScript::full_id(std::string_view id) const {
    if (module_.empty() || id.find('#') != std::string_view::npos) return std::string(id);
    return fmt::format("{}#{}", module_, id);
}

std::string IbsimScript::full_alias(std::string_view name) const {
    return name.starts_with('@') ? module_ + std::string(name) : std::string(name);
}

void IbsimScript::add_alias(std::string_view name, const Record& record, std::uint8_t port) {
    const std::string alias = full_alias(name.find('@') == std::string_view::npos ? fmt::format("@{}", name) : name);
    if (!aliases_.emplace(alias, Target{record.id, port}).second) fail("two ports are named {}", quote(alias));
}

IbsimScript::Target IbsimScript::read_target(Cursor& cursor) const {
    const std::string_view id = cursor.enclosed('"', '"', "id");
    if (const auto alias = aliases_.find(full_alias(id)); alias != aliases_.end()) return alias->second;
    return {full_id(id), cursor.optional_port()};
}

void IbsimScript::run(const Line& line, Cursor cursor) {
    const std::string command = lower_case(cursor.letters());
    if (command == "link")
        link(line, cursor);
    else if (command == "unlink" || command == "clear" || command == "relink")
        set_plugged(line, read_target(cursor), command == "relink");
    else if (command == "guid")
        set_guid(line, cursor);
    else if (command == "baselid")
        set_base_lid(cursor);
    else if (command == "error" || command == "performanceset")
        dump_.warn(line, "{} is skipped, as it is no part of the topology", quote(line.text));
}

Record& IbsimScript::record_of(const Target& target) {
    Record* record = dump_.find(target.id);
    if (!record) fail("{} has no record above this line", quote(target.id));
    if (target.port > record->spec.ports) fail("{} has no port {}", quote(target.id), *target.port);
    return *record;
}

void IbsimScript::link(const Line& line, Cursor cursor) {
    const Target from = read_target(cursor);
    cursor.skip_to_quote();
    const Target to = read_target(cursor);
    for (const Target& end : {from, to}) {
        record_of(end);
        cable_at_[{end.id, end.port.value_or(1)}] = cables_.size();
    }
    const PortLine port{line, {from.port.value_or(1)}, to.id, std::nullopt, {to.port.value_or(1)}};
    plug(cables_.emplace_back(Cable{from.id, port}), true);
}

void IbsimScript::set_plugged(const Line& line, const Target& target, bool is_plugged) {
    record_of(target);
    const auto first = cable_at_.lower_bound({target.id, target.port.value_or(0)});
    const auto last = cable_at_.upper_bound({target.id, target.port.value_or(kMostPortsPerDevice)});
    if (first == last) dump_.warn(line, "{} is skipped; it acts only on the cables of 'do Link'", quote(line.text));
    for (auto end = first; end != last; ++end) plug(cables_[end->second], is_plugged);
}

void IbsimScript::plug(Cable& cable, bool is_plugged) {
    if (cable.is_plugged == is_plugged) return;
    cable.is_plugged = is_plugged;
    const PortLine back = reversed(cable.port, cable.owner_id);
    for (const auto& [id, port] : {std::pair{cable.owner_id, cable.port}, std::pair{cable.port.peer_id, back}}) {
        auto& ports = dump_.find(id)->ports;
        ports.erase(port.here.port);
        if (is_plugged) ports.emplace(port.here.port, port);
    }
}

void IbsimScript::set_guid(const Line& line, Cursor cursor) {
    const Target target = read_target(cursor);
    Record& record = record_of(target);
    if (target.port) return dump_.warn(line, "{} is skipped, as ibsim shows no such GUID either", quote(line.text));
    if (record.spec.system_guid == 0) record.spec.system_guid = record.spec.guid;
    record.spec.guid = number(cursor.word(), "GUID", 0);
    record.is_renumbered = true;
}

void IbsimScript::set_base_lid(Cursor cursor) {
    const Target target = read_target(cursor);
    Record& record = record_of(target);
    Address& address = record.base_lids[record.is_switch() ? 0 : target.port.value_or(1)];
    address.lid = number(cursor.word(), "lid", 0, kPermissiveLid);
    if (const std::string_view lmc = cursor.word(); !lmc.empty()) address.lmc = number(lmc, "lmc", 0, 7);
}

}  // namespace weft::dump
