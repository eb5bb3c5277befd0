#include "opensm/dumps.hpp"

#include "opensm/sa_dump.hpp"
#include "plan/qos_plan.hpp"

namespace weft::dump {

std::vector<File> files_due(const Records& records, const Records& before) {
    constexpr unsigned kVerbose = 0x04;
    constexpr unsigned kRouting = 0x40;
    const Settings& settings = *records.settings;
    const bool is_reloaded = records.settings != before.settings;
    std::vector<File> files;
    if (records.registrations && (is_reloaded || records.registrations != before.registrations) &&
        (settings.sa_db_dump || (settings.log_flags & kVerbose)))
        files.push_back({"opensm-sa.dump",
                         [](std::FILE* out, const Records& all) { fmt::print(out, "{}", sa_dump_text(all)); }, true});
    if (!records.snapshot || !records.snapshot->tables()) return files;
    const bool shows_routing = settings.log_flags & kRouting;
    if (shows_routing && records.multicast_tables &&
        (is_reloaded || records.multicast_tables != before.multicast_tables || !before.snapshot))
        files.push_back({"opensm.mcfdbs", write_multicast_fdbs});
    if (!is_reloaded && records.snapshot == before.snapshot) return files;

    const routing::Tables& tables = *records.snapshot->tables();
    const bool is_grid = tables.roots.empty() && !tables.places.empty();
    files.push_back({"opensm-subnet.lst", write_subnet});
    if (!is_grid && !tables.places.empty()) files.push_back({"opensm-ftree-ca-order.dump", write_host_order});
    if (!shows_routing) return files;
    files.insert(files.end(), {{"opensm.fdbs", write_fdbs},
                               {"opensm-lfts.dump", write_lfts},
                               {"opensm-lid-matrix.dump", write_lid_matrix},
                               {"opensm-path-sl.dump", write_path_sls}});
    if (programs_qos({.settings = records.settings, .tables = records.snapshot->tables()}))
        files.push_back({"opensm-sl2vl.dump", write_sl2vl});
    if (!tables.roots.empty()) files.push_back({"opensm-updn-roots.dump", write_roots});
    if (is_grid) files.push_back({"opensm-torus.dump", write_coordinates});
    return files;
}

std::string plain_name(const Node& node) {
    std::string name = node.name();
    std::ranges::replace_if(
        name, [](char sign) { return std::string_view("{}'\"").find(sign) != std::string_view::npos; }, '_');
    return name;
}

const char* type_name(const Node& node) {
    return node.is_switch() ? "Switch" : node.type == NodeType::router ? "Router" : "Channel Adapter";
}

}  // namespace weft::dump
