#pragma once

#include <weft/routing.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace weft::routing {

/// An engine has not come back from a call in time.
struct EngineHangs : Error {
    using Error::Error;
};

/// One loaded shared object. Its calls run on a thread of their own, so that the caller can give up on them.
class Engine {
public:
    /// It must own all that it passes to the engine, which may go on after the deadline.
    using Call = std::function<int(const weft_engine&)>;

    /// `word` is a path, or a name to look up in `directories` in any letter case. Throws an Error with the cause.
    Engine(const std::string& word, const std::vector<std::string>& directories);

    const std::string& name() const { return name_; }
    bool is_reentrant() const;
    /// A call that was given up has still not returned.
    bool is_hung() const;
    /// Returns what `call` does. Throws EngineHangs after `deadline`, or at once if the engine is hung.
    int run(Call call, std::chrono::seconds deadline) const;

private:
    struct Calls;
    /// All Engines of one shared object have the same.
    static std::shared_ptr<Calls> calls_of(const weft_engine* entry);

    const weft_engine* entry_ = nullptr;
    std::string name_;
    std::shared_ptr<Calls> calls_;
};

/// The names of the engines in `directories`, sorted.
std::vector<std::string> available_engines(const std::vector<std::string>& directories);

}  // namespace weft::routing
