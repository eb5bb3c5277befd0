#include "topology/topology.hpp"

#include <nlohmann/json.hpp>

#include "topology/captured_fabric.hpp"
#include "topology/description.hpp"
#include "topology/features.hpp"
#include "topology/generators.hpp"
#include "topology/ibnetdiscover.hpp"

namespace weft {
namespace {

constexpr std::size_t kLargestDescription = 4 * kMebibyte;

Fabric load_file(const std::string& source, std::vector<std::string>& warnings) {
    if (source.find_first_of("/.") == std::string::npos && is_absent(source))
        fail("{} is neither a file nor a generator ({})", quote(source), join(generator_names(), ", "));
    if (names_capture(source)) return captured_fabric(parse_capture(read_text_file(source, kLargestCapture)), source);
    if (names_yaml(source)) return read_description(read_text_file(source, kLargestDescription));
    DumpedFabric dumped = read_ibnetdiscover(read_text_file(source, kLargestDump));
    std::ranges::copy(dumped.warnings, std::back_inserter(warnings));
    return std::move(dumped.fabric);
}

}  // namespace

Fabric load_topology(const std::string& source) {
    std::vector<std::string> warnings;
    Fabric fabric = load_topology(source, warnings);
    for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
    return fabric;
}

Fabric load_topology(const std::string& source, std::vector<std::string>& warnings) {
    if (auto generated = generate_topology(source)) return std::move(*generated);
    const std::size_t colon = source.rfind(':');
    const bool has_features = colon != std::string::npos && source.find('=', colon) != std::string::npos &&
                              is_absent(source) && !is_absent(source.substr(0, colon));
    if (!has_features) return load_file(source, warnings);
    const std::string path = source.substr(0, colon);
    Fabric fabric = load_file(path, warnings);
    try {
        Parameters parameters(source.substr(colon + 1));
        const Features features = Features::from(parameters);
        parameters.reject_unknown();
        add_features(fabric, features);
    } catch (const Error& error) {
        fail("{}: {}", path, error.what());
    }
    return fabric;
}

}  // namespace weft
