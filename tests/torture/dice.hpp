#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace weft::torture {

/// The standard distributions differ between libraries, and a seed must replay anywhere.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    unsigned below(std::size_t limit) { return random_() % limit; }
    bool chance(double probability) { return below(1000) < probability * 1000; }
    template <typename Range>
    auto& pick(Range& range) {
        return range[below(range.size())];
    }
    template <typename Value>
    Value one_of(std::initializer_list<Value> values) {
        return std::data(values)[below(values.size())];
    }

private:
    std::mt19937_64 random_;
};

}  // namespace weft::torture
