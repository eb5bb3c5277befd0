#include "routing/algo/grid/grid_placement.hpp"

#include "base/text.hpp"

namespace weft::routing {
namespace {

/// Enough guesses for a damaged grid, and few enough to refuse any other fabric quickly.
constexpr unsigned kMostGuesses = 2000;
constexpr std::string_view kMemoFormat = "grid1";

/// Places each switch that has only one place left. Where none has, it guesses, and takes back what leads nowhere.
class Placer {
public:
    Placer(const Graph& graph, const Shape& shape)
        : graph_(graph),
          shape_(shape),
          neighbours_(find_neighbours(graph)),
          places_(graph.switches.size(), WEFT_NONE),
          taken_(shape.place_count()) {}

    std::vector<Place> complete(const std::vector<Place>& seed) {
        for (const SwitchId id : graph_.switch_ids()) {
            if (neighbours_[id].size() > shape_.directions().size())
                fail("{} has links to {} switches, and {} is the most", graph_.switches[id].name,
                     neighbours_[id].size(), shape_.directions().size());
            if (seed[id] == WEFT_NONE) continue;
            if (!fits(id, seed[id])) give_up(id);
            put(id, seed[id]);
        }
        if (placed_.empty()) fail("no switch has a known place");
        if (!search(0)) give_up(misfit_);
        return places_;
    }

private:
    [[noreturn]] void give_up(SwitchId id) const { fail("the cables of {} do not fit", graph_.switches[id].name); }

    bool is_placed(SwitchId id) const { return places_[id] != WEFT_NONE; }

    bool fits(SwitchId id, Place place) const {
        return place < taken_.size() && !taken_[place] && std::ranges::all_of(neighbours_[id], [&](SwitchId other) {
                   return !is_placed(other) || shape_.direction_between(place, places_[other]) != WEFT_NONE;
               });
    }

    /// Nothing if no neighbour is placed yet.
    std::optional<std::vector<Place>> choices(SwitchId id) {
        const auto anchor = std::ranges::find_if(neighbours_[id], [&](SwitchId other) { return is_placed(other); });
        if (anchor == neighbours_[id].end()) return std::nullopt;
        std::vector<Place> found;
        for (const Direction direction : shape_.directions())
            if (const Place place = shape_.step(places_[*anchor], direction); fits(id, place)) found.push_back(place);
        if (found.empty() && placed_.size() > most_placed_) {
            most_placed_ = placed_.size();
            misfit_ = id;
        }
        return found;
    }

    void put(SwitchId id, Place place) {
        places_[id] = place;
        taken_[place] = true;
        placed_.push_back(id);
    }

    void backtrack_to(std::size_t count) {
        for (; placed_.size() > count; placed_.pop_back()) {
            taken_[places_[placed_.back()]] = false;
            places_[placed_.back()] = WEFT_NONE;
        }
    }

    /// Draws the consequences of `placed_[next]` and those after it. False if a switch is left without a place.
    bool place_forced(std::size_t next) {
        for (; next < placed_.size(); ++next) {
            for (const SwitchId id : neighbours_[placed_[next]]) {
                if (is_placed(id)) continue;
                const std::vector<Place> left = *choices(id);
                if (left.empty()) return false;
                if (left.size() == 1) put(id, left.front());
            }
        }
        return true;
    }

    std::pair<SwitchId, std::vector<Place>> most_constrained() {
        std::pair<SwitchId, std::vector<Place>> best{WEFT_NONE, {}};
        for (const SwitchId id : graph_.switch_ids()) {
            const auto left = is_placed(id) ? std::nullopt : choices(id);
            if (!left || (best.first != WEFT_NONE && left->size() >= best.second.size())) continue;
            best = {id, *left};
            if (left->size() <= 1) break;
        }
        return best;
    }

    bool search(std::size_t next) {
        while (place_forced(next)) {
            if (placed_.size() == places_.size()) return true;
            next = placed_.size();
            const auto [id, left] = most_constrained();
            if (left.size() != 1) return guess(id, left);
            put(id, left.front());
        }
        return false;
    }

    bool guess(SwitchId id, const std::vector<Place>& left) {
        const std::size_t count = placed_.size();
        for (const Place place : left) {
            ++guesses_;
            if (guesses_ > kMostGuesses) return false;
            put(id, place);
            if (search(count)) return true;
            backtrack_to(count);
        }
        return false;
    }

    const Graph& graph_;
    const Shape& shape_;
    Neighbours neighbours_;
    std::vector<Place> places_;
    std::vector<bool> taken_;
    std::vector<SwitchId> placed_;
    unsigned guesses_ = 0;
    /// The switch that stopped the attempt that got furthest.
    SwitchId misfit_ = 0;
    std::size_t most_placed_ = 0;
};

std::string memo_heading(std::uint64_t source) { return fmt::format("{} {}\n", kMemoFormat, source); }

/// After its heading, a memo has the number of axes, each one's radix and whether it wraps, then GUIDs with places.
Layout parse_memo(const Graph& graph, std::string_view text) {
    const std::vector<std::string_view> words = split(text, " \n");
    std::size_t next = 0;
    const auto number = [&] {
        const auto value = next < words.size() ? parse_number(words[next++]) : std::nullopt;
        if (!value) fail("the memo is damaged");
        return *value;
    };
    std::vector<Axis> axes;
    for (std::uint64_t left = number(); left > 0; --left)
        axes.push_back({static_cast<unsigned>(number()), number() != 0});
    Layout layout{Shape(axes), std::vector<Place>(graph.switches.size(), WEFT_NONE)};
    while (next < words.size()) {
        const SwitchId id = graph.find_switch(number());
        const Place place = number();
        if (id != WEFT_NONE) layout.places[id] = place;
    }
    return layout;
}

}  // namespace

Layout complete_layout(const Graph& graph, Layout seed) {
    if (graph.switches.size() > seed.shape.place_count())
        fail("it has {} switches, and there is room for {}", graph.switches.size(), seed.shape.place_count());
    seed.places = Placer(graph, seed.shape).complete(seed.places);
    return seed;
}

bool has_link_round(const Graph& graph, const Layout& layout, unsigned dimension) {
    const unsigned radix = layout.shape.axes()[dimension].radix;
    return radix > 2 && std::ranges::any_of(graph.links, [&](const weft_link& link) {
               return layout.shape.coordinate(layout.places[link.from], dimension) == radix - 1 &&
                      layout.shape.coordinate(layout.places[link.to], dimension) == 0;
           });
}

void remember_layout(const Graph& graph, const Layout& layout, std::uint64_t source, Result& result) {
    std::string text = memo_heading(source) + fmt::format("{}\n", layout.shape.axes().size());
    for (const Axis& axis : layout.shape.axes()) text += fmt::format("{} {:d}\n", axis.radix, axis.wraps);
    for (const SwitchId id : graph.switch_ids())
        text += fmt::format("{:#x} {}\n", graph.switches[id].guid, layout.places[id]);
    result.remember(std::vector<std::uint8_t>(text.begin(), text.end()));
}

std::optional<Layout> recall_layout(const Graph& graph, const Previous& previous, std::uint64_t source) {
    const std::string text(previous.memo().begin(), previous.memo().end());
    const std::string heading = memo_heading(source);
    if (!text.starts_with(heading)) return std::nullopt;
    try {
        return complete_layout(graph, parse_memo(graph, std::string_view(text).substr(heading.size())));
    } catch (const Error&) {
        return std::nullopt;  // Damaged, or the fabric has been rebuilt.
    }
}

}  // namespace weft::routing
