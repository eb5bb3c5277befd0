// The figures of docs/job-routes.md. An argument chooses the rows whose fabric contains it.
#include <fmt/format.h>

#include "base/error.hpp"
#include "tests/unit/job_routing/job_site.hpp"

namespace weft {
namespace {

using policy::JobRoute;

struct Case {
    std::string fabric;
    JobRoute route;
    unsigned jobs;
    unsigned hosts;
    /// The hosts are drawn from this many at the start of the fabric, or with 0 from all.
    unsigned among = 0;
};

constexpr const char* kTree = "fat-tree:leaves=36,spines=18";
constexpr const char* kDamagedTree = "fat-tree:leaves=36,spines=18,cut=12";
constexpr const char* kLargeTree = "fat-tree3:radix=36";
constexpr const char* kDamagedLargeTree = "fat-tree3:radix=36,cut=200";
constexpr unsigned kSeeds = 5;

std::vector<Case> cases() {
    const JobRoute ring = JobRoute::ring;
    const JobRoute all = JobRoute::all_to_all;
    return {{kTree, ring, 1, 512},
            {kTree, ring, 1, 600},
            {kTree, ring, 2, 324},
            {kTree, ring, 4, 162},
            {kTree, ring, 9, 72},
            {kTree, ring, 20, 32},
            {kTree, ring, 81, 8},
            {kTree, all, 1, 128},
            {kTree, all, 1, 512},
            {"rails", ring, 1, 128},
            {"rails", ring, 4, 32},
            {"rails", ring, 16, 8},
            {"rails", all, 1, 64},
            {kDamagedTree, ring, 1, 600},
            {kDamagedTree, ring, 1, 648},
            {kDamagedTree, ring, 9, 72},
            {kDamagedTree, all, 1, 512},
            {kLargeTree, ring, 1, 512},
            {kLargeTree, ring, 1, 512, 648},
            {kLargeTree, ring, 1, 11664},
            {kLargeTree, ring, 22, 512},
            {kLargeTree, all, 1, 512},
            {kLargeTree, all, 1, 512, 648},
            {kDamagedLargeTree, ring, 1, 512, 648},
            {kDamagedLargeTree, ring, 1, 10800}};
}

template <typename Work>
double milliseconds_for(Work work) {
    const auto started = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count();
}

/// On a tree of two levels, the flows of a new ring for which the running jobs have left no path free.
unsigned count_blocked(const JobSite& site, std::span<const policy::JobHost> ring) {
    const routing::Network& network = *site.tables().network;
    const std::vector<unsigned> flows = site.flows(site.tables()).on_link;
    const auto free_spines = [&](Guid port, bool leads_up) {
        const weft_switch& leaf =
            network.switches[std::ranges::find(network.endpoints, port, &weft_endpoint::guid)->attached_to];
        std::set<std::uint32_t> spines;
        for (std::uint32_t link = leaf.first_link; link < leaf.first_link + leaf.link_count; ++link)
            if (flows[leads_up ? link : network.links[link].reverse] == 0) spines.insert(network.links[link].to);
        return std::pair{&leaf, spines};
    };
    unsigned blocked = 0;
    for (std::size_t n = 0; n < ring.size(); ++n) {
        const auto [from, up] = free_spines(ring[n].ports.front(), true);
        const auto [to, down] = free_spines(ring[(n + 1) % ring.size()].ports.front(), false);
        blocked += from != to && std::ranges::find_first_of(up, down) == up.end();
    }
    return blocked;
}

/// Two jobs end, and two start on a new draw of their hosts, until each job has been replaced six times on average.
unsigned collisions_after_turnover(JobSite site, JobHosts hosts, const Case& row, std::mt19937& random) {
    for (unsigned round = 0; round < 3 * row.jobs; ++round) {
        const std::size_t first = random() % row.jobs;
        const std::size_t second = (first + 1 + random() % (row.jobs - 1)) % row.jobs;
        const auto freed = [&](std::size_t n) -> policy::JobHost& {
            return hosts[(n < row.hosts ? first : second) * row.hosts + n % row.hosts];
        };
        for (std::size_t n = 1; n < std::size_t{2} * row.hosts; ++n) std::swap(freed(n), freed(random() % (n + 1)));
        for (const std::size_t job : {first, second}) site.end(std::to_string(job));
        for (const std::size_t job : {first, second}) {
            const policy::JobHost* members = &hosts[job * row.hosts];
            site.start(std::to_string(job), {members, members + row.hosts});
        }
    }
    return site.flows(site.tables()).collisions();
}

void repair(JobSite& site, std::uint32_t link) {
    if (!site.cut(link)) fail("the routes cannot be mended");
}

/// Each figure is the mean over the seeds, but the times, which are medians.
void measure(const JobSite& idle, const Case& row) {
    std::map<std::string, double> sums;
    std::map<std::string, std::vector<double>> times;
    for (unsigned seed = 1; seed <= kSeeds; ++seed) {
        JobSite site = idle;
        std::mt19937 random(seed);
        if (row.among > 0) site.hosts.resize(row.among);
        const JobHosts hosts = site.shuffled_hosts(std::size_t{row.jobs} * row.hosts, random);
        for (unsigned job = 0; job < row.jobs; ++job) {
            const auto first = hosts.begin() + std::ptrdiff_t{job} * row.hosts;
            if (row.fabric == kTree && row.jobs > 1) sums["blocked"] += count_blocked(site, {first, row.hosts});
            const auto start = [&] { site.start(std::to_string(job), {first, first + row.hosts}, row.route); };
            times["start"].push_back(milliseconds_for(start));
            sums["entries"] += static_cast<double>(site.last_outcome().moved);
        }
        const FlowCount before = site.flows(site.engine_tables());
        const FlowCount after = site.flows(site.tables());
        if (row.route == JobRoute::ring) {
            sums["collisions before"] += before.collisions();
            sums["collisions"] += after.collisions();
            sums["bound"] += site.least_collisions();
        }
        if (row.route == JobRoute::ring && row.jobs > 1) {
            JobSite rerouted = site;
            times["reroute"].push_back(milliseconds_for([&] { rerouted.route_together(); }));
            sums["collisions after reroute"] += rerouted.flows(rerouted.tables()).collisions();
        }
        if (row.fabric == kTree && row.jobs > 2)
            sums["collisions after turnover"] += collisions_after_turnover(site, hosts, row, random);
        sums["worst link before"] += before.worst_link();
        sums["worst link"] += after.worst_link();
        sums["all pairs before"] += static_cast<double>(site.engine_tables().verdict.worst_link_load);
        sums["all pairs"] += static_cast<double>(site.tables().verdict.worst_link_load);
        const std::uint32_t link = after.paths.front().front();
        times["repair"].push_back(milliseconds_for([&] { repair(site, link); }));
        JobSite without = idle;
        times["repair without jobs"].push_back(milliseconds_for([&] { repair(without, link); }));
    }
    fmt::print("{}, {} x {} of {}, {}:", row.fabric, row.jobs, row.hosts, row.among > 0 ? row.among : idle.hosts.size(),
               policy::word_for(row.route));
    for (const auto& [name, sum] : sums) fmt::print(" {} {:.1f};", name, sum / kSeeds);
    for (auto& [name, all] : times) {
        std::ranges::sort(all);
        fmt::print(" {} {:.1f} ms;", name, all[all.size() / 2]);
    }
    fmt::print("\n");
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
    using namespace weft;
    std::map<std::string, JobSite> sites;
    for (const Case& row : cases()) {
        if (argc > 1 && row.fabric.find(argv[1]) == std::string::npos) continue;
        if (!sites.contains(row.fabric))
            sites.emplace(row.fabric, row.fabric == "rails" ? JobSite(railed_cluster(4)) : JobSite(row.fabric));
        measure(sites.at(row.fabric), row);
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
