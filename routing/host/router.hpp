#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "routing/model/tables.hpp"

namespace weft::proof {
struct Proof;
}

namespace weft::routing {

/// See `weft_option`.
struct Option {
    std::string key;
    std::string value;
    std::optional<std::string> file_text;
    std::vector<std::uint64_t> guids;
};

struct RouterSettings {
    /// The words of `routing_engine`: names, or paths of shared objects.
    std::vector<std::string> engines;
    /// Where engines are looked up by name, first to last.
    std::vector<std::string> directories;
    std::vector<Option> options;
    /// Keep an engine whose only fault is a credit loop.
    bool allow_credit_loops = false;
    /// A bit for each SL that the configured maps drop. It matters to engines that bring no maps.
    std::uint16_t dropped_sls = 0;
    /// In seconds, for one call of an engine. With 0 it grows with the network.
    unsigned timeout = 0;
};

struct PassedOver {
    std::string engine;
    std::string reason;
    bool hangs = false;
};

struct Outcome {
    /// Null if no engine succeeded.
    std::shared_ptr<const Tables> tables;
    std::vector<PassedOver> passed_over;
    /// Whether earlier routes were kept, and only those that were broken or missing have changed.
    bool mended = false;
    /// Why routes that might have been kept were not.
    std::string note;
    /// What the engines and the proof took, where nothing was kept.
    std::chrono::duration<double> routing_time{};
};

/// Thrown by a Router whose result is no longer wanted.
struct Cancelled : std::exception {};

class Engine;

/// The configured engines, tried in order, and last `auto`. Every result is proved. Every method but the const
/// accessors may wait for an engine, and so belongs off the loop.
class Router {
public:
    /// Loads every engine and lets it check the options. Throws an Error with the cause.
    explicit Router(RouterSettings settings);

    /// The same engines, for work that `stop` may cancel before each call of an engine and each proof.
    Router cancelled_by(std::stop_token stop) const;
    /// For work at a low priority, which is slow on a busy host and must not make an engine count as hung.
    Router without_deadline() const;

    /// `previous` may be null.
    Outcome route(const std::shared_ptr<const Network>& network, const Tables* previous) const;
    /// Follows a change of the network and moves as few routes as it can: see `Continuity`.
    Outcome follow(const std::shared_ptr<const Network>& network, const Tables& previous) const;
    /// Lowers the worst link's load by few moves, if that is a quarter above a fresh routing's. No SL changes.
    /// `fresh` is what `route` makes of their network, or null.
    Outcome rebalance(const std::shared_ptr<const Tables>& kept, std::shared_ptr<const Tables> fresh = {}) const;
    /// `follow` without any engine, and so only for losses. Null if that is not enough.
    std::shared_ptr<const Tables> mend(const std::shared_ptr<const Network>& network, const Tables& previous) const;
    /// Keeps the tables of a running fabric if they can be proved. `held_lfts` is by switch: rows of any length, or
    /// null for an idle switch. `stored` may be null; its tree and proof are not read, and the rest must be for
    /// `network`. A class that it does not know is `kUnknownClass`.
    /// The multicast tree keeps what it can of `last_tree`. Without one, the engines have to run to name theirs,
    /// unless `fresh` is what they make of `network`.
    Outcome adopt(const std::shared_ptr<const Network>& network, std::vector<Row> held_lfts, const Tables* stored,
                  const std::vector<Uplink>& last_tree = {}, std::optional<Outcome> fresh = {}) const;
    /// Changes when the engines, their options, the files behind them or the terms of the proof do.
    std::uint64_t fingerprint() const { return fingerprint_; }
    bool is_reentrant() const;
    bool has_hung_engine() const;

private:
    friend class Continuity;

    /// Null if it is not one of ours.
    const Engine* find_engine(const std::string& name) const;
    /// Throws an Error if the engine refuses the network, or its result is malformed or fails the proof.
    std::shared_ptr<const Tables> run(const Engine& engine, const std::shared_ptr<const Network>& network,
                                      const Tables* previous) const;
    /// With the first `count` engines.
    Outcome route(const std::shared_ptr<const Network>& network, const Tables* previous, std::size_t count) const;
    /// Fits the multicast tree to the proved routes, and certifies the whole. Throws an Error with the witness.
    static void conclude(Tables& tables, proof::Proof routes, bool allow_credit_loops);
    /// Throws an Error if they cannot be completed and proved.
    Outcome keep_running(const std::shared_ptr<const Network>& network, const std::vector<Row>& held_lfts,
                         const Tables* stored, const std::vector<Uplink>& tree) const;
    Outcome replace_running(const std::shared_ptr<const Network>& network, std::optional<Outcome> fresh,
                            std::string_view cause) const;
    /// Adopts tables that need SLs or maps which only their engine can supply. Throws an Error with the cause.
    Outcome resume(const std::shared_ptr<const Network>& network, const std::vector<Row>& held_lfts,
                   const Tables& stored) const;

    std::shared_ptr<const RouterSettings> settings_;
    std::uint64_t fingerprint_;
    std::stop_token stop_;
    bool has_deadline_ = true;
    std::vector<std::shared_ptr<const Engine>> engines_;
};

/// The most host pairs on a link of proved tables, as if each link were of the fastest kind.
double worst_weighted_load(const Tables& tables);
/// Routes are worth moving once their worst link has this many times the load of a fresh routing's.
constexpr double kUnbalanced = 1.25;
bool is_unbalanced(const Tables& kept, const Tables& fresh);

/// The folder of Weft's own engines, found from the place of the running program.
std::string built_in_engine_directory();

}  // namespace weft::routing
