#include "tests/unit/job_routing/job_site.hpp"

#include <unordered_map>

#include "base/error.hpp"
#include "plan/repair_plan.hpp"
#include "plan/router_settings.hpp"
#include "policy/partitions.hpp"
#include "tests/unit/routing/checker.hpp"
#include "topology/builder.hpp"
#include "topology/topology.hpp"

namespace weft {

Fabric railed_cluster(unsigned units) {
    FabricBuilder builder;
    std::vector<NodeId> spines;
    spines.reserve(16);
    for (unsigned spine = 0; spine < 16; ++spine) spines.push_back(builder.add_switch(fmt::format("spine{}", spine)));
    for (unsigned number = 0; number < units * 8; ++number) {
        const NodeId leaf = builder.add_switch(fmt::format("leaf{}", number));
        for (unsigned host = 0; host < 32; ++host)
            builder.connect(leaf, builder.add_host(fmt::format("gpu{} mlx5_{}", number / 8 * 32 + host, number % 8)));
        for (unsigned cable = 0; cable < 32; ++cable) builder.connect(leaf, spines[cable / 2]);
    }
    return builder.finish();
}

unsigned FlowCount::collisions() const {
    return std::ranges::count_if(paths, [&](const auto& path) {
        return std::ranges::any_of(path, [&](std::uint32_t link) { return on_link[link] > 1; });
    });
}

JobSite::JobSite(const std::string& topology, const std::string& engine) : JobSite(load_topology(topology), engine) {}

JobSite::JobSite(Fabric fabric, const std::string& engine) {
    Settings settings;
    settings.routing = {{engine}, {WEFT_PLUGIN_DIR}};
    settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    std::map<std::string, std::size_t> numbers;
    for (const PortRef port : fabric.end_ports()) {
        if (port.number == 0) continue;
        const std::string description = fabric[port.node].name();
        const std::string name = description.substr(0, description.find(' '));
        if (numbers.try_emplace(name, hosts.size()).second) hosts.push_back({name});
        hosts[numbers.at(name)].ports.push_back(fabric[port].guid);
    }
    input_ = {.fabric = std::make_shared<const Fabric>(std::move(fabric)),
              .settings = std::make_shared<const Settings>(settings),
              .router = load_engines(settings)};
    NoEvents no_events;
    input_.previous = std::make_shared<const Plan>(make_plan(input_, no_events));
    input_.fabric = nullptr;
    if (!plan().is_routed) fail("the fabric cannot be routed");
}

JobHosts JobSite::shuffled_hosts(std::size_t count, std::mt19937& random) const {
    JobHosts chosen = hosts;
    for (std::size_t n = 0; n < count; ++n) std::swap(chosen[n], chosen[n + random() % (chosen.size() - n)]);
    chosen.resize(count);
    return chosen;
}

void JobSite::start(const std::string& id, JobHosts members, policy::JobRoute route) {
    submit(id, std::move(members), route);
    follow_jobs();
}

void JobSite::submit(const std::string& id, JobHosts members, policy::JobRoute route) {
    now_ += std::chrono::seconds(1);
    jobs_.start({.id = id, .hosts = std::move(members), .route = route, .started = now_});
}

void JobSite::end(const std::string& id) {
    jobs_.end(id, now_);
    follow_jobs();
}

void JobSite::follow_jobs() {
    input_.jobs = std::make_shared<const policy::Jobs>(jobs_);
    input_.previous = std::make_shared<const Plan>(plan_for_jobs(input_).value());
}

void JobSite::route_together() {
    Plan next = plan();
    add_job_routes(next, input_, JobEffort::route_together);
    input_.previous = std::make_shared<const Plan>(std::move(next));
}

bool JobSite::cut(std::uint32_t link) {
    const routing::Network& network = *tables().network;
    const Place place{network.switches[network.links[link].from].guid, network.links[link].port};
    PlanInput input = input_;
    input.delta.cables.push_back({.up = false, .place = place, .is_trunk = true});
    std::optional<Plan> repair = plan_repair(input);
    if (repair) input_.previous = std::make_shared<const Plan>(std::move(*repair));
    return repair.has_value();
}

template <typename Visit>
void JobSite::for_each_flow(const routing::Network& network, Visit visit) const {
    std::unordered_map<Guid, const weft_endpoint*> ports;
    for (const weft_endpoint& port : network.endpoints) ports[port.guid] = &port;
    for (const policy::JobPtr& job : jobs_.routed()) {
        const JobHosts& all = job->hosts;
        const std::size_t receivers = job->route == policy::JobRoute::ring ? 1 : all.size() - 1;
        for (std::size_t from = 0; from < all.size(); ++from)
            for (std::size_t step = 1; step <= receivers; ++step)
                for (std::size_t rail = 0; rail < all[from].ports.size(); ++rail)
                    visit(*ports.at(all[from].ports[rail]), *ports.at(all[(from + step) % all.size()].ports[rail]));
    }
}

FlowCount JobSite::flows(const routing::Tables& in) const {
    FlowCount count{std::vector<unsigned>(in.network->links.size())};
    for_each_flow(*in.network, [&](const weft_endpoint& from, const weft_endpoint& to) {
        routing::Path path = routing::trace(in, from.attached_to, to).value();
        for (const std::uint32_t link : path) ++count.on_link[link];
        if (!path.empty()) count.paths.push_back(std::move(path));
    });
    return count;
}

unsigned JobSite::least_collisions() const {
    const routing::Network& network = *tables().network;
    std::vector<unsigned> leaving(network.switches.size());
    for_each_flow(network, [&](const weft_endpoint& from, const weft_endpoint& to) {
        leaving[from.attached_to] += from.attached_to != to.attached_to;
    });
    unsigned least = 0;
    for (std::size_t id = 0; id < leaving.size(); ++id)
        if (leaving[id] > network.switches[id].link_count) least += leaving[id] - network.switches[id].link_count + 1;
    return least;
}

}  // namespace weft
