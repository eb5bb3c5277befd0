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

nlohmann::ordered_json forwarding_tables(const routing::Tables* tables) {
    if (!tables || tables->lfts.size() * tables->network->lid_limit > kMostTableBytes) return nullptr;
    auto rows = nlohmann::ordered_json::object();
    for (std::size_t i = 0; i < tables->lfts.size(); ++i)
        rows[guid_text(tables->network->switches[i].guid)] = base64(*tables->lfts[i]);
    return rows;
}

}  // namespace

std::string standalone_page(const Status& status) {
    const nlohmann::ordered_json recording{{"map", map_report(status)},
                                           {"shape", shape_report(*status.snapshot)},
                                           {"tables", forwarding_tables(status.snapshot->tables().get())}};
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
