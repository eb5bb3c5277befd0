#include "topology/topology.hpp"

#include <nlohmann/json.hpp>

#include "topology/captured_fabric.hpp"
#include "topology/description.hpp"
#include "topology/generators.hpp"
#include "topology/ibnetdiscover.hpp"

namespace weft {
namespace {

constexpr std::size_t kLargestDescription = 4 * kMebibyte;

}  // namespace

Fabric load_topology(const std::string& source) {
    if (auto generated = generate_topology(source)) return std::move(*generated);
    if (source.find_first_of("/.") == std::string::npos && is_absent(source))
        fail("{} is neither a file nor a generator ({})", quote(source), join(generator_names(), ", "));
    if (names_capture(source)) return captured_fabric(parse_capture(read_text_file(source, kLargestCapture)), source);
    if (names_yaml(source)) return read_description(read_text_file(source, kLargestDescription));
    DumpedFabric dumped = read_ibnetdiscover(read_text_file(source, kLargestDump));
    for (const std::string& warning : dumped.warnings) fmt::print(stderr, "warning: {}\n", warning);
    return std::move(dumped.fabric);
}

}  // namespace weft
