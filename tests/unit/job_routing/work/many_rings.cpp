// Following a flow allocates its path, so allocations measure the planner's work, and do so alike on every run.
#include <cstdlib>
#include <new>

#include "tests/support/catch.hpp"
#include "tests/unit/job_routing/job_site.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
    ++allocations;
    void* memory = std::malloc(std::max<std::size_t>(size, 1));
    if (!memory) throw std::bad_alloc();
    return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace weft {
namespace {

/// Allocations for routing the rings in one plan, for a repair, for the plan after it, and for `reroute`.
std::vector<std::size_t> work_for_rings(JobSite site, std::size_t rings) {
    std::mt19937 random(1);
    const JobHosts hosts = site.shuffled_hosts(2 * rings, random);
    for (std::size_t ring = 0; ring < rings; ++ring)
        site.submit(std::to_string(ring), {hosts[2 * ring], hosts[2 * ring + 1]});
    std::vector<std::size_t> work;
    const auto measure = [&](const auto& step) {
        const std::size_t before = allocations;
        step();
        work.push_back(allocations - before);
    };
    measure([&] { site.follow_jobs(); });
    REQUIRE(site.plan().job_routes->outcomes.size() == rings);
    const FlowCount flows = site.flows(site.tables());
    CHECK(site.flows(site.engine_tables()).collisions() > 0);
    CHECK(flows.collisions() == 0);
    measure([&] { REQUIRE(site.cut(flows.paths.front().front())); });
    measure([&] { site.follow_jobs(); });
    measure([&] { site.route_together(); });
    CHECK(site.flows(site.tables()).collisions() == 0);
    return work;
}

TEST_CASE("the work for thousands of small rings grows in step with their number", "[long]") {
    // With twice as many uplinks as hosts, every flow finds a free path.
    const JobSite idle("fat-tree:leaves=250,spines=32,hosts=16");
    const std::vector<std::size_t> for_500 = work_for_rings(idle, 500);
    const std::vector<std::size_t> for_2000 = work_for_rings(idle, 2000);
    for (std::size_t step = 0; step < for_500.size(); ++step) {
        CAPTURE(step);
        CHECK(for_2000[step] > for_500[step]);
        CHECK(for_2000[step] < 5 * for_500[step]);
    }
}

}  // namespace
}  // namespace weft
