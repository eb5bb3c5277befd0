#pragma once

#include "access/context.hpp"
#include "model/snapshot.hpp"
#include "transport/gmp_client.hpp"

namespace weft {

/// Programs congestion control. That needs working routes, so it follows a sweep, and no sweep waits for it.
class CongestionWriter {
public:
    CongestionWriter(SweepContext& context, GmpClient& gmps) : context_(context), gmps_(gmps) {}

    /// For the devices of the model, which `snapshot` shows, that lack the present settings.
    void update(const Snapshot& snapshot);

private:
    struct Device {
        Guid guid;
        std::string name;
        Address address;
        bool is_switch;
    };
    using Requests = std::shared_ptr<std::deque<Mad>>;

    void start_more();
    void examine(const Device& device);
    void send_next(const Device& device, const Requests& requests);
    void finish(const Device& device, const Mad* failure, bool has_failed);

    SweepContext& context_;
    GmpClient& gmps_;
    std::deque<Device> waiting_;
    unsigned under_way_ = 0;
    /// They are tried again after the next change.
    std::set<Guid> silent_;
    /// By problem, the devices that had it since the last report.
    std::map<std::string, std::vector<std::string>> problems_;
};

}  // namespace weft
