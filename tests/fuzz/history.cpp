// Random bytes would not pass a frame's checksum, so each input stands for what is inside the frame.
#include "tests/fuzz/history.hpp"

#include <nlohmann/json.hpp>

#include "control/commands.hpp"
#include "history/compression.hpp"
#include "history/sheet.hpp"
#include "history/status_image.hpp"
#include "policy/jobs.hpp"

namespace weft::fuzz {
namespace {

/// The reports trust a Status, so they show what the decoder should not have let through.
void report_on(const Status& status) {
    nlohmann::json request{{"format", "ibnetdiscover"}};
    if (status.snapshot && !status.snapshot->fabric().nodes.empty()) {
        const auto& nodes = status.snapshot->fabric().nodes;
        request["from"] = guid_text(nodes.front().guid);
        request["to"] = guid_text(nodes.back().guid);
        request["link"] = guid_text(nodes[nodes.size() / 2].guid);
        request["hosts"] = guid_text(nodes.front().guid) + "," + guid_text(nodes.back().guid);
    }
    for (const char* name : {"status", "nodes", "path", "managers", "links", "errors", "drains", "doctor", "who-uses",
                             "contention", "missing", "export", "map", "shape"}) {
        request["command"] = name;
        control::answer(request.dump(), status);
    }
}

}  // namespace

void take_moment(const std::string& input) {
    history::Image image;
    image.apply(history::bytes_of(input));
    Status status = history::status_in(image, {});
    if (std::optional<perf::Readings> readings = history::readings_in(image))
        status.counters = std::make_shared<const perf::Readings>(std::move(*readings));
    status.is_past = true;
    status.jobs = std::make_shared<const policy::Jobs>();
    status.settings = std::make_shared<const Settings>();
    report_on(status);
}

void take_counter_block(const std::string& input) {
    const Bytes block = history::compress(history::bytes_of(input));
    history::Sheet sheet(history::RoundKind::traffic);
    sheet.append_block(block);
    if (sheet.size() == 0) return;
    history::Sheet copy(sheet.kind());
    copy.append_block(sheet.pack_block(0, sheet.size()));
    if (copy.places() != sheet.places()) throw std::logic_error("a block does not come back as it was");
    sheet.add(copy);
}

}  // namespace weft::fuzz
