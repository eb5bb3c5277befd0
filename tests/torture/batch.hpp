#pragma once

#include "policy/jobs.hpp"
#include "tests/torture/site.hpp"

namespace weft::torture {

/// A batch system that starts and ends jobs which ask for routes. It has dice of its own.
class Batch {
public:
    Batch(Site& site, std::uint64_t seed);

    /// Perhaps some, in a setting that has jobs.
    void play();
    /// At rest, with one master: each job has its routes, and its end moves no others and leaves the engine's.
    std::string end_all();

private:
    void submit(ManagerHost& manager, Order::Kind kind, policy::Job job);
    policy::Job make_job(const std::string& id);

    Site& site_;
    Dice dice_;
};

}  // namespace weft::torture
