// The fabric against the cabling that it should have.
#include "reports/cabling_differences.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/model.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {
namespace {

bool is_as_expected(const Json& report) {
    return std::ranges::all_of(report, [](const Json& links) { return links.empty(); });
}

void print_differences(const Json& report) {
    for (const auto& kind : report.items()) {
        for (const Json& link : kind.value()) {
            fmt::print("{:11}{}", kind.key(), text_of(link.at("name")));
            if (kind.key() == "slow")
                fmt::print(": {}, expected {}", text_of(link["found"][0]["rate"]), text_of(link["rate"]));
            if (kind.key() == "miscabled")
                for (const Json& found : link["found"]) fmt::print("\n{:11}found {}", "", text_of(found["name"]));
            fmt::print("\n");
        }
    }
    if (is_as_expected(report)) std::puts("The cabling is as expected.");
}

}  // namespace

int diff_command(const Options& options) {
    const Fabric expected = load_topology(options.operands.front());
    const Json report = control::cabling_differences(expected, load_site(options).fabric);
    print_result(options, report, print_differences);
    return is_as_expected(report) ? 0 : 1;
}

}  // namespace weft::ctl
