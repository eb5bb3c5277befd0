#pragma once

#include "access/context.hpp"
#include "access/scope.hpp"

namespace weft {

/// Decides who goes into quarantine, and tries them again without keeping any sweep waiting.
class Retries {
public:
    using Request = std::function<void(Guid node, Depth depth)>;

    Retries(SweepContext& context, Request request_sweep)
        : context_(context), request_sweep_(std::move(request_sweep)), background_(context.smps) {}

    /// The Sets that failed in one sweep. A first failure only has the device read again, by another
    /// directed route if there was no answer.
    void note(const std::vector<Failure>& failures);
    void on_due(const Quarantine::Case& which, unsigned attempts);

private:
    std::vector<PortRef> way_to(PortRef port) const;
    void try_agent(const Quarantine::Case& which, PortRef port, unsigned attempts);
    void try_peer(const Quarantine::Case& which, PortRef port, unsigned attempts);
    void try_set(const Quarantine::Case& which, PortRef port);
    void try_change(const Quarantine::Case& which, PortRef port);
    void conclude(const Quarantine::Case& which, bool recovered);

    SweepContext& context_;
    Request request_sweep_;
    Batch background_;
    /// The Set that each place failed last, and when.
    std::map<Place, std::pair<Failure, Time>> failures_;
};

}  // namespace weft
