#include "web/standalone_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "web/assets.hpp"
#include "web/map_report.hpp"
#include "web/shape.hpp"

namespace weft::web {
namespace {

constexpr std::size_t kMostTableBytes = 32 * kMebibyte;

std::string base64(const Bytes& bytes) {
    namespace iterators = boost::archive::iterators;
    using Encoder = iterators::base64_from_binary<iterators::transform_width<Bytes::const_iterator, 6, 8>>;
    return {Encoder(bytes.begin()), Encoder(bytes.end())};
}

bool fits_page(const routing::Tables* tables) {
    return tables && (tables->lfts.size() + 2 * tables->groups.size()) * tables->network->lid_limit <= kMostTableBytes;
}

nlohmann::ordered_json forwarding_tables(const routing::Tables* tables) {
    if (!fits_page(tables)) return nullptr;
    auto rows = nlohmann::ordered_json::object();
    for (std::size_t i = 0; i < tables->lfts.size(); ++i)
        rows[guid_text(tables->network->switches[i].guid)] = base64(*tables->lfts[i]);
    return rows;
}

/// For each switch that has groups: their ports, and by LID the group over which it spreads, or 0, in two bytes.
nlohmann::ordered_json group_tables(const routing::Tables* tables) {
    auto rows = nlohmann::ordered_json::object();
    if (!fits_page(tables)) return rows;
    for (std::uint32_t i = 0; i < tables->groups.size(); ++i) {
        const routing::GroupRow& groups = tables->groups[i];
        if (!groups) continue;
        std::vector<std::vector<unsigned>> ports(groups->ports.size());
        for (std::size_t group = 0; group < ports.size(); ++group)
            for (unsigned number = 0; number < kNoPort; ++number)
                if (groups->ports[group][number]) ports[group].push_back(number);
        const routing::Forwarding lft = tables->forwarding(i);
        Bytes entries;
        for (std::size_t lid = 0; lid < lft.lid_limit(); ++lid) {
            const std::uint16_t group = lft.spreads(lid) ? groups->entry(lid) : routing::kNoGroup;
            entries.push_back(group >> 8);
            entries.push_back(group & 0xff);
        }
        rows[guid_text(tables->network->switches[i].guid)] = {{"ports", ports}, {"entries", base64(entries)}};
    }
    return rows;
}

}  // namespace

std::string standalone_page(const Status& status) {
    const nlohmann::ordered_json recording{{"map", map_report(status)},
                                           {"shape", shape_report(*status.snapshot)},
                                           {"tables", forwarding_tables(status.snapshot->tables().get())},
                                           {"groups", group_tables(status.snapshot->tables().get())}};
    std::string data = recording.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
    // Escape what could end the script element. In JSON that occurs only inside strings.
    boost::replace_all(data, "<", "\\u003c");
    std::string page(page_markup());
    boost::replace_first(page, R"(<link rel="stylesheet" href="page.css">)",
                         fmt::format("<style>{}</style>", page_style()));
    boost::replace_first(page, R"(<script src="page.js"></script>)",
                         fmt::format(R"(<script id="recording" type="application/json">{}</script><script>{}</script>)",
                                     data, page_script()));
    return page;
}

}  // namespace weft::web
