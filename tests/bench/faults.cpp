// usage: weft-bench-faults TOPOLOGY [ENGINE [FAULTS [MOST_AT_ONCE [SEED]]]]
// Plays seeded faults against the router alone, undoes each later and in any order, and says what moved.
#include <fmt/format.h>

#include "base/error.hpp"
#include "routing/host/router.hpp"
#include "tests/support/faulty_fabric.hpp"

namespace weft {
namespace {

using Part = FaultyFabric::Part;
using Clock = std::chrono::steady_clock;

struct Tally {
    unsigned count = 0;
    unsigned routed_anew = 0;
    std::uint64_t moves = 0;
    std::uint64_t most_moves = 0;
    std::chrono::duration<double, std::milli> time{};
};

class Play {
public:
    Play(const std::string& topology, const std::string& engine, unsigned seed)
        : fabric_(topology), router_({{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}}), random_(seed) {
        tables_ = router_.route(fabric_.without({}), nullptr).tables;
        if (!tables_) fail("{} cannot route it", engine);
        first_ = tables_;
    }

    void run(unsigned faults, std::size_t most_at_once) {
        for (unsigned played = 0; played < faults || !out_.empty();) {
            const bool may_fail = played < faults && out_.size() < most_at_once;
            if (may_fail && (out_.empty() || random_() % 2 == 0))
                played += lose();
            else
                regain();
        }
    }

    void report() const {
        fmt::print("{:16} {:>6} {:>6} {:>11} {:>11} {:>8}\n", "", "count", "anew", "mean moves", "most moves",
                   "mean ms");
        for (const auto& [name, tally] : tallies_)
            fmt::print("{:16} {:6} {:6} {:11} {:11} {:8.1f}\n", name, tally.count, tally.routed_anew,
                       tally.moves / tally.count, tally.most_moves, tally.time.count() / tally.count);
        fmt::print("Returns that moved more than 1.5 times what their loss did: {}\n", costly_returns_);
        fmt::print("Worst link load: {} at first, {} at most, {} in the end, with {} entries moved\n",
                   first_->verdict.worst_link_load, worst_load_, tables_->verdict.worst_link_load,
                   count_moves(*first_, *tables_));
    }

private:
    struct Loss {
        std::string name;
        std::uint64_t moves;
    };

    /// Returns 0 if the engine cannot do without the part, which then stays.
    unsigned lose() {
        const unsigned draw = random_() % 10;
        const Part part = draw == 0 ? Part::whole_switch : draw < 4 ? Part::host : Part::cable;
        const std::string name = part == Part::cable ? "cable" : part == Part::host ? "host" : "switch";
        out_.push_back(fabric_.pick(part, *tables_->network, random_));
        const std::optional<std::uint64_t> moves = follow(name + " fails");
        if (moves)
            losses_.push_back({name, *moves});
        else
            out_.pop_back();
        return moves ? 1 : 0;
    }

    void regain() {
        const auto which = static_cast<std::ptrdiff_t>(random_() % out_.size());
        const Loss loss = losses_[which];
        out_.erase(out_.begin() + which);
        losses_.erase(losses_.begin() + which);
        costly_returns_ += follow(loss.name + " returns").value_or(0) * 2 > loss.moves * 3;
    }

    std::optional<std::uint64_t> follow(const std::string& name) {
        const auto network = fabric_.without(out_);
        const Clock::time_point start = Clock::now();
        const routing::Outcome outcome = router_.follow(network, *tables_);
        if (!outcome.tables) return std::nullopt;
        Tally& tally = tallies_[name];
        tally.time += Clock::now() - start;
        const std::uint64_t moves = count_moves(*tables_, *outcome.tables);
        ++tally.count;
        tally.routed_anew += !outcome.mended;
        tally.moves += moves;
        tally.most_moves = std::max(tally.most_moves, moves);
        if (!outcome.note.empty()) fmt::print(stderr, "{}: {}\n", name, outcome.note);
        tables_ = outcome.tables;
        worst_load_ = std::max(worst_load_, tables_->verdict.worst_link_load);
        return moves;
    }

    const FaultyFabric fabric_;
    const routing::Router router_;
    std::mt19937 random_;
    std::shared_ptr<const routing::Tables> first_, tables_;
    std::vector<Fault> out_;
    std::vector<Loss> losses_;
    std::map<std::string, Tally> tallies_;
    unsigned costly_returns_ = 0;
    std::uint64_t worst_load_ = 0;
};

}  // namespace
}  // namespace weft

int main(int count, char** words) try {
    const std::vector<std::string> arguments(words + 1, words + count);
    const auto argument = [&](std::size_t n, const char* otherwise) {
        return n < arguments.size() ? arguments[n] : otherwise;
    };
    weft::Play play(argument(0, "fat-tree"), argument(1, "auto"), std::stoul(argument(4, "1")));
    play.run(std::stoul(argument(2, "1000")), std::stoul(argument(3, "5")));
    play.report();
} catch (const std::exception& error) {
    fmt::print(stderr, "weft-bench-faults: {}\n", error.what());
    return 1;
}
