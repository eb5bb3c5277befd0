#include "topology/generators.hpp"

#include "base/text.hpp"
#include "topology/features.hpp"
#include "topology/random_graph.hpp"
#include "topology/shapes.hpp"

namespace weft {
namespace {

struct Generator {
    std::string_view name;
    void (*build)(FabricBuilder&, Parameters&);
};

constexpr std::array<Generator, 10> kGenerators{{
    {"pair", shapes::pair},
    {"fat-tree", shapes::fat_tree},
    {"fat-tree3", shapes::fat_tree3},
    {"islands", shapes::islands},
    {"mesh", shapes::mesh},
    {"torus", shapes::torus},
    {"hypercube", shapes::hypercube},
    {"dragonfly", shapes::dragonfly},
    {"dragonfly-plus", shapes::dragonfly_plus},
    {"random", shapes::random},
}};

Fabric run(const Generator& generator, Parameters parameters) {
    const auto rate = parameters.text("rate");
    FabricBuilder builder(rate ? rate_named(*rate) : kDefaultRate);
    generator.build(builder, parameters);
    cut_cables(builder, parameters.number("cut", 0, 0, kMostPorts), parameters.seed());
    const Features features = Features::from(parameters);
    parameters.reject_unknown();
    Fabric fabric = builder.finish();
    add_features(fabric, features);
    return fabric;
}

}  // namespace

std::optional<Fabric> generate_topology(std::string_view source) {
    const std::size_t colon = std::min(source.find(':'), source.size());
    const auto* generator = std::ranges::find(kGenerators, lower_case(trim(source.substr(0, colon))), &Generator::name);
    if (generator == kGenerators.end()) return std::nullopt;
    try {
        return run(*generator, Parameters(source.substr(std::min(colon + 1, source.size()))));
    } catch (const Error& error) {
        fail("{}: {}", generator->name, error.what());
    }
}

std::vector<std::string> generator_names() {
    std::vector<std::string> names;
    names.reserve(kGenerators.size());
    for (const Generator& generator : kGenerators) names.emplace_back(generator.name);
    return names;
}

}  // namespace weft
