// Follows the virtual ports beside the sweeps, so that no host can hold one up. What it finds enters the model at the
// start of the next sweep.
#pragma once

#include <list>

#include "manager/role.hpp"
#include "manager/virtual_hosts.hpp"

namespace weft {

class VirtualWatch {
public:
    explicit VirtualWatch(const Services& services)
        : services_(services),
          context_(services.context),
          hosts_(context_, [this] { start_readers(); }),
          gathering_(context_.scheduler) {}

    /// Before a plan. `delta` has all that no plan has taken in, and gets the news of the virtual ports.
    Task observe(Delta& delta);
    /// After a sweep, which may have made links Active.
    void resume();
    /// Each `sweep_interval`: the states of all virtual ports, and the tables of a share of them.
    void poll();
    void read_everything();
    /// `index` is that of a virtual port with other news than its state.
    void note_trap(const Place& place, std::optional<std::uint16_t> index);

    VirtualHosts& hosts() { return hosts_; }
    const VirtualHosts& hosts() const { return hosts_; }
    bool needs_sweep() const { return !news_.empty() && !gathering_.running(); }
    bool idle() const;

private:
    enum class Mode { leave, disable, run };
    struct News {
        /// What the model had when the reading began. If a sweep has changed that since, the reading is void.
        std::shared_ptr<const Virtualization> base;
        std::shared_ptr<const Virtualization> found;
        VirtualScope scope;
    };

    Mode configured_mode() const;
    void follow_settings();
    void drop_lost_ports(Delta& delta);
    std::vector<PortRef> add_new_ports();
    void take_news(Delta& delta);
    void report_changes(VirtualHost& host, PortRef port, const Virtualization& found) const;
    void start_readers();
    Task read_due_ports();
    Task read(VirtualHost& host, VirtualScope scope);
    void note_reading(VirtualHost& host, News news);
    void ask_for_sweep();

    const Services& services_;
    const SweepContext& context_;
    Mode mode_ = Mode::leave;
    VirtualHosts hosts_;
    std::map<Place, News> news_;
    /// They are read once the sweep that has found them is over.
    std::vector<Place> newcomers_;
    bool may_have_new_ports_ = false;
    Place last_share_;
    /// One sweep takes the news of many ports.
    Timer gathering_;
    std::size_t readings_ = 0;
    std::list<Task> readers_;
};

}  // namespace weft
