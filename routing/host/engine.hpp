#pragma once

#include <weft/routing.h>

#include <memory>
#include <string>
#include <vector>

namespace weft::routing {

/// One loaded shared object.
class Engine {
public:
    /// `word` is a path, or a name to look up in `directories` in any letter case. Throws an Error with the cause.
    Engine(const std::string& word, const std::vector<std::string>& directories);

    const std::string& name() const { return name_; }
    /// Throws an Error if the engine objects to the options.
    void check(const weft_options& options) const;
    bool route(const weft_fabric& fabric, const weft_options& options, const weft_previous* previous,
               weft_routing& result) const;

private:
    std::shared_ptr<void> library_;
    const weft_engine* entry_ = nullptr;
    std::string name_;
};

/// The names of the engines in `directories`, sorted.
std::vector<std::string> available_engines(const std::vector<std::string>& directories);

}  // namespace weft::routing
