#include "offline/site.hpp"

#include <nlohmann/json.hpp>

#include "base/temporary_directory.hpp"
#include "capture/capture.hpp"
#include "config/configuration.hpp"
#include "model/running.hpp"
#include "plan/policy_plan.hpp"
#include "policy/jobs.hpp"
#include "state/codec.hpp"
#include "state/files.hpp"
#include "topology/captured_fabric.hpp"

namespace weft {
namespace {

/// Those of the topology if they are usable, so that a dump's LIDs name the same ports here.
LidMap lids_of(const Fabric& fabric, unsigned lmc) {
    LidMap lids;
    std::set<unsigned> taken;
    const bool is_running = std::ranges::any_of(fabric.nodes, [](const Node& node) { return node.lft != nullptr; });
    for (const PortRef ref : fabric.end_ports()) {
        const Port& port = fabric[ref];
        bool is_usable = port.lid() != 0 && port.lid() + port.lid_count() <= kMaxUnicastLid + 1U &&
                         (is_running || ref.number == 0 || port.lid_count() == 1U << lmc);
        for (unsigned i = 0; i < port.lid_count(); ++i) is_usable &= taken.insert(port.lid() + i).second;
        if (!is_usable && !is_running) return number_ports(fabric, lmc);
        if (is_usable) lids[port.guid] = {port.lid(), static_cast<std::uint16_t>(port.lid_count())};
    }
    return lids;
}

template <typename Record>
std::shared_ptr<const Record> captured_record(const Files& files, const Fabric& fabric) {
    const std::string name = Codec<Record>::file_name(fabric[fabric.local].guid);
    return files.has(name) ? std::make_shared<const Record>(Codec<Record>::decode(files.read(name))) : nullptr;
}

Avoided captured_holds(const nlohmann::ordered_json& capture, const std::string& source) try {
    Avoided held;
    for (const auto& place : capture.value("held", nlohmann::ordered_json::array()))
        held.add({parse_number(place.at("guid").get<std::string>()).value_or(0), place.at("port").get<std::uint8_t>()});
    return held;
} catch (const nlohmann::json::exception& error) {
    fail("{}: this is not a whole capture: {}", source, printable(error.what()));
}

}  // namespace

Site site_of(Fabric topology, Settings settings) {
    Site site{std::move(topology), std::move(settings)};
    Fabric& fabric = site.fabric;
    if (!site.settings.partitions)
        site.settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    NoEvents no_events;
    settle_policy(site.settings, no_events);
    if (site.settings.node_names) fabric.use_names(site.settings.node_names);
    const LidMap lids = lids_of(fabric, site.settings.lmc);
    for (const PortRef port : fabric.end_ports()) {
        const LidRange range = lids.contains(fabric[port].guid) ? lids.at(fabric[port].guid) : LidRange{};
        fabric[port].info.set(IB_PORT_LID_F, range.first);
        fabric[port].info.set(IB_PORT_LMC_F, std::countr_zero(range.count));
    }
    make_running(fabric);
    return site;
}

Site captured_site(const nlohmann::ordered_json& capture, const std::string& source, std::optional<Settings> settings) {
    Fabric fabric = captured_fabric(capture, source);
    const TemporaryDirectory directory;
    const std::string file = unpack_capture(capture, source, directory.path());
    if (!settings) settings = config::load({.config_file = file}, {}).settings;
    const DirectoryFiles files(directory.path());
    const auto steering = captured_record<policy::Steering>(files, fabric);
    auto record = captured_record<RoutingRecord>(files, fabric);
    if (!settings->partitions) settings->partitions = captured_record<policy::Partitions>(files, fabric);

    Site site = site_of(std::move(fabric), std::move(*settings));
    if (steering) site.steering = *steering;
    site.held = captured_holds(capture, source);
    site.record = std::move(record);
    site.jobs = captured_record<policy::Jobs>(files, site.fabric);
    return site;
}

}  // namespace weft
